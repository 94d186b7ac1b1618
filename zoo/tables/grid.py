"""A table as a file holds it: cells of text under a header. Every format is read into one."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import chain, islice
from typing import Any, Literal

import pyarrow as pa
import pyarrow.compute as pc

from zoo.errors import DataError
from zoo.progress import log
from zoo.tables.cells import TEXT, cell_text, is_text
from zoo.tables.headers import Row, extent, header_place, holds_data, joined_header, metadata_rows
from zoo.tables.limits import MAX_COLUMNS, Limit
from zoo.text.english import series

TOP_ROWS = 100
CELLS_PER_BATCH = 200_000
CITED = 5

# A row of only these is as good as empty: a ruled line, or the fence around a table that was copied from a chat.
_RULE = "^([-=]+\\+[-=+]*|[-=\u2013\u2014]*|```[a-z]*)$"

Point = Literal["sure", "likely", "open"]
"""Whether a file's decimal mark is the point. It is sure where the file stores numbers as numbers."""


class EmptyError(DataError):
    """A file or a sheet without any cell."""


@dataclass(frozen=True)
class Grid:
    """No row is empty, and no column without a header. They are Arrow arrays, which are about as small as the file.

    Messages name the grid as `source`, and a row by its entry in `numbers`. A grid that a person has `laid_out` may
    have notes under it. `stored_texts` are the headers of the columns that a format with types holds as text.
    `doubt` says why a figure over all the rows may be wrong.
    """

    source: str
    header: tuple[str, ...]
    columns: tuple[pa.Array, ...]
    numbers: pa.Array
    title: str = ""
    point: Point = "sure"
    laid_out: bool = True
    stored_texts: frozenset[str] = frozenset()
    doubt: str = ""

    def row(self, place: int) -> list[str]:
        """The cells of one row."""
        return [column[place].as_py() for column in self.columns]

    def only(self, rows: pa.Array) -> "Grid":
        """The rows that a mask keeps."""
        columns = tuple(column.filter(rows) for column in self.columns)
        return replace(self, columns=columns, numbers=self.numbers.filter(rows))


