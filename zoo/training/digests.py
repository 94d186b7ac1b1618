"""Digests of all that decides a run beside its settings: the code, the plugins, the data and the starting weights."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from torchmetrics import Metric

from zoo.artifacts.export import Export
from zoo.data.core.reader import Reader
from zoo.data.sql.examples import Conversation
from zoo.files import checksum
from zoo.metrics.evaluation import METRICS
from zoo.models.settings import NETWORKS
from zoo.source_code import own_digest, plugin_digest
from zoo.sql.database import Database
from zoo.training.config.resolving import RunConfig, Stage
from zoo.training.stages import starting_export

Digests = dict[str, dict[str, str]]
"""By what they are of, such as `data`, and then by stage. What belongs to no one stage is `SHARED` or `SCORING`."""

SHARED, SCORING = "all stages", "scoring"
_GOALS = "the goals"
_LIBRARIES = ("torch", "lightning", "transformers")


def code_digests(config: RunConfig) -> Digests:
    """Of the source as it is on disk."""
    readers = _readers(config)
    *_, scored = readers.values()
    metrics = (*config.metrics, *(name for reader in scored for name in reader.metrics))
    plugins = {name: plugin_digest([config.stages[name].module_class, *map(type, readers[name])]) for name in readers}
    return {
        "code": {SHARED: own_digest()},
        "libraries": {SHARED: _digest(map(metadata.version, _LIBRARIES))},
        "plugins": plugins | {SCORING: plugin_digest(METRICS.find(name, Metric) for name in metrics)},
    }


def data_digests(config: RunConfig, known: dict[Any, str] | None = None) -> Digests:
    """Of the examples, and of the files that settings name. They follow the content, so a copy has the same.

    Calls that share `known` read each data set once.
    """
    read, data = {} if known is None else known, {}

    def of(stage: Stage, reader: Reader, part: str | None) -> str:
        if (key := (stage.data["name"], reader.name, part)) not in read:
            read[key] = _digest(_described(reader, part))
        return read[key]

    for name, readers in _readers(config).items():
        stage = config.stages[name]
        # Dev fits the confidence and chooses monitored weights, also where it is not the scored split.
        dev = (config.monitor and stage is config.last) or getattr(stage.module_class, "has_confidence", False)
        wanted = [part for part, used in {"train": True, "dev": dev, _GOALS: stage.data["goals"]}.items() if used]
        parts = [of(stage, reader, part) for reader in readers for part in wanted]
        if stage is config.last and stage.module_class.reads_scored_databases:
            parts += [of(stage, reader, config.scored_split(reader)) for reader in readers]
        data[name] = _digest(parts)
    data[SCORING] = _digest(of(config.last, reader, config.scored_split(reader)) for reader in config.last.readers())
    return {"data": data, "input files": {name: _digest(_inputs(name, stage)) for name, stage in config.stages.items()}}


def changed(then: Digests, now: Digests, stages: Iterable[str] | None = None) -> list[str]:
    """What differs, such as `data`. With `stages`, only as far as it decides their weights."""
    keys = None if stages is None else (SHARED, *stages)
    return [
        kind
        for kind, digests in now.items()
        if any(then.get(kind, {}).get(key) != digests.get(key) for key in (digests if keys is None else keys))
    ]


def _readers(config: RunConfig) -> dict[str, list[Reader]]:
    trained = {name: stage for name, stage in config.stages.items() if not stage.skip}
    return {name: stage.readers() for name, stage in trained.items()}


def _described(reader: Reader, part: str | None) -> Iterator[Any]:
    """A split, which the data may lack, or the goals."""
    database = cache(_database)
    for example in reader.goals() if part == _GOALS else reader.read(part) if part in reader.splits else ():
        if isinstance(example, Conversation):
            yield example.id, example.turns, database(example.database)
        else:  # A numeric question's value shapes no feature, and so is not in its fingerprint, but it is scored.
            yield example.id, example.fingerprint(), getattr(example, "value", None)


def _database(database: Database) -> str:
    """A SQLite file's fingerprint goes by its size and time. Its test suite lies beside it, in a folder of its name."""
    if type(database) is not Database or (path := database.path) is None:
        return database.fingerprint
    suite = path.parent.glob("*.sqlite") if path.parent.name == path.stem else ()
    files = sorted({path, path.with_name(f"{path.name}-wal"), *suite})
    return _digest([database.schema, *(checksum(file) for file in files if file.is_file() and file.stat().st_size)])


def _inputs(name: str, stage: Stage) -> Iterator[str]:
    """The export that a stage starts from, an encoder's folder, and any file that a plugin's setting names."""
    folders = [Export.find(starting_export(name, stage)).folder] if stage.init else []
    for key, value in () if stage.skip else stage.model.items():
        if key in stage.module_class.setting_names("stage") and value:
            folders.append(Export.find(value).folder)
        elif key in NETWORKS and isinstance(value, str) and os.path.isdir(value):  # noqa: PTH112
            folders.append(Path(value))
        elif isinstance(value, str) and os.path.isfile(value):  # noqa: PTH113 - Path's raises for a long text
            yield checksum(Path(value))
    yield from (checksum(path) for folder in folders for path in sorted(folder.iterdir()) if path.is_file())


def _digest(parts: Iterable[Any]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(ascii(part).encode())
    return digest.hexdigest()
