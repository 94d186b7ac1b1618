"""What a user asks to have trained, and making sure that its data and encoder are at hand."""

import shlex
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from zoo.data.datamodule import ZooDataModule
from zoo.data.memory import IN_MEMORY, Data, is_named, open_memory, split_name
from zoo.data.registry import FILES, SAMPLE, split_mixture
from zoo.errors import ConfigError, DownloadError
from zoo.models.presets import Settings
from zoo.progress import log
from zoo.training.config.resolving import RunConfig, Stage, nested, read_config, resolve

WITHOUT_ENCODER = "without_encoder"
"""The part of a preset that replaces its encoder by a random one."""


@dataclass(frozen=True)
class Request:
    """The arguments of `zoo train` that decide what is trained."""

    model: str | None
    data: "Data | None" = None
    preset: str | None = None
    config: str | Path | None = None
    init: str | Path | None = None
    seed: int | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)

    def with_settings(self, settings: Mapping[str, Any]) -> "Request":
        """The request with some more flags, less those that are None."""
        given = {key: value for key, value in settings.items() if value is not None}
        return replace(self, settings={**self.settings, **given})

    @contextmanager
    def on_disk(self) -> Iterator[tuple["Request", Path | None]]:
        """The request with any data in memory written to a temporary folder, and that folder.

        Settings can only name data, and a run must be checked before it has a folder of its own to keep a copy in.
        """
        if self.data is None or is_named(self.data):
            yield self, None
            return
        settings = {
            key: split_name(value) if key == "split" and value else value for key, value in self.settings.items()
        }
        reader = open_memory(self.data, settings.pop("data.encoding", None))  # The copy is UTF-8.
        if reader.task not in FILES:
            raise ConfigError(f"No model does the {reader.task} task. Train its stage with a Trainer of your own.")
        reader.check()
        with tempfile.TemporaryDirectory(prefix="zoo-") as scratch:
            reader.save(folder := Path(scratch, IN_MEMORY))
            yield replace(self, data=folder, settings=settings), folder

    @property
    def layers(self) -> tuple[Settings, Settings]:
        """The file's settings, then the flags'."""
        named = {
            "name": self.model,
            "preset": self.preset,
            "seed": self.seed,
            "data.name": self.data and str(self.data),
        }
        flags = nested({key: value for key, value in named.items() if value is not None} | dict(self.settings))
        return read_config(self.config) if self.config else {}, flags

    @property
    def command(self) -> str:
        """The request as a command, with only the last part of each absolute path."""
        named = {key: getattr(self, key) for key in ("data", "preset", "config", "init", "seed")}
        given = {key: value for key, value in named.items() if value is not None} | dict(self.settings)
        flags = [(f"--{key}", "null" if value is None else str(value)) for key, value in given.items()]
        words = ["zoo", "train", *filter(None, [self.model]), *(word for flag in flags for word in flag)]
        return shlex.join("+".join(map(_without_folders, split_mixture(word))) for word in words)

    @property
    def may_fall_back(self) -> bool:
        """Only a request that names neither data nor a preset may end up on the sample."""
        parts = [part for layer in self.layers for part in (layer, *layer.get("stages", {}).values())]
        return not self.init and not any("preset" in part or "name" in part.get("data", {}) for part in parts)

    def resolve(self) -> RunConfig:
        """The checked settings."""
        return resolve(*self.layers, self.init)

    def fallbacks(self) -> tuple[RunConfig, RunConfig]:
        """The settings on the sample, and those with a random encoder too."""
        layers = replace(self, data=SAMPLE).layers
        return resolve(*layers), resolve(*layers, overlays=(WITHOUT_ENCODER,))


def _without_folders(word: str) -> str:
    return Path(word).name if Path(word).is_absolute() else word


def fetch_data(config: RunConfig) -> None:
    """Download the benchmarks that are not on disk, and read the data once, so that its faults show now."""
    for stage in config.stages.values():
        _fetch_stage(stage)


def _fetch_stage(stage: Stage) -> None:
    if not stage.skip:
        ZooDataModule(**stage.data).training_examples(stage.module_class)
        for reader in stage.readers():
            reader.check()


def fetch_encoders(config: RunConfig) -> None:
    """Download the pretrained weights that the first stage to be trained starts from, unless a run provides them."""
    for stage in config.stages.values():
        if stage.init:
            return
        if not stage.skip:
            stage.module_class(**stage.model).prepare()


def fetch_or_fall_back(request: Request, config: RunConfig) -> RunConfig:
    """Fetch what a run needs, and give the settings that it can really run with."""
    try:
        _fetch_stage(config.last)
    except DownloadError as error:
        if not request.may_fall_back:
            raise
        log.warning(f"{error}\nTraining on the bundled sample instead.")
        config, without_encoder = request.fallbacks()
        fetch_data(config)
        try:
            fetch_encoders(config)
        except DownloadError as second:
            if without_encoder.last.model.get("encoder") == config.last.model.get("encoder"):  # The user named it.
                raise
            log.warning(f"{second}\nUsing a small encoder with random weights instead.")
            return without_encoder
    else:
        for stage in list(config.stages.values())[:-1]:
            _fetch_stage(stage)
        fetch_encoders(config)
    return config
