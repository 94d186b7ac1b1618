"""Checking settings against the typed constructors that will take them."""

import difflib
import warnings
from collections.abc import Collection
from functools import cache
from typing import Any

import lightning
from jsonargparse import ArgumentError, ArgumentParser, Namespace

from zoo.data.datamodule import ZooDataModule
from zoo.errors import ConfigError
from zoo.models.presets import Settings

_SET_BY_THE_LOOP = {
    "model": set(),
    "data": {"seed", "stream"},
    "trainer": {
        *("logger", "callbacks", "plugins", "enable_checkpointing", "enable_progress_bar", "enable_model_summary"),
        *("default_root_dir", "max_epochs", "min_epochs", "max_time", "check_val_every_n_epoch", "fast_dev_run"),
        *("limit_train_batches", "overfit_batches", "reload_dataloaders_every_n_epochs", "barebones"),
    },
}


def check_keys(settings: Any, known: Collection[str] | None, prefix: str) -> None:
    """Refuse what is no mapping, or has a key that is not among the known ones."""
    if not isinstance(settings, dict):
        raise ConfigError(f"{prefix.rstrip('.') or 'A configuration'} must hold keys and values, not {settings!r}.")
    for key in settings:
        if known is not None and key not in known:
            close = difflib.get_close_matches(str(key), list(known), n=1)
            cure = f"Did you mean {prefix}{close[0]}?" if close else f"Choose from: {', '.join(known)}."
            if "model" in known and not close:
                cure += f" A model's own settings go under model, as in {prefix}model.{key}."
            raise ConfigError(f"There is no setting {prefix}{key}. {cure}")


def check_sections(stage: str, module: type, settings: Settings) -> Settings:
    """A stage's `model`, `data` and `trainer` with their values converted, and the defaults of our own classes."""
    if fixed := sorted(_SET_BY_THE_LOOP["trainer"] & set(settings["trainer"])):
        raise ConfigError(f"trainer.{fixed[0]} is set by the training loop. A run's length is trainer.max_steps.")
    checked = {}
    for section, cls in {"model": module, "data": ZooDataModule, "trainer": lightning.Trainer}.items():
        parser = _parser(section, cls)
        values = parser.get_defaults().as_dict()
        check_keys(settings[section], list(values), f"{section}.")
        for key, value in settings[section].items():
            values[key] = _converted(parser, key, value, f"{section}.{key} of the stage {stage}")
        checked[section] = {key: values[key] for key in (settings[section] if section == "trainer" else values)}
    if not checked["data"]["name"] or checked["trainer"].get("max_steps", 0) < 1:
        raise ConfigError(f"The stage {stage} needs data.name, and trainer.max_steps of at least 1.")
    return checked


@cache
def _parser(section: str, cls: type) -> ArgumentParser:
    parser = ArgumentParser(exit_on_error=False)
    with warnings.catch_warnings(action="ignore"):
        parser.add_class_arguments(cls, skip=_SET_BY_THE_LOOP[section], as_group=False, fail_untyped=False)
    return parser


def _converted(parser: ArgumentParser, key: str, value: Any, described: str) -> Any:
    try:
        converted = parser.parse_object({key: value}, defaults=False, _skip_required=True)[key]
    except ArgumentError as error:
        hint = next(action for action in parser._actions if action.dest == key)._typehint  # type: ignore[attr-defined]
        expected = hint.__name__ if isinstance(hint, type) else str(hint).replace("typing.", "")
        raise ConfigError(f"{described} cannot be {value!r}. It takes {expected}.") from error
    if isinstance(converted, float) and str(value).isdecimal():
        return int(value)  # To Lightning, a limit of 1 is one batch and a limit of 1.0 is all of them.
    return converted.as_dict() if isinstance(converted, Namespace) else converted
