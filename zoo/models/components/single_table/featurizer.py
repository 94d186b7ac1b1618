"""What the featurizers of single-table models share: the tokenizer, the choice of a table, and the length limit."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from zoo.errors import ConfigError
from zoo.models.components.encoder import EncoderFeaturizer, EncoderSettings
from zoo.models.components.linking.schema import hidden_views
from zoo.models.components.single_table.inputs import InputLayout
from zoo.models.components.single_table.linking import TableQuestion, best_linked, link, prune_columns
from zoo.models.settings import setting
from zoo.sql.database import Database

_SECOND_SIGN = r"(?<=[^\s\p{L}\p{N}])[^\s\p{L}\p{N}]"


@dataclass(frozen=True, kw_only=True)
class SingleTableSettings(EncoderSettings):
    """What the encoder is told of a question and its table."""

    marks: bool = setting(False, "Add feature embeddings for capitals, numbers and links, before and after encoding.")
    types: bool = setting(False, "Tell the model which columns hold numbers.", "features")
    cells: bool = setting(False, "Tell the model which parts of the question are cells, and of what.", "features")
    meanings: bool = setting(False, "Also link a plural or an adjective to the cell that it stands for.", "features")
    packed_headers: bool = setting(
        False, "Put no [SEP] between headers, and represent each by the mean of its pieces, not the first.", "features"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.types or self.cells or self.packed_headers) and not self.marks:
            raise ConfigError("types, cells and packed_headers need marks. Turn marks on, or those off.")


class SpanFeaturizer(EncoderFeaturizer):
    """A featurizer whose word pieces are fine enough for values to be cut from the question."""

    def describe(self, texts: Iterable[str]) -> dict[str, Any]:
        """A value is cut from the question by its pieces, so no piece may hold two signs, as RoBERTa's `)?` does."""
        vocabulary = super().describe(texts)
        splitter = vocabulary["tokenizer"]["pre_tokenizer"]
        if splitter and splitter["type"] == "ByteLevel" and not splitter["add_prefix_space"]:
            signs = {"type": "Split", "pattern": {"Regex": _SECOND_SIGN}, "behavior": "Isolated", "invert": False}
            vocabulary["tokenizer"]["pre_tokenizer"] = {"type": "Sequence", "pretokenizers": [signs, splitter]}
        return vocabulary


class SingleTableFeaturizer(SpanFeaturizer):
    """Reads a question together with the headers of one table."""

    settings: SingleTableSettings
    keywords: tuple[str, ...] = ()
    """Words that stand before the question in every input."""

    @cached_property
    def layout(self) -> InputLayout:
        """The form of the input."""
        return InputLayout(self.pieces, self.keywords, self.settings.packed_headers)

    def read(self, text: str, database: Database, table: int) -> TableQuestion:
        """A question about a given table."""
        known = self.settings
        return link(text, database, table, self.pieces, types=known.types, cells=known.cells, meanings=known.meanings)

    def read_best_table(self, text: str, database: Database) -> TableQuestion:
        """A question about the table that it matches best, with fewer columns if not all of them fit."""
        tables = sorted(set(range(len(database.schema.tables))) - set(hidden_views(database.schema, text)))
        question = best_linked([self.read(text, database, table) for table in tables])
        if self.fits(question):
            return question
        taken = self.layout.length(replace(question.linked, headers=[]))
        return prune_columns(question, self.settings.max_length - taken)

    def fits(self, question: TableQuestion) -> bool:
        """Whether the encoder can read all of a question and its headers."""
        return bool(question.offsets) and self.layout.length(question.linked) <= self.settings.max_length

    def refusal(self, question: TableQuestion) -> str:
        """What to tell the user about a question that does not fit."""
        if not question.offsets:
            return "The question has no word that the model can read."
        return (
            f"The question and the table's headers take {self.layout.length(question.linked):,} word pieces, "
            f"and the model reads {self.settings.max_length}. Shorten the question."
        )
