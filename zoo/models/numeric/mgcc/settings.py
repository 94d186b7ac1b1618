"""The settings of MGCC's contrast."""

from dataclasses import dataclass
from typing import Literal

from zoo.errors import ConfigError
from zoo.models.components.programs.settings import GeneratorSettings
from zoo.models.settings import setting

GRAINS = ("sem", "row", "col", "val")
Pooling = Literal["mean", "separator"]


@dataclass(frozen=True, kw_only=True)
class MGCCSettings(GeneratorSettings):
    """The generator's, and those of the four contrast losses."""

    sem: bool = setting(True, "Contrast whole cell sentences.")
    row: bool = setting(True, "Contrast the names of rows.")
    col: bool = setting(True, "Contrast the names of columns.")
    val: bool = setting(True, "Contrast the cells' values.")
    pooling: Pooling = setting("mean", "A sentence's vector: the `mean` of its pieces, or the `separator` after it.")
    balance: float = setting(0.9, "The program loss's share of the total: the paper's lambda.", above=0, at_most=1)
    temperature: float = setting(0.1, "The paper's tau, by which similarities are divided.", above=0)
    most_positives: int = setting(20, "How many supporting cells of an example are drawn at most.", at_least=1)
    most_negatives: int = setting(10, "How many distractors are drawn at most.", at_least=1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.compact and self.pooling == "separator":
            raise ConfigError("pooling must be mean, or separator with --model.compact false, which gives cells one.")

    @property
    def grains(self) -> list[str]:
        """The granularities whose losses are on."""
        return [grain for grain in GRAINS if getattr(self, grain)]
