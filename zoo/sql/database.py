"""A schema with optional rows, and how one is read from a SQLite file."""

import hashlib
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from zoo.errors import DataError, QueryError
from zoo.sql.execution import DEFAULT_ROWS, DEFAULT_SECONDS, Result, connect, execute
from zoo.sql.schema import Column, ForeignKey, Kind, Schema, Table, quote
from zoo.sql.words import readable

MAX_CELLS = 25_000
MAX_CELL_LENGTH = 100

_KINDS: dict[Kind, tuple[str, ...]] = {
    "boolean": ("bool", "bit"),
    "time": ("date", "time", "year"),
    "text": ("char", "text", "clob", "string"),
    "number": ("int", "real", "floa", "doub", "num", "dec", "money"),
}
_STORAGE_KINDS: dict[str, Kind] = {"integer": "number", "real": "number", "text": "text"}


class Database:
    """A named schema and, where `path` is set, the SQLite file with its rows. The file is only ever read."""

    def __init__(self, name: str, schema: Schema, path: Path | None = None) -> None:
        self.name = name
        self.schema = schema
        self.path = path
        self._cells: dict[int, tuple[str, ...]] = {}

    @classmethod
    def open(cls, path: str | Path) -> Self:
        """Read the tables, columns and keys of a SQLite file."""
        path = Path(path)
        if not path.is_file():
            raise DataError(f"{path} is not a file. Give the path of a SQLite database.")
        try:
            with closing(connect(path)) as connection:
                schema = _read_schema(connection)
        except sqlite3.Error as error:
            raise DataError(f"{path} cannot be read as a SQLite database: {error}.") from error
        if not schema.tables:
            raise DataError(f"{path} has no tables. Give a SQLite database that has some.")
        return cls(path.stem, schema, path.resolve())

    @cached_property
    def fingerprint(self) -> str:
        """A digest that changes with the schema, or with the file's size or time."""
        status = self.path.stat() if self.path else None
        return hashlib.sha256(repr((self.schema, status and (status.st_size, status.st_mtime_ns))).encode()).hexdigest()

    def run(
        self,
        sql: str,
        parameters: Sequence[Any] = (),
        *,
        seconds: float = DEFAULT_SECONDS,
        max_rows: int = DEFAULT_ROWS,
    ) -> Result:
        """Run one query read-only, or raise QueryError. A database without a file acts as if its tables were empty."""
        try:
            connection = connect(self.path) if self.path else _empty_copy(self.schema)
        except sqlite3.Error as error:
            raise QueryError(f"The database {self.name} cannot be opened: {error}.") from error
        with closing(connection):
            return execute(connection, sql, parameters, seconds=seconds, max_rows=max_rows)

    def cells(self, column: int) -> tuple[str, ...]:
        """A column's distinct short text cells: the first MAX_CELLS, or none if they cannot be read in time."""
        if column not in self._cells:
            short_text = f"typeof(cell) = 'text' AND length(cell) <= {MAX_CELL_LENGTH}"
            self._cells[column] = self._select_cells(column, short_text, ())
        return self._cells[column]

    def cells_like(self, column: int, text: str) -> tuple[str, ...]:
        """The cells that differ from a text only in ASCII letter case, looked for in the whole column."""
        return self._select_cells(column, "typeof(cell) = 'text' AND cell = ? COLLATE NOCASE", (text,))

    def _select_cells(self, column: int, condition: str, parameters: Sequence[Any]) -> tuple[str, ...]:
        if self.path is None:
            return ()
        own = self.schema.columns[column]
        table = quote(self.schema.tables[own.table].name)
        sql = f"SELECT DISTINCT cell FROM (SELECT {table}.{quote(own.name)} AS cell FROM {table}) WHERE {condition}"
        try:
            return tuple(cell for (cell,) in self.run(sql, parameters, max_rows=MAX_CELLS).rows)
        except QueryError:
            return ()

    def __repr__(self) -> str:
        return f"Database({self.name!r}, {len(self.schema.tables)} tables)"


def _read_schema(connection: sqlite3.Connection) -> Schema:
    listing = r"SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite\_%' ESCAPE '\'"
    tables = tuple(Table(name, readable(name)) for (name,) in connection.execute(listing).fetchall())
    columns: list[Column] = []
    primary: dict[int, dict[int, int]] = defaultdict(dict)
    for index, table in enumerate(tables):
        described = "SELECT name, type, pk FROM pragma_table_xinfo(?) WHERE hidden != 1"
        for name, declared, rank in connection.execute(described, (table.name,)).fetchall():
            if rank:
                primary[index][rank] = len(columns)
            columns.append(Column(index, name, readable(name), _kind(connection, table, name, declared), bool(rank)))
    schema = Schema(tables, tuple(columns))
    keys = [key for index in range(len(tables)) for key in _read_keys(connection, schema, index, primary)]
    return Schema(tables, schema.columns, tuple(keys))


def _kind(connection: sqlite3.Connection, table: Table, column: str, declared: str) -> Kind:
    """The kind that the declared type names, or else that of the column's first value."""
    for kind, fragments in _KINDS.items():
        if any(fragment in declared.lower() for fragment in fragments):
            return kind
    first = f"SELECT typeof({quote(column)}) FROM {quote(table.name)} WHERE {quote(column)} IS NOT NULL LIMIT 1"
    (storage,) = connection.execute(first).fetchone() or ("null",)
    return _STORAGE_KINDS.get(storage, "other")


def _read_keys(
    connection: sqlite3.Connection, schema: Schema, table: int, primary: dict[int, dict[int, int]]
) -> list[ForeignKey]:
    """A table's foreign keys, less those that name a table or column that does not exist, which SQLite allows."""
    pairs: dict[int, list[tuple[int, int]]] = defaultdict(list)
    broken = set()
    listing = 'SELECT id, seq, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq'
    for key, position, target, source, named in connection.execute(listing, (schema.tables[table].name,)):
        child, parent = schema.find_column(table, source), None
        if (other := schema.find_table(target)) is not None:
            parent = schema.find_column(other, named) if named else primary[other].get(position + 1)
        if child is None or parent is None:
            broken.add(key)
        else:
            pairs[key].append((child, parent))
    return [ForeignKey(tuple(found)) for key, found in pairs.items() if key not in broken]


def _empty_copy(schema: Schema) -> sqlite3.Connection:
    connection = sqlite3.connect(":memory:")
    for index, table in enumerate(schema.tables):
        if not table.name.startswith("sqlite_"):  # Spider's schemas list SQLite's own tables, which cannot be created.
            columns = ", ".join(quote(schema.columns[column].name) for column in schema.columns_of(index))
            connection.execute(f"CREATE TABLE {quote(table.name)} ({columns})")
    return connection
