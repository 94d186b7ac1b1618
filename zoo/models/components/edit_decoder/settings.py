"""The settings that EditSQL's family shares."""

from dataclasses import dataclass

from zoo.errors import ConfigError
from zoo.models.components.encoder import EncoderSettings
from zoo.models.settings import setting


@dataclass(frozen=True, kw_only=True)
class EditSettings(EncoderSettings):
    """The input, the LSTMs above the encoder, and the search."""

    max_length: int = setting(
        512, "The most word pieces in a turn's input. A schema that does not fit is pruned.", "features", at_least=64
    )
    packed_schema: bool = setting(
        False, 'Write a table\'s name once before its columns, not "table . column" for each.', "shared", "features"
    )
    schema_sample: int | None = setting(
        None, "Train on about this many pieces of a schema: what the queries use, and decoys.", "features", at_least=1
    )
    shuffle_schema: bool = setting(False, "Train with the tables, and each table's columns, in a random order.")
    width: int = setting(300, "The size of the LSTMs' vectors, both directions counted.", "shared", at_least=6)
    decoder_layers: int = setting(2, "Stacked LSTMs in the decoder.", "shared", at_least=1)
    dropout: float = setting(0.5, "Dropout on the decoder's output and between its layers.", at_least=0, below=1)
    beam: int = setting(5, "Hypotheses per turn when predicting.", "decoding", at_least=1)
    max_tokens: int = setting(80, "The most tokens in a predicted query.", "decoding", at_least=2)

    def __post_init__(self) -> None:
        """Two directions share the width."""
        super().__post_init__()
        if self.width % 2:
            raise ConfigError(f"width must be even, not {self.width}.")


@dataclass(frozen=True, kw_only=True)
class UtteranceTableSettings(EditSettings):
    """Those of a model with EditSQL's utterance-table encoder."""

    context_width: int = setting(650, "The size of the second BiLSTMs, over words and items.", "shared", at_least=2)

    def __post_init__(self) -> None:
        """Two directions share this width too."""
        super().__post_init__()
        if self.context_width % 2:
            raise ConfigError(f"context_width must be even, not {self.context_width}.")
