"""JSON and JSON Lines files, in the shapes that exports and pandas give them."""

import json
import re
from collections.abc import Callable, Collection, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from zoo.errors import DataError
from zoo.progress import log
from zoo.tables.cells import cell_text, text_column
from zoo.tables.grid import Grid, from_columns, from_rows
from zoo.tables.limits import Limit
from zoo.tables.text import decoded

_START = re.compile(r"\S")
_DECODER = json.JSONDecoder()
_SHAPE = '[{"name": "Ada", "age": 36}, ...]'


def list_json(path: Path, limit: Limit) -> dict[str, Callable[[], Grid]]:
    """What reads each table in a file. An object whose values are lists of records holds one under each key."""
    values = list(_values(decoded(path, limit, "JSON"), path))
    whole = len(values) == 1 and (path.suffix.lower() == ".json" or isinstance(values[0], list))
    content = values[0] if whole else values
    entries = content.items() if isinstance(content, dict) and _rows_under_columns(content) is None else ()
    if lists := {key: value for key, value in entries if _all(dict, value) and any(value)}:
        if others := [key for key, value in entries if key not in lists and value and isinstance(value, list)]:
            log.info(f"{path}: left out the lists that are not of records: {', '.join(others)}.")
        return {key: partial(_grid, f"{path}, key {key!r}", value, limit) for key, value in lists.items()}
    return {path.stem: partial(_grid, str(path), content, limit)}


def _values(text: str, path: Path) -> Iterator[Any]:
    """One value, or several in a row, as in JSON Lines."""
    place = 0
    try:
        while start := _START.search(text, place):
            value, place = _DECODER.raw_decode(text, start.start())
            yield value
    except json.JSONDecodeError as error:
        raise DataError(f"{path}, line {error.lineno}: this is not JSON ({error.msg}). Write {_SHAPE}") from error
    except (ValueError, RecursionError) as error:
        raise DataError(f"{path} is nested too deeply, or has a number of thousands of digits. Mend it.") from error


def _all(kind: type, values: Any) -> bool:
    return isinstance(values, list) and all(isinstance(each, kind) for each in values if each is not None)


def _grid(source: str, content: Any, limit: Limit) -> Grid:
    if isinstance(content, dict):
        content = _rows_under_columns(content) or _records_of(content, source)
    content = [each for each in content if each is not None] if isinstance(content, list) else content
    if content and _all(list, content):
        return from_rows(source, (list(map(cell_text, row)) for row in content), limit, "sure")
    if not _all(dict, content):
        raise DataError(f"{source} holds no table. Write a list of records, as in {_SHAPE}")
    records = [dict(_flattened(record)) for record in content]
    header = list(dict.fromkeys(key for record in records for key in record))
    limit.check_shape(source, len(records), len(header))
    columns = [text_column(record.get(key) for record in records) for key in header]
    return from_columns(source, list(map(cell_text, header)), columns)


def _rows_under_columns(content: dict[str, Any]) -> list[list[Any]] | None:
    """The header and rows of an object that lists its columns apart, by name or as objects that have one."""
    rows, columns, index = content.get("data", content.get("rows")), content.get("columns"), content.get("index")
    if not (isinstance(rows, list) and isinstance(columns, list) and _all(list, rows)):
        return None
    header = [column.get("name") if isinstance(column, dict) else column for column in columns]
    if isinstance(index, list) and len(index) == len(rows) and not _numbered(list(map(str, index))):
        return [["", *header], *([label, *(row or ())] for label, row in zip(index, rows, strict=True))]
    return [header, *rows]


def _records_of(content: dict[str, Any], source: str) -> list[dict[str, Any]] | None:
    """The records of an object that holds its columns, or its records, by key."""
    values = list(content.values())
    if None in values or not (_all(dict, values) or (_all(list, values) and len(set(map(len, values))) == 1)):
        return None
    if _all(list, values):
        return [dict(zip(content, row, strict=True)) for row in zip(*values, strict=True)]
    inner = dict.fromkeys(key for value in values for key in value)
    if list(content) == list(map(str, range(len(content)))):
        return values
    if _numbered(inner):
        return [{name: column.get(key) for name, column in content.items()} for key in inner]
    log.info(f"{source}: took each outer key for a row. If they are columns, save a list of records.")
    return [{"key": key} | record for key, record in content.items()]


def _numbered(keys: Collection[str]) -> bool:
    """Whether keys count rows, as those of pandas do. Years are names."""
    return all(key.isdecimal() for key in keys) and any(len(key) < 4 for key in keys)


def _flattened(record: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """An object inside a record gives columns such as `address.city`. A list stays JSON text."""
    pending = list(reversed(record.items()))
    while pending:
        key, value = pending.pop()
        if isinstance(value, dict):
            pending += [(f"{key}.{inner}", each) for inner, each in reversed(value.items())]
        else:
            yield key, value
