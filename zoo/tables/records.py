"""JSON and JSON Lines files, in the shapes that exports and pandas give them."""

import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from zoo.errors import DataError
from zoo.progress import log
from zoo.tables.cells import Shown, cell_text, is_text, text_column
from zoo.tables.decoding import decoded
from zoo.tables.grid import EmptyError, Grid, from_columns, from_values, listed
from zoo.tables.limits import Limit

UNTELLING = re.compile(r"[^\W\d]+ ?1|sheet|data|rows|records|items|results?|values?", re.IGNORECASE)
"""Names that say nothing of a table. The models link words to its name, so any other is better."""
COMPARED = 50
ALIKE = 0.75

_ROWS, _COLUMNS = ("data", "rows", "values", "records"), ("columns", "headers", "header", "fields", "cols")
_START = re.compile(r"\S")
_DECODER = json.JSONDecoder()
_SHAPE = '[{"name": "Ada", "age": 36}, ...]'

Record = dict[str, Any]
Keys = tuple[str, ...]


@dataclass(frozen=True)
class _Found:
    """A table's flat records, or else its rows under a header. `keys` lead to it from the top of the file."""

    name: str
    keys: Keys
    rows: list[Any]


def list_json(path: Path, limit: Limit, encoding: str | None = None) -> dict[str, Callable[[], Grid]]:
    """What reads each table in a file: one for each list of records, at any depth."""
    values = list(_values(decoded(path, limit, "JSON", encoding), path))
    whole = len(values) == 1 and (path.suffix.lower() == ".json" or isinstance(values[0], list))
    finder = _Finder(path)
    try:
        found = finder.everything(values[0] if whole else values)
    except RecursionError as error:
        raise DataError(f"{path} is nested too deeply. Save a list of records, as in {_SHAPE}") from error
    if finder.left_out:
        log.info(f"{path}: left out what is no table: {listed(finder.left_out, len(finder.left_out))}.")
    counts, readers = Counter(table.name for table in found), {}
    for table in found:
        name = "_".join(table.keys) if counts[table.name] > 1 and table.keys else table.name
        while name in readers:
            name += "_"
        source = f"{path}, key {'.'.join(table.keys)!r}" if table.keys else str(path)
        readers[name] = partial(_grid, source, table.rows, limit)
    return dict(readers)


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


def _grid(source: str, rows: list[Any], limit: Limit) -> Grid:
    if isinstance(rows[0], list):
        return from_values(source, rows, limit)
    header = list(dict.fromkeys(key for record in rows for key in record))
    limit.check_shape(source, len(rows), len(header))
    columns = [text_column(record.get(key) for record in rows) for key in header]
    texts = [all(is_text(record.get(key)) for record in rows) for key in header]
    return from_columns(source, list(map(cell_text, header)), columns, texts)


class _Finder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.left_out: list[str] = []

    def everything(self, content: Any) -> list[_Found]:
        """Where nothing inside an object is a table, the object itself may hold records of any shape by key."""
        if found := list(self._tables(content, ())):
            return found
        self.left_out.clear()
        if isinstance(content, dict) and (records := self._records(content, ())):
            return list(self._with_children(self.path.stem, (), records))
        if isinstance(content, list) and not any(content):
            raise EmptyError(f"{self.path} is empty. Give a table with a header and some rows.")
        raise DataError(f"{self.path} holds no table. Write a list of records, as in {_SHAPE}")

    def _tables(self, value: Any, keys: Keys) -> Iterator[_Found]:
        name = next((key for key in reversed(keys) if not UNTELLING.fullmatch(key)), (keys or [self.path.stem])[-1])
        if isinstance(value, dict) and (rows := _rows_under_columns(value)):
            yield _Found(name, keys, rows)
        elif _is_records(value):
            yield from self._with_children(name, keys, value)
        elif _all(list, value) and any(value) and any(map(_is_records, value)):  # Pages of results.
            yield from self._tables([record for page in value for record in page or ()], keys)
        elif _all(list, value) and any(value) and (not keys or len(value) > 1):
            yield _Found(name, keys, [row for row in value if row is not None])
        elif isinstance(value, dict) and _is_table(value) and (records := self._records(value, keys)):
            yield from self._with_children(name, keys, records)
        elif isinstance(value, dict):
            for key, inner in value.items():
                yield from self._tables(inner, (*keys, key))
        elif isinstance(value, list) and any(map(_is_records, value)):  # A reply of the form [paging, records].
            for place, inner in enumerate(value):
                yield from self._tables(inner, keys if _is_records(inner) else (*keys, str(place)))
        elif keys and value not in (None, []):
            self.left_out.append(".".join(keys))

    def _with_children(self, name: str, keys: Keys, nested: list[Record | None]) -> Iterator[_Found]:
        """A list of records inside a record is a table too, whose rows name the record that they stood in."""
        records = [dict(_flattened(record)) for record in nested if record is not None]
        lists = dict.fromkeys(key for record in records for key, value in record.items() if _is_records(value))
        identifier = _identifier(name, records) if lists else ""
        link = f"{name}_{identifier.lstrip('_')}" if identifier.lower() in ("id", "_id", "key") else identifier
        children: dict[str, list[Record | None]] = {key: [] for key in lists}
        for record in records:
            for key in lists:
                if record.get(key) is None or _all(dict, record[key]):
                    inner = filter(None, record.pop(key, None) or ())
                    children[key] += (_linked(child, link, record[identifier]) for child in inner)
        yield _Found(name, keys, records)
        for key, inner_records in children.items():
            yield from self._with_children(key.replace(".", "_"), (*(keys or [name]), key), inner_records)

    def _records(self, content: Record, keys: Keys) -> list[Any] | None:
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
        where = f"key of {'.'.join(keys)!r}" if keys else "outer key"
        log.info(f"{self.path}: took each {where} for a row. If they are columns, save a list of records.")
        return [_linked(record, "key", Shown(key)) for key, record in content.items()]


