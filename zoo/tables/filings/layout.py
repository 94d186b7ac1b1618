"""From cells that stand under each other to a table with one header row, and a name for each row.

A cell's `left` and `right` are columns in HTML and points in a PDF, so only their overlaps count.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from zoo.errors import DataError
from zoo.text.mentions import YEARS

MAX_WIDTH = 200
LEAST_INDENT = 2.0
FOOTNOTE_MARK = re.compile(r"(\s*(\(?(\d\d?|[a-z])\)|\d\d?|[*†‡§®™]),?){1,5}\s*")
"""What is left out if it is raised."""

_OPENING = re.compile(r"([A-Z]{0,2}\$|[€£¥₹]) ?\(?|\(")
_CLOSING = re.compile(r"\) ?%?|% ?\)?")
_DASH = r"[-\u2012-\u2015\u2212]"
_FIGURE = re.compile(
    rf"""([A-Z]{{0,2}}\$|[€£¥₹(+\ ]|{_DASH}){{0,6}} (\.?\d[\d.,'\u2019\ ]{{0,30}}|{_DASH})
    [%)\ ]{{0,4}} (x|[kmb]n?|bps|pts?|[mb]illion|[€£])? [)*]{{0,4}}""",
    re.VERBOSE,
)
_TOTAL = re.compile(r"(sub-?)?total\b|net cash\b|cash (generated|used|provided)\b", re.IGNORECASE)
UNIT_NOTE = re.compile(r"\b(in|of) (\S+ )?(thousands|millions|billions)\b|^\(.*\)$|000s?\b", re.IGNORECASE)


@dataclass(frozen=True)
class Cell:
    """A cell that is not empty. `indent` is how far its text starts to the right, in points."""

    text: str
    left: float
    right: float
    indent: float = 0.0

    def overlaps(self, other: "Cell") -> bool:
        """Whether one stands over the other."""
        return self.left < other.right and other.left < self.right


Line = Sequence[Cell]


def is_figure(text: str) -> bool:
    """A number with its signs, or a dash in the place of one."""
    return bool(_FIGURE.fullmatch(text))


def is_amount(text: str) -> bool:
    """A figure other than a year."""
    return is_figure(text) and not (len(text) == 4 and text.isdecimal() and int(text) in YEARS)


def with_signs(line: Line) -> list[Cell]:
    """A currency sign or a bracket in a cell of its own joins its number, which keeps its place."""
    joined: list[Cell] = []
    for cell in line:
        if joined and _OPENING.fullmatch(joined[-1].text) and is_figure(cell.text):
            joined[-1] = replace(cell, text=joined[-1].text + cell.text)
        elif joined and _CLOSING.fullmatch(cell.text) and is_amount(joined[-1].text):
            joined[-1] = replace(joined[-1], text=joined[-1].text + cell.text)
        else:
            joined.append(cell)
    return [replace(cell, text=_closed_up(cell.text)) if is_figure(cell.text) else cell for cell in joined]


def _closed_up(figure: str) -> str:
    return re.sub(r"(?<=[$€£¥₹(]) | (?=[%)])", "", figure)


def has_amounts(line: Line) -> bool:
    """Whether it is a row of data. A first cell may be a name, such as a note's number."""
    return any(is_amount(cell.text) for cell in line[1:])


def parted(lines: Sequence[Line]) -> Iterator[tuple[Sequence[Line], Sequence[Line]]]:
    """The header lines and the body of each table in some lines. A header below data starts another table."""
    data = [number for number, line in enumerate(lines) if has_amounts(line)]
    if not data:
        yield lines[:1], lines[1:]
        return
    margin, edge = (min(lines[number][place].left for number in data) for place in (0, 1))

    def heads(line: Line) -> bool:
        over_figures = line[0].right > edge and line[0].left > (margin + edge) / 2
        return not has_amounts(line) and (len(line) > 1 or over_figures)

    start = 0
    while data := [number for number in data if number >= start]:
        body = next((n + 1 for n in range(data[0] - 1, start - 1, -1) if heads(lines[n])), start)
        later = (n for n in range(data[0], data[-1]) if heads(lines[n]) and _names_periods(lines[n]))
        end = next(later, len(lines))
        while end < len(lines) and heads(lines[end - 1]):
            end -= 1
        yield lines[start:body], lines[body:end]
        start = end


def _names_periods(line: Line) -> bool:
    """A row of data may also have words or years, but then it has a name that is no period."""
    years = [bool(re.search(r"\b(19|20)\d\d\b|\b[Ee]nded\b", cell.text)) for cell in line]
    return years[0] and 2 * sum(years) >= len(years)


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
    """A column's name is all that stands above it. A row's name starts with those of the groups that it is in."""
    names: list[list[str]] = [[] for _ in columns]
    for line in header:
        for cell in line:
            under = [place for place, column in enumerate(columns) if column.overlaps(cell)]
            # What starts over the rows' names is about the whole table, however far it runs.
            general = cell.left < (columns[0].left + columns[0].right) / 2
            for place in [0] if general else [place for place in under if place] or [_nearest(cell, columns)]:
                names[place] += [cell.text] * (cell.text not in names[place])
    rows = [(line[0].indent, _placed(line, columns)) for line in body]
    while rows and not any(rows[0][1][1:]) and UNIT_NOTE.search(rows[0][1][0]):
        names[0].append(rows.pop(0)[1][0])
    return [[" ".join(name) for name in names], *_grouped(rows)]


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


@dataclass
class _Group:
    name: str
    indent: float
    indented: bool | None = None
    """Whether its rows stand further right than its name. None until it has one."""


def _grouped(rows: Sequence[tuple[float, list[str]]]) -> Iterator[list[str]]:
    """A row with only a name heads those indented under it, or without indents those up to a total."""
    groups: list[_Group] = []
    for number, (indent, (name, *cells)) in enumerate(rows):
        heading = not any(cells) and any(any(row[1:]) for _, row in rows[number + 1 : number + 4])
        if groups and groups[-1].indented is None:
            groups[-1].indented = indent >= groups[-1].indent + LEAST_INDENT
            if heading and not groups[-1].indented:
                yield [groups.pop().name, *cells]
        while name and groups and (groups[-1].indented or heading) and indent < groups[-1].indent + LEAST_INDENT:
            groups.pop()
        if heading:
            groups.append(_Group(name.rstrip(": "), indent))
            continue
        named = [place for place, group in enumerate(groups) if group.name.lower() in name.lower()]
        if (total := _TOTAL.match(name)) and named:
            del groups[named[0] :]
        above = [group.name for place, group in enumerate(groups) if place not in named]
        yield [": ".join(filter(None, [*above, name])), *cells]
        if total and groups and not (named or groups[-1].indented):
            groups.pop()
