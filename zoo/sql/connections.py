"""Opening a user's SQLite file so that nothing is written to it or beside it."""

import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from zoo.errors import QueryError

T = TypeVar("T")

LOCK_SECONDS = 5.0


class LockedError(QueryError):
    """Another program holds the database, so no query can run just now."""


def connect(path: Path) -> sqlite3.Connection:
    """Open a file for reading. Bytes of a text cell that are not UTF-8 are read as the replacement mark."""
    return _connect(path, "immutable=1" if _is_resting(path) else "")


def read_file(path: Path, read: Callable[[sqlite3.Connection], T]) -> T:
    """What a function reads from a file. If a writer came while it read without locks, it reads again with them."""
    if _is_resting(path):
        before = file_stamps(path)
        try:
            with closing(_connect(path, "immutable=1")) as connection:
                result = read(connection)
        except (QueryError, sqlite3.Error):
            if file_stamps(path) == before:
                raise
        else:
            if file_stamps(path) == before:
                return result
    with closing(_connect(path, "")) as connection:
        return read(connection)


def file_stamps(path: Path) -> list[tuple[int, int]]:
    """The sizes and times of a file and its write-ahead log."""
    found = []
    for file in (path, _log_of(path)):
        with suppress(OSError):
            if (status := file.stat()).st_size:
                found.append((status.st_size, status.st_mtime_ns))
    return found


def check_lock(error: BaseException) -> None:
    """Raise LockedError if that is what an error of SQLite's means."""
    code = getattr(error, "sqlite_errorcode", 0)
    if code & 0xFF == sqlite3.SQLITE_BUSY:
        raise LockedError("Another program has locked the database. Wait for it, or ask a copy.") from error
    if code == sqlite3.SQLITE_READONLY_ROLLBACK:
        raise LockedError("A write to the database was cut off. Open it once in the program that owns it.") from error


def _log_of(path: Path) -> Path:
    return path.with_name(f"{path.name}-wal")


def _is_resting(path: Path) -> bool:
    """Whether it is in WAL mode and nobody has it open. Even a reader would then create, and leave, two files.

    SQLite is asked, since closing the file in Python would drop the locks of this process's other connections.
    """
    if _log_of(path).exists():
        return False
    try:
        with closing(_connect(path, "nolock=1")) as connection:
            connection.execute("PRAGMA schema_version")
    except sqlite3.Error as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_CANTOPEN  # WAL mode needs locks.
    return False


def _connect(path: Path, option: str) -> sqlite3.Connection:
    connection = sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro&{option}", uri=True, timeout=LOCK_SECONDS)
    connection.text_factory = lambda raw: raw.decode(errors="replace")
    return connection
