"""A study's file, as the request for each of its cells."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

from zoo.artifacts.export import pinned
from zoo.artifacts.hub import on_hub
from zoo.errors import ConfigError
from zoo.models.presets import Settings, merged
from zoo.settings import check_keys
from zoo.training.config.request import Request
from zoo.training.config.resolving import DEFAULT_PRESET, read_yaml

MOST_RUNS = 1_000
DEFAULT_SPLIT = "dev"
"""A study chooses between settings, and a choice made on test would spoil it."""
_KEYS = ("model", "seeds", "scores", "settings", "cells", "grid", "baselines")
_NAME = re.compile(r"\w[\w.-]*")
_ONE_TRAINER = re.compile(r"stages\.[^.]+\.(trainer\..+)")


@dataclass(frozen=True)
class Study:
    """`cells` have each one's flags, and the first is the baseline. The first of `scores` gets the interval."""

    name: str
    preset: str
    seeds: list[int]
    scores: list[str]
    cells: dict[str, Settings]
    left_out: dict[str, Settings] = field(default_factory=dict)
    """The file's other cells, if only some are run."""
    split: str = DEFAULT_SPLIT
    baselines: dict[str, str] = field(default_factory=dict)
    """For the cells that are compared with another than the first, its name."""

    def request(self, cell: str, seed: int) -> Request:
        """One run."""
        flags = dict((self.cells | self.left_out)[cell])
        named = {key: flags.pop(key, None) for key in ("model", "config", "init")}
        return Request(**named, preset=self.preset, seed=seed, settings=flags | {"split": self.split})


def read_study(
    path: Path, preset: str | None = None, changes: Settings | None = None, flags: Mapping[str, Any] | None = None
) -> Study:
    """The part of the file for the preset comes on top of the rest, then `changes` to its keys.

    A run's settings are the study's, then the cell's, then the grid's, then `flags`.
    """
    file, preset = read_yaml(path), preset or DEFAULT_PRESET
    check_keys(file, (*_KEYS, "presets"), "")
    check_keys(file.get("presets", {}), None, "presets.")
    check_keys(for_preset := file.get("presets", {}).get(preset, {}), _KEYS, f"presets.{preset}.")
    file = merged(file, for_preset) | dict(changes or {})
    for key in ("settings", "cells", "grid", "baselines"):
        check_keys(file.setdefault(key, {}), None, f"{key}.")
    seeds, scores = _listed(file, "seeds", [0]), _listed(file, "scores", [])
    axes = [_listed(file["grid"], key, []) for key in file["grid"]]
    cells: dict[str, Settings] = {}
    for (name, cell), *point in product((file["cells"] or {"": {}}).items(), *axes):
        check_keys(cell or {}, None, f"cells.{name}.")
        name = "-".join(filter(None, [str(name), *(re.sub(r"[^\w.-]+", "_", str(value)) for value in point)]))
        if not _NAME.fullmatch(name) or name.lower() in map(str.lower, cells):
            raise ConfigError(f"{name!r} cannot name a cell's folder. Give cells names of their own, like `no-udt`.")
        placed = dict(zip(file["grid"], point, strict=True))
        layers = ({"model": file.get("model")}, file["settings"], cell or {}, placed, flags or {})
        cells[name] = _stacked(layers)
        if len(cells) * len(seeds) > MOST_RUNS:
            raise ConfigError(f"{path} has more than {MOST_RUNS:,} runs. Split it.")
    commit = cache(pinned)  # A push during the study must not change where its later cells start.
    cells = {name: {k: commit(v) if on_hub(v) else v for k, v in cell.items()} for name, cell in cells.items()}
    chosen = _chosen(cells, file.get("only"))
    others = {name: cell for name, cell in cells.items() if name not in chosen}
    split = file.get("split", DEFAULT_SPLIT)
    baselines = {str(cell): str(baseline) for cell, baseline in file["baselines"].items()}
    _chosen(cells, [*baselines, *baselines.values()])
    return Study(path.stem, preset, list(dict.fromkeys(seeds)), scores, chosen, others, split, baselines)


def _stacked(layers: Iterable[Mapping[str, Any]]) -> Settings:
    """One set of flags. A Trainer's setting holds for every stage, so it replaces an earlier layer's for one stage."""
    flags: Settings = {}
    for layer in map(dict, map(_dotted, layers)):
        if "seed" in layer or "preset" in layer:
            raise ConfigError("All cells have the same seeds and preset. Give them with --seeds and --preset.")
        if "split" in layer:
            raise ConfigError("All cells are scored on the same split. Give it with --split.")
        flags = {k: v for k, v in flags.items() if not ((one := _ONE_TRAINER.fullmatch(k)) and one[1] in layer)} | layer
    return flags


def _dotted(layer: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Nested keys as flags, so that a cell changes only those that it names."""
    for key, value in layer.items():
        if isinstance(value, dict):
            yield from _dotted(value, f"{prefix}{key}.")
        else:
            yield ("data.name" if (flag := f"{prefix}{key}") == "data" else flag), value


def _listed(part: Settings, key: str, default: list[Any]) -> list[Any]:
    if key in part and not (isinstance(part[key], list) and part[key]):
        raise ConfigError(f"A study's {key} must be a list with something in it, not {part[key]!r}.")
    return list(part.get(key, default))


def _chosen(cells: dict[str, Settings], only: list[str] | None) -> dict[str, Settings]:
    if unknown := [name for name in only or () if name not in cells]:
        raise ConfigError(f"The study has no cell {unknown[0]!r}. Choose from: {', '.join(cells)}.")
    return {name: cells[name] for name in only or cells}
