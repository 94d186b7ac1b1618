"""Records: what an encoder reads. One for each cell, and one for each word of the headers and the title."""

from collections.abc import Iterator
from typing import NamedTuple

from zoo.captions.amounts import PERCENT, POWERS
from zoo.captions.periods import YEAR
from zoo.captions.prose import Tokens, tokenize
from zoo.captions.sheet import Cell
from zoo.captions.variables import HEADER, NOWHERE, TITLE, ChartView, Place, shape_of

BAG_SIZE = 6
"""A heading or a value is read as its first so many words."""
POSITIONS = 32
FEATURES = 10
LEVELS = 8
"""A record has so many categorical `FEATURES`, such as its rank or its unit. Each is a number below `LEVELS`."""

_UNITS = ("", PERCENT, *POWERS)


class Record(NamedTuple):
    """Chart2Text's four fields, and our features. `position` is the column, and `line` says if the rows are periods."""

    heading: Tokens
    value: Tokens
    position: int
    line: bool
    features: tuple[int, ...]


class RecordBuilder:
    """The records of one chart. With `whole_cells`, a heading or a value is one symbol, and the headers have none.

    With `digits`, numbers and years are read as they are written too. A decoder that has no variables needs that.
    """

    def __init__(self, view: ChartView, title: bool, whole_cells: bool, digits: bool) -> None:
        self.view = view
        self.title = view.title if title else ()
        self.whole_cells = whole_cells
        self.digits = digits
        self.years = sorted(int(token) for token in self.title if YEAR.fullmatch(token))
        self.title_words = {token.lower() for token in self.title}
        self.header_words = {token.lower() for tokens in view.header for token in tokens}
        self.ranks = {column: {c.row: rank for rank, c in enumerate(cells)} for column, cells in view.ranked.items()}

    def __iter__(self) -> Iterator[tuple[Place, Record]]:
        """Each record with its place. The first stands for the chart as a whole."""
        view, line = self.view, self.view.sheet.dated
        size = min(len(view.sheet.rows).bit_length(), LEVELS - 1), min(len(view.sheet.header), LEVELS - 1)
        yield NOWHERE, Record(("<start>",), ("<start>",), 0, line, _padded(0, *size))
        for word, token in enumerate(self.title):
            features = self._word_features(1, token, word, self.header_words)
            yield Place(TITLE, 0, word), Record(("<title>",), self._symbols(token), 1, line, features)
        for column, tokens in enumerate(() if self.whole_cells else view.header):
            for word, token in enumerate(tokens):
                features = self._word_features(2 + bool(column), token, word, self.title_words)
                record = Record(("<header>",), self._symbols(token), _position(column), line, features)
                yield Place(HEADER, column, word), record
        for place, row in enumerate(view.rows):
            for cell in view.cells(row):
                heading, features = self._symbols(view.sheet.header[cell.column]), self._cell_features(cell, place)
                record = Record(heading, self._value(cell), _position(cell.column), line, features)
                yield Place(row, cell.column), record

    def _symbols(self, text: str) -> Tokens:
        if not text or self.whole_cells:
            return ("_".join(text.split()) or "<missing>",)
        return tuple(word if self.digits else shape_of(word) for word in tokenize(text.lower())[:BAG_SIZE])

    def _value(self, cell: Cell) -> Tokens:
        if self.whole_cells or cell.value is None:
            return self._symbols(cell.text)
        magnitude = f"<{'-' if cell.value < 0 else ''}1e{max(-2, min(cell.value.adjusted(), 9))}>"
        return (magnitude, cell.wordings["written"]) if self.digits else (magnitude,)

    def _word_features(self, role: int, token: str, word: int, others: set[str]) -> tuple[int, ...]:
        case = 3 if token.isupper() else 2 if token[0].isupper() else 1
        year = self._year(int(token)) if YEAR.fullmatch(token) else 0
        return _padded(role, 0, 0, year, 1 + (token.lower() in others), case + 3 * (not word))

    def _cell_features(self, cell: Cell, place: int) -> tuple[int, ...]:
        """A label has the rank and the change of its row's first amount."""
        view, row = self.view, self.view.cells(cell.row)
        amount = row[view.amounts[0]] if view.amounts and not cell.column else cell
        beside = [row[column].value for column in view.amounts]
        larger = sum(value > cell.value for value in beside if value is not None and cell.value is not None)
        period, actual = row[0].period, view.selectors.get("actual") == cell.row
        return (
            4 + bool(cell.column) + 2 * (cell.value is None),
            _level(place, len(view.rows)),
            _level(self.ranks.get(amount.column, {}).get(cell.row), len(view.ranked.get(amount.column, ()))),
            self._year(period.years[-1]) if period else 0,
            3 + (cell.value is None and self.title_words.issuperset(tokenize(cell.text.lower()))),
            0 if len(beside) < 2 or not cell.column else _level(larger, len(beside)),
            1 + actual + 2 * row[0].starred,
            0 if cell.value is None else 1 + min(max(-int(cell.value.normalize().as_tuple().exponent), 0), 3),
            _UNITS.index(cell.unit),
            self._change(amount),
        )

    def _year(self, year: int) -> int:
        if not self.years:
            return 1
        first, last = self.years[0], self.years[-1]
        return 2 + (year == last, year == first, year == last - 1, year > last, year < first, True).index(True)

    def _change(self, cell: Cell) -> int:
        """Whether an amount is below, at or above that of the period before."""
        periods, rank = self.view.ranked[0], self.ranks[0].get(cell.row)
        if not self.view.sheet.series or rank is None or rank + 1 == len(periods):
            return 0
        before = self.view.sheet.rows[periods[rank + 1].row][cell.column].value
        return 0 if before is None or cell.value is None else 2 + int(cell.value.compare(before))


def _position(column: int) -> int:
    return min(2 + column, POSITIONS - 1)


def _level(rank: int | None, count: int) -> int:
    """The first five ranks apart, then all others, then the last."""
    return 0 if rank is None else LEVELS - 1 if 0 < rank == count - 1 else 1 + min(rank, LEVELS - 3)


def _padded(*features: int) -> tuple[int, ...]:
    return (*features, *[0] * (FEATURES - len(features)))
