"""The paragraphs and tables of a PDF, found by where its text stands."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Literal

from zoo.errors import DataError
from zoo.progress import log
from zoo.tables.blocks import Block
from zoo.tables.filings.layout import (
    FOOTNOTE_MARK,
    Cell,
    Line,
    columns_of,
    has_amounts,
    is_figure,
    parted,
    table_of,
    with_signs,
)
from zoo.tables.filings.pdf_text import Run, Sheet, joined_runs, read_sheets
from zoo.tables.filings.prose import prose_block, single_spaced
from zoo.tables.grid import listed

FEWEST_CHARACTERS = 40
"""A page with a picture and less text than this is taken for a scan. It may have a stamp or a page number."""
MOST_BETWEEN = 4
"""How many lines without figures may stand between two rows of one table, or in its header."""
FARTHEST = 3.0
"""The widest gap between two lines of one table, in heights of a line."""

_GOES_ON = re.compile(r"(,|[-/]|\b(and|or|of|for|to|in|on|by|from|with|the|net))$")
_SIGN_AT_END = re.compile(r"(.*[\d)%\u2014]) ([$€£¥])")


def pdf_blocks(path: Path) -> Iterator[Block]:
    """In reading order, each with its page."""
    scanned, pages = [], 0
    for pages, sheet in enumerate(read_sheets(path), 1):
        if sheet.pictured and sum(len(run.text) for run in sheet.runs) < FEWEST_CHARACTERS:
            scanned.append(str(pages))
        yield from (replace(block, place=f"page {pages}") for block in _blocks(sheet, f"{path}, page {pages}"))
    if len(scanned) == pages:
        raise DataError(
            f"{path} has only pictures of its pages, as a scan has. Give it a text layer with an OCR program."
        )
    if scanned:
        log.warning(f"{path}: left out pages that are only pictures: {listed(scanned[:5], len(scanned))}.")


def _blocks(sheet: Sheet, where: str) -> Iterator[Block]:
    """Prose keeps the order in which it is drawn, so that two columns of it stay apart."""
    lines = _lines(sheet.runs)
    tables = list(_tables(lines))
    owners = {run: number for number, table in enumerate(tables) for line in table for run in line}
    paragraph: list[Run] = []
    done = set()
    for run in (run for run in sheet.runs if run in owners or not FOOTNOTE_MARK.fullmatch(run.text)):
        if paragraph and (run in owners or not _continues(paragraph[-1], run)):
            yield _paragraph(paragraph)
            paragraph = []
        if run not in owners:
            paragraph.append(run)
        elif owners[run] not in done:
            done.add(owners[run])
            yield from _table_blocks(tables[owners[run]], sheet.rules, where)
    yield from [_paragraph(paragraph)] if paragraph else []


def _continues(last: Run, run: Run) -> bool:
    below = 0 < run.top - last.top < 1.45 * last.height and run.stressed == last.stressed
    return run.is_beside(last) or below or (run.text[:1].islower() and not last.text.endswith("."))


def _paragraph(runs: Sequence[Run]) -> Block:
    text = single_spaced(" ".join(run.text for run in runs).replace("\xad ", "-"))
    return prose_block(text, all(run.stressed for run in runs))


def _lines(runs: Sequence[Run]) -> list[list[Run]]:
    lines: list[list[Run]] = []
    for run in sorted(runs, key=lambda run: run.bottom):
        if lines and lines[-1][0].is_beside(run):
            lines[-1].append(run)
        else:
            lines.append([run])
    return [sorted(line, key=lambda run: run.left) for line in lines]


def _cells(line: Sequence[Run]) -> list[Cell]:
    """The currency sign of the next column may stand as close to a figure as a word does."""
    cells = []
    for run in joined_runs((True, run) for run in line):
        text = single_spaced(run.text.replace("\xad", "-")).replace(" :", ":")
        if (match := _SIGN_AT_END.fullmatch(text)) and is_figure(match[1]):
            cells += [Cell(match[1], run.left, run.right - run.height), Cell(match[2], run.right - 1, run.right)]
        elif text:
            cells.append(Cell(text, run.left, run.right, run.left))
    return with_signs(cells)


def _tables(lines: list[list[Run]]) -> Iterator[list[list[Run]]]:
    """Rows with figures, the names of groups between them, and the header above."""
    cells = list(map(_cells, lines))
    data = deque(number for number, line in enumerate(cells) if has_amounts(line))
    apart = [below[0].top - above[0].bottom > FARTHEST * above[0].height for above, below in pairwise(lines)]
    taken = 0
    while data:
        start = first = last = data.popleft()
        roles = [_role(line, cells[first]) for line in cells]
        while data and data[0] - last <= MOST_BETWEEN + 1 and not any(apart[last : data[0]]):
            if {"prose", "header"} & set(roles[last + 1 : data[0]]):
                break
            last = data.popleft()
        for above in range(first - 1, max(taken, first - 3 * MOST_BETWEEN) - 1, -1):
            if roles[above] == "prose" or apart[above] or (start < first and roles[above] == "name"):
                break
            start = above if roles[above] != "name" else start
        if start == first > taken and roles[start - 1] == "name" and cells[start - 1][0].text[-1] == ":":
            start -= 1
        if last > start:
            yield lines[start : last + 1]
            taken = last + 1


def _role(line: Line, data: Line) -> Literal["prose", "name", "header", "row"]:
    """What a line without figures is, beside a row of `data`."""
    edge = next(cell.left for cell in data[1:] if is_figure(cell.text))
    if not line or line[0].left > (data[0].left + edge) / 2:
        return "header" if line and line[-1].right > edge else "name"
    if len(line) > 1:
        return "row"
    return "prose" if line[0].right > edge or line[0].text.endswith(".") else "name"


def _table_blocks(table: list[list[Run]], rules: Sequence[Run], where: str) -> Iterator[Block]:
    found = [(cells, runs[0]) for runs in table if (cells := _cells(runs))]
    lines, firsts = [cells for cells, _ in found], {id(cells): run for cells, run in found}
    for header, body in parted(lines):
        columns = columns_of(body := _unwrapped(body), where)
        header = [_spread(line, firsts[id(line)], rules, columns) for line in header]
        yield Block("table", 0, rows=[(0, row) for row in table_of(header, body, columns)])


def _unwrapped(body: Sequence[Line]) -> list[Line]:
    """A long name takes several lines, and its figures stand on the first or the last."""
    lines: list[Line] = []
    for line in body:
        name, *cells = line
        if lines and (len(lines[-1]) == 1 or not cells) and not is_figure(name.text):
            above = lines[-1][0]
            unfinished = len(lines[-1]) == 1 and _GOES_ON.search(above.text)
            if unfinished or (name.text[0].islower() and name.text[1:2].islower() and not above.text.endswith(":")):
                lines[-1] = [replace(above, text=f"{above.text} {name.text}"), *lines[-1][1:], *cells]
                continue
        lines.append(line)
    return lines


def _spread(line: Line, run: Run, rules: Sequence[Run], columns: Sequence[Cell]) -> list[Cell]:
    """A header that is centred over several columns is narrower than they are. A rule under it shows how many."""
    under: list[Cell] = []
    for rule in sorted(rules, key=lambda rule: rule.left):
        if -run.height / 4 < rule.top - run.bottom < run.height / 2:
            joined = under and rule.left - under[-1].right < 1
            under[len(under) - bool(joined) :] = [Cell("", under[-1].left if joined else rule.left, rule.right)]
    spread = []
    for cell in line:
        ruled = next((each for each in under if [other for other in line if each.overlaps(other)] == [cell]), None)
        extent = ruled if ruled and not ruled.overlaps(columns[0]) else _centred(cell, line, columns[1:])
        spread.append(replace(cell, left=min(cell.left, extent.left), right=max(cell.right, extent.right)))
    return spread


def _centred(cell: Cell, line: Line, columns: Sequence[Cell]) -> Cell:
    """The widest run of columns whose middle it is at, and which are nearer to it than to its neighbours."""

    def middle(first: Cell, last: Cell) -> float:
        return (first.left + last.right) / 2

    own = [c for c in columns if min(line, key=lambda other: abs(middle(other, other) - middle(c, c))) is cell]
    runs = (
        Cell("", first.left, last.right)
        for place, first in enumerate(own)
        for last in own[place + 1 :]
        if abs(middle(first, last) - middle(cell, cell)) < (last.left - first.left) / (4 * (own.index(last) - place))
    )
    return max(runs, key=lambda extent: extent.right - extent.left, default=cell)
