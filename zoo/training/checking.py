"""Checking a stage's settings."""

import lightning

from zoo.data.datamodule import ZooDataModule
from zoo.errors import ConfigError
from zoo.models.presets import Settings
from zoo.settings import check_keys, convert, parser_of

_SET_BY_THE_LOOP = {
    "model": set(),
    "data": {"seed", "stream"},
    "trainer": {
        *("logger", "callbacks", "plugins", "enable_checkpointing", "enable_progress_bar", "enable_model_summary"),
        *("default_root_dir", "max_epochs", "min_epochs", "max_time", "check_val_every_n_epoch", "fast_dev_run"),
        *("limit_train_batches", "overfit_batches", "reload_dataloaders_every_n_epochs", "barebones", "strategy"),
    },
}


def check_sections(stage: str, module: type, settings: Settings) -> Settings:
    """A stage's `model`, `data` and `trainer` with their values converted, and the defaults of our own classes."""
    if fixed := sorted(_SET_BY_THE_LOOP["trainer"] & set(settings["trainer"])):
        raise ConfigError(f"trainer.{fixed[0]} is set by the training loop. A run's length is trainer.max_steps.")
    checked = {}
    for section, cls in {"model": module, "data": ZooDataModule, "trainer": lightning.Trainer}.items():
        parser = parser_of(cls, frozenset(_SET_BY_THE_LOOP[section]))
        values = parser.get_defaults().as_dict()
        check_keys(settings[section], list(values), f"{section}.")
        for key, value in settings[section].items():
            values[key] = convert(parser, key, value, f"{section}.{key} of the stage {stage}")
        checked[section] = {key: values[key] for key in (settings[section] if section == "trainer" else values)}
    if not checked["data"]["name"] or checked["trainer"].get("max_steps", 0) < 1:
        raise ConfigError(f"The stage {stage} needs data.name, and trainer.max_steps of at least 1.")
    return checked
