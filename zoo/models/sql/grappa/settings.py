"""The settings of GraPPa's pretraining."""

from dataclasses import dataclass

from zoo.models.components.pretraining.column_stage import CorpusSettings
from zoo.models.settings import setting


@dataclass(frozen=True, kw_only=True)
class GraPPaPretrainingSettings(CorpusSettings):
    """Those of the grammar, and the regulariser."""

    rules: int = setting(90, "The grammar keeps this many of the commonest SQL patterns.", at_least=1)
    mlm: bool = setting(True, "Add the real questions, without labels, and predict masked words.", "features")
