"""Which of a file's first rows name the columns."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, zip_longest
from statistics import mode

from zoo.tables.numbers import MISSING, read_number

_YEAR = re.compile(r"(1[89]|2[01])\d\d")

Row = tuple[int, list[str]]
"""A row's number in the file, and its cells."""


def header_place(top: Sequence[Row]) -> int:
    """The first row that is no title. A title is one cell, or narrower than the table and clearly apart from it."""
    split = [place for place, (_, row) in enumerate(top) if len(row) > 1]
    extents = [extent(row) for _, row in top]
    if len(split) < 2 or 2 * len(split) <= len(top) - split[0] or max(extents) == 1:
        return 0  # One column, at most with stray separators.
    usual = mode(each for each in reversed(extents) if each > 1)
    full = next(place for place, each in enumerate(extents) if each >= usual)
    # A title and a date at its far end may be as wide as the table. An empty row then parts them from a fuller one.
    filled = [sum(map(bool, row)) for _, row in top[full : full + 2]]
    if filled[1:] > filled[:1] and top[full + 1][0] - top[full][0] > 1 and not holds_data(top[full + 1][1]):
        full += 1
    for place, (number, row) in enumerate(top[:full]):
        lone = sum(map(bool, row)) == 1 and usual > 2
        apart = 2 * extents[place] <= usual or top[full][0] - number > full - place
        if not lone and (not apart or holds_data(top[full][1])):
            return place
    return full


def two_row_header(rows: Sequence[list[str]]) -> list[str] | None:
    """The first two rows as one, if the second has a name or unit over numbers, and the first leaves room for it.

    A cell of the first row spans the blanks to its right, as a merged cell does. It is left out of the names where
    the second row's are enough.
    """
    if len(rows) < 3:
        return None
    (upper, lower), body = rows[:2], rows[2:]
    columns = [column for column in zip_longest(upper, lower, *body, fillvalue="") if any(column)]
    spanning = any(below and not above and any(cells) for above, below, *cells in columns[1:])
    under_corner = columns[0][1] in ("", columns[0][0])
    names = [column for column in columns if column[1].lower() not in MISSING and _all_amounts(column[2:])]
    years = [column for column in names if _YEAR.fullmatch(column[1])]
    worded = any(not any(map(str.isdigit, column[1])) or column[1][0].isalpha() for column in names)
    if not (spanning or under_corner) or holds_data(lower) or not (worded or len(years) > (not under_corner)):
        return None
    own = [column[1] for column in columns]
    if all(own) and len(set(own)) == len(own) and not any(map(_is_number, own)):
        return lower
    pairs = list(zip_longest(upper, lower, fillvalue=""))
    spans: Iterator[str] = accumulate([above for above, _ in pairs], lambda left, own: own or left)
    joined = (
        dict.fromkeys([span if below else above, below]) for span, (above, below) in zip(spans, pairs, strict=True)
    )
    return [" ".join(parts).strip() for parts in joined]


def _all_amounts(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if cell.lower() not in MISSING]
    return holds_data(filled) and all(_is_number(cell) for cell in filled)


def _is_number(cell: str) -> bool:
    return any(read_number(cell, mark) is not None for mark in ".,")


def extent(row: Sequence[str]) -> int:
    """How many cells a row has, up to the last that is filled."""
    return max((place for place, cell in enumerate(row, 1) if cell.strip()), default=0)


def holds_data(row: Sequence[str]) -> bool:
    """Years often head columns, and other numbers seldom do."""
    return any(_is_number(cell) and not _YEAR.fullmatch(cell) for cell in row)
