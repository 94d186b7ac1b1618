"""The settings of SCoRe's pretraining."""

from dataclasses import dataclass

from zoo.models.components.pretraining.column_stage import CorpusSettings
from zoo.models.settings import setting


@dataclass(frozen=True, kw_only=True)
class SCoRePretrainingSettings(CorpusSettings):
    """Those of the corpus, and the optional third objective."""

    mlm: bool = setting(False, "Add the real conversations, without labels, to predict their masked words.", "features")
