"""The settings of SQAR's two stages. The defaults are the paper's design."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from zoo.errors import ConfigError
from zoo.models.components.encoder import EncoderSettings
from zoo.models.components.single_table.featurizer import SingleTableSettings
from zoo.models.settings import setting


@dataclass(frozen=True, kw_only=True)
class AbstractorSettings(EncoderSettings):
    """Those that both stages take."""

    elements: bool = setting(
        True, "Put words for SQL's 14 elements in the input, not learned vectors in the grounder.", "shared", "features"
    )
    max_length: int = setting(256, "The most word pieces in an input. A question is never cut.", "features", at_least=1)
    syntax_size: int = setting(256, "The size of q, by which questions are retrieved. Even.", "shared", at_least=1)
    decoder_size: int = setting(100, "The size of the grounder's LSTM. g is twice that.", "shared", at_least=1)
    negatives: int = setting(5, "How many unlike questions are drawn for each one in training.", at_least=1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.syntax_size % 2:
            raise ConfigError(f"syntax_size must be even, not {self.syntax_size}.")


@dataclass(frozen=True, kw_only=True)
class SQARSettings(AbstractorSettings, SingleTableSettings):
    """Those of the last stage."""

    pretrained: str | Path | None = setting(None, "The export of SQARParaphrasing to start from.", "stage")
    grammar: Literal["wikisql", "wide"] = setting(
        "wikisql", "`wide` adds !=, >=, <=, COUNT(*), DISTINCT, an order and groups, and learns to decline.", "features"
    )
    dropout: float = setting(0.3, "Dropout in the grounder and the operator counter.", at_least=0, below=1)
    hide_cells: float = setting(0.0, "The share of training questions that see no cells.", at_least=0, at_most=1)
    tally: bool = setting(False, "Add the operator counter: q also uses the likely operators and selected column.")
    in_batch: bool = setting(False, "Contrast a question with the rest of its batch, and draw no negatives.")
    classifier: bool = setting(False, "Classify the pattern and retrieve nothing, as a control for the retriever.")
    values_first: bool = setting(False, "Ground each value before its column, and the selected column last.")
    pointer_cues: bool = setting(False, "Bias the pointer by links, types and the slots already filled.")
    swap_to: int = setting(
        0, "Augment a small training set to about this size, by swapping columns and values.", "features", at_least=0
    )
    index_size: int | None = setting(
        None, "Index only this many training questions, and up to ten of each rarer pattern.", above=0
    )
    neighbours: int = setting(10, "How many of the nearest stored questions vote.", "decoding", above=0)
    temperature: float | None = setting(
        None, "Weigh each vote by exp(-distance / temperature). Without it, all count alike.", "decoding", above=0
    )
    beam: int = setting(1, "Hypotheses per pattern when grounding.", "decoding", above=0)
    execution_guided: bool = setting(False, "Prefer a candidate that finds something in the table.", "decoding")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.wide and self.classifier:
            raise ConfigError("The classifier has only WikiSQL's patterns. Leave out grammar or classifier.")

    @property
    def wide(self) -> bool:
        """Whether its language goes beyond WikiSQL's."""
        return self.grammar == "wide"
