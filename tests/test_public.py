"""What programs may rely on. A release may add to `public.json`, and may not take from it or reorder its arguments.

To record an addition, run `python -m tests.test_public`.
"""

import argparse
import dataclasses
import importlib
import inspect
import json
from pathlib import Path

import pytest

import zoo
from zoo.cli import COMMANDS
from zoo.data.registry import READERS
from zoo.metrics.evaluation import METRICS
from zoo.models.registry import MODULES
from zoo.training.config.resolving import RunConfig

PINNED = Path(__file__).with_name("public.json")


def arguments(function):
    own = inspect.signature(function).parameters.values()
    shown = (each for each in own if each.name not in ("self", "cls"))
    return ", ".join("*" * (p.kind == p.KEYWORD_ONLY) + p.name + "=" * (p.default is not p.empty) for p in shown)


def names():
    """Each public name, with the arguments that it takes or, for a class of results, its fields."""
    found = {}
    for package in ("zoo", "zoo.data", "zoo.metrics", "zoo.models"):
        module = importlib.import_module(package)
        for name in module.__all__:
            value = getattr(module, name)
            called = inspect.isfunction(value) or dataclasses.is_dataclass(value) or name == "ZooDataModule"
            found[f"{package}.{name}"] = arguments(value) if called else ""
    return found


def methods():
    """Those that the docs show."""
    from zoo.data import Database
    from zoo.models import MGCC, SQAR, STAR, TransChartText
    from zoo.serving.chat import Answer, Chat
    from zoo.training.folder import Run

    shown = {
        STAR: ("ask", "chat", "export", "from_preset", "predict"),
        SQAR: ("add_examples",),
        MGCC: ("ask",),
        TransChartText: ("caption",),
        Chat: ("ask", "reset", "undo"),
        Database: ("open",),
    }
    found = {f"{cls.__name__}.{name}": arguments(getattr(cls, name)) for cls, own in shown.items() for name in own}
    return found | {cls.__name__: arguments(cls) for cls in (Answer, Run)}


def flags():
    found = {}
    for name, command in COMMANDS.items():
        command.configure(parser := argparse.ArgumentParser(add_help=False))
        found[name] = ", ".join((each.option_strings or [each.dest])[-1] for each in parser._actions)
    return found


def settings():
    own = {name: cls.default_settings() for name, cls in MODULES.classes().items()}
    own["run"] = [each.name for each in dataclasses.fields(RunConfig)]
    return {name: ", ".join(sorted(keys)) for name, keys in own.items()}


def registries():
    own = {"models": zoo.list_models(), "data": READERS.paths, "metrics": METRICS.paths}
    return {name: ", ".join(sorted(keys)) for name, keys in own.items()}


PARTS = (names, methods, flags, settings, registries)


@pytest.mark.parametrize("part", PARTS)
def test_the_public_surface_is_the_pinned_one(part):
    assert part() == json.loads(PINNED.read_text())[part.__name__]


if __name__ == "__main__":
    PINNED.write_text(json.dumps({part.__name__: part() for part in PARTS}, indent=2) + "\n")
