"""IGSQL's settings."""

from dataclasses import dataclass

from zoo.errors import ConfigError
from zoo.models.components.edit_decoder.settings import EditSettings
from zoo.models.settings import setting


@dataclass(frozen=True, kw_only=True)
class IGSQLSettings(EditSettings):
    """The schema interaction graph."""

    decoder_layers: int = setting(1, "Stacked LSTMs in the decoder.", "shared", at_least=1)
    heads: int = setting(3, "Attention heads in each graph layer.", at_least=1)
    cross_turn_layers: int = setting(2, "Graph layers that also read the previous turn's items.", at_least=0)
    intra_turn_layers: int = setting(1, "Graph layers after those, over this turn's items alone.", at_least=0)
    graph_dropout: float = setting(0.1, "Dropout in the graph layers.", at_least=0, below=1)

    def __post_init__(self) -> None:
        """The heads share the width."""
        super().__post_init__()
        if self.width % self.heads:
            raise ConfigError(f"width must be a multiple of heads ({self.heads}), not {self.width}.")
