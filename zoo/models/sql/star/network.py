"""The schema state head, which pretraining hands to the parser with the encoder."""

from abc import abstractmethod
from collections.abc import Collection
from pathlib import Path

from torch import Tensor

from zoo.artifacts.export import Export
from zoo.errors import ConfigError
from zoo.models.components.grammar_parser.batches import TurnBatch
from zoo.models.components.grammar_parser.encoder import Encoded
from zoo.models.components.grammar_parser.features import NO_LABEL
from zoo.models.components.grammar_parser.model import TurnModule
from zoo.models.components.pretraining.column_labels import NONE_STATE, column_label_loss
from zoo.models.components.pretraining.masked_words import prediction_head
from zoo.models.sql.star.features import PretrainingFeaturizer, STARFeaturizer

NONE_WEIGHT = 0.025


class StateTracking(TurnModule):
    """Schema state tracking (SST), in either stage."""

    featurizer: STARFeaturizer | PretrainingFeaturizer

    @abstractmethod
    def tracks_states(self) -> bool:
        """Whether the settings turn SST on."""

    def build_encoder(self, fresh: bool) -> None:
        """The encoder, and `state_head` if states are tracked."""
        super().build_encoder(fresh)
        if self.tracks_states():
            self.state_head = prediction_head(self.turn_encoder.width, len(self.featurizer.fitted["states"]))

    def start_from(self, path: str | Path) -> None:
        """Refuse an export whose vocabulary has no states, such as a plain GrammarParser's."""
        super().start_from(path)
        if "states" not in self.featurizer.fitted:
            raise ConfigError(f"{path} was trained without schema states. Start from a stage of STAR.")

    def inherited_parts(self, export: Export) -> Collection[str] | None:
        """With the encoder comes the state head, if both stages track states."""
        parts = super().inherited_parts(export)
        tracked = export.settings.get("sst") or export.settings.get("sst_weight")
        return (*parts, "state_head") if parts and tracked and self.tracks_states() else parts

    def schema_state(self, encoded: Encoded, turns: TurnBatch) -> Tensor:
        """Predict each column's state in this turn's query."""
        logits = self.state_head(encoded.nodes[:, : turns.labels.shape[1]])
        # Nearly all slots are NONE, so plain accuracy would say nothing.
        right, labelled = logits.argmax(-1) == turns.labels, turns.labels != NO_LABEL
        filled = labelled & (turns.labels != NONE_STATE)
        self.extra_logs["accuracy/filled_slots"] = (right & filled).sum() / filled.sum().clamp(min=1)
        self.extra_logs["accuracy/whole_state"] = (right | ~labelled).all(-1).float().mean()
        return column_label_loss(logits, turns.labels, NONE_WEIGHT)
