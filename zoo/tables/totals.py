"""The rows that sum up other rows, and would be counted twice: totals, subtotals and averages.

A label alone is seldom enough, since Total and Max are also names. The row's figures must follow from other rows.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property, lru_cache, partial, reduce
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from zoo.progress import log
from zoo.tables import subjects
from zoo.tables.figures import Figures, figures_mark
from zoo.tables.grid import Grid, cited, matches
from zoo.text.dates import iso_dates
from zoo.text.numbers import MISSING

Statistic = Callable[[np.ndarray], Any]

ROUNDING = 0.005
"""A figure may be off by this share, or by half the last digit of each of its parts."""
MOST_ROUNDING = 0.1
LEVELS = 50
"""A total may reach back over this many earlier ones, or over all."""
TRIED = 30
"""If most of the first rows with a label are no totals, the others are not tried."""

_TOTAL = "totals?|sum|totaal|totale|totalt|gesamt|gesamtergebnis|summe|insgesamt|итого|всего|合計|合计|总计"
_CERTAIN = "(grand|sub)[- ]?totals?|zwischensumme|sous-total|小計|小计"
_WHOLE = "overall|world|combined|both sexes|(overall )?result|ytd|year to date|full year|[qh][1-4]"
_STATISTICS: dict[str, Statistic] = {
    "averages?|avg|means?": np.mean,
    "median": np.median,
    "min|minimum|lowest": np.min,
    "max|maximum|highest": np.max,
    "count": len,
    r"sd|std|stdev|std\.? ?dev|standard deviation": partial(np.std, ddof=1),
}
_DECORATION = "-*=_ :."

# Arrow's \b knows only ASCII.
CANDIDATE = (
    rf"^[{_DECORATION}]*(({'|'.join([_CERTAIN, _TOTAL, *_STATISTICS, 'all'])})([ :.(/].{{0,40}})?|{_WHOLE}"
    rf"|.{{1,60}}[ (]({_CERTAIN}|{_TOTAL}|average)\)?)[{_DECORATION}]*$"
)
"""The cells that are worth reading as a label, in any letter case."""


class Certainty(IntEnum):
    """How far a label alone shows that its row is a summary."""

    BLANK = 0
    VAGUE = 1
    """All, World or Q1, and a statistic. Each is often the name of an ordinary row."""
    NAMED = 2
    """Total costs or North total, but also Total Recall."""
    PLAIN = 3
    """Just Total, which is a firm's name too."""
    SURE = 4


@dataclass(frozen=True)
class Label:
    """`text` is in lower case, without decoration. `statistic` is what the row holds, if that is no sum."""

    text: str
    certainty: Certainty
    statistic: Statistic | None = None


BLANK = Label("", Certainty.BLANK)
Labels = dict[int, tuple[int, Label]]
"""For each row that may be a summary, the column of its label, and the label."""


@lru_cache(maxsize=10_000)
def label_of(cell: str) -> Label | None:
    """What a cell says as a row's label. None for an ordinary name."""
    if not re.search(CANDIDATE, cell, re.IGNORECASE):
        return None
    text = cell.lower().strip(_DECORATION)
    if re.fullmatch(rf"(.* )?({_CERTAIN})( ?[:(].*)?|weighted average", text):
        return Label(text, Certainty.SURE)
    if re.fullmatch(rf"({_TOTAL})( ?[:(/].*)?", text):
        return Label(text, Certainty.PLAIN)
    for words, statistic in _STATISTICS.items():
        if re.search(rf"^({words})\b|\b({words})\W*$", text):
            return Label(text, Certainty.VAGUE, statistic)
    return Label(text, Certainty.NAMED if re.search(rf"\b({_CERTAIN}|{_TOTAL})\b", text) else Certainty.VAGUE)


