"""Markdown's pipe tables: where they stand, and which of their rows is the header."""

import re
from collections.abc import Sequence

from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import escapedSplit, getLine

from zoo.errors import DataError
from zoo.tables.headers import Row, holds_data, joined_header
from zoo.tables.signs import with_signs_joined

_DASHES = re.compile(r":?-+:?")
_NO_SEPARATOR = re.compile(r"\\\||`[^`]*`")
_TABBED = re.compile(r"\w[^\w\t]*\t[^\w\t]*\d")


def table_rule(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A block rule for markdown-it, whose token has the table's numbered lines as `meta["lines"]`.

    The library's own rule drops surplus cells, takes a sentence under a table for a row, and leaves a table whose
    delimiter row does not fit as a paragraph.
    """
    if start + 2 > end or "|" not in getLine(state, start) or not _is_delimiter(getLine(state, start + 1)):
        return False
    if not silent:
        stop = start + 2
        while stop < end and "|" in getLine(state, stop):
            stop += 1
        token = state.push("table", "", 0)
        token.map, state.line = [start, stop], stop
        token.meta["lines"] = [(index + 1, getLine(state, index).strip()) for index in range(start, stop)]
    return True


def split_row(line: str) -> list[str]:
    """The cells of a line, with their markup."""
    cells = [cell.strip() for cell in escapedSplit(line.strip())]
    return cells[not cells[0] : len(cells) - (not cells[-1])]


def table_rows(lines: Sequence[tuple[int, str]], name: str) -> list[Row]:
    """The numbered rows of a table, without its delimiter row."""
    header, (number, delimiter), *body = lines
    width = len(split_row(delimiter))
    rows = []
    for place, line in (header, *body):
        cells = split_row(line)
        if line.startswith("<!--") and line.endswith("-->"):
            continue
        if "---" in line and _is_delimiter(line):
            if place == lines[-1][0]:  # A border.
                continue
            raise DataError(
                f"{name}, line {place}: a second delimiter row. Remove it, or put a blank line between the two tables."
            )
        if line[0] == "|" and "|" not in (delimiter[0], line[-1]) and len(cells) < width:
            cells.insert(0, "")  # Without outer pipes, a pipe at the start follows an empty cell.
        rows.append((place, cells))
    if rows and (count := len(rows[0][1])) != width and count > 1:
        raise DataError(
            f"{name}, line {number}: the delimiter row has {width} cells and the header {count}. "
            "Give each column one ---."
        )
    return rows


def tidy(rows: Sequence[Row], name: str) -> tuple[list[str], list[Row]]:
    """The titles above the header, and the rows from the header on: all of one width, and no row or column empty."""
    filled = [(number, cells) for number, cells in rows if any(cells)]
    if not filled:
        return [], []
    widest = max(len(cells) for _, cells in filled)
    padded = [(number, cells + [""] * (widest - len(cells))) for number, cells in filled]
    kept = [index for index in range(widest) if any(cells[index] for _, cells in padded)]
    joined = with_signs_joined([[cells[index] for index in kept] for _, cells in padded])
    table = [(number, cells) for (number, _), cells in zip(padded, joined, strict=True)]
    start = _header_place([cells for _, cells in table])
    headless = not any(rows[0][1]) and holds_data(table[start][1])
    width = max(len(rows[0][1]), 0 if headless else len(filled[start][1]))
    for number, cells in filled[start:]:
        if any(cells[width:]):
            raise DataError(
                f"{name}, line {number}: {len(cells)} cells under {width} header{'s' if width > 1 else ''}. "
                r"Write a pipe inside a cell as \|, or add headers."
            )
    if start:  # A title may have stood in a column of its own.
        return ["".join(cells) for _, cells in table[:start]], tidy(table[start:], name)[1]
    if headless:
        return [], [(rows[0][0], [""] * len(joined[0])), *table]
    header, count = joined_header(joined)
    return [], [(table[0][0], header), *table[count:]]


def refuse_loose_rows(text: str, line: int, name: str, width: int) -> None:
    """Raise if text that starts on a line holds the rows of a table. `width` is that of a table just above, or 0."""
    lines = dict(enumerate((_NO_SEPARATOR.sub("", content).strip() for content in text.split("\n")), line))
    piped = [number for number, content in lines.items() if "|" in content]
    for number in piped:
        if "|" in lines.get(number + 1, "") or lines[number][0] == "|" or 1 < len(split_row(lines[number])) == width:
            raise DataError(
                f"{name}, line {number}: a row with pipes is in no table. Put a delimiter row such as |---|---| under "
                r"the header, and blank lines around the table but none inside. Write a pipe in text as \|."
            )
    tabbed = [number for number, content in lines.items() if _TABBED.search(content)]
    if len(tabbed) > 1:
        raise DataError(
            f"{name}, line {tabbed[0]}: tabs stand between cells. Put | there, and |---|---| under the header."
        )


def _is_delimiter(line: str) -> bool:
    cells = split_row(line) if "|" in line else []
    return bool(cells) and all(map(_DASHES.fullmatch, cells))


def _header_place(table: Sequence[Sequence[str]]) -> int:
    """Rows of one cell are titles if a row that looks like a header follows. One name over one column is a header."""
    for place, cells in enumerate(table):
        if sum(map(bool, cells)) > 1 or (len(cells) == 2 and cells[1]):
            return 0 if holds_data(cells) else place
    return 0
