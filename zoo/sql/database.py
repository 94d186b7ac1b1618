"""A schema with optional rows."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from threading import get_ident
from typing import Any

from zoo.errors import QueryError
from zoo.sql.connections import LockedError, connect, marks, read_file
from zoo.sql.execution import DEFAULT_ROWS, DEFAULT_SECONDS, DeadlineError, Result, execute
from zoo.sql.schema import Schema, quote

MAX_CELLS = 25_000
MAX_CELLS_IN_ALL = 2_500_000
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
        self._slow_tables: set[int] = set()
        self._held: dict[int, sqlite3.Connection] = {}

    @staticmethod
    def open(source: Any, *, table: str | None = None, encoding: str | None = None) -> "Database":
        """Read a user's data, and infer the keys that it does not declare.

        Args:
            source: A SQLite file, CREATE TABLE statements in a `.sql` file, a table's file, a workbook, a folder of
                tables, a DataFrame, or DataFrames by name.
            table: The name of the one table or sheet to take.
            encoding: That of the text files. By default it is detected.
        """
        from zoo.sql.sources.opening import (
            open_database,  # It makes instances of this class, so it cannot be imported first.
        )

        return open_database(source, table, encoding)

    @property
    def has_rows(self) -> bool:
        """False where only the schema is known."""
        return self.path is not None

    @cached_property
    def fingerprint(self) -> str:
        """A digest that changes with the schema, or with the size or time of the file or its write-ahead log."""
        return hashlib.sha256(repr((self.schema, marks(self.path) if self.path else [])).encode()).hexdigest()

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
            return self._read(partial(execute, sql=sql, parameters=parameters, seconds=seconds, max_rows=max_rows))
        except sqlite3.Error as error:
            raise QueryError(f"The database {self.name} cannot be opened: {error}.") from error

    @contextmanager
    def connected(self) -> Iterator[None]:
        """Run this thread's queries on one connection, since each new one reads a large schema again."""
        with suppress(sqlite3.Error):  # Each query then tries by itself, and says why the file cannot be opened.
            self._held[get_ident()] = connect(self.path) if self.path else self._in_memory()
        try:
            yield
        finally:
            if connection := self._held.pop(get_ident(), None):
                connection.close()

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
        return self._select_cells(column, -1, "cell = ? COLLATE NOCASE AND typeof(cell) = 'text'", (text,))

    def column_sql(self, column: int, rows: int = MAX_SCANNED_ROWS) -> str:
        """A subquery that gives a column's first rows, or with -1 all, as `cell`."""
        own = self.schema.columns[column]
        table = quote(self.schema.tables[own.table].name)
        return f"(SELECT {table}.{quote(own.name)} AS cell FROM {table}{f' LIMIT {rows}' * (rows >= 0)})"

    def _read(self, read: Callable[[sqlite3.Connection], Result]) -> Result:
        if connection := self._held.get(get_ident()):
            return read(connection)
        if self.path:
            return read_file(self.path, read)
        with closing(self._in_memory()) as connection:
            return read(connection)

    def _in_memory(self) -> sqlite3.Connection:
        return empty_copy(self.schema)

    def _select_cells(self, column: int, rows: int, condition: str, parameters: Sequence[Any]) -> tuple[Any, ...]:
        table = self.schema.columns[column].table
        if not self.has_rows or table in self._slow_tables:
            return ()
        sql = f"SELECT DISTINCT cell FROM {self.column_sql(column, rows)} WHERE {condition}"
        most = min(MAX_CELLS, MAX_CELLS_IN_ALL // len(self.schema.columns))
        try:
            return tuple(cell for (cell,) in self.run(sql, parameters, max_rows=most).rows)
        except LockedError:
            raise
        except QueryError as error:
            if isinstance(error, DeadlineError) and rows >= 0:  # Each column of a slow view would take as long.
                self._slow_tables.add(table)
            return ()

    def __repr__(self) -> str:
        return f"Database({self.name!r}, {len(self.schema.tables)} tables)"


def empty_copy(schema: Schema) -> sqlite3.Connection:
    """A database in memory with a schema's tables and no rows."""
    connection = sqlite3.connect(":memory:")
    for index, table in enumerate(schema.tables):
        if not table.name.startswith("sqlite_"):  # Spider's schemas list SQLite's own tables, which cannot be created.
            create_table(connection, schema, index)
    return connection


def create_table(connection: sqlite3.Connection, schema: Schema, table: int) -> None:
    """Create one of a schema's tables, without keys."""
    own = (schema.columns[column] for column in schema.columns_of(table))
    columns = ", ".join(f"{quote(column.name)} {_AFFINITIES.get(column.kind, '')}" for column in own)
    connection.execute(f"CREATE TABLE {quote(schema.tables[table].name)} ({columns})")
