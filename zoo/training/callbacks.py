"""The callbacks that keep no state in a checkpoint: seeding, gradient checkpointing and progress."""

import time
from contextlib import ExitStack
from functools import partial
from typing import Any

import numpy as np
import torch
from lightning import Callback, LightningModule, Trainer
from torch import nn
from torch.utils.checkpoint import checkpoint

from zoo.data.datamodule import ZooDataModule
from zoo.progress import display, log
from zoo.training.tracking.tracker import Tracker


class SeedEachBatch(Callback):
    """Seeds torch before each batch from its position, so that a resumed run draws the same dropout."""

    def __init__(self, seed: int) -> None:
        self.seed = seed

    def on_train_start(self, trainer: Trainer, module: LightningModule) -> None:
        self.position = trainer.global_step * trainer.accumulate_grad_batches

    def on_train_batch_start(self, trainer: Trainer, *_: Any) -> None:
        (seed,) = np.random.SeedSequence([self.seed, self.position, trainer.global_rank]).generate_state(1)
        torch.manual_seed(int(seed))
        self.position += 1


def recompute_layers(module: nn.Module) -> None:
    """Have each layer of a stack, which is a ModuleList, keep only its input and run again in the backward pass."""
    for child in module.children():
        if isinstance(module, nn.ModuleList):
            child.forward = partial(checkpoint, child.forward, use_reentrant=False)
        else:
            recompute_layers(child)


class ProgressLogging(Callback):
    """Shows a stage's progress, and logs its learning rate, throughput and place in the data."""

    def __init__(self, stage: str, data: ZooDataModule, tracker: Tracker) -> None:
        self.stage = stage
        self.data = data
        self.tracker = tracker
        self.shown = ExitStack()

    def on_train_start(self, trainer: Trainer, module: LightningModule) -> None:
        self.tracker.begin(self.stage, trainer.global_step)
        self.task = self.shown.enter_context(display.get().task(self.stage, trainer.max_steps, trainer.global_step))
        self.step, self.since, self.note = trainer.global_step, time.perf_counter(), ""

    def on_train_batch_end(self, trainer: Trainer, *_: Any) -> None:
        step = trainer.global_step
        if step > self.step and step % max(trainer.log_every_n_steps, 1) == 0:  # type: ignore[attr-defined]
            speed = (step - self.step) / (time.perf_counter() - self.since)
            examples = self.data.batch_size * trainer.accumulate_grad_batches * trainer.world_size
            numbers = {
                "learning_rate": trainer.optimizers[0].param_groups[0]["lr"],
                "steps_per_second": speed,
                "examples_per_second": speed * examples,
                "data_epoch": step * trainer.accumulate_grad_batches / self.data.batches_per_epoch,
            }
            self.tracker.log_metrics(numbers, step - 1)  # Lightning numbers the losses of a step from 0.
            self.step, self.since = step, time.perf_counter()
            self.note = f"loss {trainer.callback_metrics['loss/total']:.3f}"
        self.task.update(step, self.note)

    def on_validation_end(self, trainer: Trainer, module: LightningModule) -> None:
        scores = {k[4:]: v for k, v in trainer.callback_metrics.items() if k.startswith("val/") and "/by_" not in k}
        log.info(f"Step {trainer.global_step}, on dev: " + ", ".join(f"{k} {v:.4g}" for k, v in scores.items()))
        self.step, self.since = trainer.global_step, time.perf_counter()

    def on_train_end(self, trainer: Trainer, module: LightningModule) -> None:
        self.shown.close()

    def on_exception(self, trainer: Trainer, module: LightningModule, exception: BaseException) -> None:
        self.shown.__exit__(type(exception), exception, None)
