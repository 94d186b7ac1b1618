"""The settings of every model over records, and those of its two kinds of network."""

from dataclasses import dataclass

from zoo.errors import ConfigError
from zoo.models.settings import setting
from zoo.models.tasks.caption import CaptionSettings


@dataclass(frozen=True, kw_only=True)
class RecordSettings(CaptionSettings):
    """Those of the input, the size and the search."""

    width: int = setting(512, "The size of the vectors, a multiple of 4.", at_least=4)
    dropout: float = setting(0.1, "The rate of dropout.", at_least=0, below=1)
    smoothing: float = setting(0.05, "Label smoothing.", at_least=0, below=1)
    title: bool = setting(True, "Whether the encoder reads the title.", "features")
    whole_cells: bool = setting(False, "Read each header and cell as one symbol, as Chart2Text does.", "features")
    marks: bool = setting(False, "Add feature embeddings to each record: its rank, its year, its unit, and so on.")
    sort_rows: bool = setting(False, "Read periods from the latest, and other rows from the largest.", "features")
    max_records: int = setting(256, "The most cells that are read, in whole rows.", "features", at_least=6)
    max_length: int = setting(170, "The most words and variables in a caption.", "features", at_least=1)
    min_count: int = setting(2, "A symbol is learned if so many training charts have it.", "features", at_least=1)
    supported_labels: bool = setting(
        False,
        "Learn only what a chart supports of its reference, with the main facts added where it lacks them.",
        "features",
    )
    beam: int = setting(4, "How many hypotheses the search keeps.", "decoding", at_least=1)
    groups: int = setting(1, "The groups of a diverse beam search. With 1 it is ordinary.", "decoding", at_least=1)
    diversity: float = setting(1.0, "What a token loses each time that an earlier group has just taken it.", "decoding")
    length_penalty: float = setting(1.0, "Captions rank by log-probability over length to this power.", "decoding")
    stop_penalty: float = setting(0.0, "What ending the caption loses in log-probability.", "decoding")
    no_repeat: int = setting(0, "No run of so many tokens may come twice. 0 allows any.", "decoding", at_least=0)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.width % 4:
            raise ConfigError(f"width must be a multiple of 4, not {self.width}.")
        if self.beam > 1 and self.beam % self.groups:
            raise ConfigError(
                f"A beam of {self.beam} cannot form {self.groups} equal groups. Set both beam and groups."
            )


@dataclass(frozen=True, kw_only=True)
class RecurrentSettings(RecordSettings):
    """Those of an LSTM decoder."""

    decoder_layers: int = setting(2, "The number of stacked LSTMs.", at_least=1)


@dataclass(frozen=True, kw_only=True)
class TransformerSettings(RecordSettings):
    """Those of a Transformer with content selection."""

    heads: int = setting(8, "The number of attention heads.", at_least=1)
    encoder_layers: int = setting(6, "The number of attention layers in the encoder.", at_least=1)
    decoder_layers: int = setting(6, "The number of layers in the decoder.", at_least=1)
    selection_weight: float = setting(1.0, "The weight of the content-selection loss.")
    pre_norm: bool = setting(False, "Normalise the input of each block, and not its sum with the output.")
    tied_words: bool = setting(False, "Whether the encoder shares the decoder's word embeddings.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.width % self.heads:
            raise ConfigError(f"heads must divide width, and {self.heads} does not divide {self.width}.")
