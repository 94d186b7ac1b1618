"""From a user's file or DataFrame to a chart."""

import csv
import io
from collections import Counter
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import Any

from zoo.captions.periods import YEAR
from zoo.data.charts import Chart
from zoo.errors import DataError
from zoo.progress import log
from zoo.tables.delimited import SUFFIXES, read_delimited
from zoo.tables.grid import from_grid
from zoo.tables.table import Cell, Table

MAX_CELLS = 20_000
MAX_CHARACTERS = 2_000
MAX_BYTES = 5_000_000
DECIMALS = 4

_CURRENCIES = {"$": "dollars", "€": "euros", "£": "pounds"}


def as_chart(table: Any, title: str | None = None) -> Chart:
    """The title is by default what stands above the header, or else the file's name."""
    if isinstance(table, Chart):
        chart = table.without_labels()
    elif isinstance(table, str | Path):
        chart = _read(Path(table))
    elif hasattr(table, "to_csv"):
        chart = _of_frame(table)
    else:
        raise DataError(f"A {type(table).__name__} cannot be captioned. Give a path, a DataFrame or a Chart.")
    return _checked(chart if title is None else replace(chart, title=title))


def _of_frame(frame: Any) -> Chart:
    _check_size(frame.size, name := "The DataFrame")
    header = [" ".join(map(str, each)) if isinstance(each, tuple) else str(each) for each in frame.columns]
    index = frame.index
    counts_rows = index.dtype.kind in "iu" and not index.name and not all(YEAR.fullmatch(str(each)) for each in index)
    text = frame.set_axis(header, axis=1).to_csv(index=len(header) < 2 or not counts_rows)
    return _chart(from_grid(csv.reader(io.StringIO(text)), name), name, "")


def _read(path: Path) -> Chart:
    if path.suffix.lower() not in SUFFIXES:
        raise DataError(f"{path} is not a .csv or .tsv file. Save the table as one.")
    table = read_delimited(path, MAX_BYTES, "Caption a summary of it.")
    return _chart(table, str(path), path.stem.replace("-", " ").capitalize())


def _chart(table: Table, name: str, title: str) -> Chart:
    rows = tuple(tuple(map(_written, row, table.units)) for row in table.rows)
    header = tuple(map(_with_currency, table.header, table.units))
    if table.kinds[0] != "number" or all(YEAR.fullmatch(row[0]) for row in rows):
        for label, count in Counter(row[0] for row in rows).most_common(1):
            if count > 1:
                log.warning(f"{name}: {count} rows are named {label[:40]!r}. Give each series a column of its own.")
    return Chart(name, table.title or title, header, rows)


def _with_currency(header: str, unit: str) -> str:
    """A currency goes into the header, where the benchmarks' tables have it."""
    name = _CURRENCIES.get(unit, unit)
    said = unit in ("", "%") or unit in header or name.lower().removesuffix("s") in header.lower()
    return header if said else f"{header} in {name}"


def _written(cell: Cell, unit: str) -> str:
    if cell is None or isinstance(cell, str):
        return cell or ""
    short = round(cell, DECIMALS) if abs(cell) >= 1 else f"{cell:.{DECIMALS}g}"  # A computed third has 16.
    return f"{Decimal(str(short)).normalize():f}{'%' * (unit == '%')}"


def _checked(chart: Chart) -> Chart:
    if len(chart.header) < 2 or not chart.rows:
        raise DataError(f"{chart.id} has too little to caption. Give a column of labels, one of values, and a row.")
    if any(len(row) != len(chart.header) for row in chart.rows):
        raise DataError(f"{chart.id} has a row with more or fewer cells than headers. Give each row all its cells.")
    _check_size(len(chart.rows) * len(chart.header), chart.id)
    texts = [text for row in ((chart.title,), chart.header, *chart.rows) for text in row]
    if not all(isinstance(text, str) for text in texts):
        raise DataError(f"{chart.id} has a title or a cell that is not text. Give text, or a DataFrame.")
    if max(map(len, texts)) > MAX_CHARACTERS:
        raise DataError(f"{chart.id} has a title or a cell of over {MAX_CHARACTERS:,} characters. Shorten it.")
    return chart


def _check_size(cells: int, name: str) -> None:
    if cells > MAX_CELLS:
        raise DataError(f"{name} has {cells:,} cells, and the limit is {MAX_CELLS:,}. Caption a summary of it.")
