"""The paragraphs and tables of a PDF, found by where its text stands."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import Literal

from zoo.errors import DataError
from zoo.progress import log
from zoo.tables.blocks import Block
from zoo.tables.filings.cells import FOOTNOTE_MARK, Cell, Line, has_amounts, is_amount, is_figure, with_signs
from zoo.tables.filings.layout import columns_of, parted, table_of
from zoo.tables.filings.pdf_text import Run, Sheet, joined_runs, read_sheets
from zoo.tables.filings.prose import prose_block, single_spaced
from zoo.tables.grid import listed

FEWEST_CHARACTERS = 40
"""A page with a picture and less text than this is taken for a scan. It may have a stamp or a page number."""
MOST_BETWEEN = 4
"""How many lines without figures may stand between two rows of one table, or in its header."""
FARTHEST = 3.0
"""The widest gap between two lines of one table, in heights of a line."""

SMALL = 0.8
"""A footnote's mark is at most this share as high as the page's usual text."""

_LEADS_IN = re.compile(r"\b(follow|below|are|is|was|were|show|present)")
_CLOSE_FIGURES = re.compile(r"(?<=[\d)%\u2014]) (?=[$€£¥]|\(?\d{1,3}[,.]\d)")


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
    small = SMALL * median([run.height for run in sheet.runs] or [0])
    for run in sheet.runs:
        if run not in owners and run.height < small and FOOTNOTE_MARK.fullmatch(run.text):
            continue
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
    """The next column's figure, or its currency sign, may stand as close to a figure as a word does."""
    cells = []
    for run in joined_runs((True, run) for run in line):
        text, left = single_spaced(run.text.replace("\xad", "-")).replace(" :", ":"), run.left
        parts, letter = _CLOSE_FIGURES.split(text), (run.right - run.left) / max(len(text), 1)
        for part in parts if all(is_figure(part) or len(part) == 1 for part in parts) else [text]:
            cells += [Cell(part, left, left + letter * len(part), left)] if part else []
            left += letter * (len(part) + 1)
    return with_signs(cells)


def _tables(lines: list[list[Run]]) -> Iterator[list[list[Run]]]:
    """Rows with figures, the names of groups between them, and the header above."""
    cells = list(map(_cells, lines))
    gaps = [(below[0].top - above[0].bottom) / (above[0].height or 1) for above, below in pairwise(lines)]
    data, taken = deque(number for number, line in enumerate(cells) if has_amounts(line)), 0
    while data:
        start = first = last = data.popleft()
        role = partial(_role, data=cells[first])
        for below in range(first + 1, len(lines)):
            line, gap = cells[below], gaps[below - 1]
            # A row of words after an empty line is another table's header.
            worded = role(line) == "row" and gap > 1 and not any(map(str.isdigit, "".join(c.text for c in line[1:])))
            if gap > FARTHEST or below - last > MOST_BETWEEN + 1:
                break
            if has_amounts(line) or (
                role(line) == "figure" and any(map(line[0].overlaps, cells[last][1:] or cells[last]))
            ):
                last = below
            elif worded or role(line) in ("prose", "header"):
                break
        for above in range(first - 1, max(taken, first - 3 * MOST_BETWEEN) - 1, -1):
            if (own := role(cells[above])) == "prose" or gaps[above] > FARTHEST or (start < first and own == "name"):
                break
            start = above if own != "name" else start
        if start == first > taken and role(cells[start - 1]) == "name" and lines[start - 1][-1].text.endswith(":"):
            start -= 1
        if last > start:
            yield lines[start : last + 1]
            taken = last + 1
        while data and data[0] <= last:
            data.popleft()


def _role(line: Line, data: Line) -> Literal["prose", "name", "header", "figure", "row"]:
    """What a line is, beside a row of `data`. The name of a group may run on over the figures."""
    edge = next(cell.left for cell in data[1:] if is_figure(cell.text))
    if not line or line[0].left > (data[0].left + edge) / 2:
        return "name" if not line or line[-1].right <= edge else "figure" if is_amount(line[0].text) else "header"
    if len(line) > 1:
        return "row"
    names_group = line[0].text.endswith(":") and line[0].text[0].isupper() and not _LEADS_IN.search(line[0].text)
    return "prose" if (line[0].right > edge and not names_group) or line[0].text.endswith(".") else "name"


def _table_blocks(table: list[list[Run]], rules: Sequence[Run], where: str) -> Iterator[Block]:
    found = [(cells, runs[0]) for runs in table if (cells := _cells(runs))]
    lines, firsts = [cells for cells, _ in found], {id(cells): run for cells, run in found}
    for header, body in parted(lines):
        columns = columns_of(body, where)
        header = [_spread(line, firsts[id(line)], rules, columns) for line in header]
        yield Block("table", 0, rows=[(0, row) for row in table_of(header, body, columns)])


def _spread(line: Line, run: Run, rules: Sequence[Run], columns: Sequence[Cell]) -> list[Cell]:
    """A header that is centred over several columns is narrower than they are. A rule under it shows how many."""
    over = [cell for cell in line if cell.left > (columns[0].left + columns[0].right) / 2]
    if len(over) == len(columns) - 1:  # Each has its own, however they are aligned.
        own = (replace(column, text=cell.text) for cell, column in zip(over, columns[1:], strict=True))
        return [*line[: len(line) - len(over)], *own]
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
