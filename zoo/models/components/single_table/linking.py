"""Schema linking for one table: a question and the headers as word pieces, with its links to headers and cells."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate
from operator import itemgetter
from typing import Self
from weakref import WeakKeyDictionary

from zoo.models.layers.pretrained import Pieces
from zoo.sql.database import MAX_CELL_LENGTH, Database
from zoo.text.dates import iso_dates
from zoo.text.meaning import kindred
from zoo.text.words import STOP_WORDS, stem, stems

KEPT_COLUMNS = 16
"""Of a table that is too wide, a model sees this many columns, since it was trained on narrow tables."""

_WORD = re.compile(r"[^\W_]+")
_NUMBER = re.compile(r"(?<![\w.])-?(?:(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+)(?!\w)")

Span = tuple[int, int]
"""A start and an end offset in a text."""


@dataclass(frozen=True)
class LinkedInput:
    """A question and a table's headers. Exports store these fields by name.

    A link is [first piece, last piece, column, whole]. `whole` is 1 for a full match that lies inside no longer one.
    """

    question: list[int]
    word_starts: list[int]
    capitals: list[int]
    """The pieces that start a word with a capital letter."""
    numbers: list[list[int]]
    """The first and last piece of each number."""
    headers: list[list[int]]
    numeric: list[int]
    """The columns that are known to hold numbers."""
    mentions: list[list[int]]
    """Links to a header, or to one of its words."""
    cells: list[list[int]]
    """Links to the column of a cell that the question spells out."""

    @property
    def length(self) -> int:
        """How many pieces the question and the headers have."""
        return len(self.question) + sum(map(len, self.headers))

    def without_cells(self) -> Self:
        """As if the table had no rows."""
        return replace(self, cells=[])


@dataclass(frozen=True)
class TableQuestion:
    """A linked input, and what leads from its pieces and columns back to the text and the schema."""

    text: str
    offsets: list[Span]
    database: Database
    columns: list[int]
    linked: LinkedInput

    def cut(self, first: int, last: int) -> str:
        """The text of some pieces, as it was typed."""
        return self.text[self.offsets[first][0] : self.offsets[last][1]]


def covering(offsets: list[Span], start: int, end: int) -> list[int]:
    """The first and last piece that a part of the text touches, or nothing if it touches none."""
    touched = [place for place, (first, last) in enumerate(offsets) if first < end and start < last]
    return [touched[0], touched[-1]] if touched else []


def link(
    text: str, database: Database, table: int, pieces: Pieces, *, types: bool, cells: bool, meanings: bool = False
) -> TableQuestion:
    """Link a question to one table. `types` and `cells` say what may be known of the table beside its headers.

    With `meanings`, a word that is neither a cell nor part of a header is linked to the cells that it may stand for.
    """
    ids, offsets, word_starts = pieces.with_offsets(text)
    columns = database.schema.columns_of(table)
    described = [database.schema.columns[column] for column in columns]
    numbers = [(span, number) for where, number in numbers_in(text) if (span := covering(offsets, *where))]
    mentions = _nested_demoted(list(_mentions(text, offsets, [column.label for column in described])))
    links = []
    if cells and database.has_rows:
        known = _cells_of(database, table)
        phrases = [(span, phrase) for span, phrase in _phrases(text, offsets, word_starts) if not _is_talk(phrase)]
        spelled: list[tuple[list[int], str | float]] = [*((span, _key(phrase)) for span, phrase in phrases), *numbers]
        if any(column.kind == "time" for column in described):
            spelled += [(span, _key(date)) for span, phrase in phrases for date in sorted(iso_dates(phrase) - {phrase})]
        links = [[*span, column, 1] for span, key in spelled for column in known.get(key, ())]
        if meanings:
            taken = [found[:2] for found in (*links, *mentions)]
            meant = [(span, _key(c)) for span, p in phrases if not overlaps(span, taken) for c in sorted(kindred(p))]
            links += [[*span, column, 1] for span, key in meant for column in known.get(key, ())]
    linked = LinkedInput(
        question=ids,
        word_starts=word_starts,
        capitals=[place for place in word_starts if text[offsets[place][0] :][:1].isupper()],
        numbers=[span for span, _ in numbers],
        headers=[pieces.with_offsets(column.label)[0] for column in described],
        numeric=[place for place, column in enumerate(described) if types and column.kind == "number"],
        mentions=mentions,
        cells=_nested_demoted(links),
    )
    return TableQuestion(text, offsets, database, columns, linked)


def best_linked(questions: list[TableQuestion]) -> TableQuestion:
    """Of one question linked to each table of a database, the one whose links cover most of its pieces."""

    def coverage(question: TableQuestion) -> float:
        linked, schema = question.linked, question.database.schema
        weights: dict[int, float] = {}
        for first, last, _, whole in sorted(linked.mentions + linked.cells, key=itemgetter(3)):
            weights |= dict.fromkeys(range(first, last + 1), 1 if whole else 0.4)
        name = set(stems(schema.tables[schema.columns[question.columns[0]].table].label))
        return sum(weights.values()) + 2 * len(name & set(stems(question.text))) / max(len(name), 1)

    return questions[0] if len(questions) == 1 else max(questions, key=coverage)


def prune_columns(question: TableQuestion, room: int) -> TableQuestion:
    """The question with only the columns that it links to best, and then the first ones.

    Their headers take at most `room` pieces. If not even one fits, the question stays as it is.
    """
    linked, weights = question.linked, Counter[int]()
    for links in (linked.mentions, linked.cells):
        # A word or a number that many columns have says little about any of them.
        sharing = Counter((first, last) for first, last, _, _ in links)
        for first, last, column, whole in links:
            weights[column] += (1 + 2 * whole) * len(linked.headers) // sharing[first, last]
    ranked = sorted(range(len(linked.headers)), key=lambda column: -weights[column])[:KEPT_COLUMNS]
    lengths = accumulate(len(linked.headers[column]) + 1 for column in ranked)
    kept = sorted(column for column, length in zip(ranked, lengths, strict=True) if length <= room)
    new = {column: place for place, column in enumerate(kept)}

    def renumbered(links: list[list[int]]) -> list[list[int]]:
        return [[first, last, new[column], whole] for first, last, column, whole in links if column in new]

    linked = replace(
        linked,
        headers=[linked.headers[column] for column in kept],
        numeric=[new[column] for column in linked.numeric if column in new],
        mentions=renumbered(linked.mentions),
        cells=renumbered(linked.cells),
    )
    return replace(question, columns=[question.columns[c] for c in kept], linked=linked) if kept else question


def overlaps(span: list[int], others: list[list[int]]) -> bool:
    """Whether a run of pieces, given as [first, last], shares one with any of the others."""
    return any(span[0] <= last and first <= span[1] for first, last in others)


def numbers_in(text: str) -> list[tuple[Span, float]]:
    """Where a text has numbers in digits, and their values."""
    return [(match.span(), float(match[0].replace(",", ""))) for match in _NUMBER.finditer(text)]


def _key(text: str) -> str:
    return "".join(text.casefold().split())


def _is_talk(phrase: str) -> bool:
    """In lower case, "in" and "or" are no codes of states. One letter may well be a cell."""
    return len(phrase) > 1 and set(phrase.split()) <= STOP_WORDS


def _phrases(text: str, offsets: list[Span], word_starts: list[int]) -> Iterator[tuple[list[int], str]]:
    """Every run of whole words that is short enough to be a cell."""
    ends = [start - 1 for start in (*word_starts[1:], len(offsets))]
    for word, first in enumerate(word_starts):
        for last in ends[word:]:
            if offsets[last][1] - offsets[first][0] > MAX_CELL_LENGTH:
                break
            yield [first, last], text[offsets[first][0] : offsets[last][1]]


_CELLS: WeakKeyDictionary[Database, dict[int, dict[str | float, tuple[int, ...]]]] = WeakKeyDictionary()


def _cells_of(database: Database, table: int) -> dict[str | float, tuple[int, ...]]:
    """The columns that hold each text and number of a table."""
    tables = _CELLS.setdefault(database, {})
    if table not in tables:
        known: dict[str | float, tuple[int, ...]] = {}
        for place, column in enumerate(database.schema.columns_of(table)):
            keys: list[str | float] = [*map(_key, database.cells(column)), *database.numbers(column)]
            known.update({key: (*known.get(key, ()), place) for key in keys})
        tables[table] = known
    return tables[table]


def _mentions(text: str, offsets: list[Span], labels: list[str]) -> Iterator[list[int]]:
    words = list(_WORD.finditer(text))
    keys = [stem(word[0]) for word in words]
    for column, label in enumerate(labels):
        header = [stem(word) for word in _WORD.findall(label)]
        place = 0
        while place < len(words):
            whole = bool(header) and keys[place : place + len(header)] == header
            length = len(header) if whole else 1
            shared = whole or (keys[place] in header and words[place][0].lower() not in STOP_WORDS)
            if shared and (span := covering(offsets, words[place].start(), words[place + length - 1].end())):
                yield [*span, column, int(whole)]
            place += length


def _nested_demoted(links: list[list[int]]) -> list[list[int]]:
    """In "home team score", the header "Home team" is less likely meant than the longer one."""
    whole = {(first, last) for first, last, _, flag in links if flag}

    def nested(first: int, last: int) -> bool:
        return any(a <= first and last <= b and b - a > last - first for a, b in whole)

    return [[first, last, column, int(flag and not nested(first, last))] for first, last, column, flag in links]
