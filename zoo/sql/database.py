"""A schema with optional rows."""

import hashlib
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import Any

from zoo.errors import DataError, QueryError
from zoo.sql.execution import DEFAULT_ROWS, DEFAULT_SECONDS, Result, connect, execute
from zoo.sql.introspection import read_schema
from zoo.sql.schema import Schema, quote
from zoo.tables.delimited import SUFFIXES, read_delimited

MAX_CELLS = 25_000
MAX_CELL_LENGTH = 100
MAX_SCANNED_ROWS = 200_000

_AFFINITIES = {"text": "TEXT", "number": "NUMERIC"}


class Database:
    """A named schema and, where `path` is set, the SQLite file with its rows. The file is only ever read."""

    def __init__(self, name: str, schema: Schema, path: Path | None = None) -> None:
        self.name = name
        self.schema = schema
        self.path = path
        self._cells: dict[int, tuple[str, ...]] = {}

    @staticmethod
    def open(path: str | Path) -> "Database":
        """Read the tables, columns and keys of a SQLite file, or the one table of a CSV or TSV file."""
        path = Path(path)
        if not path.is_file():
            raise DataError(f"{path} is not a file. Give the path of a SQLite database, or of a CSV or TSV file.")
        if path.suffix.lower() in SUFFIXES:
            from zoo.sql.memory import TableDatabase  # It extends this class, so it cannot be imported first.

            return TableDatabase.from_table(path.stem, read_delimited(path))
        try:
            with closing(connect(path)) as connection:
                schema = read_schema(connection)
        except sqlite3.Error as error:
            cure = f"A table in a text file needs a name that ends in {' or '.join(SUFFIXES)}."
            raise DataError(f"{path} cannot be read as a SQLite database: {error}. {cure}") from error
        if not schema.tables:
            raise DataError(f"{path} has no tables. Give a SQLite database that has some.")
        return Database(path.stem, schema, path.resolve())

    @property
    def has_rows(self) -> bool:
        """False where only the schema is known."""
        return self.path is not None

    @cached_property
    def fingerprint(self) -> str:
        """A digest that changes with the schema, or with the size or time of the file or its write-ahead log."""
        files = (self.path, self.path.with_name(f"{self.path.name}-wal")) if self.path else ()
        marks = [
            (status.st_size, status.st_mtime_ns) for file in files if file.exists() and (status := file.stat()).st_size
        ]
        return hashlib.sha256(repr((self.schema, marks)).encode()).hexdigest()

    def run(
        self,
        sql: str,
        parameters: Sequence[Any] = (),
        *,
        seconds: float = DEFAULT_SECONDS,
        max_rows: int = DEFAULT_ROWS,
    ) -> Result:
        """Run one query read-only, or raise QueryError. A database without rows acts as if its tables were empty."""
        try:
            connection = self._connect()
        except sqlite3.Error as error:
            raise QueryError(f"The database {self.name} cannot be opened: {error}.") from error
        with closing(connection):
            return execute(connection, sql, parameters, seconds=seconds, max_rows=max_rows)

    def cells(self, column: int) -> tuple[str, ...]:
        """The distinct short texts in a column's first rows, or none if they cannot be read in time."""
        if column not in self._cells:
            short_text = f"typeof(cell) = 'text' AND length(cell) <= {MAX_CELL_LENGTH}"
            self._cells[column] = self._select_cells(column, MAX_SCANNED_ROWS, short_text, ())
        return self._cells[column]

    def numbers(self, column: int) -> tuple[int | float, ...]:
        """The distinct numbers in a column's first rows, or none if they cannot be read in time."""
        return self._select_cells(column, MAX_SCANNED_ROWS, "typeof(cell) IN ('integer', 'real')", ())

    def cells_like(self, column: int, text: str) -> tuple[str, ...]:
        """The cells that differ from a text only in ASCII letter case, looked for in the whole column."""
        return self._select_cells(column, -1, "typeof(cell) = 'text' AND cell = ? COLLATE NOCASE", (text,))

    def _connect(self) -> sqlite3.Connection:
        return connect(self.path) if self.path else empty_copy(self.schema)

    def _select_cells(self, column: int, rows: int, condition: str, parameters: Sequence[Any]) -> tuple[Any, ...]:
        if not self.has_rows:
            return ()
        own = self.schema.columns[column]
        table = quote(self.schema.tables[own.table].name)
        scanned = f"SELECT {table}.{quote(own.name)} AS cell FROM {table} LIMIT {rows}"
        sql = f"SELECT DISTINCT cell FROM ({scanned}) WHERE {condition}"
        try:
            return tuple(cell for (cell,) in self.run(sql, parameters, max_rows=MAX_CELLS).rows)
        except QueryError:
            return ()

    def __repr__(self) -> str:
        return f"Database({self.name!r}, {len(self.schema.tables)} tables)"


def empty_copy(schema: Schema) -> sqlite3.Connection:
    """A database in memory with a schema's tables and no rows."""
    connection = sqlite3.connect(":memory:")
    for index, table in enumerate(schema.tables):
        if not table.name.startswith("sqlite_"):  # Spider's schemas list SQLite's own tables, which cannot be created.
            own = (schema.columns[column] for column in schema.columns_of(index))
            columns = ", ".join(f"{quote(column.name)} {_AFFINITIES.get(column.kind, '')}" for column in own)
            connection.execute(f"CREATE TABLE {quote(table.name)} ({columns})")
    return connection
