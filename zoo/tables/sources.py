"""The tables in whatever a user gives: a file, a folder, a DataFrame, or DataFrames by name."""

import stat
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from zoo.errors import DataError
from zoo.progress import log
from zoo.tables.delimited import read_delimited
from zoo.tables.frames import is_dataset, is_frame, read_frame, read_parquet
from zoo.tables.grid import EmptyError, Grid
from zoo.tables.limits import Limit
from zoo.tables.records import UNTELLING, list_json
from zoo.tables.workbooks import list_sheets

DELIMITED = (".csv", ".tsv", ".tab")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
JSON = (".json", ".jsonl", ".ndjson")
SUFFIXES = (*DELIMITED, *WORKBOOKS, *JSON, ".parquet", ".pq")
FORMATS = "CSV, TSV, xlsx, Parquet or JSON"
FRAME = "data"
"""The name of a DataFrame's table."""

Readers = list[tuple[str, Callable[[], Grid]]]


def holds_tables(source: Any) -> bool:
    """Whether `read_grids` is what reads it, to judge by its name."""
    return not isinstance(source, str | PathLike) or _is_folder(Path(source)) or Path(source).suffix.lower() in SUFFIXES


def _is_folder(path: Path) -> bool:
    """Anything but a folder or a file is refused. A pipe could not be read twice."""
    try:
        if stat.S_ISDIR(mode := path.stat().st_mode) or stat.S_ISREG(mode):
            return stat.S_ISDIR(mode)
        cause = "it is a pipe or a device"
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or "no path is spelled so"
    raise DataError(f"{path} is not a file that can be read: {cause}. Check the path.")


def name_of(source: Any) -> str:
    """How messages call it."""
    return str(source) if isinstance(source, str | PathLike) else "The DataFrame"


def read_grids(
    source: Any, limit: Limit, table: str | None = None, encoding: str | None = None
) -> Iterator[tuple[str, Grid]]:
    """Each table with its name, one at a time, or just the one that is named. Empty sheets are passed over."""
    readers = _readers(source, limit, table, encoding)
    if table is not None:
        readers = [readers[find_table([name for name, _ in readers], table, name_of(source))]]
    found = False
    for name, read in readers:
        try:
            grid = read()
        except EmptyError:
            if len(readers) == 1:
                raise
        else:
            found = True
            yield name, grid
    if not found:
        raise DataError(f"{name_of(source)} holds no table. Give a file of {FORMATS} with rows, or a folder of them.")


def find_table(names: Collection[str], table: str, source: str) -> int:
    """The place of a table's name, in any letter case."""
    for spelled in (str, str.casefold) if isinstance(table, str) else ():
        if spelled(table) in (spellings := [spelled(name) for name in names]):
            return spellings.index(spelled(table))
    raise DataError(f"{source} has no table {table!r}. Choose from: {', '.join(names)}.")


def _readers(source: Any, limit: Limit, table: str | None, encoding: str | None) -> Readers:
    if isinstance(source, str | PathLike):
        return (_of_folder if _is_folder(Path(source)) else _of_file)(Path(source), limit, table, encoding)
    if is_frame(source):
        return [(table or FRAME, partial(read_frame, source, name_of(source), limit))]
    if isinstance(source, Mapping) and all(map(is_frame, source.values())):
        return [(str(key), partial(read_frame, source[key], f"The DataFrame {key!r}", limit)) for key in source]
    raise DataError(f"A {type(source).__name__} is no table. Give a path, a DataFrame, or DataFrames by name.")


def _of_folder(folder: Path, limit: Limit, table: str | None, encoding: str | None) -> Readers:
    if is_dataset(folder):
        return [(folder.resolve().stem, partial(read_parquet, folder, limit))]
    # Office leaves a ~$ file beside a workbook that is open.
    files = [path for path in sorted(folder.glob("*")) if path.is_file() and not path.name.startswith((".", "~$"))]
    tables = [path for path in files if path.suffix.lower() in SUFFIXES]
    limit.check_file(folder, sum(path.stat().st_size for path in tables), " in all")
    if others := [path.name for path in files if path not in tables]:
        log.info(f"{folder}: left out what is no table: {', '.join(others[:5])}{', ...' if others[5:] else ''}")
    return [reader for path in tables for reader in _of_file(path, limit, table, encoding)]


def _of_file(path: Path, limit: Limit, table: str | None, encoding: str | None) -> Readers:
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise DataError(f"{path} is no table, to judge by its name. Give a file of {FORMATS}.")
    if suffix in WORKBOOKS:
        readers, hidden = list_sheets(path, limit)
        if table is None and hidden:
            log.info(f"{path}: left out the hidden sheets {', '.join(sorted(hidden))}.")
            readers = {name: read for name, read in readers.items() if name not in hidden}
    elif suffix in JSON:
        readers = list_json(path, limit, encoding)
    elif suffix in DELIMITED:
        readers = {path.stem: partial(read_delimited, path, limit, encoding)}
    else:
        readers = {path.stem: partial(read_parquet, path, limit)}
    telling = [name for name in readers if not UNTELLING.fullmatch(name) or name.lower() == str(table).lower()]
    if len(readers) == 1 and not telling:
        return [(path.stem, read) for read in readers.values()]
    return list(readers.items())
