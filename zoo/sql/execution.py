"""Running SQL that nobody has vetted: read-only, with a deadline and a row cap."""

import sqlite3
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from zoo.errors import QueryError
from zoo.sql.connections import LockedError, check_lock
from zoo.sql.lexing import check_depth

DEFAULT_SECONDS = 10.0
DEFAULT_ROWS = 1_000
MAX_CELL_BYTES = 10_000_000
MAX_SCANNED_ROWS = 200_000
"""What is learnt about a column is learnt from this many of its first rows."""

# A read-only connection still lets ATTACH and VACUUM INTO create files, so everything but reading is denied.
_ALLOWED = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}


class DeadlineError(QueryError):
    """A query that was sound, but still running when its time was up."""


@dataclass(frozen=True)
class Result:
    """What a query returned. `truncated` says that it had more rows than these."""

    columns: list[str]
    rows: list[tuple[Any, ...]]
    truncated: bool


def rows_or_none(run: Callable[..., Result], *arguments: Any, **limits: Any) -> list[tuple[Any, ...]] | None:
    """The rows of a query that may fail. A lock still raises, since no other query would run either."""
    try:
        return run(*arguments, **limits).rows
    except LockedError:
        raise
    except QueryError:
        return None


def execute(
    connection: sqlite3.Connection, sql: str, parameters: Sequence[Any], *, seconds: float, max_rows: int
) -> Result:
    """Run one query, or raise QueryError with the reason."""
    check_depth(sql)
    deadline = time.monotonic() + seconds
    connection.set_authorizer(lambda action, *_: sqlite3.SQLITE_OK if action in _ALLOWED else sqlite3.SQLITE_DENY)
    connection.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
    connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_CELL_BYTES)
    try:
        cursor = connection.execute(sql, parameters)
        rows = cursor.fetchmany(max_rows + 1)
    except (sqlite3.Error, UnicodeError, OverflowError) as error:
        check_lock(error)
        if time.monotonic() > deadline:
            raise DeadlineError(f"The query was stopped after {seconds:g} seconds.") from error
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_INTERRUPT:
            raise KeyboardInterrupt from None  # sqlite3 swallows a Ctrl-C that arrives in the progress handler.
        raise QueryError(f"The query does not run: {error}.") from error
    finally:
        connection.set_authorizer(None)
        connection.set_progress_handler(None, 0)
    if cursor.description is None:
        raise QueryError("The text holds no query.")
    return Result([column[0] for column in cursor.description], rows[:max_rows], len(rows) > max_rows)
