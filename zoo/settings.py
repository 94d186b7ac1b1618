"""Checking settings against the typed constructor that will take them."""

import difflib
import re
import warnings
from collections.abc import Collection
from dataclasses import fields
from functools import cache
from typing import Any

from jsonargparse import ArgumentError, ArgumentParser, Namespace

from zoo.errors import ConfigError


def check_keys(settings: Any, known: Collection[str] | None, prefix: str) -> None:
    """Refuse what is no mapping, or has an unknown key. jsonargparse would not name the keys that there are."""
    if not isinstance(settings, dict):
        raise ConfigError(f"{prefix.rstrip('.') or 'A configuration'} must hold keys and values, not {settings!r}.")
    for key in settings:
        if known is not None and key not in known:
            close = difflib.get_close_matches(str(key), list(known), n=1)
            cure = f"Did you mean {prefix}{close[0]}?" if close else f"Choose from: {', '.join(known)}."
            if "model" in known and not close:
                cure += f" A model's own settings go under model, as in {prefix}model.{key}."
            raise ConfigError(f"There is no setting {prefix}{key}. {cure}")


@cache
def parser_of(cls: type, skip: frozenset[str] = frozenset()) -> ArgumentParser:
    """A parser of a class's arguments, less some. A model's also has the fields of its settings."""
    parser = ArgumentParser(exit_on_error=False)
    with warnings.catch_warnings(action="ignore"):
        parser.add_class_arguments(cls, skip=set(skip), as_group=False, fail_untyped=False)
        if hasattr(cls, "settings_class"):
            taken = skip | {action.dest for action in parser._actions}
            taken &= {field.name for field in fields(cls.settings_class())}
            parser.add_class_arguments(cls.settings_class(), skip=set(taken), as_group=False)
    return parser


def described(cls: type) -> dict[str, tuple[Any, str]]:
    """The default of each of a class's arguments, and its line of help or the first sentence of its docstring."""
    settings = fields(cls.settings_class()) if hasattr(cls, "settings_class") else ()
    lines = {field.name: field.metadata.get("help") for field in settings}
    return {
        action.dest: (action.default, lines.get(action.dest) or _first_sentence(action.help or ""))
        for action in parser_of(cls)._actions
    }


def _first_sentence(text: str) -> str:
    return re.split(r"(?<=\.)\s", " ".join(text.split()))[0]


def convert(parser: ArgumentParser, key: str, value: Any, label: str) -> Any:
    """A value, or its text from the command line, as the type that its argument takes."""
    try:
        converted = parser.parse_object({key: value}, defaults=False, _skip_required=True)[key]
    except ArgumentError as error:
        hint = next(action for action in parser._actions if action.dest == key)._typehint  # type: ignore[attr-defined]
        expected = hint.__name__ if isinstance(hint, type) else str(hint).replace("typing.", "")
        expected = "bool: true or false" if hint is bool else expected
        raise ConfigError(f"{label} cannot be {value!r}. It takes {expected}.") from error
    if isinstance(converted, float) and str(value).isdecimal():
        return int(value)  # To Lightning, a limit of 1 is one batch and a limit of 1.0 is all of them.
    return converted.as_dict() if isinstance(converted, Namespace) else converted
