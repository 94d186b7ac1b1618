"""Training one stage with a Lightning Trainer."""

import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from lightning import Callback, Trainer
from lightning.fabric.utilities.exceptions import MisconfigurationException
from lightning.pytorch.callbacks import LambdaCallback

from zoo.data.datamodule import ZooDataModule
from zoo.errors import ConfigError
from zoo.models.base import ZooModule
from zoo.progress import log
from zoo.training import hardware
from zoo.training.callbacks import ProgressLogging, SeedEachBatch, recompute_layers
from zoo.training.checkpoints import AtomicCheckpointIO, Checkpointing, saved_in
from zoo.training.config.resolving import RunConfig, Stage
from zoo.training.distributed import DDPWithoutLauncher, Processes, Topology, check_topology
from zoo.training.folder import RunFolder
from zoo.training.selection import Selecting, monitored_mode
from zoo.training.tracking.tracker import Tracker


def check_stages(config: RunConfig) -> dict[str, ZooModule]:
    """Make each stage's module and Trainer once, so that a bad value stops the run before any work.

    Gives the modules of the stages that will be trained.
    """
    modules = stage_modules(config)
    topology_of(config)
    return modules


def stage_modules(config: RunConfig) -> dict[str, ZooModule]:
    """The modules of the stages that will be trained. Making them needs no device and no download."""
    modules, last = {}, config.last
    handed_on = config.sources(list(config.stages)[-1])
    if last.init and (last.model.get("pretrained") or "pretrained" in handed_on):
        raise ConfigError(
            f"The last stage starts from {last.init}, so it would ignore the weights of an earlier stage. "
            "Skip that stage and give no model.pretrained, or leave out the last stage's init."
        )
    for name, stage in config.stages.items():
        if stage.skip and stage.init:
            for taker, argument in config.takers(name).items():
                _module(name, replace(config.stages[taker], init=None), **{argument: starting_export(name, stage)})
        elif not stage.skip:
            modules[name] = _module(name, stage)
    return modules


def topology_of(config: RunConfig) -> Topology:
    """The processes that the Trainers' settings ask for on this machine."""
    with _lightning_silenced():
        trainers = [_trainer(stage, Processes(), logger=False) for stage in config.stages.values() if not stage.skip]
    asked = set(map(_topology, trainers))
    if len(asked) > 1 and any(topology.world_size > 1 for topology in asked):
        raise ConfigError("All stages must run on the same devices. Set them with --trainer.devices.")
    return check_topology(asked.pop())


def _topology(trainer: Trainer) -> Topology:
    cuda = trainer.strategy.root_device.type == "cuda"
    return Topology(trainer.num_devices * trainer.num_nodes, trainer.num_nodes, cuda)


def train_stage(
    folder: RunFolder, name: str, processes: Processes, tracker: Tracker | None = None, extra: Sequence[Callback] = ()
) -> None:
    """Train a stage from its start or its last checkpoint. The main process, which has the tracker, exports it."""
    config, stage, saved = folder.config, folder.config.stages[name], saved_in(folder.checkpoints(name))
    earlier_exports = {
        argument: starting_export(key, config.stages[key]) if config.stages[key].skip else folder.export(key)
        for argument, key in config.sources(name).items()
    }
    torch.manual_seed(seed := config.seed_of(stage))
    module = _module(name, stage, **earlier_exports)
    if saved:  # Fitted again, it would follow the libraries that are installed now.
        module.featurizer.vocabulary = AtomicCheckpointIO().load_checkpoint(saved[-1])["zoo"]["vocabulary"]
    split = config.split if stage is config.last else None
    data = ZooDataModule(**stage.data, seed=seed, stream=True, split=split)
    selecting = None
    if config.monitor and stage is config.last:
        selecting = Selecting(config.monitor, monitored_mode(config), config.patience)
    on_save = folder.save_record if tracker else lambda: None
    saving = Checkpointing(folder.checkpoints(name), config.checkpoint_every, on_save, bool(selecting))
    callbacks: list[Callback] = [SeedEachBatch(seed)]
    if config.gradient_checkpointing:
        callbacks.append(LambdaCallback(on_train_start=lambda *_: recompute_layers(module)))
    callbacks += [selecting] if selecting else []  # Its verdict must be in the checkpoint that follows.
    callbacks += [ProgressLogging(name, data, tracker), saving] if tracker else [saving]
    callbacks += extra
    with _lightning_silenced():
        trainer = _trainer(stage, processes, logger=tracker or False, callbacks=callbacks, default_root_dir=folder.path)
        device = trainer.strategy.root_device
        if tracker:
            count = f", in {trainer.world_size} processes" if trainer.world_size > 1 else ""
            log.info(f"Stage {name}: on {device} ({hardware.describe(device)}){count}, precision {trainer.precision}.")
        try:
            with hardware.training_kernels(device):
                trainer.fit(module, datamodule=data, ckpt_path=saved[-1] if saved else None, weights_only=True)
        finally:
            trainer.fit_loop.teardown()  # After a failure in validation, Lightning leaves the loader's workers running.
    if tracker:
        if selecting:
            folder.save_record(best=selecting.restore_best(module, trainer.global_step))
        folder.end_stage(
            name,
            hardware=hardware.describe(device),
            device=str(device),
            precision=trainer.precision,
            world_size=trainer.world_size,
        )
        module.to(device)  # Lightning has moved it to the CPU, and exporting may build an index.
        module.export(folder.export(name))
    saving.signals.release()


def starting_export(name: str, stage: Stage) -> Path:
    """The export that `init` means: that of the same stage, if it names a run that has one."""
    path = Path(str(stage.init))
    return path / "stages" / name if (path / "stages" / name).is_dir() else path


def _module(name: str, stage: Stage, **earlier_exports: Any) -> ZooModule:
    module = stage.module_class(**stage.model | earlier_exports)
    if stage.init:
        module.start_from(starting_export(name, stage))
    return module


def _trainer(stage: Stage, processes: Processes, **arguments: Any) -> Trainer:
    settings: dict[str, Any] = {"devices": 1, "log_every_n_steps": 10, "num_sanity_val_steps": 0} | stage.trainer
    settings["accelerator"] = hardware.chosen_accelerator(settings.get("accelerator", "auto"))
    # Asking also starts CUDA, so that a driver that is too old shows before any work, whatever the precision.
    fastest = hardware.fastest_precision(settings["accelerator"], stage.module_class.trains_in_fp16)
    settings["precision"] = settings.get("precision") or fastest
    if isinstance(settings.get("val_check_interval"), float):
        raise ConfigError("trainer.val_check_interval counts batches here. Give a whole number.")
    if settings.get("val_check_interval"):
        settings["check_val_every_n_epoch"] = None  # Lightning then counts batches, whatever the epoch.
    else:
        settings |= {"limit_val_batches": 0, "val_check_interval": None}
    settings |= dict.fromkeys(("enable_checkpointing", "enable_progress_bar", "enable_model_summary"), False)
    if processes.several:
        settings["strategy"] = DDPWithoutLauncher(find_unused_parameters=True)  # A batch may have no use for some head.
    try:
        return Trainer(**settings, **arguments, max_epochs=-1, plugins=[processes, AtomicCheckpointIO()])
    except (MisconfigurationException, ValueError, TypeError) as error:
        raise ConfigError(f"The Trainer refuses its settings: {' '.join(str(error).split())}") from error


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
