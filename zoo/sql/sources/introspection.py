"""Reading a schema from a SQLite connection."""

import sqlite3
from collections import defaultdict

from zoo.progress import log
from zoo.sql.execution import execute, rows_or_none
from zoo.sql.schema import Column, ForeignKey, Kind, Schema, Table, quote
from zoo.text.words import readable

SAMPLE_ROWS = 1_000
SECONDS = 1.0

_SHADOWS = "config content data docsize idx node parent rowid segdir segments stat"
_KINDS: dict[Kind, tuple[str, ...]] = {
    "boolean": ("bool", "bit"),
    "time": ("date", "time", "year"),
    "text": ("char", "text", "clob", "string", "enum", "uuid"),
    "number": ("int", "real", "floa", "doub", "num", "dec", "money", "serial"),
}
_STORAGE_KINDS: dict[str, Kind] = {"integer": "number", "real": "number", "text": "text"}


def read_schema(connection: sqlite3.Connection) -> Schema:
    """The tables and views of a database, with their columns and keys."""
    described = _described(connection)
    views = {name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'view'")}
    tables = tuple(Table(name, readable(name), view=name in views) for name in described)
    columns: list[Column] = []
    primary: dict[int, dict[int, int]] = defaultdict(dict)
    for index, (table, entries) in enumerate(described.items()):
        kinds = [declared_kind(declared) for _, declared, _ in entries]
        stored = _stored_kinds(connection, table, [name for name, _, _ in entries]) if "other" in kinds else kinds
        for (name, _, rank), kind, seen in zip(entries, kinds, stored, strict=True):
            if rank:
                primary[index][rank] = len(columns)
            columns.append(Column(index, name, readable(name), seen if kind == "other" else kind, bool(rank)))
    schema = Schema(tables, tuple(columns))
    keys = [key for index in range(len(tables)) for key in _read_keys(connection, schema, index, primary)]
    return Schema(tables, schema.columns, tuple(keys))


def declared_kind(declared: str) -> Kind:
    """The kind that a column's declared type names."""
    return next((kind for kind, parts in _KINDS.items() if any(part in declared.lower() for part in parts)), "other")


def _described(connection: sqlite3.Connection) -> dict[str, list[tuple[str, str, int]]]:
    """The name, type and rank in the primary key of each column, by table.

    A virtual table needs more rights than a guarded query has, and its shadow tables mean nothing to a user.
    """
    listing = "SELECT name, type, rootpage FROM sqlite_master WHERE type IN ('table', 'view') ORDER BY type, rowid"
    entries = [entry for entry in connection.execute(listing) if not entry[0].startswith("sqlite_")]
    left_out = [name for name, kind, page in entries if kind == "table" and not page]
    hidden = {*left_out, *(f"{name}_{part}" for name in left_out for part in _SHADOWS.split())}
    described = {}
    for name, kind, _ in entries:
        if kind == "view" and _first_rows(connection, f"SELECT * FROM {quote(name)} LIMIT 0") is None:
            left_out.append(name)
        elif name not in hidden:
            columns = "SELECT name, type, pk FROM pragma_table_xinfo(?) WHERE hidden != 1"
            described[name] = connection.execute(columns, (name,)).fetchall()
    if left_out:
        log.info(f"Virtual tables, and views that do not run, are left out: {', '.join(left_out)}.")
    return described


def _stored_kinds(connection: sqlite3.Connection, table: str, columns: list[str]) -> list[Kind]:
    """The kind of each column's first value. A generated column may call a function that only its application has."""
    listed = ", ".join(f"typeof({quote(column)})" for column in columns)
    rows = _first_rows(connection, f"SELECT {listed} FROM {quote(table)}") or ()
    stored = (next((row[place] for row in rows if row[place] != "null"), "") for place in range(len(columns)))
    return [_STORAGE_KINDS.get(storage, "other") for storage in stored]


def _first_rows(connection: sqlite3.Connection, sql: str) -> list[tuple[str, ...]] | None:
    return rows_or_none(execute, connection, sql, (), seconds=SECONDS, max_rows=SAMPLE_ROWS)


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
