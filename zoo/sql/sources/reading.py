"""From whatever a user gives to the parts of a database: its name, its schema, and its file or its rows."""

import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from zoo.errors import DataError
from zoo.sql.connections import check_lock, read_file
from zoo.sql.naming import named_columns, named_table
from zoo.sql.schema import Column, Schema, Table
from zoo.sql.sources.ddl.statements import read_statements
from zoo.sql.sources.introspection import read_schema
from zoo.tables.columns import typed
from zoo.tables.grid import Grid
from zoo.tables.limits import TO_QUERY
from zoo.tables.sources import FORMATS, FRAME, find_table, read_grids
from zoo.tables.table import Cell

KINDS = f"a SQLite file, CREATE TABLE statements as .sql, a table of {FORMATS}, or a folder of tables"

TypedTable = tuple[Table, list[Column], Iterable[tuple[Cell, ...]]]


def read_tables(source: Any, table: str | None, encoding: str | None) -> tuple[str, Iterator[TypedTable]]:
    """The name of a file, a folder or DataFrames, and its tables, which are read one at a time."""
    name = Path(source).resolve().stem if isinstance(source, str | PathLike) else FRAME
    return name, _typed_tables(read_grids(source, TO_QUERY, table, encoding))


def _typed_tables(grids: Iterable[tuple[str, Grid]]) -> Iterator[TypedTable]:
    tables: list[Table] = []
    for index, (name, grid) in enumerate(grids):
        content = typed(grid)
        tables.append(replace(named_table(name, tables), doubt=content.doubt))
        columns = zip(named_columns(index, content.header, content.kinds), content.units, content.doubts, strict=True)
        yield tables[-1], [replace(column, unit=unit, doubt=doubt) for column, unit, doubt in columns], content.rows()
        del content  # Otherwise it would stay in memory while the next table is read.


def read_sql_file(path: Path, table: str | None, encoding: str | None) -> tuple[str, Schema, Path | None]:
    """The name and schema of a `.sql` script, or those of a SQLite file, under any other suffix, and its path."""
    is_script = path.suffix.lower() == ".sql"
    schema = read_statements(path, encoding) if is_script else _sqlite_schema(path)
    if table is not None:
        schema = schema.only(find_table([found.name for found in schema.tables], table, str(path)))
    return path.stem, schema, None if is_script else path.resolve()


def _sqlite_schema(path: Path) -> Schema:
    try:
        schema = read_file(path.resolve(), read_schema)
    except sqlite3.Error as error:
        check_lock(error)
        raise DataError(f"{path} cannot be read as a SQLite database: {error}. Give {KINDS}.") from error
    if not schema.tables:
        raise DataError(f"{path} has no tables. Give a SQLite database that has some.")
    return schema
