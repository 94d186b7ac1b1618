"""A page as the facts that can be retrieved: its sentences, and its rows or cells."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal, TypeVar

from zoo.models.components.linking.phrases import Phrase, key_of
from zoo.tables.captions import lead_in
from zoo.tables.page import Page
from zoo.text.mentions import Mention, read_cell, read_mentions
from zoo.text.words import stem

T = TypeVar("T")
Unit = Literal["rows", "cells"]

# A longer sentence or a wider row is several facts with one key, so that each fits the encoder and none is lost.
WORDS_PER_FACT = 110
CELLS_PER_FACT = 8
WORDS_PER_CELL = 40
WORDS_PER_TITLE = 12
WORDS_PER_CAPTION = 14

_OF_ANY_TABLE = frozenset(
    map(stem, ("following", "table", "below", "years", "ended", "summarizes", "presents", "sets", "forth"))
)


@dataclass(frozen=True, eq=False)
class Row:
    """A row of a table, the header being `number` 0. Its `cells` start with its name.

    `head` is the header, unless it is that itself. `operand` is what a table operation calls it.
    """

    key: str
    table: int
    number: int
    last: bool
    cells: tuple[Phrase, ...]
    head: "Row | None"
    operand: str

    @property
    def header(self) -> tuple[Phrase, ...]:
        """The corner and the columns' names, as many as there are cells."""
        return (self.head or self).cells

    @cached_property
    def numbers(self) -> tuple[float, ...]:
        """What a table operation reduces: nothing, unless it has a name, and only amounts or only percentages."""
        filled = [cell for cell in self.cells[1:] if cell.words]
        kinds = {cell.words[0].literal.endswith("%") if cell.words[0].literal else None for cell in filled}
        return tuple(cell.values[0] for cell in filled) if self.operand and kinds in ({True}, {False}) else ()


@dataclass(frozen=True, eq=False)
class Fact:
    """A sentence, or a row's name with some of its `columns`. `place` counts the page's facts in reading order."""

    key: str
    place: int
    phrase: Phrase
    row: Row | None = None
    columns: tuple[int, ...] = ()

    @cached_property
    def phrases(self) -> list[Phrase]:
        """The sentence, or the row's name and then the cells."""
        return [self.phrase, *(self.row.cells[column] for column in self.columns)] if self.row else [self.phrase]

    @cached_property
    def keys(self) -> frozenset[str]:
        """The keys of its words, and of its columns' names."""
        names = [self.row.header[column] for column in self.columns] if self.row else []
        return frozenset().union(*(phrase.keys for phrase in (*self.phrases, *names)))


@lru_cache(maxsize=8)
def page_facts(page: Page, unit: Unit, captions: bool = False) -> tuple[Fact, ...]:
    """All of a page's facts, in reading order. With `captions`, a table's corner starts with what it is about."""
    found: list[tuple[float, str, Phrase, Row | None, tuple[int, ...]]] = []
    for number, text in enumerate(page.sentences):
        phrase = None
        for words in _groups(read_mentions(text, page.decimal), WORDS_PER_FACT):
            phrase = Phrase(text, words, start=phrase.extents[-1][1] if phrase else 0)
            if any(word.literal or word.text.isalnum() for word in words):
                found.append((number, f"text_{number}", phrase, None, ()))
    for row in _rows(page, captions):
        filled = tuple(column for column, cell in enumerate(row.cells) if column and cell.words)
        groups = _groups(filled, 1 if unit == "cells" else CELLS_PER_FACT) or ([()] if row.cells[0].words else [])
        found += [(page.tables[row.table].after - 0.5, row.key, row.cells[0], row, columns) for columns in groups]
    found.sort(key=lambda entry: entry[0])
    return tuple(Fact(key, place, *rest) for place, (_, key, *rest) in enumerate(found))  # type: ignore[arg-type]


@lru_cache(maxsize=8)
def table_captions(page: Page) -> tuple[tuple[Mention, ...], ...]:
    """For each table, the telling words of its title and of the sentence that introduces it."""
    texts = (f"{table.title} {lead_in(page, number)}" for number, table in enumerate(page.tables))
    telling = (
        (w for w in read_mentions(text) if key_of(w).isalpha() and stem(w.text) not in _OF_ANY_TABLE) for text in texts
    )
    return tuple(tuple(dict.fromkeys(words))[:WORDS_PER_CAPTION] for words in telling)


def _rows(page: Page, captions: bool) -> Iterator[Row]:
    def phrase(text: str, context: Sequence[Mention] = ()) -> Phrase:
        return Phrase(text, (*context, *read_cell(text, page.decimal)[:WORDS_PER_CELL]), len(context))

    names = [[row[0] if row else "" for row in table.rows] for table in page.tables]
    tables_with = Counter(name for listed in names for name in set(map(str.lower, listed)))
    to_come, count = Counter(name for listed in names for name in listed), 0
    for index, table in enumerate(page.tables):
        width, head = max((1, *map(len, table.rows))), None
        # A title's numbers are no operands here, since evidence would cite a cell that does not hold them.
        title = [word._replace(literal="") for word in read_mentions(table.title, page.decimal)[:WORDS_PER_TITLE]]
        for number, (name, texts) in enumerate(zip(names[index], table.rows, strict=True)):
            # The title stands in for an empty corner, and tells a name from its twin in another table.
            titled = not captions and (tables_with[name.lower()] > 1 if name else not number)
            context = table_captions(page)[index] if captions and not number else title if titled else ()
            padded = (*texts, *[""] * width)[1:width]
            cells = (phrase(name, context), *map(phrase, padded))
            key = f"table_{count}"
            to_come[name] -= 1  # In FinQA's language a name means the last row that has it.
            operand = f"{name} [{key}]" if name and to_come[name] else name
            yield (row := Row(key, index, number, number == len(table.rows) - 1, cells, head, operand))
            head, count = head or row, count + 1


def _groups(items: Sequence[T], size: int) -> list[tuple[T, ...]]:
    return [tuple(items[start : start + size]) for start in range(0, len(items), size)]


def keys_of(facts: Sequence[Fact]) -> tuple[str, ...]:
    """The facts' keys, each once. A row's key stands where its best cell does."""
    return tuple(dict.fromkeys(fact.key for fact in facts))
