"""From a grid of cells, as any kind of file holds it, to a Table."""

import math
import re
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from statistics import mode

from zoo.errors import DataError
from zoo.progress import log
from zoo.tables.columns import type_columns
from zoo.tables.numbers import read_number, units
from zoo.tables.table import Table

MAX_COLUMNS = 2_000  # SQLite's own limit.
MAX_CELLS = 20_000_000
TOP_ROWS = 100

_YEAR = re.compile(r"(1[89]|2[01])\d\d")
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)

Row = tuple[int, list[str]]


def from_grid(grid: Iterable[Sequence[str]], source: str, *, assume_point: bool = True) -> Table:
    """Find the header, drop empty rows and columns, and type the rest. Messages name the grid as `source`.

    `assume_point` is False where the kind of file leaves open whether 1,234 is a whole number.
    """
    stripped = ([cell.replace("\xa0", " ").strip() for cell in row] for row in grid)
    filled = ((number, row) for number, row in enumerate(stripped, 1) if any(row))
    top = list(islice(filled, TOP_ROWS))
    if not top:
        raise DataError(f"{source} is empty. Give a table with a header and some rows.")
    place = _header_place(top)
    start, header = top[place]
    header = header[: max(MAX_COLUMNS, _extent(header))]
    if len(header) > MAX_COLUMNS:
        raise DataError(f"{source} has {len(header):,} columns, and the limit is {MAX_COLUMNS:,}. Remove some.")
    numbers, columns = _body(chain(top[place + 1 :], filled), len(header), source)
    if place:
        log.info(f"{source}: took row {start} for the header, and what is above it for a title.")
    if holds_data(header):
        log.warning(f"{source}: took row {start} for the header, though it holds numbers. If it is data, add a header.")
    if _ends_in_total(columns):
        log.info(f"{source}: left out row {numbers.pop()}, which is the total of the others.")
        columns = [column[:-1] for column in columns]
    kept = [index for index, column in enumerate(columns) if header[index] or any(column)]
    header = [" ".join(text.split()) for text in header]
    names = [f"{source}, column {repr(header[index]) if header[index] else index + 1}" for index in kept]
    kinds, cells = zip(
        *type_columns(names, [columns[i] for i in kept], numbers, assume_point=assume_point), strict=True
    )
    title = " ".join(cell for _, row in top[:place] for cell in row if cell)
    signs = (
        units("|".join(columns[i][:TOP_ROWS])) if kind == "number" else () for i, kind in zip(kept, kinds, strict=True)
    )
    rows = list(zip(*cells, strict=True))
    return Table(tuple(header[index] for index in kept), kinds, rows, title, tuple(min(s, default="") for s in signs))


def _body(rows: Iterable[Row], width: int, source: str) -> tuple[list[int], list[list[str]]]:
    """The rows' numbers, and their cells by column. A short row ends in blanks."""
    numbers: list[int] = []
    cells: list[str] = []
    for number, row in rows:
        if any(row[width:]):
            count = f"{_extent(row)} cells under {width} header{'s' * (width > 1)}"
            raise DataError(f"{source}, row {number}: {count}. Quote cells that contain the separator, or add headers.")
        numbers.append(number)
        cells += row[:width] + [""] * (width - len(row))
        if len(cells) > MAX_CELLS:
            raise DataError(f"{source} has more than the limit of {MAX_CELLS:,} cells. Import it into a SQLite file.")
    return numbers, [cells[index::width] for index in range(width)]


def _header_place(top: Sequence[Row]) -> int:
    """The first row that is no title. A title is one cell, or narrower than the table and clearly apart from it."""
    split = [place for place, (_, row) in enumerate(top) if len(row) > 1]
    extents = [_extent(row) for _, row in top]
    if len(split) < 2 or 2 * len(split) <= len(top) - split[0] or max(extents) == 1:
        return 0  # One column, at most with stray separators.
    usual = mode(extent for extent in reversed(extents) if extent > 1)
    full = next(place for place, extent in enumerate(extents) if extent >= usual)
    for place, (number, row) in enumerate(top[:full]):
        lone = sum(map(bool, row)) == 1 and usual > 2
        apart = 2 * extents[place] <= usual or top[full][0] - number > full - place
        if not lone and (not apart or holds_data(top[full][1])):
            return place
    return full


def _ends_in_total(columns: Sequence[Sequence[str]]) -> bool:
    """A total would double every sum. The label alone is not enough, since Total is also a name."""
    if len(columns[0]) < 3 or not any(_TOTAL.fullmatch(column[-1]) for column in columns):
        return False
    read = ([read_number(cell, mark) or 0 for cell in column] for column in columns for mark in ".,")
    return any(last and math.isclose(sum(others), last) for *others, last in read)


def _extent(row: Sequence[str]) -> int:
    return max(place for place, cell in enumerate(row, 1) if cell)


def holds_data(row: Sequence[str]) -> bool:
    """Years often head columns, and other numbers seldom do."""
    return any(read_number(cell, mark) is not None and not _YEAR.fullmatch(cell) for cell in row for mark in ".,")
