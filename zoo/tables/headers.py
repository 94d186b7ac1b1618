"""Which of a file's first rows name the columns."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise, takewhile, zip_longest
from statistics import mode

from zoo.tables import subjects
from zoo.text.dates import read_date
from zoo.text.numbers import MISSING, is_number, units

_YEAR = re.compile(r"(1[89]|2[01])\d\d")
_PERIOD = re.compile(rf"{_YEAR.pattern}([-/ ]?(\d\d|[QHMW]\d\d?|[A-Z]{{3}}))?|[QH]\d[- ]{_YEAR.pattern}", re.IGNORECASE)
_UNIT = re.compile(
    r"""[(\[].*[)\]] | in\ .* | .*[/°²³].* | [^\W\d]{1,3}\.? | .*\b(per\ ?cent|(thousand|[mb]illion|'?000|unit|piece
    |count|number|total|index|point|year|month|week|day|hour|minute|second|person|people|euro|dollar|pound|ounce
    |tonne|ton|\w*gram|\w*met(er|re)|\w*lit(er|re)|mile|feet|inche|degree|celsius|volt|watt|kcal|mmhg)s?)\b.*""",
    re.IGNORECASE | re.VERBOSE,
)

Row = tuple[int, list[str]]
"""A row's number in the file, and its cells."""


def header_place(top: Sequence[Row]) -> int:
    """The first row that is no title. A title is one cell, or narrower than the table and clearly apart from it."""
    comments = len(list(takewhile(lambda row: row[1][0].startswith("# "), top)))
    if 1 < comments < len(top):
        return comments + header_place(top[comments:])
    split = [place for place, (_, row) in enumerate(top) if len(row) > 1]
    extents = [extent(row) for _, row in top]
    if len(split) < 2 or 2 * len(split) <= len(top) - split[0] or max(extents) == 1:
        return 0  # One column, at most with stray separators.
    usual = mode(width for width in reversed(extents) if width > 1)
    full = next(place for place, width in enumerate(extents) if width >= usual)
    # A title and a date at its far end may be as wide as the table. An empty row then parts them from a fuller one.
    filled = [sum(map(bool, row)) for _, row in top[full : full + 2]]
    if filled[1:] > filled[:1] and top[full + 1][0] - top[full][0] > 1 and not holds_data(top[full + 1][1]):
        full += 1
    for place, (number, row) in enumerate(top[:full]):
        lone = sum(map(bool, row)) == 1 and usual > 2
        apart = 2 * extents[place] <= usual or top[full][0] - number > full - place
        if not lone and (not apart or holds_data(top[full][1])):
            return place
    return full + _preamble(top[full:])


def _preamble(top: Sequence[Row]) -> int:
    """How many rows as wide as the table, such as "Exported, 1 May", stand above a header that follows them."""
    figures = 0
    for place, ((above, _), (number, row), (below, first)) in enumerate(zip(top, top[1:], top[2:], strict=False), 1):
        if holds_data(row):
            figures += 1
        elif holds_data(first) and all(row[1:]) and extent(row) >= extent(first) and not any(map(read_date, row)):
            parted = number - above > below - number and (place > 1 or top[0][1][0].endswith(":"))
            names_periods = place > 1 and subjects.PERIOD(row[0]) and _is_period(first[0])
            # Under rows of data, the same is a second table or a row of words.
            described = 2 * figures < place or (figures < 2 and subjects.METADATA(top[0][1][0]))
            if (parted or names_periods) and described and not _is_gap(row) and row[0][:1] != "{":
                return place
    return 0


def metadata_rows(rows: Sequence[list[str]]) -> int:
    """How many rows such as "Unit, Index" stand between the header and a series in time."""
    start = next((place for place, row in enumerate(rows) if place and _is_period(row[0])), 0)
    described = rows[1:start]
    named = all(row[0] and not any(map(str.isdigit, row[0])) for row in described)
    worded = sum(not any(map(is_number, row[1:])) and not _is_gap(row) for row in described)
    series = all(_is_period(row[0]) for row in rows[start : start + 3]) and any(map(holds_data, rows[start:]))
    named &= any(subjects.DESCRIPTION(row[0]) for row in described)
    return len(described) if named and series and worded > 1 and 2 * worded >= len(described) else 0


