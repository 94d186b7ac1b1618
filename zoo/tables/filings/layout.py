"""From cells that stand under each other to tables with one header row."""

import re
from collections.abc import Iterator, Sequence

from zoo.errors import DataError
from zoo.tables.filings.cells import UNIT_NOTE, Cell, Line, has_amounts, is_amount, is_figure
from zoo.tables.filings.groups import grouped, unwrapped
from zoo.text.numbers import MISSING

MAX_WIDTH = 200

_DATED = re.compile(r"\b(19|20)\d\d\b")
_NUMERIC = re.compile(r"\W{0,3}\d")


def parted(lines: Sequence[Line]) -> Iterator[tuple[Sequence[Line], list[Line]]]:
    """The header lines and the body of each table in some lines. A header below data starts another table."""
    data = [number for number, line in enumerate(lines) if has_amounts(line)]
    if not data:
        yield lines[:1], list(lines[1:])
        return
    margin, edge = (min(lines[number][place].left for number in data) for place in (0, 1))

    def is_unnamed(line: Line) -> bool:
        return line[0].right > edge and line[0].left > (margin + edge) / 2

    def heads(line: Line) -> bool:
        return not any(is_amount(cell.text) for cell in line) and (len(line) > 1 or is_unnamed(line))

    def starts_table(line: Line) -> bool:
        """A row of data may also have words or years, but then it has a name that is no period."""
        dated = [bool(_DATED.search(cell.text)) or "ended" in cell.text.lower() for cell in line]
        return heads(line) and ((dated[0] and 2 * sum(dated) >= len(line)) or (len(line) > 1 and is_unnamed(line)))

    start = 0
    while data := [number for number in data if number >= start]:
        dated = (n for n in range(start, data[0]) if heads(lines[n]) and any(_DATED.search(c.text) for c in lines[n]))
        below = range(next(dated, data[0]) + 1, data[0])
        first = next((n for n in below if not is_unnamed(lines[n]) and _has_odd_figures(lines[n])), data[0])
        body = next((n + 1 for n in range(first - 1, start - 1, -1) if heads(lines[n])), start)
        end = next((n for n in range(data[0], data[-1]) if starts_table(lines[n])), len(lines))
        while end < len(lines) and heads(lines[end - 1]):
            end -= 1
        # Words that stand alone over the figures name a group of rows.
        own = [
            [Cell(line[0].text, margin, edge)] if len(line) == 1 and heads(line) else line for line in lines[body:end]
        ]
        yield lines[start:body], unwrapped(own, edge)
        start = end


def _has_odd_figures(line: Line) -> bool:
    """Under a header with years, a named row of ranges, gaps or figures that look like years is data."""
    name, *cells = (cell.text for cell in line)
    return bool(cells) and not UNIT_NOTE.search(name) and all(_NUMERIC.match(c) or c.lower() in MISSING for c in cells)


def columns_of(body: Sequence[Line], where: str) -> list[Cell]:
    """The extent of each column, the rows' names first. The narrowest cells decide, since a wide one may span two."""
    edge = min((line[1].left for line in body if len(line) > 1), default=float("inf"))
    names = {line[0] for line in body if line[0].left < edge and not (is_figure(line[0].text) and line[0].right > edge)}
    columns: list[Cell] = []
    for cell in sorted({cell for line in body for cell in line} - names, key=lambda c: (c.right - c.left, c.left)):
        under = [place for place, column in enumerate(columns) if column.overlaps(cell)]
        if not under:
            columns.append(cell)
        elif len(under) == 1:
            old = columns[under[0]]
            columns[under[0]] = Cell("", min(old.left, cell.left), max(old.right, cell.right))
        if len(columns) > MAX_WIDTH:
            raise DataError(f"{where}: a table has more than the limit of {MAX_WIDTH} columns. Remove it.")
    columns.sort(key=lambda column: column.left)
    right = min(max((name.right for name in names), default=edge), columns[0].left if columns else edge)
    return [Cell("", min((name.left for name in names), default=right - 1), right), *columns]


def table_of(header: Sequence[Line], body: Sequence[Line], columns: Sequence[Cell]) -> list[list[str]]:
    """A column's name is all that stands above it."""
    names: list[list[str]] = [[] for _ in columns]
    for line in header:
        for cell in line:
            for place in _headed(cell, line, columns):
                names[place] += [cell.text] * (cell.text not in names[place])
    rows = [(line[0].indent, _placed(line, columns)) for line in body]
    while rows and not any(rows[0][1][1:]) and UNIT_NOTE.search(rows[0][1][0]):
        names[0].append(rows.pop(0)[1][0])
    return [[" ".join(name) for name in names], *grouped(rows)]


def _headed(cell: Cell, line: Line, columns: Sequence[Cell]) -> list[int]:
    """What starts over the rows' names is about the whole table. The header of an empty column heads none."""
    if cell.left < (columns[0].left + columns[0].right) / 2:
        return [0]
    if under := [place for place, column in enumerate(columns) if place and column.overlaps(cell)]:
        return under
    nearest = _nearest(cell, columns)
    return [] if any(other.overlaps(columns[nearest]) for other in line if other is not cell) else [nearest]


def _nearest(cell: Cell, columns: Sequence[Cell]) -> int:
    return min(range(len(columns)), key=lambda n: max(columns[n].left - cell.right, cell.left - columns[n].right))


def _placed(line: Line, columns: Sequence[Cell]) -> list[str]:
    """A cell that spans columns stands in the first alone, so that no amount is there twice."""
    row = [""] * len(columns)
    for cell in line:
        under = [place for place, column in enumerate(columns) if column.overlaps(cell)]
        under = under[1:] if under[1:] and under[0] == 0 and (row[0] or is_figure(cell.text)) else under
        place = under[0] if under else _nearest(cell, columns)
        row[place] = f"{row[place]} {cell.text}".strip()
    return row
