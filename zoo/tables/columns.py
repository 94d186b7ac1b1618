"""From columns of text to columns of numbers and dates. A column is converted whole, or stays as it was written."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from itertools import takewhile

import pyarrow as pa
import pyarrow.compute as pc

from zoo.progress import log, track
from zoo.tables.cells import text_column
from zoo.tables.dates import FIRST_SHORT_YEAR, lacks_century, read_date
from zoo.tables.footers import without_notes, without_total
from zoo.tables.grid import CELLS_PER_BATCH, TEXT, Grid
from zoo.tables.numbers import MAX_DIGITS, MISSING, read_number, units
from zoo.tables.table import Cell, Kind, Table

SAMPLE_CELLS = 100
SERIALS = range(18_264, 54_790)
"""The days from 1950 to 2049 as Excel counts them. Under a header that says "date", such numbers are dates."""

_SERIAL_ZERO = datetime(1899, 12, 30)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_DATED = re.compile(r"date\b.*|(?!.*\b(to|at|on|by) date).* date")
_STORED_FRACTION = r"^-?\d+\.\d+$"


@dataclass(frozen=True)
class Convention:
    """One way to read a cell. One for numbers has its `decimal` mark."""

    kind: Kind
    read: Callable[[str], Cell]
    decimal: str = ""


POINT, COMMA = (Convention("number", partial(read_number, decimal=mark), mark) for mark in ".,")
DAY_FIRST, MONTH_FIRST = (Convention("time", partial(read_date, day_first=first)) for first in (True, False))
CONVENTIONS = (POINT, COMMA, DAY_FIRST, MONTH_FIRST)

Doubt = tuple[str, str]
"""A cell that forbids converting its column, and the cause with the cure."""


def typed(grid: Grid) -> Table:
    """A grid's data, with a kind for each column.

    A column that can be read in two ways follows those that can be read in only one. Failing that, 1,234 is a whole
    number and 1.234 a fraction, unless the kind of file leaves it open.
    """
    grid = without_total(without_notes(grid)[0])
    columns = [_Column(grid, place) for place in track(range(len(grid.columns)), f"Reading {grid.source}")]
    shown = {convention for column in columns if len(column.readings) == 1 for convention in column.readings}
    if grid.point == "sure" or (grid.point == "likely" and COMMA not in shown):
        shown.add(POINT)
    kinds, cells, signs = zip(*(column.converted(shown) for column in columns), strict=True)
    return Table(grid.header, kinds, cells, grid.title, signs)


def usual_numbers(texts: pa.Array, decimal: str) -> pa.Array | None:
    """What `read_number` gives, ten times as fast, if every text is a number in the commonest spelling."""
    whole = rf"0|[1-9]\d{{0,{MAX_DIGITS - 1}}}|[1-9]\d{{0,2}}([{'.,'.replace(decimal, '')}]\d{{3}}){{1,4}}"
    number = rf"({whole})([{decimal}]\d+)?"
    if not pc.all(pc.match_substring_regex(texts, f"^-?([$€£]{number}|{number}( ?[€%])?)$")).as_py():
        return None
    digits = pc.replace_substring(pc.replace_substring_regex(texts, f"[^-0-9{decimal}]", ""), decimal, ".")
    return digits.cast(pa.float64() if pc.any(pc.match_substring(digits, ".")).as_py() else pa.int64())


def _serial_dates(days: pa.Array) -> pa.Array | None:
    if not all(each.as_py() in SERIALS for each in pc.min_max(pc.floor(days)).values()):
        return None
    return text_column(_SERIAL_ZERO + timedelta(seconds=round(86_400 * day)) for day in days.to_pylist())


class _Column:
    """A column's distinct `texts`, and their values under each convention that fits them all."""

    def __init__(self, grid: Grid, place: int) -> None:
        self.name = f"{grid.source}, column {repr(grid.header[place]) if grid.header[place] else place + 1}"
        self.dated = bool(_DATED.fullmatch(" ".join(_WORD.findall(grid.header[place])).lower()))
        self.point = grid.point
        self.cells, self.numbers = grid.columns[place], grid.numbers
        texts = self.cells.unique()
        self.texts = texts.filter(pc.invert(pc.is_in(pc.utf8_lower(texts), pa.array(MISSING, TEXT))))
        found = ((convention, self._read(convention)) for convention in CONVENTIONS if len(self.texts))
        self.readings = {convention: values for convention, values in found if values is not None}

    def _batches(self) -> Iterator[list[str]]:
        return (
            self.texts[start:][:CELLS_PER_BATCH].to_pylist() for start in range(0, len(self.texts), CELLS_PER_BATCH)
        )

    def _read(self, convention: Convention) -> pa.Array | None:
        if convention.read(self.texts[0].as_py()) is None:
            return None
        if convention.decimal and (numbers := usual_numbers(self.texts, convention.decimal)) is not None:
            return numbers
        parts = []
        for texts in self._batches():
            values = list(takewhile(lambda value: value is not None, map(convention.read, texts)))
            if len(values) < len(texts):
                return None
            parts.append(pa.array(values))
        common = pa.float64() if any(part.type == pa.float64() for part in parts) else parts[0].type
        return pa.concat_arrays([part.cast(TEXT if convention.kind == "time" else common) for part in parts])

    def converted(self, shown: set[Convention]) -> tuple[Kind, pa.Array, str]:
        """The column's kind, its cells, and the sign that its numbers were written with."""
        signs = self._signs() if {POINT, COMMA} & set(self.readings) else {}
        usual = {POINT} if {"$", "£"} & set(signs) else shown
        fitting = [convention for convention in self.readings if convention in usual] or list(self.readings)
        if doubt := self._doubt(fitting, signs) if fitting else self._exception():
            log.warning(f"{self.name} stays text: {self._cited(doubt[0])}, {doubt[1]}")
        if doubt or not fitting:
            return "text", pc.if_else(pc.equal(self.cells, ""), pa.scalar(None, TEXT), self.cells), ""
        kind, values = fitting[0].kind, self.readings[fitting[0]]
        if fitting == [COMMA] and self.point == "likely" and (text := self._read_two_ways(COMMA, POINT)):
            took = f"{self._cited(text)}, taken for {COMMA.read(text)} since another column has decimal commas"
            log.warning(f"{self.name}: {took}. If that is wrong, write no marks between thousands.")
        if kind == "number" and self.dated and not signs and (dates := _serial_dates(values)) is not None:
            kind, values = "time", dates
            log.info(f"{self.name}: took {self.texts[0]} for {values[0]}, as Excel counts days.")
        if kind == "time" and (short := self._first(lacks_century)):
            years = f"{FIRST_SHORT_YEAR} to {FIRST_SHORT_YEAR + 99}"
            took = f"took {short!r} for {fitting[0].read(short)}"
            log.warning(f"{self.name}: {took}. Write years in full unless they lie in {years}.")
        return kind, values.take(pc.index_in(self.cells, self.texts)), min(signs, default="")

    def _cited(self, text: str) -> str:
        return f"row {self.numbers[self.cells.index(text).as_py()]} has {text[:40]!r}"

    def _read_two_ways(self, one: Convention, other: Convention) -> str | None:
        """The first text whose value differs between two conventions, if both fit the column."""
        differ = pc.not_equal(self.readings[one], self.readings.get(other, self.readings[one]))
        return self.texts[place].as_py() if (place := differ.index(True).as_py()) >= 0 else None

    def _first(self, test: Callable[[str], bool]) -> str | None:
        return next((text for texts in self._batches() for text in texts if test(text)), None)

    def _signs(self) -> dict[str, str]:
        """Each currency or percent sign, with the first cell that has it."""
        marks = pc.replace_substring_regex(self.texts, "[-0-9.,]+", "0")
        firsts = self.texts.take(pc.index_in(marks.unique(), marks)).to_pylist()
        return {sign: text for text in reversed(firsts) for sign in units(text)}

    def _doubt(self, fitting: list[Convention], signs: dict[str, str]) -> Doubt | None:
        one, other = fitting[0], fitting[-1]
        text = self._read_two_ways(one, other)
        if one == COMMA and self.point == "sure":  # A stored 1.125 is no thousand, whatever the texts beside it.
            stored = self.texts.filter(pc.match_substring_regex(self.texts, _STORED_FRACTION))[:1].to_pylist()
            text, other = (stored[0], POINT) if stored else (text, other)
        if text:
            cure = "Write dates as 2024-12-31." if one.kind == "time" else "Write no marks between thousands."
            return text, f"which may be {one.read(text)} or {other.read(text)}. {cure}"
        if len(named := sorted(signs)) > 1:
            return signs[named[1]], f"but others are in {named[0]}. Use one unit."
        return None

    def _exception(self) -> Doubt | None:
        """The first cell of another sort in a column of mostly numbers or dates."""
        sample = self.texts[:SAMPLE_CELLS].to_pylist()
        fits = {each: sum(each.read(text) is not None for text in sample) for each in CONVENTIONS}
        best = max(fits, key=fits.__getitem__)
        odd = self._first(lambda text: best.read(text) is None) if 2 * fits[best] > len(sample) else None
        if odd is None or odd.isdigit():
            return None
        sort = "number" if best.kind == "number" else "date"
        return odd, f"which is not a {sort} like the others. Mend it or leave it blank."