def without_totals(grid: Grid) -> Grid:
    """The grid without the rows that sum up others, and without repeats of its header."""
    grid = _without(grid, _repeated_headers(grid), "as the header repeated")
    for find_labels in (_labels, _blanks):
        if (labels := find_labels(grid)) and len(labels) < len(grid.numbers):
            rows = _Rows(grid, labels)
            found = rows.summaries()
            for doubt in rows.doubts(found):
                log.warning(f"{grid.source}: {doubt} Remove any row that is a total.")
                grid = replace(grid, doubt=f"{grid.doubt} {doubt}".strip())
            grid = _without(grid, found, "as a total or another summary of other rows")
    return grid


def _without(grid: Grid, rows: set[int], reason: str) -> Grid:
    if not rows:
        return grid
    log.info(f"{grid.source}: left out {cited(grid.numbers.take(sorted(rows)).to_pylist())}, {reason}.")
    return grid.only(pa.array(~np.isin(np.arange(len(grid.numbers)), list(rows))))


def _places(mask: pa.Array) -> list[int]:
    return list(pc.indices_nonzero(mask).to_pylist())


def _repeated_headers(grid: Grid) -> set[int]:
    """A report that was printed in pages has one at the top of each."""
    if not grid.laid_out or sum(map(bool, grid.header)) < 2:
        return set()
    return set(_places(reduce(pc.and_, map(pc.equal, grid.columns, grid.header))))


def _labels(grid: Grid) -> Labels:
    """Of several labels in a row, the surest counts."""
    labels: Labels = {}
    for place, (column, mask) in enumerate(zip(grid.columns, matches(grid.columns, CANDIDATE), strict=True)):
        for row, text in zip(_places(mask), column.filter(mask).to_pylist(), strict=True):
            if (label := label_of(text)) and (row not in labels or label.certainty > labels[row][1].certainty):
                labels[row] = place, label
    return dict(sorted(labels.items()))


def _blanks(grid: Grid) -> Labels:
    """The rows without a name in the first column, or in the last before the figures. ROLLUP writes NULL there."""
    named = next((place for place, cells in enumerate(grid.columns) if place and figures_mark(cells, grid.point)), 0)
    labels: Labels = {}
    for place in (0, named - 1) if grid.laid_out and named else ():
        rows = _places(pc.is_in(grid.columns[place], pa.array(["", "NULL"], grid.columns[place].type)))
        labels |= dict.fromkeys(rows if 2 * len(rows) < len(grid.numbers) else (), (place, BLANK))
    return dict(sorted(labels.items()))


