"""The rows that people put under a table, and that are no part of its data."""

import math
import re
from dataclasses import replace

from zoo.progress import log
from zoo.tables.grid import Grid
from zoo.tables.numbers import read_number

MAX_NOTES = 20

_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)
_NOTE = re.compile(r"(data )?sources?:|(foot)?notes?:|[*†#]+ ", re.IGNORECASE)


def without_notes(grid: Grid) -> tuple[Grid, list[str]]:
    """The grid without the notes under it, and the notes.

    They are last rows of one cell. The first says that it is a note, or is a sentence after an empty row.
    """
    count, start = len(grid.numbers), None
    for place in range(count - 1, max(count - MAX_NOTES, 1) - 1, -1):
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
    """A total would double every sum. The label alone is not enough, since Total is also a name."""
    if len(grid.numbers) < 3 or not any(map(_TOTAL.fullmatch, grid.row(-1))):
        return grid
    read = ([read_number(cell, mark) or 0 for cell in each.to_pylist()] for each in grid.columns for mark in ".,")
    if not any(last and math.isclose(sum(others), last) for *others, last in read):
        return grid
    log.info(f"{grid.source}: left out row {grid.numbers[-1]}, which is the total of the others.")
    return _first_rows(grid, len(grid.numbers) - 1)


def _first_rows(grid: Grid, count: int) -> Grid:
    return replace(grid, columns=tuple(column[:count] for column in grid.columns), numbers=grid.numbers[:count])
