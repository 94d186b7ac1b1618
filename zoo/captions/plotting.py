"""A chart's picture, with the cells that its caption cites marked."""

import math
import textwrap
from collections.abc import Collection
from itertools import zip_longest
from pathlib import Path
from typing import BinaryIO

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from zoo.captions.sheet import Cell, Sheet
from zoo.captions.timeline import row_timeline
from zoo.errors import DataError

MOST_BARS = 30
MOST_SERIES = 8
MOST_TICKS = 12
LABEL_WIDTH = 32
TEXT_WIDTH = 95
MARK = "black"

Cited = Collection[tuple[int, int]]
"""The rows and columns of cells, as the sheet numbers them."""


def save_plot(sheet: Sheet, cited: Cited, caption: str, path: Path | BinaryIO, kind: str) -> None:
    """`kind` is a format of matplotlib's, such as png."""
    with matplotlib.rc_context({"text.parse_math": False}):  # A label with two dollar signs is no formula.
        plot(sheet, cited, caption).savefig(path, format=kind, dpi=130)


def plot(sheet: Sheet, cited: Cited, caption: str) -> Figure:
    """Lines for rows in time, and otherwise bars from the largest. Of a large table it keeps all that is cited."""
    if not sheet.amounts:
        raise DataError("The table has no column of numbers to plot. Leave --plot out.")
    columns = _kept(sheet.amounts, {column for _, column in cited}, MOST_SERIES)
    times = row_timeline(sheet)
    ranked = dict.fromkeys([*(cell.row for cell in sheet.ranked(columns[0])), *range(len(sheet.rows))])
    rows = times or _kept([*ranked], {row for row, _ in cited}, max(MOST_BARS // len(columns), 5))
    lines = textwrap.wrap(caption, TEXT_WIDTH)
    height = 4.2 if times else 1.6 + 0.24 * len(rows) * max(len(columns) * 0.8, 1)
    figure = Figure((8, height + 0.2 * len(lines)), layout="constrained")
    axes = figure.subplots()
    (_lines if times else _bars)(axes, sheet, rows, columns, cited)
    values = axes.yaxis if times else axes.xaxis
    values.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
    values.set_label_text(_short(sheet.header[columns[0]], 2 * LABEL_WIDTH) if len(sheet.amounts) == 1 else "")
    axes.spines[["top", "right"]].set_visible(False)
    if len(sheet.amounts) > 1:
        axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    part = f" ({len(rows)} of {len(sheet.rows):,} rows)" if len(rows) < len(sheet.rows) and not times else ""
    figure.suptitle(textwrap.fill(_short(sheet.title, 200) + part, 75), x=0.01, ha="left")
    figure.supxlabel("\n".join(lines), x=0.01, ha="left", fontsize=10)
    return figure


def _kept(numbers: list[int], cited: set[int], most: int) -> list[int]:
    return [number for place, number in enumerate(numbers) if place < most or number in cited]


def _lines(axes: Axes, sheet: Sheet, rows: list[int], columns: list[int], cited: Cited) -> None:
    for column in columns:
        cells = [sheet.rows[row][column] for row in rows]
        axes.plot(list(map(_number, cells)), marker="o" * (len(rows) < 40), markersize=3, label=_name(sheet, column))
        marked = [place for place, cell in enumerate(cells) if (cell.row, column) in cited]
        for place, following in zip_longest(marked, marked[1:]):
            point, crowded = (place, _number(cells[place])), following and following - place < len(rows) / 7
            axes.plot(*point, "o", color=MARK, markersize=9, fillstyle="none")
            text, offset = _written(cells[place]), (0, -17 if crowded else 9)
            axes.annotate(text, point, offset, textcoords="offset points", ha="center", weight="bold")
    places = range(len(rows) - 1, -1, -math.ceil(len(rows) / MOST_TICKS))
    labels = [_short(sheet.rows[rows[place]][0].text, LABEL_WIDTH) for place in places]
    slanted = sum(map(len, labels)) > 60
    axes.set_xticks(places, labels, rotation=35 * slanted, ha="right" if slanted else "center")
    axes.margins(0.07, 0.12)


def _bars(axes: Axes, sheet: Sheet, rows: list[int], columns: list[int], cited: Cited) -> None:
    width = 0.8 / len(columns)
    for step, column in enumerate(columns):
        cells = [sheet.rows[row][column] for row in rows]
        places = [place - 0.4 + width * (step + 0.5) for place in range(len(rows))]
        bars = axes.barh(places, list(map(_number, cells)), width, label=_name(sheet, column), alpha=0.75)
        marked = [(cell.row, column) in cited for cell in cells]
        axes.bar_label(
            bars, [_written(cell) * mark for cell, mark in zip(cells, marked, strict=True)], padding=4, weight="bold"
        )
        for bar in (bar for bar, mark in zip(bars, marked, strict=True) if mark):
            axes.barh(bar.get_center()[1], bar.get_width(), width, fill=False, edgecolor=MARK, linewidth=1.5)
    axes.set_yticks(range(len(rows)), [_short(sheet.rows[row][0].text, LABEL_WIDTH) for row in rows])
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.margins(x=0.15)


def _number(cell: Cell) -> float:
    return math.nan if cell.value is None else float(cell.value)


def _written(cell: Cell) -> str:
    return cell.wordings.get("written", "") + "%" * ("%" in cell.text)


def _name(sheet: Sheet, column: int) -> str:
    return _short(sheet.header[column], LABEL_WIDTH)


def _short(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width - 1]}\u2026"
