"""Parquet files and DataFrames."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from zoo.errors import DataError
from zoo.tables.cells import TEXT, cell_text, is_text, text_column
from zoo.tables.grid import CELLS_PER_BATCH, Grid, from_columns
from zoo.tables.limits import TO_QUERY, Limit

_PART = re.compile(r"\.parquet/|=[^/]*/|/part[-._]\d")
_UNNAMED_INDEX = "__index_level_"
_STRINGS = (pa.string(), pa.large_string(), pa.string_view())


def is_dataset(folder: Path) -> bool:
    """Whether a folder is one table in parts, as Spark and Arrow write it."""
    parts = _parts(folder)
    return bool(parts) and all(_PART.search(part.relative_to(folder.parent).as_posix()) for part in parts)


def _parts(path: Path) -> list[Path]:
    return sorted(path.rglob("[!._]*.parquet")) if path.is_dir() else [path]


def read_parquet(path: Path, limit: Limit) -> Grid:
    """The table in a Parquet file or a folder of parts. Its size is checked in the footers, before any row is read."""
    limit.check_file(path, sum(part.stat().st_size for part in _parts(path)))
    try:
        footers = [pq.read_metadata(part) for part in _parts(path)]
        limit.check_shape(str(path), sum(footer.num_rows for footer in footers), footers[0].num_columns)
        groups = (footer.row_group(group) for footer in footers for group in range(footer.num_row_groups))
        TO_QUERY.check_file(path, sum(group.total_byte_size for group in groups), " once unpacked")
        return _of_arrow(str(path), pq.read_table(path) if path.is_dir() else pq.ParquetFile(path).read(), limit)
    except (pa.ArrowException, OSError) as error:
        raise DataError(f"{path} cannot be read as Parquet: {str(error).splitlines()[0]} Export it again.") from error


def is_frame(source: Any) -> bool:
    """Whether it is a table of pandas, or of a library that hands its tables to Arrow, as Polars does."""
    return hasattr(source, "iloc") or hasattr(source, "__arrow_c_stream__")


def read_frame(frame: Any, source: str, limit: Limit) -> Grid:
    """The table in a DataFrame. The index of a pandas one counts as columns, unless it only numbers the rows."""
    if not hasattr(frame, "iloc"):
        return _of_arrow(source, pa.table(frame), limit)
    frame = frame.to_frame() if frame.ndim == 1 else frame
    limit.check_shape(source, *frame.shape)
    levels = [frame.index.get_level_values(level).to_series() for level in range(frame.index.nlevels)]
    named = [(level.name, level) for level in levels if level.name is not None or not _counts_rows(level)]
    named += [(name, frame.iloc[:, place]) for place, name in enumerate(frame.columns)]
    header = [" ".join(map(cell_text, name if isinstance(name, tuple) else [name])) for name, _ in named]
    texts = [all(map(is_text, series.dropna())) for _, series in named]
    return from_columns(source, header, [_of_series(series) for _, series in named], texts)


def _counts_rows(index: Any) -> bool:
    """Whole numbers do, unless they could all be years."""
    return index.dtype.kind in "iu" and not (len(index) and 1800 <= index.min() <= index.max() < 2200)


def _of_series(series: Any) -> pa.Array:
    if series.dtype.kind in "iuf":
        with suppress(pa.ArrowException, TypeError):  # Arrow has no sparse columns, nor every kind of float.
            return _texts(pa.table({"cells": series}).column(0))
    return text_column(series.astype(object).where(series.notna(), None))


def _of_arrow(source: str, table: pa.Table, limit: Limit) -> Grid:
    for index in (table.schema.pandas_metadata or {}).get("index_columns", ()):
        # pandas stores an evenly spaced index, such as years, only as its range.
        if isinstance(index, dict) and len(labels := range(index["start"], index["stop"], index["step"])) == len(table):
            table = table.add_column(0, str(index["name"] or _UNNAMED_INDEX), pa.array(labels, pa.int64()))
    while any(pa.types.is_struct(field.type) for field in table.schema):
        table = table.flatten()
    limit.check_shape(source, table.num_rows, table.num_columns)
    named = [
        ("" if name.startswith(_UNNAMED_INDEX) else name, column)
        for name, column in zip(table.column_names, table.columns, strict=True)
        if not (name.startswith(_UNNAMED_INDEX) and _counts_rows(column.to_pandas()))
    ]
    texts = [getattr(column.type, "value_type", column.type) in _STRINGS for _, column in named]
    return from_columns(source, [name for name, _ in named], [_texts(column) for _, column in named], texts)


def _texts(column: pa.ChunkedArray) -> pa.Array:
    if column.type == pa.float32():  # By way of its own shortest spelling, or else 0.1 would be 0.10000000149.
        column = column.cast(TEXT).cast(pa.float64())
    if pa.types.is_integer(column.type) or column.type in (pa.string(), TEXT):
        return pc.cast(column, TEXT).combine_chunks()
    starts = range(0, len(column) + 1, CELLS_PER_BATCH)
    try:
        return pa.concat_arrays([text_column(column[start:][:CELLS_PER_BATCH].to_pylist()) for start in starts])
    except OverflowError:  # Python has no date past the year 9999.
        return pc.cast(column, TEXT).combine_chunks()
