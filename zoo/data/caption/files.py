"""From a user's file or DataFrame to a chart."""

import re
from collections import Counter
from dataclasses import replace
from decimal import Decimal
from typing import Any

from zoo.captions.periods import YEAR
from zoo.captions.subjects import CURRENCIES, UNIT_NOUNS
from zoo.data.caption.examples import Chart
from zoo.errors import DataError
from zoo.progress import log
from zoo.tables.columns import typed
from zoo.tables.frames import is_frame
from zoo.tables.grid import Grid
from zoo.tables.limits import Limit
from zoo.tables.sources import name_of, read_grids
from zoo.tables.table import Cell, Table
from zoo.text.numbers import MISSING

LIMIT = Limit(5_000_000, 20_000, "Caption a summary of it.")
MAX_CHARACTERS = 2_000
DECIMALS = 4

_MEASURED = re.compile(r"(-?\d[\d.,]*) ?(\D+)")


def as_chart(source: Any, title: str | None = None, table: str | None = None, encoding: str | None = None) -> Chart:
    """The title is by default what stands above the header, or else the name of the sheet or the file."""
    if isinstance(source, Chart):
        return _titled(source.without_labels(), title)
    (name, grid), *others = read_grids(source, LIMIT, table, encoding)
    if others:
        names = ", ".join([name, *(other for other, _ in others)])
        raise DataError(f"{name_of(source)} has several tables. Choose one with --table: {names}.")
    return chart_of(grid, "" if is_frame(source) else name.replace("-", " ").capitalize(), title)


def chart_of(grid: Grid, name: str, title: str | None) -> Chart:
    """A grid's chart. Without a `title` of any kind it takes the `name`."""
    return _titled(_chart(typed(grid), grid.source, name), title)


def _titled(chart: Chart, title: str | None) -> Chart:
    return _checked(chart if title is None else replace(chart, title=title))


def _chart(table: Table, name: str, title: str) -> Chart:
    texts = zip(*(column.to_pylist() for column in table.written), strict=True)
    rows = tuple(tuple(map(_written, row, table.units, text)) for row, text in zip(table.rows(), texts, strict=True))
    header = tuple(map(_with_currency, table.header, table.units))
    named = list(map(_with_unit_in_header, header[1:], list(zip(*rows, strict=True))[1:]))
    if named:
        header = (header[0], *(name for name, _ in named))
        rows = tuple(zip((row[0] for row in rows), *(cells for _, cells in named), strict=True))
    if table.kinds[0] != "number" or all(YEAR.fullmatch(row[0]) for row in rows):
        for label, count in Counter(row[0] for row in rows).most_common(1):
            if count > 1:
                log.warning(f"{name}: {count} rows are named {label[:40]!r}. Give each series a column of its own.")
    return Chart(name, table.title or title, header, rows)


def _with_currency(header: str, unit: str) -> str:
    """A currency goes into the header, where the benchmarks' tables have it."""
    name = CURRENCIES.get(unit, unit)
    said = unit in ("", "%") or unit in header or name.lower().removesuffix("s") in header.lower()
    return header if said else f"{header} in {name}"


def _with_unit_in_header(header: str, cells: tuple[str, ...]) -> tuple[str, tuple[str, ...]]:
    """A unit that all of a column's cells have, as in "92 mm"."""
    found = [_MEASURED.fullmatch(cell) for cell in cells]
    units = {match and match[2] for cell, match in zip(cells, found, strict=True) if cell.lower() not in MISSING}
    if len(units) != 1 or (unit := units.pop() or "").lower() not in UNIT_NOUNS:
        return header, cells
    return f"{header} ({unit})", tuple(match[1] if match else "" for match in found)


def _written(cell: Cell, unit: str, text: str) -> str:
    """A word among numbers stays, since it may be a row's label. So does a star, which marks a forecast."""
    if text.endswith("*") or (cell is None and text.lower() not in MISSING):
        return text
    if cell is None or isinstance(cell, str):
        return cell or ""
    short = round(cell, DECIMALS) if abs(cell) >= 1 else f"{cell:.{DECIMALS}g}"  # A computed third has 16.
    return f"{Decimal(str(short)).normalize():f}{'%' if unit == '%' else ''}"


def _checked(chart: Chart) -> Chart:
    if len(chart.header) < 2 or not chart.rows:
        raise DataError(f"{chart.id} has too little to caption. Give a column of labels, one of values, and a row.")
    if any(len(row) != len(chart.header) for row in chart.rows):
        raise DataError(f"{chart.id} has a row with more or fewer cells than headers. Give each row all its cells.")
    LIMIT.check_shape(chart.id, len(chart.rows), len(chart.header))
    texts = [text for row in ((chart.title,), chart.header, *chart.rows) for text in row]
    if not all(isinstance(text, str) for text in texts):
        raise DataError(f"{chart.id} has a title or a cell that is not text. Give text, or a DataFrame.")
    if max(map(len, texts)) > MAX_CHARACTERS:
        raise DataError(f"{chart.id} has a title or a cell of over {MAX_CHARACTERS:,} characters. Shorten it.")
    return chart