def matches(columns: Sequence[pa.Array], pattern: str) -> list[pa.Array]:
    """Which cells match, in any letter case. Short columns go together, since the pattern is compiled each time."""
    height = len(columns[0]) if columns else 0
    step, masks = max(CELLS_PER_BATCH // max(height, 1), 1), []
    for some in (columns[start : start + step] for start in range(0, len(columns), step)):
        mask = pc.match_substring_regex(pa.concat_arrays(some), pattern, ignore_case=True)
        masks += [mask.slice(place * height, height) for place in range(len(some))]
    return masks


def cited(numbers: Sequence[int]) -> str:
    """Rows for a message, such as "rows 4 and 7"."""
    return f"row{'s' if len(numbers) > 1 else ''} {listed(list(map(str, numbers[:CITED])), len(numbers))}"


def listed(first: Sequence[str], count: int) -> str:
    """The first few of `count` things, for a message."""
    return series([*first[:CITED], f"{count - CITED:,} more"] if count > CITED else first[:CITED])


def from_columns(source: str, header: Sequence[str], columns: Sequence[pa.Array], texts: Sequence[bool]) -> Grid:
    """The grid of a format that names its columns itself, and says which are `texts`. Rows are numbered from 1."""
    numbers = pa.array(range(1, len(columns[0]) + 1 if columns else 0), pa.int64())
    stored = frozenset(" ".join(name.split()) for name, text in zip(header, texts, strict=True) if text)
    return replace(
        _grid(source, header, [_tidied([*columns, numbers])], "", "sure"), laid_out=False, stored_texts=stored
    )


def from_values(source: str, rows: Iterable[Sequence[Any]], limit: Limit) -> Grid:
    """The grid of a format that stores numbers as numbers, and in which the header has to be found."""
    last_stored: dict[int, int] = {}

    def texts() -> Iterator[list[str]]:
        for number, row in enumerate(rows, 1):
            last_stored.update((place, number) for place, value in enumerate(row) if not is_text(value))
            yield list(map(cell_text, row))

    header, body, title = _parts(source, texts(), limit)
    grid = _grid(source, header, _batches(source, body, len(header), limit), title, "sure")
    first = grid.numbers[0].as_py() if len(grid.numbers) else 0
    stored = (" ".join(name.split()) for place, name in enumerate(header) if last_stored.get(place, -1) < first)
    return replace(grid, stored_texts=frozenset(stored))


def from_rows(source: str, rows: Iterable[Sequence[str]], limit: Limit, point: Point) -> Grid:
    """The grid of a text format, in which the header has to be found."""
    header, body, title = _parts(source, rows, limit)
    return _grid(source, header, _batches(source, body, len(header), limit), title, point)


def _parts(
    source: str, rows: Iterable[Sequence[str]], limit: Limit
) -> tuple[list[str], Iterator[tuple[int, Sequence[str]]], str]:
    """The header, the numbered rows under it, and the title."""
    numbered = enumerate(rows, 1)
    stripped = ((number, [cell.replace("\xa0", " ").strip() for cell in row]) for number, row in numbered)
    top: list[Row] = []
    for number, row in stripped:
        limit.check_shape(source, 0, extent(row))
        if not all(re.match(_RULE, cell) for cell in row):
            top.append((number, row[:MAX_COLUMNS]))
        if len(top) == TOP_ROWS:
            break
    if not top:
        raise EmptyError(f"{source} is empty. Give a table with a header and some rows.")
    place = header_place(top)
    (start, header), body = top[place], top[place + 1 :]
    if place:
        log.info(f"{source}: took row {start} for the header, and what is above it for a title.")
    joined, count = joined_header([row for _, row in top[place:]])
    if described := metadata_rows([row for _, row in top[place:]]):
        log.info(f"{source}: left out rows {body[0][0]} to {body[described - 1][0]}, which describe the data.")
        header, body = ["Period" if header[0].lower() == "title" else header[0], *header[1:]], body[described:]
    elif count > 1:
        log.info(f"{source}: took {cited([number for number, _ in top[place : place + count]])} for one header.")
        header, body = joined, body[count - 1 :]
    elif holds_data(header):
        log.warning(f"{source}: took row {start} for the header, though it holds numbers. If it is data, add a header.")
    title = " ".join(cell for _, row in top[:place] for cell in row if cell)
    return header, chain(body, numbered), title


def _batches(
    source: str, rows: Iterator[tuple[int, Sequence[str]]], width: int, limit: Limit
) -> Iterator[list[pa.Array]]:
    """Some rows at a time as columns, with their numbers as one more. A short row ends in blanks."""
    count = 0
    while True:
        # One flat list, since keeping a list for each row would make the garbage collector the slowest part.
        cells: list[str] = []
        numbers = []
        for number, row in islice(rows, CELLS_PER_BATCH // width):
            cells += row if len(row) == width else _fitted(source, number, row, width)
            numbers.append(number)
        if not numbers:
            return
        batch = _tidied([*(pa.array(cells[place::width], TEXT) for place in range(width)), pa.array(numbers)])
        limit.check_shape(source, count := count + len(batch[-1]), width)
        yield batch


def _fitted(source: str, number: int, row: Sequence[str], width: int) -> list[str]:
    if extent(row[width:]):
        count = f"{extent(row)} cells under {width} header{'s' if width > 1 else ''}"
        raise DataError(f"{source}, row {number}: {count}. Quote cells that contain the separator, or add headers.")
    return [*row[:width], *[""] * (width - len(row))]


def _tidied(batch: Sequence[pa.Array]) -> list[pa.Array]:
    *columns, numbers = batch
    columns = [pc.utf8_trim_whitespace(pc.replace_substring(cells.fill_null(""), "\xa0", " ")) for cells in columns]
    columns = [pc.utf8_rtrim(cells, "\0 ") for cells in columns]  # Exports of fixed width pad with NUL.
    nothing = pa.repeat(False, len(numbers))
    filled = reduce(pc.or_, map(pc.invert, matches(columns, _RULE)), nothing)
    return [column.filter(filled) for column in (*columns, numbers)]


def _grid(source: str, header: Sequence[str], batches: Iterable[list[pa.Array]], title: str, point: Point) -> Grid:
    empty = [pa.array([], TEXT)] * len(header) + [pa.array([], pa.int64())]
    pieces = list(zip(empty, *batches, strict=True))
    *columns, numbers = [pa.concat_arrays(pieces.pop(0)) for _ in empty]  # Each column's pieces are freed in turn.
    names = [" ".join(text.split()) for text in header]
    kept = [place for place, name in enumerate(names) if name or pc.any(pc.not_equal(columns[place], "")).as_py()]
    if not kept:
        raise EmptyError(f"{source} is empty. Give a table with a header and some rows.")
    return Grid(source, tuple(names[i] for i in kept), tuple(columns[i] for i in kept), numbers, title, point)
