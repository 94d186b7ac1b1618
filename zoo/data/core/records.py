"""Frozen dataclasses as JSON values and back, led by their type annotations."""

from contextlib import suppress
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import pyarrow as pa

from zoo.errors import DataError

Record = dict[str, Any]
"""A line of JSON Lines, or a row of a Dataset."""

_ARROW_TYPES = {str: pa.string(), int: pa.int64(), bool: pa.bool_()}
_NAMES = {str: "a text", int: "a whole number", bool: "true or false"}


def to_plain(value: Any) -> Any:
    """A dataclass becomes a dictionary, and a tuple or a set becomes a list."""
    if isinstance(value, str):
        return value
    if isinstance(value, tuple | list | frozenset):
        return [to_plain(item) for item in (sorted(value) if isinstance(value, frozenset) else value)]
    if is_dataclass(value):
        return {field.name: to_plain(getattr(value, field.name)) for field in fields(value)}
    return value


def from_plain(hint: Any, value: Any, name: str) -> Any:
    """The inverse of `to_plain`. A null field takes its default, since Arrow writes null for a missing one."""
    if type(value) is hint:
        return value
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        return value if type(value) in arguments else _first_fitting(arguments, value, name)
    if value is None:
        raise DataError(f'"{name}" is missing or empty.')
    if origin is Literal and value in arguments:
        return value
    if origin in (tuple, frozenset) and isinstance(value, list):
        hints = arguments[:1] * len(value) if origin is frozenset or arguments[-1] is ... else arguments
        if len(hints) == len(value):
            return origin(from_plain(inner, item, name) for inner, item in zip(hints, value, strict=True))
    if isinstance(hint, type) and is_dataclass(hint) and isinstance(value, dict):
        given = [field for field in _fields(hint) if field[2] or value.get(field[0]) is not None]
        return hint(**{key: from_plain(inner, value.get(key), key) for key, inner, _ in given})
    raise DataError(f'"{name}" has {value!r:.40} where {_described(hint)} belongs.')


def arrow_type(hint: Any) -> pa.DataType:
    """The type in which Arrow holds what `to_plain` gives."""
    if isinstance(hint, type) and is_dataclass(hint):
        return pa.struct({name: arrow_type(inner) for name, inner, _ in _fields(hint)})
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (tuple, frozenset):
        return pa.list_(arrow_type(arguments[0]))
    if origin is Literal:
        return pa.string()
    return arrow_type(arguments[0]) if origin else _ARROW_TYPES[hint]


@cache
def _fields(cls: Any) -> list[tuple[str, Any, bool]]:
    """The name and the type of each field, and whether it is required."""
    hints = get_type_hints(cls)
    return [(field.name, hints[field.name], field.default is MISSING) for field in fields(cls)]


def _first_fitting(hints: tuple[Any, ...], value: Any, name: str) -> Any:
    *others, last = (hint for hint in hints if hint is not NoneType)
    for hint in others:
        with suppress(DataError):
            return from_plain(hint, value, name)
    return from_plain(last, value, name)


def _described(hint: Any) -> str:
    if get_origin(hint) is Literal:
        return f"one of {', '.join(get_args(hint))}"
    return "an object" if is_dataclass(hint) else _NAMES.get(hint, "a list")
