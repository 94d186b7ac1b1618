"""The schema in a file of CREATE TABLE statements, as any database dumps them."""

import re
from contextlib import suppress
from pathlib import Path

from zoo.errors import DataError
from zoo.progress import log
from zoo.sql.schema import Schema
from zoo.sql.sources.ddl.changes import Changes
from zoo.sql.sources.ddl.scripts import statements
from zoo.tables.decoding import decoded
from zoo.tables.limits import Limit

LIMIT = Limit(10**7, 0, "Dump the schema without its rows.")

_ROWS = re.compile(r"^[ \t]*(INSERT|COPY)\b", re.MULTILINE | re.IGNORECASE)
_MYSQL_UTF8 = re.compile(rb"^/\*!\d+ SET NAMES utf8", re.MULTILINE)
_HEADER_BYTES = 4096


def read_statements(path: Path, encoding: str | None = None) -> Schema:
    """The tables as the script leaves them, with their columns and keys. Nothing is executed."""
    encoding = encoding or _declared_encoding(path)
    text = decoded(path, LIMIT, "SQL", encoding)
    changes = Changes()
    for statement in statements(text):
        changes.apply(statement)
    schema = changes.catalog.schema()
    left_out = [
        f"{path}, line {line}: left out {name}, since {cause}."
        for line, name, cause in sorted(changes.catalog.left_out)
    ]
    if not schema.tables:
        if left_out:
            raise DataError(f"{left_out[0]} No table is left. Mend the statement, or give a dump of the schema.")
        raise DataError(f"{path} has no CREATE TABLE statement with columns. Give a dump of the schema.")
    for notice in left_out:
        log.warning(notice)
    if _ROWS.search(text):
        log.info(f"{path}: its rows are not read. To get rows in answers, load it into a SQLite file.")
    return schema


def _declared_encoding(path: Path) -> str | None:
    """mysqldump writes a blob's bytes as they are, and among those no encoding could be detected."""
    with suppress(OSError), path.open("rb") as file:
        if _MYSQL_UTF8.search(file.read(_HEADER_BYTES)):
            return "utf-8"
    return None
