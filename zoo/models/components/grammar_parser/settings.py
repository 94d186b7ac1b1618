"""The settings of the grammar parser, and those that it shares with a stage that pretrains its encoder."""

from dataclasses import dataclass
from pathlib import Path

from zoo.errors import ConfigError
from zoo.models.components.encoder import EncoderSettings
from zoo.models.settings import setting
from zoo.sql.grammar.actions import Grammar


@dataclass(frozen=True, kw_only=True)
class TurnSettings(EncoderSettings):
    """How a turn is written out for the encoder."""

    type_words: bool = setting(True, 'Write a column\'s type, or "table", before each name.', "shared", "features")
    marks: bool = setting(False, "Add feature embeddings for types, keys and links to the encoder's input.", "shared")
    max_length: int = setting(
        512, "The most word pieces in an input. Old utterances go first, then schema items.", "features", at_least=64
    )
    schema_sample: int | None = setting(
        None, "Train on about this many pieces of a schema: what the query uses, and decoys.", "features", at_least=1
    )


@dataclass(frozen=True, kw_only=True)
class GrammarParserSettings(TurnSettings):
    """The layers above the encoder, and the search."""

    pretrained: str | Path | None = setting(None, "The export of a pretraining stage to start from.", "stage")
    grammar: Grammar = setting(
        "spider", "`wide` adds parts of dates, shares, rounding, lists and outer joins to Spider's SQL.", "features"
    )
    width: int = setting(256, "The size of the parser's vectors.", at_least=1)
    heads: int = setting(8, "Attention heads in each of the parser's layers.", at_least=1)
    relation_layers: int = setting(2, "Relation-aware layers over the schema items and words.")
    line_graph: bool = setting(False, "Use LGESQL's relation layers, whose edge vectors a line graph updates.")
    decoder_layers: int = setting(2, "Layers of the decoder.", at_least=1)
    dropout: float = setting(0.1, "Dropout in the parser's layers.", at_least=0, below=1)
    pointer_cues: bool = setting(False, "Bias the pointer by links, and by ties to what the query already uses.")
    beam: int = setting(4, "Hypotheses per turn when predicting.", "decoding", at_least=1)

    def __post_init__(self) -> None:
        """The heads share the width, and a line graph takes half of them."""
        super().__post_init__()
        if self.width % self.heads:
            raise ConfigError(f"width must be a multiple of heads ({self.heads}), not {self.width}.")
        if self.line_graph and (self.heads % 2 or self.relation_layers < 2):
            raise ConfigError("line_graph needs an even number of heads, and at least 2 relation_layers.")
