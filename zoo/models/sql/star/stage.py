"""What STAR's two stages share: the input, the pretrained encoder and the schema state head."""

from typing import Any

from torch import Tensor

from zoo.artifacts.export import Export
from zoo.models.components.encoder import EncoderModule
from zoo.models.sql.star.encoder import Encoded, TurnEncoder, prediction_head
from zoo.models.sql.star.features import NO_STATE, NONE_STATE
from zoo.models.sql.star.inputs import TurnBatch
from zoo.models.sql.star.losses import schema_state_loss


class STARStage(EncoderModule):
    """A module that reads a turn as STAR does.

    Args:
        type_words: Write each column's type, and the word "table", before its name.
        marks: Add learned vectors for types, keys and links to the encoder's input.
        max_length: The most word pieces in an input. Older utterances go first, then the least relevant schema items.
        schema_sample: In training, show only about this many pieces of the schema: what the query uses, and decoys.
        state_noise: The share of training turns whose previous state is blanked or has a wrong column.
    """

    task = "sql"
    shared_settings = ("encoder", "encoder_config", "type_words", "marks")
    featurizer: Any

    def __init__(
        self,
        *,
        type_words: bool = True,
        marks: bool = False,
        max_length: int = 512,
        schema_sample: int | None = None,
        state_noise: float = 0.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(max_length=max_length, **kwargs)
        self.save_hyperparameters()

    def inherited_parts(self, export: Export) -> tuple[str, ...] | None:
        """From the other stage, the encoder, and the state head if both track states. Only the parser has a width."""
        if ("width" in export.settings) == ("width" in self.hparams):
            return None
        tracking = all(own.get("sst") or own.get("sst_weight") for own in (export.settings, self.hparams))
        return ("turn_encoder", "state_head") if tracking else ("turn_encoder",)

    def build_encoder(self, fresh: bool, states: bool) -> None:
        """Create `turn_encoder`, and `state_head` if states are to be tracked."""
        self.turn_encoder = TurnEncoder(self.pretrained_encoder(fresh), self.hparams["marks"])
        if states:
            self.state_head = prediction_head(self.turn_encoder.width, len(self.featurizer.fitted["states"]))

    def schema_state(self, encoded: Encoded, batch: TurnBatch) -> Tensor:
        """SST: predict each column's state in this turn's query."""
        logits = self.state_head(encoded.nodes[:, : batch.slots.shape[1]])
        # Nearly all slots are NONE, so plain accuracy would say nothing.
        right, real = logits.argmax(-1) == batch.slots, batch.slots != NO_STATE
        filled = real & (batch.slots != NONE_STATE)
        self.extra_logs["accuracy/filled_slots"] = (right & filled).sum() / filled.sum().clamp(min=1)
        self.extra_logs["accuracy/whole_state"] = (right | ~real).all(-1).float().mean()
        return schema_state_loss(logits, batch.slots)
