"""GraPPa's first stage: continued pretraining of an encoder on questions from a synchronous grammar."""

from typing import Any

from torch import Tensor

from zoo.models.components.pretraining.column_stage import ColumnPretraining, CorpusBatch
from zoo.models.sql.grappa.features import QuestionFeaturizer
from zoo.models.sql.grappa.settings import GraPPaPretrainingSettings


class GraPPaPretraining(ColumnPretraining):
    """SQL semantic prediction, with masked words as a regulariser (Yu et al., 2021)."""

    settings: GraPPaPretrainingSettings
    featurizer: QuestionFeaturizer
    loss_terms = ("ssp", "mlm")

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.featurizer = QuestionFeaturizer(self.settings)

    @property
    def masks_words(self) -> bool:
        """Unless `mlm` is off."""
        return self.settings.mlm

    def losses(self, batch: CorpusBatch) -> dict[str, Tensor]:
        """What the query does with each column, and the masked pieces, from one pass."""
        encoded = self.turn_encoder(batch.turns, batch.masked.corrupted)
        terms = {"ssp": self.column_loss(encoded, batch.turns)}
        return terms | {"mlm": self.word_loss(encoded, batch)} if self.masks_words else terms
