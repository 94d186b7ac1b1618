"""Reading a schema from a SQLite connection."""

import sqlite3
from collections import defaultdict

from zoo.progress import log
from zoo.sql.schema import Column, ForeignKey, Kind, Schema, Table, quote
from zoo.sql.words import readable

_SHADOWS = "config content data docsize idx node parent rowid segdir segments stat"
_KINDS: dict[Kind, tuple[str, ...]] = {
    "boolean": ("bool", "bit"),
    "time": ("date", "time", "year"),
    "text": ("char", "text", "clob", "string"),
    "number": ("int", "real", "floa", "doub", "num", "dec", "money"),
}
_STORAGE_KINDS: dict[str, Kind] = {"integer": "number", "real": "number", "text": "text"}


def read_schema(connection: sqlite3.Connection) -> Schema:
    """The ordinary tables of a database, with their columns and keys."""
    tables = tuple(Table(name, readable(name)) for name in _ordinary_tables(connection))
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


def _ordinary_tables(connection: sqlite3.Connection) -> list[str]:
    """A virtual table needs more rights than a guarded query has, and its shadow tables mean nothing to a user."""
    listing = "SELECT name, type, rootpage FROM sqlite_master WHERE type IN ('table', 'view')"
    entries = [entry for entry in connection.execute(listing) if not entry[0].startswith("sqlite_")]
    virtual = [name for name, kind, page in entries if kind == "table" and not page]
    shadows = {f"{name}_{part}" for name in virtual for part in _SHADOWS.split()}
    if left_out := [name for name, _, page in entries if not page]:
        log.info(f"Views and virtual tables are left out: {', '.join(left_out)}.")
    return [name for name, _, page in entries if page and name not in shadows]


def _kind(connection: sqlite3.Connection, table: Table, column: str, declared: str) -> Kind:
    """The kind that the declared type names, or else that of the column's first value."""
    for kind, fragments in _KINDS.items():
        if any(fragment in declared.lower() for fragment in fragments):
            return kind
    first = f"SELECT typeof({quote(column)}) FROM {quote(table.name)} WHERE {quote(column)} IS NOT NULL LIMIT 1"
    try:
        (storage,) = connection.execute(first).fetchone() or ("null",)
    except sqlite3.OperationalError:  # A generated column may call a function that only its application has.
        return "other"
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
