"""A user's tables, copied into a SQLite file of our own."""

import hashlib
import shutil
import sqlite3
import tempfile
import weakref
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from zoo.errors import DataError
from zoo.sql.database import Database, create_table
from zoo.sql.naming import named_columns, named_table
from zoo.sql.schema import Schema, quote
from zoo.tables.columns import typed
from zoo.tables.grid import Grid


class ImportedDatabase(Database):
    """The file is private and temporary: it goes when the object does. On disk, a large table takes no memory."""

    path: Path

    def __init__(self, name: str, grids: Iterable[tuple[str, Grid]]) -> None:
        folder = Path(tempfile.mkdtemp(prefix="tablezoo-"))
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        super().__init__(name, Schema((), ()), folder / "tables.sqlite")
        try:
            with closing(sqlite3.connect(self.path)) as connection:
                connection.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
                for own, grid in grids:
                    self._add(connection, own, grid)
                connection.commit()
        except sqlite3.OperationalError as error:
            raise DataError(
                f"{name} cannot be copied to {folder.parent}: {error}. Set TMPDIR to a roomier folder."
            ) from error

    def _add(self, connection: sqlite3.Connection, name: str, grid: Grid) -> None:
        table, index = typed(grid), len(self.schema.tables)
        columns = zip(named_columns(index, table.header, table.kinds), table.units, strict=True)
        self.schema = Schema(
            (*self.schema.tables, named_table(name, self.schema.tables)),
            (*self.schema.columns, *(replace(column, unit=unit) for column, unit in columns)),
        )
        create_table(connection, self.schema, index)
        insert = f"INSERT INTO {quote(self.schema.tables[index].name)} VALUES ({', '.join('?' * len(table.header))})"
        connection.executemany(insert, table.rows())

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the schema and the rows, which is the same each time that the tables are opened."""
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, lambda: hashlib.sha256(ascii(self.schema).encode())).hexdigest()
