"""The rows that people put under a table, and that are no part of its data."""

import math
import re
from dataclasses import replace
from itertools import product

import pyarrow.compute as pc

from zoo.progress import log
from zoo.tables.grid import Grid
from zoo.tables.numbers import read_number

MAX_NOTES = 20
MAX_SUMMARIES = 6
ROUNDING = 0.002

_TOTAL = re.compile(r"(grand )?totals?\b.{0,30}|sum:?", re.IGNORECASE)
_SUBTOTAL = r"^(grand |sub-? ?)?totals?:?$| total$"
_SUMMARY = re.compile(r"(average|mean|median|count|min|max|minimum|maximum)\b", re.IGNORECASE)
_NOTE = re.compile(r"(data )?sources?:|(foot)?notes?:|[*†#]+ ", re.IGNORECASE)


def without_notes(grid: Grid) -> tuple[Grid, list[str]]:
    """The grid without the notes under it, and the notes.

    They are last rows of one cell. The first says that it is a note, or is a sentence after an empty row.
    """
    count, start = len(grid.numbers), None
    for place in range(count - 1, max(count - MAX_NOTES, 1) - 1, -1) if grid.laid_out else ():
        note, *others = grid.row(place)
        if not others or any(others):
            break
        apart = grid.numbers[place].as_py() - grid.numbers[place - 1].as_py() > 1
        if _NOTE.match(note) or (apart and len(note.split()) > 3):
            start = place
    if start is None:
        return grid, []
    log.info(f"{grid.source}: took row {grid.numbers[start]} and any below it for notes.")
    return _first_rows(grid, start), grid.columns[0][start:].to_pylist()


def without_total(grid: Grid) -> Grid:
    """A total would double every sum, so one at the end goes, with any other summaries under it.

    The label alone is not enough, since Total is also a name. A row that has only the label stays, with a warning.
    """
    count = len(grid.numbers)
    for place in range(count - 1, max(count - MAX_SUMMARIES, 2) - 1, -1):
        row = grid.row(place)
        if (any(map(_TOTAL.fullmatch, row)) or (grid.laid_out and not row[0] and place > 2)) and _sums_up(grid, place):
            below = " and those below it" * (place < count - 1)
            log.info(f"{grid.source}: left out row {grid.numbers[place]}{below}, as the total of the others.")
            grid = _first_rows(grid, place)
            break
        if not _SUMMARY.match(row[0]) and any(row[1:]):
            break
    totals = pc.match_substring_regex(grid.columns[0], _SUBTOTAL, ignore_case=True)
    if (place := totals.index(True).as_py()) >= 0:
        log.warning(f"{grid.source}: row {grid.numbers[place]} counts as data. If it is a total, remove it.")
    return grid


def _sums_up(grid: Grid, place: int) -> bool:
    """Whether some column's cell is the sum of those above, but for their rounding."""
    for column, mark in product(grid.columns, ".,"):
        if total := read_number(text := column[place].as_py(), mark):
            others = [read_number(cell, mark) or 0 for cell in column[:place].to_pylist()]
            rounded = any(isinstance(each, float) for each in (total, *others)) or "%" in text
            if sum(map(bool, others)) > 1 and math.isclose(sum(others), total, rel_tol=ROUNDING * rounded + 1e-9):
                return True
    return False


def _first_rows(grid: Grid, count: int) -> Grid:
    return replace(grid, columns=tuple(column[:count] for column in grid.columns), numbers=grid.numbers[:count])
