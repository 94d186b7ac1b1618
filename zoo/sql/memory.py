"""A database of one table whose rows are held in memory, and the SQLite copies on which its queries run."""

import hashlib
import sqlite3
import weakref
from collections.abc import Sequence
from contextlib import closing
from functools import cached_property, lru_cache
from threading import Lock

from zoo.sql.database import MAX_CELL_LENGTH, MAX_CELLS, Database, empty_copy, insert_rows
from zoo.sql.execution import MAX_SCANNED_ROWS
from zoo.sql.naming import named_columns
from zoo.sql.schema import Kind, Schema, Table
from zoo.sql.values import parse_number
from zoo.tables.table import Cell
from zoo.text.words import readable


class Template:
    """A filled database in memory, of which any thread may take a copy to change. It closes the given connection."""

    def __init__(self, filled: sqlite3.Connection) -> None:
        self._lock = Lock()
        self._connection = sqlite3.connect(":memory:", check_same_thread=False)
        weakref.finalize(self, self._connection.close)
        with closing(filled):
            filled.commit()
            filled.backup(self._connection)

    def copy(self) -> sqlite3.Connection:
        """A connection to a database of its own."""
        connection = sqlite3.connect(":memory:")
        with self._lock:
            self._connection.backup(connection)
        return connection


class TableDatabase(Database):
    """One table. `rows` stay as they were given; to queries, a number that a number column spells is that number."""

    def __init__(
        self, name: str, table: str, header: Sequence[str], kinds: Sequence[Kind], rows: Sequence[Sequence[Cell]] | None
    ) -> None:
        super().__init__(name, Schema((Table(table, readable(table)),), named_columns(0, header, kinds)))
        self.rows = rows

    @property
    def has_rows(self) -> bool:
        """Whether rows were given, be it none."""
        return self.rows is not None

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the schema and the rows."""
        return hashlib.sha256(ascii((self.schema, self.rows)).encode()).hexdigest()

    def cells(self, column: int) -> tuple[str, ...]:
        """The distinct short texts in a column's first rows."""
        if column not in self._cells:
            texts = (c for c in self._distinct(column) if isinstance(c, str) and len(c) <= MAX_CELL_LENGTH)
            self._cells[column] = tuple(texts)[:MAX_CELLS]
        return self._cells[column]

    def numbers(self, column: int) -> tuple[int | float, ...]:
        """The distinct numbers in a column's first rows."""
        if self.schema.columns[column].kind == "text":
            return ()
        return tuple(cell for cell in self._distinct(column) if isinstance(cell, int | float))[:MAX_CELLS]

    def _distinct(self, column: int) -> dict[Cell, None]:
        given = dict.fromkeys(row[column] for row in (self.rows or ())[:MAX_SCANNED_ROWS])
        return dict.fromkeys(self._typed(cell, column) for cell in given)

    def _typed(self, cell: Cell, column: int) -> Cell:
        if self.schema.columns[column].kind == "text":
            return cell if cell is None else str(cell)
        if self.schema.columns[column].kind == "number" and isinstance(cell, str):
            cell = cell if (number := parse_number(cell)) is None else number
        return float(cell) if isinstance(cell, int) and abs(cell) >= 2**63 else cell  # SQLite's integers end there.

    def _filled(self) -> sqlite3.Connection:
        rows = ([self._typed(cell, column) for column, cell in enumerate(row)] for row in self.rows or ())
        connection = empty_copy(self.schema)
        insert_rows(connection, self.schema, 0, rows)
        return connection

    def _in_memory(self) -> sqlite3.Connection:
        return _template(self).copy()


# A connection cannot be pickled, and one for each of WikiSQL's tables would fill the memory, so no table holds its own.
@lru_cache(maxsize=256)
def _template(table: TableDatabase) -> Template:
    return Template(table._filled())
