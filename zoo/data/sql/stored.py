"""Databases and query trees as plain values, from which the same objects can be made again."""

import json
import sqlite3
from contextlib import closing, suppress
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Literal

from zoo.data.core.records import from_plain
from zoo.data.sql.examples import Turn
from zoo.errors import DataError, QueryError
from zoo.sql.database import Database, ImportedDatabase, empty_copy, insert_rows
from zoo.sql.memory import TableDatabase
from zoo.sql.printing import to_sql
from zoo.sql.schema import Schema
from zoo.sql.tree import Query


@dataclass(frozen=True)
class StoredDatabase:
    """The schema is stored even for a file, since a benchmark's labels and keys are not those that its file declares.

    A `sqlite` database has its rows at `path`. A `table`, as in WikiSQL, and tables that were `imported` from files or
    DataFrames have them in `rows`. That is a list for each table as JSON text, since Arrow takes no mixed types.
    """

    name: str
    schema: Schema
    kind: Literal["sqlite", "table", "imported"] = "sqlite"
    path: str | None = None
    rows: str | None = None


@dataclass(frozen=True)
class StoredTurn:
    """`tree` is a turn's `query` as JSON text. It keeps the spelling of numbers, which WikiSQL's scorer compares."""

    utterance: str
    sql: str | None = None
    tree: str | None = None


def store_database(database: Database, spill: Path | None = None) -> StoredDatabase:
    """With `spill`, imported rows go into a new SQLite file there, which is named relative to its folder."""
    name, schema = database.name, database.schema
    if isinstance(database, TableDatabase):
        return StoredDatabase(name, schema, "table", rows=json.dumps([database.rows]) if database.has_rows else None)
    if not isinstance(database, ImportedDatabase):
        return StoredDatabase(name, schema, path=str(database.path.absolute()) if database.path else None)
    *_, tables = database.__getstate__()
    if spill is None:
        return StoredDatabase(name, schema, "imported", rows=json.dumps(tables))
    with closing(empty_copy(schema)) as filled, closing(sqlite3.connect(spill)) as file:
        for index, rows in enumerate(tables):
            insert_rows(filled, schema, index, rows)
        filled.commit()
        filled.backup(file)
    return StoredDatabase(name, schema, path=spill.name)


def restore_database(stored: StoredDatabase, folder: Path) -> Database:
    """A relative path starts at `folder`."""
    _check_schema(schema := stored.schema)
    if stored.kind == "sqlite":
        path = (folder / stored.path).absolute() if stored.path else None
        if path and not path.is_file():
            raise DataError(f'The rows of {stored.name} were in {path}, which is gone. Put it back, or change "path".')
        return Database(stored.name, schema, path)
    tables: list[Any] = _tables(stored) if stored.rows or stored.kind == "imported" else [None]
    if stored.kind == "table":
        table = TableDatabase(stored.name, schema.tables[0].name, (), (), tables[0])
        table.schema = schema
        return table
    imported = ImportedDatabase.__new__(ImportedDatabase)
    imported.__setstate__((stored.name, schema, tables))
    return imported


def _check_schema(schema: Schema) -> None:
    tables = {column.table for column in schema.columns}
    keys = {column for pair in schema.key_pairs for column in pair}
    if not tables or tables != set(range(len(schema.tables))) or not keys <= set(range(len(schema.columns))):
        raise DataError("The schema's tables, columns and keys do not fit together. Write it again with to_dataset.")


def _tables(stored: StoredDatabase) -> list[Any]:
    with suppress(ValueError, TypeError, RecursionError):
        tables = json.loads(stored.rows or "")
        widths = [len(stored.schema.columns_of(index)) for index in range(len(stored.schema.tables))]
        if all(len(row) == width for rows, width in zip(tables, widths, strict=True) for row in rows):
            return list(tables)
    raise DataError(f"The rows of {stored.name} do not fit its schema. Write them again with to_dataset.")


def store_turn(turn: Turn) -> StoredTurn:
    """Fields that have their default are left out of the tree."""

    def changed_fields(node: Any) -> dict[str, Any]:
        return {field.name: value for field in fields(node) if (value := getattr(node, field.name)) != field.default}

    return StoredTurn(turn.utterance, turn.sql, json.dumps(turn.query, default=changed_fields) if turn.query else None)


def restore_turn(stored: StoredTurn, schema: Schema) -> Turn:
    """The SQL is the label. A tree that no longer says the same, because the SQL was edited, is dropped."""
    if stored.tree and stored.sql:
        with suppress(DataError, QueryError, ValueError, LookupError, RecursionError):
            query = from_plain(Query, json.loads(stored.tree), "tree")
            if to_sql(query, schema) == stored.sql:
                return Turn(stored.utterance, stored.sql, query)
    return Turn(stored.utterance, stored.sql)