class _Rows:
    """Judges the rows that have `labels`. All other rows are plain, and there must be one."""

    def __init__(self, grid: Grid, labels: Labels) -> None:
        self.grid = grid
        marks = {place: figures_mark(cells, grid.point) for place, cells in enumerate(grid.columns)}
        numeric = {place: Figures.of(grid.columns[place], mark) for place, mark in marks.items() if mark}
        self.amounts = {place: figures for place, figures in numeric.items() if not self._names_rows(place, figures)}
        counting = {place for place, figures in numeric.items() if figures.counts_rows}
        self.names = [place for place in range(len(grid.columns)) if place not in {*self.amounts, *counting}]
        # A label to the right of an amount is a cell of an ordinary row, or part of a box beside the table.
        self.labels = {
            row: label
            for row, (place, label) in labels.items()
            if all(np.isnan(figures.values[row]) for column, figures in self.amounts.items() if column < place)
        }
        self.marked = np.array(list(self.labels), np.int64)
        self.plain = np.setdiff1d(np.arange(len(grid.numbers)), self.marked)
        self._groups: dict[tuple[int, ...], dict[tuple[str, ...], list[int]]] = {}
        self._unsure: list[int] = []

    def _names_rows(self, place: int, figures: Figures) -> bool:
        """Whether a column's numbers are ids or years. Past the first column, both cells and header must say so."""
        header = self.grid.header[place]
        code, period = subjects.CODE(header), subjects.PERIOD(header)
        if place:
            return (code and (figures.counts_rows or "code" in header.lower())) or (period and figures.are_years)
        return code or period or figures.counts_rows or figures.are_years

    @cached_property
    def _alike(self) -> dict[Label, list[int]]:
        alike = defaultdict(list)
        for row, label in self.labels.items():
            alike[label].append(row)
        return alike

    def summaries(self) -> set[int]:
        """A label that many rows share, such as a product's name, must fit most of them."""
        fitting: set[int] = set()
        for label, rows in self._alike.items():
            if label.certainty == Certainty.SURE:
                fitting.update(rows)
            elif 3 * sum(map(self._follows, rows[:TRIED])) >= 2 * len(rows[:TRIED]):
                fitting.update(filter(self._follows, rows))
        if any(self.labels[row].certainty >= Certainty.NAMED for row in fitting):  # Then a group of one has its total.
            named = (row for row, label in self.labels.items() if label.certainty == Certainty.NAMED)
            fitting |= {row for row in named if len(self._alike[self.labels[row]]) == 1 and self._follows(row, 1)}
        found = {row for row in fitting if self._is_in_place(row, fitting)}
        self._unsure = [row for row in sorted(fitting - found) if self.labels[row].certainty == Certainty.NAMED]
        closing = {row for row in self.labels if row > self.plain[-1]}
        # Beside another summary at the end, a statistic is one however it was worked out.
        return found | ({row for row in closing if self.labels[row].statistic} if closing & found else set())

    def doubts(self, found: set[int]) -> Iterator[str]:
        """Why the rows that stay may still hold a total."""
        plainly = (row for row, label in self.labels.items() if label.certainty == Certainty.PLAIN and row not in found)
        false = list(filter(self._stands_as_total, islice(plainly, TRIED)))
        for rows, cause in (
            (false if self.amounts else [], "the label says total, but the figures do not add up"),
            (self._unsure, "the figures add up like a total's, which may be chance"),
        ):
            if rows:
                yield f"It counts {cited(self.grid.numbers.take(rows).to_pylist())} as data: {cause}."
        # A pivot table may put each group's total on the row of its name, which no word marks.
        for row in (row for row in found if row > self.plain[-1] and self.labels[row].certainty == Certainty.SURE):
            for figures in self.amounts.values():
                times = np.nansum(figures.values[self.plain]) / figures.values[row] if figures.values[row] else 0
                if self.labels[row].text.startswith("grand") and any(np.isclose(times, [2, 3, 4])):
                    yield f"The rows add up to {times:.0f} times the total in row {self.grid.numbers[row]}."
                    return

    def _is_at_edge(self, row: int) -> bool:
        return bool(row > self.plain[-1] or row < self.plain[0])

    def _stands_as_total(self, row: int) -> bool:
        """The firm's name stands among other names of its own, and in many rows."""
        lone = len(self._alike[self.labels[row]]) == 1
        return (lone and self._is_at_edge(row)) or any(map(len, self._scopes(row, self._keys(row))))

    def _is_in_place(self, row: int, fitting: set[int]) -> bool:
        """Figures add up by chance too. So a lone summary must stand where one would, and Max is a name even there."""
        label = self.labels[row]
        if label.certainty >= Certainty.PLAIN or len(self._alike[label]) > 1 or {row - 1, row + 1} & fitting:
            return True
        if label.statistic:
            return label.statistic in (np.mean, np.median) and self._is_at_edge(row)
        return len(fitting) > 1 or label.text == "world" or self._is_at_edge(row)

    def _follows(self, row: int, fewest: int | None = None) -> bool:
        """Whether a row's figures follow from at least the `fewest` other rows that its label calls for."""
        label, cells = self.labels[row], self.grid.row(row)
        closes = label.certainty == Certainty.PLAIN and row > self.plain[-1]
        if closes and (str(len(self.plain)) in cells if not self.amounts else sum(map(bool, cells)) == 1):
            return True  # It counts the rows, or its formulas were saved without their results.
        fewest, keys = fewest or self._fewest_parts(row), self._keys(row)
        if any(self._fits(row, parts, fewest) for parts in self._scopes(row, keys)):
            return True
        # A total may have a code, a date or a remark of its own. A film called Total Recall has its own director.
        if label.certainty == Certainty.PLAIN or label.text == "world" or label.text.endswith(" total"):
            shared = tuple(k for k in keys if (cells[k],) in self._group((k,)) and not iso_dates(cells[k]))
            return shared != keys and any(self._fits(row, parts, 2) for parts in self._scopes(row, shared))
        return False

    def _fewest_parts(self, row: int) -> int:
        """The less a label says, the more evidence its row needs."""
        label = self.labels[row]
        if label is BLANK:
            return 3 if len(self.labels) == 1 else 2
        if label.certainty != Certainty.NAMED:
            return 1 if label.certainty == Certainty.PLAIN else 2
        above = {cell.lower() for place in range(max(row - 2, 0), row) for cell in self.grid.row(place) if cell}
        return 1 if above & {label.text.rpartition(" ")[0], label.text.partition(" ")[2].removeprefix("for ")} else 2

    def _keys(self, row: int) -> tuple[int, ...]:
        """The columns in which a row names what it is about."""
        cells = self.grid.row(row)
        return tuple(k for k in self.names if cells[k].lower() not in MISSING and not label_of(cells[k]))

    def _scopes(self, row: int, keys: tuple[int, ...]) -> Iterator[np.ndarray]:
        """The plain rows that one may sum up: those back to an earlier total, on to a later one, or of like names."""
        cells, worded = self.grid.row(row), self.labels[row] is not BLANK
        at, order, levels = np.searchsorted(self.plain, row), np.searchsorted(self.marked, row), LEVELS if worded else 1
        earlier = np.searchsorted(self.plain, self.marked[max(order - levels, 0) : order])[::-1]
        later = np.searchsorted(self.plain, self.marked[order + 1 : order + 1 + levels])
        before = (self.plain[start:at] for start in dict.fromkeys([*earlier, 0]))
        after = (self.plain[at:end] for end in dict.fromkeys([*later, len(self.plain)]))
        for runs in (before, after) if worded or keys else (before,):
            for run in filter(len, runs):
                ends = self.grid.row(run[0]), self.grid.row(run[-1])
                if not all(cells[key] in (ends[0][key], ends[1][key]) for key in keys):
                    break
                yield run
        if worded:
            yield np.array(self._group(keys).get(tuple(cells[key] for key in keys), []), np.int64)

    def _group(self, keys: tuple[int, ...]) -> dict[tuple[str, ...], list[int]]:
        if keys not in self._groups:
            groups = self._groups[keys] = defaultdict[tuple[str, ...], list[int]](list)
            names = (self.grid.columns[key].take(self.plain).to_pylist() for key in keys)
            for row, *cells in zip(self.plain.tolist(), *names, strict=True):
                groups[tuple(cells)].append(row)
        return self._groups[keys]

    def _fits(self, row: int, parts: np.ndarray, fewest: int) -> bool:
        """Some column must give the figure. Unless the label is plain, the others must lie among their parts."""
        label, fitting = self.labels[row], False
        for figures in self.amounts.values() if len(parts) >= fewest else ():
            figure, values = figures.values[row], figures.values[parts]
            if np.isnan(figure) or not len(values := values[~np.isnan(values)]):
                continue
            if figure and np.count_nonzero(values) >= min(fewest, 2) and _gives(label, values, figure, figures.digit):
                fitting = True
            elif label.certainty < Certainty.PLAIN and not values.min() <= figure <= values.max():
                return False
        return fitting


def _gives(label: Label, values: np.ndarray, figure: float, digit: float) -> bool:
    """Rounding moves a sum by half a digit for each part, and any other statistic by half a digit."""
    rounded = len(values) > 1 and label is not BLANK and not label.text.startswith("all ")  # As in All Saints.

    def near(exact: float, digits: int) -> bool:
        slack = max(min(digit * digits / 2, MOST_ROUNDING * abs(figure)), ROUNDING * abs(figure))
        return bool(abs(exact - figure) <= (slack if rounded else 1e-9 * abs(figure)))

    if label.statistic:
        return near(label.statistic(values), 1)
    return near(values.sum(), len(values) + 1) or (label.text == "overall" and near(values.mean(), 1))
