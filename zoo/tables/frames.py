"""Parquet files and DataFrames."""

from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from zoo.errors import DataError
from zoo.tables.cells import cell_text, text_column
from zoo.tables.grid import CELLS_PER_BATCH, TEXT, Grid, from_columns
from zoo.tables.limits import TO_QUERY, Limit

_UNNAMED_INDEX = "__index_level_"


def read_parquet(path: Path, limit: Limit) -> Grid:
    """The table in a Parquet file. Its size is checked in its footer, before any row is read."""
    limit.check_file(path)
    try:
        with pq.ParquetFile(path) as file:
            described = file.metadata
            limit.check_shape(str(path), described.num_rows, described.num_columns)
            unpacked = sum(described.row_group(group).total_byte_size for group in range(described.num_row_groups))
            TO_QUERY.check_file(path, unpacked, " once unpacked")
            return _of_arrow(str(path), file.read(), limit)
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
    return from_columns(source, header, [_of_series(series) for _, series in named])


def _counts_rows(index: Any) -> bool:
    """Whole numbers do, unless they could all be years."""
    return index.dtype.kind in "iu" and not (len(index) and 1800 <= index.min() <= index.max() < 2200)


def _of_series(series: Any) -> pa.Array:
    if series.dtype.kind in "iuf":
        return _texts(pa.table({"cells": series}).column(0))
    return text_column(series.astype(object).where(series.notna(), None))


def _of_arrow(source: str, table: pa.Table, limit: Limit) -> Grid:
    while any(pa.types.is_struct(field.type) for field in table.schema):
        table = table.flatten()
    limit.check_shape(source, table.num_rows, table.num_columns)
    named = [
        ("" if name.startswith(_UNNAMED_INDEX) else name, column)
        for name, column in zip(table.column_names, table.columns, strict=True)
        if not (name.startswith(_UNNAMED_INDEX) and _counts_rows(column.to_pandas()))
    ]
    return from_columns(source, [name for name, _ in named], [_texts(column) for _, column in named])


def _texts(column: pa.ChunkedArray) -> pa.Array:
    if column.type == pa.float32():  # By way of its own shortest spelling, or else 0.1 would be 0.10000000149.
        column = column.cast(TEXT).cast(pa.float64())
    if pa.types.is_integer(column.type) or column.type in (pa.string(), TEXT):
        return pc.cast(column, TEXT).combine_chunks()
    starts = range(0, len(column) + 1, CELLS_PER_BATCH)
    return pa.concat_arrays([text_column(column[start:][:CELLS_PER_BATCH].to_pylist()) for start in starts])
