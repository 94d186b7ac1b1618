"""SCoRe's first stage: continued pretraining of an encoder on synthetic conversations."""

from typing import Any

from torch import Tensor

from zoo.models.components.pretraining.column_stage import ColumnPretraining
from zoo.models.components.pretraining.masked_words import prediction_head
from zoo.models.layers.tensors import rows_of
from zoo.models.sql.score.features import PrefixBatch, PrefixFeaturizer
from zoo.models.sql.score.losses import turn_switch_loss
from zoo.models.sql.score.settings import SCoRePretrainingSettings


class SCoRePretraining(ColumnPretraining):
    """Column contextual semantics, the turn contextual switch, and optionally masked words (Yu et al., 2021)."""

    settings: SCoRePretrainingSettings
    featurizer: PrefixFeaturizer
    loss_terms = ("ccs", "tcs", "mlm")

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.featurizer = PrefixFeaturizer(self.settings)

    @property
    def masks_words(self) -> bool:
        """Only with `mlm`."""
        return self.settings.mlm

    def build(self, fresh: bool) -> None:
        """Add the head that classifies turns."""
        super().build(fresh)
        self.switch_head = prediction_head(self.turn_encoder.width, len(self.featurizer.fitted["switches"]))

    def losses(self, batch: PrefixBatch) -> dict[str, Tensor]:
        """What the newest query does with each column, and how each utterance changed the query before it."""
        encoded = self.turn_encoder(batch.turns, batch.masked.corrupted)
        terms = {
            "ccs": self.column_loss(encoded, batch.turns),
            "tcs": turn_switch_loss(self.switch_head(rows_of(encoded.pieces, batch.markers)), batch.switches),
        }
        return terms | {"mlm": self.word_loss(encoded, batch)} if self.masks_words else terms
