"""Training one stage with a Lightning Trainer."""

import logging
import signal
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from lightning import Trainer
from lightning.fabric.utilities.exceptions import MisconfigurationException

from zoo.data.datamodule import ZooDataModule
from zoo.errors import ConfigError
from zoo.models.base import ZooModule
from zoo.training import hardware
from zoo.training.callbacks import Checkpointing, Monitoring, Reseeding
from zoo.training.config import RunConfig, Stage
from zoo.training.folder import RunFolder
from zoo.training.tracking import Tracker


def check_stages(config: RunConfig) -> None:
    """Make each stage's module and Trainer once, so that a bad value stops the run before any work."""
    for name, stage in config.stages.items():
        if stage.skip and stage.init:
            _module(name, replace(config.last, init=None), **{str(stage.argument): _start(name, stage)})
        elif not stage.skip:
            _module(name, stage)
            with _lightning_silenced():
                _trainer(stage, logger=False)


def train_stage(folder: RunFolder, name: str, tracker: Tracker) -> None:
    """Train a stage from its start or its checkpoint, and export it."""
    config, stage, checkpoint = folder.config, folder.config.stages[name], folder.checkpoint(name)
    handed_on = {
        other.argument: _start(key, other) if other.skip else folder.export(key)
        for key, other in config.stages.items()
        if stage is config.last and other.argument and (other.init or not other.skip)
    }
    torch.manual_seed(config.seed)
    module = _module(name, stage, **handed_on)
    data = ZooDataModule(**stage.data, seed=config.seed, stream=True)
    callbacks = [
        Reseeding(config.seed),
        Monitoring(name, data, tracker),
        Checkpointing(checkpoint, config.checkpoint_every, folder.save_record),
    ]
    with _lightning_silenced(), _interruptible():
        trainer = _trainer(stage, logger=tracker, callbacks=callbacks, default_root_dir=folder.path)
        trainer.fit(module, datamodule=data, ckpt_path=checkpoint if checkpoint.exists() else None, weights_only=True)
    device = trainer.strategy.root_device
    folder.end_stage(
        name,
        hardware=hardware.describe(device),
        device=str(device),
        precision=trainer.precision,
        world_size=trainer.world_size,
    )
    module.export(folder.export(name))
    checkpoint.unlink(missing_ok=True)


def _start(name: str, stage: Stage) -> Path:
    """The export that `init` means: that of the same stage, if it names a run that has one."""
    path = Path(str(stage.init))
    return path / "stages" / name if (path / "stages" / name).is_dir() else path


def _module(name: str, stage: Stage, **handed_on: Any) -> ZooModule:
    module = stage.module_class(**stage.model | handed_on)
    if stage.init:
        module.start_from(_start(name, stage))
    return module


def _trainer(stage: Stage, **own: Any) -> Trainer:
    settings: dict[str, Any] = {"devices": 1, "log_every_n_steps": 10, "num_sanity_val_steps": 0} | stage.trainer
    settings["precision"] = settings.get("precision") or hardware.fastest_precision(settings.get("accelerator", "auto"))
    if isinstance(settings.get("val_check_interval"), float):
        raise ConfigError("trainer.val_check_interval counts batches here. Give a whole number.")
    if settings.get("val_check_interval"):
        settings["check_val_every_n_epoch"] = None  # Lightning then counts batches, whatever the epoch.
    else:
        settings |= {"limit_val_batches": 0, "val_check_interval": None}
    settings |= dict.fromkeys(("enable_checkpointing", "enable_progress_bar", "enable_model_summary"), False)
    try:
        trainer = Trainer(**settings, **own, max_epochs=-1)
    except (MisconfigurationException, ValueError) as error:
        raise ConfigError(f"The Trainer refuses its settings: {' '.join(str(error).split())}") from error
    if trainer.num_devices * trainer.num_nodes > 1:
        raise ConfigError("`zoo train` runs on one device. Leave trainer.devices and trainer.num_nodes at 1.")
    return trainer


@contextmanager
def _interruptible() -> Iterator[None]:
    """Lightning answers Ctrl-C and SIGTERM by exiting, and may leave Ctrl-C ignored. A library must do neither."""
    handler = signal.getsignal(signal.SIGINT)
    try:
        yield
    except SystemExit as stop:
        signal.signal(signal.SIGINT, handler)
        raise KeyboardInterrupt from stop


@contextmanager
def _lightning_silenced() -> Iterator[None]:
    """Its banners and tips concern choices that the loop has made on purpose."""
    loggers = [logging.getLogger(f"lightning.{part}") for part in ("pytorch", "fabric")]
    levels = [logger.level for logger in loggers]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="lightning")
        try:
            for logger in loggers:
                logger.setLevel(logging.ERROR)
            yield
        finally:
            for logger, level in zip(loggers, levels, strict=True):
                logger.setLevel(level)