def _all(kind: type, values: Any) -> bool:
    return isinstance(values, list) and all(isinstance(value, kind) for value in values if value is not None)


def _is_records(value: Any) -> bool:
    return _all(dict, value) and any(value)


def _is_table(content: Record) -> bool:
    """Whether an object's values are columns, or records that are like each other."""
    values = list(content.values())[:COMPARED]
    if len(values) < 2 or None in values:
        return False
    if _all(list, values):
        return not any(isinstance(cell, dict | list) for column in values for cell in column[:1])
    if not _all(dict, values):
        return False
    fields = Counter(key for value in values for key in value)
    # Two parts of an export may both be {"count": ..., "items": [...]}, with items of different kinds.
    inside = [listed for value in values if (listed := set(_listed_fields(value)))]
    alike = not inside or len(set.intersection(*inside)) >= ALIKE * min(map(len, inside))
    return alike and 2 * max(fields.values(), default=0) > len(values)


def _listed_fields(record: Record) -> Iterator[tuple[str, str]]:
    for key, value in _flattened(record):
        yield from ((key, field) for record in value[:COMPARED] for field in record or ()) if _is_records(value) else ()


def _rows_under_columns(content: Record) -> list[list[Any]] | None:
    """The header and rows of an object that lists its columns apart, by name or as objects that have one."""
    rows, columns = (next((content[key] for key in keys if key in content), None) for keys in (_ROWS, _COLUMNS))
    index = content.get("index")
    if not (isinstance(rows, list) and isinstance(columns, list) and _all(list, rows)):
        return None
    header = [column.get("name") if isinstance(column, dict) else column for column in columns]
    if isinstance(index, list) and len(index) == len(rows) and not _numbered(list(map(str, index))):
        return [["", *header], *([label, *(row or ())] for label, row in zip(index, rows, strict=True))]
    return [header, *filter(None, rows)]


def _numbered(keys: Collection[str]) -> bool:
    """Whether keys count rows, as those of pandas do. Years are names."""
    return all(key.isdecimal() for key in keys) and any(len(key) < 4 for key in keys)


def _identifier(name: str, records: list[Record]) -> str:
    """The field that tells some records apart. Where none does, they are numbered in a new one."""
    pattern = re.compile(rf"_?id|key|{re.escape(name.removesuffix('s'))}s?[_ ]?(id|no|number|code)", re.IGNORECASE)
    for key in filter(pattern.fullmatch, records[0]):
        values = {cell_text(record.get(key)) for record in records}
        if len(values) == len(records) and "" not in values:
            return key
    key = f"{name}_id"
    while any(key in record for record in records):
        key += "_"
    for number, record in enumerate(records, 1):
        record[key] = number
    return key


def _linked(record: Record, key: str, value: Any) -> Record:
    """A record with one more field first, which takes another name if the record has that one for something else."""
    while record.get(key, value) != value:
        key = f"outer_{key}"
    return {key: value} | record


def _flattened(record: Record) -> Iterator[tuple[str, Any]]:
    """An object inside a record gives columns such as `address.city`."""
    pending = list(reversed(record.items()))
    while pending:
        key, value = pending.pop()
        if isinstance(value, dict):
            pending += [(f"{key}.{inner}", content) for inner, content in reversed(value.items())]
        else:
            yield key, value
