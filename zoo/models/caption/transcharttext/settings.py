"""TransChartText's settings."""

from dataclasses import dataclass
from typing import Literal, get_args

from zoo.errors import ConfigError
from zoo.models.components.records.settings import TransformerSettings
from zoo.models.settings import setting

Sublayer = Literal["recurrent", "convolutional", "feed_forward"]


@dataclass(frozen=True, kw_only=True)
class TransChartTextSettings(TransformerSettings):
    """DataTrans's settings, the paper's three additions, and ours."""

    variables: bool = setting(True, "Write variables for what the chart holds, and fill them afterwards.", "features")
    position_layer: list[Sublayer] = setting(list(get_args(Sublayer)), "The position layer's sublayers, or none.")
    gated: bool = setting(False, "Gate each of those sublayers, so that the layer starts near the identity.")
    beam: int = setting(6, "How many hypotheses the search keeps.", "decoding", at_least=1)
    groups: int = setting(3, "The groups of a diverse beam search. With 1 it is ordinary.", "decoding", at_least=1)
    pointers: bool = setting(False, "Score a variable by its record and its word too, and by the cells cited so far.")
    facts: bool = setting(
        False, "Add variables for the subject, for each main value with its row, and for changes.", "features"
    )
    neighbours: int = setting(0, "Retrieve so many training captions, by the nearest titles.", "features", at_least=0)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not set(self.position_layer) <= set(choices := get_args(Sublayer)):
            raise ConfigError(f"position_layer cannot be {self.position_layer}. List any of: {', '.join(choices)}.")
