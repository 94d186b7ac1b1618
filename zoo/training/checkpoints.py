"""A stage's checkpoints: whole on disk or not there, never with weights that are not finite, and saved on a signal."""

import io
import re
import time
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
from lightning import Callback, LightningModule, Trainer
from lightning.pytorch.plugins.io import TorchCheckpointIO

from zoo.errors import RunError
from zoo.files import atomic
from zoo.progress import log
from zoo.training.interruptions import Signals, Stop

KEPT = 2
"""The one before the last is for when the last is damaged."""
SECONDS_BETWEEN = 15 * 60
"""A count of steps would suit one size only: a large model on a GPU has quick steps, and checkpoints of gigabytes."""


def saved_in(folder: Path) -> list[Path]:
    """A stage's checkpoints, the latest last."""
    paths = (path for path in folder.glob("step-*.ckpt") if re.fullmatch(r"step-\d+", path.stem))
    return sorted(paths, key=lambda path: (len(path.name), path.name))


def discard(folder: Path) -> None:
    """Delete a finished stage's checkpoints. Whatever else was put in their folder stays."""
    for path in saved_in(folder):
        path.unlink()
    with suppress(OSError):
        folder.rmdir()


class AtomicCheckpointIO(TorchCheckpointIO):
    """Writes atomically, and checks what it reads."""

    def save_checkpoint(self, checkpoint: dict[str, Any], path: Any, storage_options: Any = None) -> None:
        """It goes through memory, since torch hides why a write to a file failed."""
        torch.save(checkpoint, content := io.BytesIO())
        with atomic(Path(path), durable=True) as draft:
            draft.write_bytes(content.getbuffer())
        for old in saved_in(Path(path).parent)[:-KEPT]:
            old.unlink()

    def load_checkpoint(self, path: Any, *_: Any, **__: Any) -> dict[str, Any]:
        """Torch writes checksums, and does not read them."""
        try:
            with zipfile.ZipFile(path) as archive:
                if archive.testzip():
                    raise zipfile.BadZipFile
            return dict(torch.load(path, map_location="cpu", weights_only=True))
        except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError) as error:
            before = saved_in(Path(path).parent)[-2:-1]
            start = f"from {before[0].name}" if before else "from the start of the stage"
            raise RunError(f"{path} is damaged. Delete it, and the run will resume {start}.") from error


class Checkpointing(Callback):
    """Saves now and then, before each validation, at the end, and when a signal asks the run to stop.

    `every` counts optimiser steps. Without it, the time since the last checkpoint decides.
    The losses are summed on their device and looked at only now and then, so that no step waits for a GPU.

    Lightning does not repeat the validation that follows a checkpoint. So where validations choose the weights,
    `after_validation` saves the step only once it is validated, and a signal waits for that.

    Its name is the key of its state in stored checkpoints.
    """

    def __init__(self, folder: Path, every: int | None, on_save: Callable[[], None], after_validation: bool) -> None:
        self.after_validation = after_validation
        self.folder = folder
        self.every = every
        self.on_save = on_save
        self.signals = Signals()
        self.processes: int | None = None

    def state_dict(self) -> dict[str, Any]:
        return {"processes": self.processes}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.processes = state_dict["processes"]

    def on_train_start(self, trainer: Trainer, module: LightningModule) -> None:
        if self.processes not in (None, trainer.world_size):
            raise RunError(
                f"The run was on {self.processes} devices, and here it has {trainer.world_size}, which would change "
                "its batches. Resume it on as many."
            )
        self.processes = trainer.world_size
        self.step = self.saved = self.checked = trainer.global_step
        self.since, self.deferred = time.monotonic(), False
        self.total = torch.zeros((), device=module.device)
        self.signals.hold()

    def on_train_batch_end(self, trainer: Trainer, module: LightningModule, outputs: Any, *_: Any) -> None:
        self.total += outputs["loss"]
        if trainer.global_step == self.step:  # Its gradient is still being accumulated.
            return
        step = self.step = trainer.global_step
        stopping, batches = self._signalled(trainer), step * trainer.accumulate_grad_batches
        validating = trainer.enable_validation and batches % (trainer.val_check_batch or 1) == 0
        self.deferred = self.after_validation and (validating or step == trainer.max_steps)
        if stopping or validating or step == trainer.max_steps or self._due(trainer):
            self._check(trainer, *module.parameters())
            if self.deferred:
                return
            self._save(trainer)
        elif step % max(trainer.log_every_n_steps, 1) == 0:  # type: ignore[attr-defined]
            self._check(trainer)
        if stopping:
            self._stop()

    def on_validation_batch_end(self, trainer: Trainer, *_: Any) -> None:
        if self.saved == self.step and self._signalled(trainer):
            self._stop()

    def on_validation_end(self, trainer: Trainer, module: LightningModule) -> None:
        if not trainer.sanity_checking and self.deferred:
            self.deferred = False
            self._save(trainer)
            if self._signalled(trainer):
                self._stop()

    def _save(self, trainer: Trainer) -> None:
        trainer.save_checkpoint(self.folder / f"step-{self.step}.ckpt", weights_only=False)
        self.saved, self.since = self.step, time.monotonic()
        self.on_save()

    def _signalled(self, trainer: Trainer) -> bool:
        return trainer.strategy.reduce_boolean_decision(self.signals.received is not None, all=False)

    def _due(self, trainer: Trainer) -> bool:
        """All processes must save at the same step, and their clocks differ."""
        if self.every is not None:
            return self.step % self.every == 0
        return trainer.strategy.reduce_boolean_decision(time.monotonic() - self.since >= SECONDS_BETWEEN, all=False)

    def _stop(self) -> None:
        log.info(f"Saved at step {self.saved:,}.")
        raise Stop(self.signals.received)

    def _check(self, trainer: Trainer, *weights: torch.Tensor) -> None:
        finite = torch.stack([tensor.isfinite().all() for tensor in (self.total, *weights)]).all()
        if not trainer.strategy.reduce_boolean_decision(bool(finite), all=True):
            raise RunError(
                f"The loss or the weights stopped being finite between steps {self.checked:,} and {self.step:,}, and "
                f"were not saved. Train again with a lower --stages.{self.folder.name}.model.lr and encoder_lr, or "
                "with --trainer.precision 32-true."
            )
        self.checked = self.step
        self.total.zero_()
