"""A user's tables, copied into a SQLite database of our own."""

import hashlib
import sqlite3
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from threading import RLock
from typing import Any

from zoo.errors import DataError
from zoo.sql.database import Database, create_table
from zoo.sql.execution import Result
from zoo.sql.naming import named_columns, named_table
from zoo.sql.schema import Schema, quote
from zoo.tables.columns import typed
from zoo.tables.grid import Grid
from zoo.tables.table import Cell

ROWS_PER_DIGEST = 10_000


class ImportedDatabase(Database):
    """The rows are in a temporary database of SQLite's, so a large table takes no memory and leaves no copy.

    SQLite spills such a database into a file that has no name, which the system frees however the process ends.
    Only one connection can reach it, so threads take turns.
    """

    def __init__(self, name: str, grids: Iterable[tuple[str, Grid]]) -> None:
        super().__init__(name, Schema((), ()))
        self._lock = RLock()
        self._connection = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._connection.close)
        self._connection.execute("PRAGMA journal_mode = OFF")
        for own, grid in grids:
            self._add(own, grid)

    def _add(self, name: str, grid: Grid) -> None:
        table, index = typed(grid), len(self.schema.tables)
        columns = zip(named_columns(index, table.header, table.kinds), table.units, table.doubts, strict=True)
        self.schema = Schema(
            (*self.schema.tables, replace(named_table(name, self.schema.tables), doubt=table.doubt)),
            (*self.schema.columns, *(replace(column, unit=unit, doubt=doubt) for column, unit, doubt in columns)),
        )
        self._fill(index, table.rows())

    def _fill(self, table: int, rows: Iterable[tuple[Cell, ...]]) -> None:
        marks = ", ".join("?" for _ in self.schema.columns_of(table))
        try:
            with self._connection as connection:
                create_table(connection, self.schema, table)
                connection.executemany(f"INSERT INTO {quote(self.schema.tables[table].name)} VALUES ({marks})", rows)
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
            yield from (self._connection.execute(f"SELECT * FROM {quote(own.name)}") for own in self.schema.tables)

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
