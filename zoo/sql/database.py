"""A schema with optional rows, which are in a SQLite file or are imported from a user's tables."""

import hashlib
import sqlite3
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from threading import RLock, get_ident
from typing import Any

from zoo.errors import DataError, QueryError
from zoo.sql.connections import LockedError, connect, file_stamps, read_file
from zoo.sql.execution import DEFAULT_ROWS, DEFAULT_SECONDS, MAX_SCANNED_ROWS, DeadlineError, Result, execute
from zoo.sql.schema import Column, Schema, Table, quote

MAX_CELLS = 25_000
MAX_CELLS_IN_ALL = 2_500_000
MAX_CELL_LENGTH = 100
ROWS_PER_DIGEST = 10_000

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
        # These load pyarrow, which takes half a second and which a benchmark's databases do not need.
        from zoo.sql.sources.keys import with_inferred_keys
        from zoo.sql.sources.reading import read_sql_file, read_tables
        from zoo.tables.sources import holds_tables

        try:
            if holds_tables(source):
                database: Database = ImportedDatabase(*read_tables(source, table, encoding))
            else:
                database = Database(*read_sql_file(Path(source), table, encoding))
            with database.connected():
                database.schema = with_inferred_keys(database)
        except LockedError as error:
            raise DataError(f"{Path(source)}: {error}") from error
        return database

    @property
    def has_rows(self) -> bool:
        """False where only the schema is known."""
        return self.path is not None

    @cached_property
    def fingerprint(self) -> str:
        """A digest that changes with the schema, or with the size or time of the file or its write-ahead log."""
        return hashlib.sha256(repr((self.schema, file_stamps(self.path) if self.path else [])).encode()).hexdigest()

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
        table = quote(self.schema.tables[self.schema.columns[column].table].name)
        limit = f" LIMIT {rows}" if rows >= 0 else ""
        return f"(SELECT {table}.{quote(self.schema.columns[column].name)} AS cell FROM {table}{limit})"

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


class ImportedDatabase(Database):
    """A user's tables, copied into a temporary SQLite database, where they take no memory and leave no file.

    SQLite spills such a database into a file that has no name, which the system frees however the process ends.
    Only one connection can reach it, so threads take turns.
    """

    def __init__(self, name: str, tables: Iterable[tuple[Table, Sequence[Column], Iterable[Sequence[Any]]]]) -> None:
        super().__init__(name, Schema((), ()))
        self._lock = RLock()
        self._connection = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._connection.close)
        self._connection.execute("PRAGMA journal_mode = OFF")
        for index, (table, columns, rows) in enumerate(tables):
            self.schema = Schema((*self.schema.tables, table), (*self.schema.columns, *columns))
            self._fill(index, rows)

    def _fill(self, table: int, rows: Iterable[Sequence[Any]]) -> None:
        try:
            with self._connection as connection:
                _create_table(connection, self.schema, table)
                insert_rows(connection, self.schema, table, rows)
        except sqlite3.OperationalError as error:
            raise DataError(f"{self.name} cannot be copied: {error}. Set TMPDIR to a roomier folder.") from error

    @property
    def has_rows(self) -> bool:
        """Always."""
        return True

    @contextmanager
    def connected(self) -> Iterator[None]:
        """Its one connection is always open."""
        yield

    def _read(self, read: Callable[[sqlite3.Connection], Result]) -> Result:
        with self._lock:
            return read(self._connection)

    def _cursors(self) -> Iterator[sqlite3.Cursor]:
        with self._lock:
            for table in self.schema.tables:
                yield self._connection.execute(f"SELECT * FROM {quote(table.name)}")

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the schema and the rows, which is the same each time that the tables are opened."""
        digest = hashlib.sha256(ascii(self.schema).encode())
        for cursor in self._cursors():
            while rows := cursor.fetchmany(ROWS_PER_DIGEST):
                digest.update(ascii(rows).encode())
        return digest.hexdigest()

    def __getstate__(self) -> tuple[str, Schema, list[list[Any]]]:
        """Another process cannot open the file, so it gets the rows."""
        return self.name, self.schema, [cursor.fetchall() for cursor in self._cursors()]

    def __setstate__(self, state: tuple[str, Schema, list[list[Any]]]) -> None:
        ImportedDatabase.__init__(self, state[0], ())
        self.schema = state[1]
        for table, rows in enumerate(state[2]):
            self._fill(table, rows)


def empty_copy(schema: Schema) -> sqlite3.Connection:
    """A database in memory with a schema's tables and no rows."""
    connection = sqlite3.connect(":memory:")
    for index, table in enumerate(schema.tables):
        if not table.is_internal:
            _create_table(connection, schema, index)
    return connection


def insert_rows(connection: sqlite3.Connection, schema: Schema, table: int, rows: Iterable[Sequence[Any]]) -> None:
    """Add rows to one of a schema's tables."""
    placeholders = ", ".join("?" for _ in schema.columns_of(table))
    connection.executemany(f"INSERT INTO {quote(schema.tables[table].name)} VALUES ({placeholders})", rows)


def _create_table(connection: sqlite3.Connection, schema: Schema, table: int) -> None:
    columns = (schema.columns[column] for column in schema.columns_of(table))
    definitions = ", ".join(f"{quote(column.name)} {_AFFINITIES.get(column.kind, '')}" for column in columns)
    connection.execute(f"CREATE TABLE {quote(schema.tables[table].name)} ({definitions})")
