"""From whatever a user gives to a Database."""

import sqlite3
from os import PathLike
from pathlib import Path
from typing import Any

from zoo.errors import DataError
from zoo.sql.connections import LockedError, check_lock, read_file
from zoo.sql.database import Database
from zoo.sql.sources.ddl.statements import read_statements
from zoo.sql.sources.importing import ImportedDatabase
from zoo.sql.sources.introspection import read_schema
from zoo.sql.sources.keys import with_inferred_keys
from zoo.tables.limits import TO_QUERY
from zoo.tables.sources import FORMATS, FRAME, find_table, holds_tables, read_grids

KINDS = f"a SQLite file, CREATE TABLE statements as .sql, a table of {FORMATS}, or a folder of tables"


def open_database(source: Any, table: str | None, encoding: str | None) -> Database:
    """The kind of a file follows from its suffix. A SQLite file may have any other."""
    path = Path(source) if isinstance(source, str | PathLike) else None
    try:
        if holds_tables(source) or path is None:
            database: Database = ImportedDatabase(
                path.resolve().stem if path else FRAME, read_grids(source, TO_QUERY, table, encoding)
            )
        else:
            database = (
                Database(path.stem, read_statements(path, encoding)) if path.suffix.lower() == ".sql" else _sqlite(path)
            )
            if table is not None:
                names = [each.name for each in database.schema.tables]
                database = Database(path.stem, database.schema.only(find_table(names, table, str(path))), database.path)
        with database.connected():
            database.schema = with_inferred_keys(database)
    except LockedError as error:
        raise DataError(f"{path}: {error}") from error
    return database


def _sqlite(path: Path) -> Database:
    try:
        schema = read_file(path.resolve(), read_schema)
    except sqlite3.Error as error:
        check_lock(error)
        raise DataError(f"{path} cannot be read as a SQLite database: {error}. Give {KINDS}.") from error
    if not schema.tables:
        raise DataError(f"{path} has no tables. Give a SQLite database that has some.")
    return Database(path.stem, schema, path.resolve())
