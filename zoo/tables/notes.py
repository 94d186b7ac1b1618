"""The notes that people put under a table, and that are no part of its data."""

import re
from dataclasses import replace

from zoo.progress import log
from zoo.tables.grid import TOP_ROWS, Grid
from zoo.text.dates import read_date
from zoo.text.numbers import is_number

MAX_NOTES = 20

_MARKED = re.compile(
    r"""(data\ )?sources?: | (foot)?notes?: | data\ from\b.*: | last\ updated: | [*†\#]+\s
    | © | copyright\ (©|\(c\)|\d{4}) | \(\d+\ rows?(\ affected)?\)$ | page\ \d+\ of\ \d+$""",
    re.IGNORECASE | re.VERBOSE,
)
_ABOUT_DATA = re.compile(
    r"""((all|the)\ )?(figures|amounts|values|numbers|prices|data|totals)\ (are|is|in|as|may|include|exclude|refer)
    | (report\ )?(generated|exported|printed|downloaded|extracted|(last\ )?updated|prepared)(:|\ (on|at|by|from)\b)
    | (based\ on|as\ of)\  | [(\[]\w[)\]]\  """,
    re.IGNORECASE | re.VERBOSE,
)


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
        if _is_note(note, apart, grid.columns[0][: min(place, TOP_ROWS)].to_pylist()):
            start = place
    if start is None:
        return grid, []
    log.info(f"{grid.source}: took row {grid.numbers[start]} and any below it for notes.")
    kept = replace(grid, columns=tuple(column[:start] for column in grid.columns), numbers=grid.numbers[:start])
    return kept, grid.columns[0][start:].to_pylist()


def _is_note(text: str, apart: bool, above: list[str]) -> bool:
    """A note is unlike the cells above it. A task without an owner is a row of one cell too."""
    if _MARKED.match(text):
        return not _MARKED.match(above[0])
    if _ABOUT_DATA.match(text):
        return apart or text.endswith(".")
    if not apart or len(text.split()) <= 3:
        return False
    figures = sum(is_number(cell) or bool(read_date(cell)) for cell in above)
    return 2 * figures > len(above) or (text.endswith(".") and not above[0].endswith("."))
