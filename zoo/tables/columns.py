"""From columns of text to columns of numbers and dates."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import takewhile

import pyarrow as pa
import pyarrow.compute as pc

from zoo.progress import log, track
from zoo.tables import quantities, subjects, times
from zoo.tables.cells import TEXT
from zoo.tables.grid import CELLS_PER_BATCH, CITED, Grid, listed
from zoo.tables.notes import without_notes
from zoo.tables.table import Cell, Kind, Remark, Table, UnclearError
from zoo.tables.totals import without_totals
from zoo.text.dates import read_date
from zoo.text.numbers import MISSING, read_scaled, usual_numbers

SAMPLE_CELLS = 100

# A number or a date starts with a digit, but for a sign, a currency, a weekday or a month. It spares reading names.
_MAY_CONVERT = re.compile(r"\W*(USD|EUR|GBP|CHF|([A-Za-z]+\W+){0,2})\d")
_BOTH_MARKS = r"\.\d{3}[.,]\d"
_STORED_FRACTION = r"^-?\d+\.\d+$"
# Any other cell with a digit may be a code, as in 12, 14 and 14A.
_WORDS = re.compile(
    r"\D*|([<>≤≥~≈]=?|(about|approx|ca?|over|under|(less|more) than|up to|at least)\b).*", re.IGNORECASE
)


@dataclass(frozen=True)
class Convention:
    """One way to read a cell. One for numbers has its `decimal` mark."""

    kind: Kind
    read: Callable[[str], Cell]
    decimal: str = ""


POINT, COMMA = (Convention("number", partial(read_scaled, decimal=mark), mark) for mark in ".,")
DAY_FIRST, MONTH_FIRST = (Convention("time", partial(read_date, day_first=first)) for first in (True, False))
CONVENTIONS = (POINT, COMMA, DAY_FIRST, MONTH_FIRST)


def typed(grid: Grid) -> Table:
    """A grid's data, with a kind for each column.

    A column that can be read in two ways follows those that can be read in only one. Failing that, 1,234 is a whole
    number and 1.234 a fraction, unless the kind of file leaves it open.
    """
    grid = without_totals(without_notes(grid)[0])
    columns = [_Column(grid, place) for place in track(range(len(grid.columns)), f"Reading {grid.source}")]
    shown = {convention for column in columns if len(column.readings) == 1 for convention in column.readings}
    evident = set(shown)
    if grid.point == "sure" or (grid.point == "likely" and COMMA not in shown):
        shown.add(POINT)
    elif grid.point == "likely" and not any(column.groups_with_points for column in columns):
        shown.add(POINT)  # A lone "1,5" may be a list or a slip, which is too little to make thousands of 59.913.
    kinds, cells, signs = zip(*(column.converted(shown, evident) for column in columns), strict=True)
    doubts = tuple(" ".join(column.doubts) for column in columns)
    return Table(grid.header, kinds, cells, grid.title, signs, grid.columns, doubts, grid.doubt)


class _Column:
    """A column's distinct `texts`, and their values under each convention that fits them all.

    The `words` among numbers or dates are kept apart. `spellings` are the texts without their footnote marks.
    """

    def __init__(self, grid: Grid, place: int) -> None:
        self.header, self.grid = grid.header[place], grid
        self.name = f"column {repr(self.header) if self.header else place + 1}"
        self.cells = grid.columns[place]
        self.doubts: list[str] = []
        texts = self.cells.unique()
        self.texts = texts.filter(pc.invert(pc.is_in(pc.utf8_lower(texts), pa.array(MISSING, TEXT))))
        self.spellings, self.words = self.texts, pa.array([], TEXT)
        self.readings: dict[Convention, pa.Array] = {}
        if len(self.texts) and not (self.header in grid.stored_texts and quantities.are_numerals(self.texts)):
            self.readings = self._readings() or self._readings_apart_from_words()

    @property
    def groups_with_points(self) -> bool:
        """Whether a cell such as 1.234,5 shows that points stand between thousands."""
        return COMMA in self.readings and pc.any(pc.match_substring_regex(self.texts, _BOTH_MARKS)).as_py()

    def _batches(self) -> Iterator[list[str]]:
        starts = range(0, len(self.spellings), CELLS_PER_BATCH)
        return (self.spellings[start:][:CELLS_PER_BATCH].to_pylist() for start in starts)

    def _readings(self) -> dict[Convention, pa.Array]:
        return {convention: values for convention in CONVENTIONS if (values := self._read(convention)) is not None}

    def _read(self, convention: Convention) -> pa.Array | None:
        if convention.read(self.spellings[0].as_py()) is None:
            return None
        if convention.decimal and (numbers := usual_numbers(self.spellings, convention.decimal)) is not None:
            return numbers
        parts = []
        for texts in self._batches():
            values = list(takewhile(lambda value: value is not None, map(convention.read, texts)))
            if len(values) < len(texts):
                return None
            parts.append(pa.array(values))
        if convention.decimal and not quantities.scales_are_meant(self.spellings):
            return None
        common = pa.float64() if any(part.type == pa.float64() for part in parts) else parts[0].type
        return pa.concat_arrays([part.cast(TEXT if convention.kind == "time" else common) for part in parts])

    def _readings_apart_from_words(self) -> dict[Convention, pa.Array]:
        """Those of a column that is mostly numbers or dates. Its other cells must be words, and no codes."""
        filled = self.cells.filter(pc.is_in(self.cells, self.texts[:SAMPLE_CELLS]))[:SAMPLE_CELLS]
        if 2 * sum(bool(_MAY_CONVERT.match(text)) for text in filled.to_pylist()) <= len(filled):
            return {}
        sample = quantities.without_flags(filled).to_pylist()
        fits = {convention: sum(convention.read(text) is not None for text in sample) for convention in CONVENTIONS}
        best = max(fits, key=fits.__getitem__)
        if 2 * fits[best] <= len(sample) or (best.decimal and subjects.CODE(self.header)):
            return {}
        self.spellings = quantities.without_flags(self.texts)
        odd = pa.array([best.read(text) is None for texts in self._batches() for text in texts])
        words = self.spellings.filter(odd).to_pylist()
        if code := next((word for word in words if not _WORDS.fullmatch(word)), None):
            remark = Remark(code, f"which is not a {'number' if best.decimal else 'date'} like the others.")
            if not code.isdigit():
                self._stays_text(remark, doubtful=not best.decimal)
            return {}
        if len(words) > max(len(odd) - len(words), 2):
            return {}
        self.words = self.texts.filter(pc.and_(odd, pc.invert(pc.is_in(self.spellings, pa.array(MISSING, TEXT)))))
        self.texts, self.spellings = (cells.filter(pc.invert(odd)) for cells in (self.texts, self.spellings))
        return self._readings()

    def converted(self, shown: set[Convention], evident: set[Convention]) -> tuple[Kind, pa.Array, str]:
        """The column's kind, its cells, and the sign that its numbers were written with.

        The file's cells make the `evident` conventions plain. Those `shown` also have what its format makes likely.
        """
        try:
            if self.readings:
                kind, values, sign = self._values(shown, evident)
                self._note_losses(kind)
                return kind, values.take(pc.index_in(self.cells, self.texts)), sign
        except UnclearError as error:
            self._stays_text(error.remark)
        return "text", pc.if_else(pc.equal(self.cells, ""), pa.scalar(None, TEXT), self.cells), ""

    def _values(self, shown: set[Convention], evident: set[Convention]) -> tuple[Kind, pa.Array, str]:
        """The value of each text. Raises UnclearError where converting them would be a guess."""
        signs = quantities.signs_of(self.spellings) if {POINT, COMMA} & set(self.readings) else {}
        usual = shown
        dollars, dotted = {"$", "£"} & set(signs), pc.any(pc.match_substring(self.spellings, ".")).as_py()
        if subjects.COORDINATE(self.header) or (dollars and not (dotted and self.grid.point == "open")):
            usual = {POINT}
        elif dotted and set(signs) - {"%"}:  # Money seldom has three decimals, so "1.200 €" needs evidence.
            usual = evident
        convention = self._only([reading for reading in self.readings if reading in usual] or list(self.readings))
        kind, values = convention.kind, self.readings[convention]
        if kind == "time":
            values, remarks = times.on_one_clock(self.header, self.spellings, values)
        elif subjects.DATE(self.header) and not signs and (dates := times.serial_dates(values)) is not None:
            kind, values, remarks = "time", dates, []
            log.info(f"{self.grid.source}, {self.name}: took {self.texts[0]} for {values[0]}, as Excel counts days.")
        else:
            quantities.check_amounts(self.header, self.spellings, signs, convention.decimal)
            values, remarks = quantities.on_one_scale(self.spellings, values, signs)
        for remark in remarks:
            self._say(f": {self._cited(remark)}", remark.doubtful)
        return kind, values, min(signs, default="")

    def _only(self, fitting: list[Convention]) -> Convention:
        """The first, if they all read each text alike."""
        one, other = fitting[0], fitting[-1]
        differ = self.spellings.filter(pc.not_equal(self.readings[one], self.readings[other]))
        if one == COMMA and self.grid.point == "sure":  # A stored 1.125 is no thousand, whatever the texts beside it.
            stored = self.spellings.filter(pc.match_substring_regex(self.spellings, _STORED_FRACTION))
            differ, other = (stored, POINT) if len(stored) else (differ, other)
        for text in differ[:1].to_pylist():
            cure = "Write dates as 2024-12-31." if one.kind == "time" else "Write no marks between thousands."
            raise UnclearError(Remark(text, f"which may be {one.read(text)} or {other.read(text)}. {cure}"))
        return one

    def _note_losses(self, kind: Kind) -> None:
        if flagged := self.texts.filter(pc.not_equal(self.texts, self.spellings))[:1].to_pylist():
            log.info(f"{self.grid.source}, {self.name}: left out the marks after numbers, as in {flagged[0]!r}.")
        if len(rows := pc.indices_nonzero(pc.is_in(self.cells, self.words))):
            first = [f"{self.grid.numbers[row]} ({self.cells[row].as_py()[:40]!r})" for row in rows[:CITED].to_pylist()]
            which = f"row{'s' if len(rows) > 1 else ''} {listed(first, len(rows))}"
            self._say(f" leaves out {which}, with no {'date' if kind == 'time' else 'number'}.", True)

    def _stays_text(self, remark: Remark, doubtful: bool = True) -> None:
        self._say(f" stays text: {self._cited(remark)}", doubtful)

    def _say(self, after_name: str, doubtful: bool) -> None:
        log.warning(f"{self.grid.source}, {self.name}{after_name}")
        self.doubts += [f"The {self.name}{after_name}"] if doubtful else []

    def _cited(self, remark: Remark) -> str:
        cell = self.texts[self.spellings.index(remark.cell).as_py()].as_py()
        return f"row {self.grid.numbers[self.cells.index(cell).as_py()]} has {cell[:40]!r}, {remark.clause}"