def _is_period(cell: str) -> bool:
    return bool(_PERIOD.fullmatch(cell) or read_date(cell))


def _is_gap(row: Sequence[str]) -> bool:
    """Whether a row has a label and only marks for missing values."""
    return all(cell.lower() in MISSING for cell in row[1:])


def joined_header(rows: Sequence[list[str]]) -> tuple[list[str], int]:
    """The header that the first rows make together, and how many they are."""
    groups = rows[:2]
    spans = len(rows) > 3 and rows[1][0] in ("", rows[0][0]) and all("" in row[1:] for row in groups)
    if (
        spans
        and not any(map(holds_data, groups))
        and not holds_data(rows[2])
        and all(rows[2][1:])
        and holds_data(rows[3])
    ):
        return _spanned(_spanned(*groups), rows[2]), 3
    joined = _two_row_header(rows)
    return (joined, 2) if joined else (rows[0], 1)


def with_header_stacked(rows: Sequence[Sequence[str]], data: int) -> tuple[tuple[str, ...], ...]:
    """The rows above the first row of `data` as one header, but for the last ones that only name a group of rows."""
    count = next((number for number in range(min(data, len(rows)), 0, -1) if any(rows[number - 1][1:])), 1)
    header = tuple(" ".join(dict.fromkeys(filter(None, column))) for column in zip_longest(*rows[:count]))
    return header, *map(tuple, rows[count:])


def _spanned(upper: list[str], lower: list[str]) -> list[str]:
    """Each cell of the lower row after the name that stands above it, or to the left of that."""
    pairs = list(zip_longest(upper, lower, fillvalue=""))
    spans: Iterator[str] = accumulate([above for above, _ in pairs], lambda left, cell: cell or left)
    joined = (
        dict.fromkeys([span if below else above, below]) for span, (above, below) in zip(spans, pairs, strict=True)
    )
    return [" ".join(parts).strip() for parts in joined]


def _two_row_header(rows: Sequence[list[str]]) -> list[str] | None:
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
    if not (spanning or under_corner) or holds_data(lower):
        return None
    names = [column for column in columns if column[1].lower() not in MISSING and _all_amounts(column[2:])]
    years = [column for column in names if _YEAR.fullmatch(column[1])]
    worded = any(not any(map(str.isdigit, column[1])) or column[1][0].isalpha() for column in names)
    if not (worded or len(years) > (not under_corner)):
        return None
    repeated = any(left[0] == right[0] for left, right in pairwise(columns))
    if not (spanning or repeated or _only_units(columns, names)):
        return None
    second = [column[1] for column in columns]
    if all(second) and len(set(second)) == len(second) and not any(map(is_number, second)):
        return lower
    return _spanned(upper, lower)


def _only_units(columns: Sequence[tuple[str, ...]], numeric: Sequence[tuple[str, ...]]) -> bool:
    """Whether a second row adds to a header that is whole without it. A row of data may lack its first cell too."""
    if any(column[1] not in ("", column[0]) and column not in numeric and any(column[2:]) for column in columns):
        return all(column[1] in ("", column[0]) or column[1][0] in "([" or column in numeric for column in columns)
    words = {column[1] for column in numeric}
    return len(words) > 1 or any(_UNIT.fullmatch(word) or _PERIOD.fullmatch(word) or units(word) for word in words)


def _all_amounts(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if cell.lower() not in MISSING]
    return holds_data(filled) and all(map(is_number, filled))


def extent(row: Sequence[str]) -> int:
    """How many cells a row has, up to the last that is filled."""
    return max((place for place, cell in enumerate(row, 1) if cell.strip()), default=0)


def holds_data(row: Sequence[str]) -> bool:
    """Years often head columns, and other numbers seldom do."""
    return any(is_number(cell) and not _YEAR.fullmatch(cell) for cell in row)
