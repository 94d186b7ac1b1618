"""The settings of the retriever and the generator."""

from dataclasses import dataclass
from pathlib import Path

from zoo.models.components.encoder import EncoderSettings
from zoo.models.components.linking.facts import Unit
from zoo.models.settings import setting


@dataclass(frozen=True, kw_only=True)
class PageSettings(EncoderSettings):
    """How both stages lay out a page and read it."""

    unit: Unit = setting("rows", "Whether a table's facts are its `rows` or its `cells`.", "shared", "features")
    compact: bool = setting(False, "Write a table's header once, and an amount as one piece.", "shared", "features")
    marks: bool = setting(
        False, "Embed each word's match with the question and place in a table.", "shared", "features"
    )
    captions: bool = setting(
        False, "Start each table with its title and the sentence that introduces it.", "shared", "features"
    )
    synonyms: bool = setting(
        False, "Also match a question's words by synonyms of accounting and by initials.", "shared", "features"
    )
    dropout: float = setting(0.1, "Dropout on the encoder's output and in the layers above it.", at_least=0, below=1)


@dataclass(frozen=True, kw_only=True)
class RetrieverSettings(PageSettings):
    """Those of the first stage."""

    packed: bool = setting(False, "Score the table and some sentences in one input, not each fact alone.", "features")
    shortlist: int = setting(8, "How many sentences, by word overlap, a packed input holds.", "features", at_least=1)
    negatives: int = setting(3, "Unless packed, how many wrong facts are drawn for each gold one.", at_least=1)
    context_weight: float = setting(1.0, "The weight in the loss of a gold fact that holds no operand.", at_least=0)


@dataclass(frozen=True, kw_only=True)
class GeneratorSettings(PageSettings):
    """Those of the second stage."""

    retriever: str | Path | None = setting(
        None, "A retriever's export. Without one, word overlap ranks facts.", "stage"
    )
    from_retriever: bool = setting(False, "Start the encoder from the retriever's, not from its published weights.")
    facts: int = setting(3, "How many of the best-ranked facts are read.", "decoding", "features", at_least=1)
    excerpt: int | None = setting(
        None,
        "In place of those facts, read the best table whole, with up to this many sentences.",
        "decoding",
        "features",
        at_least=1,
    )
    cell_features: bool = setting(False, "Give each number the names of its row and column.")
    pointer_cues: bool = setting(
        False, "Bias each pointer by its relation to the last two taken, such as the same row."
    )
    any_order: bool = setting(False, "Learn sums and products with their operands in the page's order.", "features")
    any_mention: bool = setting(False, "Count every mention of an operand's value as right.", "features")
    beam: int = setting(1, "How many programs are searched.", "decoding", at_least=1, at_most=32)
