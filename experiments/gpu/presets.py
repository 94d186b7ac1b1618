"""Some steps of every stage of a `paper` preset, through the loop that `zoo train` uses."""

import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock
from lightning import Callback, Trainer

from experiments.gpu.data import STAND_INS
from experiments.gpu.networks import at_full_size
from zoo.models.base import ZooModule
from zoo.models.components.seq2seq.stage import QuestionWriter
from zoo.models.settings import NETWORKS
from zoo.training import hardware
from zoo.training.config.request import Request
from zoo.training.config.resolving import RunConfig, Stage
from zoo.training.distributed import Processes
from zoo.training.folder import RunFolder
from zoo.training.stages import train_stage
from zoo.training.tracking.tracker import tracking

WARM_UP = 3
STEPS = 30
MOST_ACCUMULATED = 2
"""PICARD's step has 410 batches."""
_LESS_DATA = {"model": {"samples": 64, "draws": 2, "synthetic": 32}, "data": {"synthetic": 2}}
"""The most for each setting that only multiplies the examples, which some steps do not need."""
QUESTION_TOKENS = 24
"""A random network never ends the question that it writes, so it is stopped where a long one would end."""
_REDUCED = {
    "model": {"relation_layers": 2, "encoder_layers": 1, "decoder_layers": 1, "beam": 3},
    "data": {"batch_size": 2},
    "trainer": {"accumulate_grad_batches": 1},
}
_REDUCED_EXAMPLES = 6


def paper_stages(model: str) -> dict[str, Stage]:
    """The stages that a model's `paper` preset trains."""
    return {name: stage for name, stage in Request(model, preset="paper").resolve().stages.items() if not stage.skip}


def networks_of(model: str) -> set[str]:
    """The names of the pretrained networks that they start from."""
    return {name for stage in paper_stages(model).values() for key in NETWORKS if (name := _network(stage, key))}


def _network(stage: Stage, key: str) -> str | None:
    return name if "/" in (name := stage.model.get(key) or "") else None


@dataclass(frozen=True)
class Bench:
    """`folder` has the random networks. A `reduced` run takes one step of a shallow network, and is not timed."""

    folder: Path
    device: str
    reduced: bool

    def config(self, model: str) -> RunConfig:
        """The `paper` preset, with the random networks and the made-up data."""
        config = Request(model, preset="paper").resolve()
        stages = {name: stage if stage.skip else self._stage(stage) for name, stage in config.stages.items()}
        return replace(config, stages=stages)

    def _stage(self, stage: Stage) -> Stage:
        folders = {key: str(self.folder / name) for key in NETWORKS if (name := _network(stage, key))}
        size = _REDUCED_EXAMPLES if self.reduced else None
        stage = replace(
            stage,
            model=stage.model | folders,
            data=stage.data | {"name": STAND_INS[stage.data["name"]], "size": size},
            trainer=stage.trainer | {"accelerator": self.device, "val_check_interval": None},
        )
        stage = _capped(stage, _LESS_DATA | {"trainer": {"accumulate_grad_batches": MOST_ACCUMULATED}})
        if issubclass(stage.module_class, QuestionWriter):
            stage = _capped(stage, {"model": {"max_target": QUESTION_TOKENS}})
        return _capped(stage, _REDUCED) if self.reduced else stage


def _capped(stage: Stage, limits: dict[str, dict[str, int]]) -> Stage:
    for section, most in limits.items():
        settings = getattr(stage, section)
        lowered = {key: min(settings[key], most[key]) for key in most.keys() & settings.keys()}
        stage = replace(stage, **{section: settings | lowered})
    return stage


class _Finished(BaseException):
    """Ends the last stage, whose export nothing needs."""


class Stopwatch(Callback):
    """Ends a stage early, so that it keeps its schedule and writes no checkpoint. One at a time takes its steps."""

    def __init__(self, bench: Bench, last: bool) -> None:
        self.warm_up, self.steps = (0, 1) if bench.reduced else (WARM_UP, STEPS)
        self.turn = None if bench.reduced else FileLock(bench.folder / "steps.lock")
        self.last = last

    def on_train_start(self, trainer: Trainer, module: Any) -> None:
        self.vocabulary, self.cuda = module.featurizer.vocabulary, module.device.type == "cuda"
        if self.turn:
            self.turn.acquire()
        if self.cuda:
            torch.cuda.reset_peak_memory_stats()
        self.times: dict[int, float] = {0: self._now()}

    def on_train_batch_end(self, trainer: Trainer, module: Any, outputs: Any, *_: Any) -> None:
        if (step := trainer.global_step) in (self.warm_up, self.warm_up + self.steps) and step not in self.times:
            self.times[step] = self._now()
        if step < self.warm_up + self.steps:
            return
        assert all(each.isfinite().all() for each in (outputs["loss"], *module.parameters())), "It is not finite."
        self.seconds = (self.times[step] - self.times[self.warm_up]) / self.steps / trainer.accumulate_grad_batches
        self.memory = torch.cuda.max_memory_allocated() if self.cuda else None
        trainer.should_stop = True
        self._make_way(trainer, module)
        if self.last:
            raise _Finished

    def _now(self) -> float:
        if self.cuda:
            torch.cuda.synchronize()
        return time.perf_counter()

    def _make_way(self, trainer: Trainer, module: Any) -> None:
        trainer.optimizers[0].state.clear()
        module.zero_grad()
        torch.cuda.empty_cache()
        if self.turn:
            self.turn.release()


def check_preset(model: str, bench: Bench) -> dict[str, Any]:
    """What each stage costs."""
    hardware.tune_process()
    paper, found = paper_stages(model), {}
    with tempfile.TemporaryDirectory(dir=bench.folder) as scratch, tracking(Path(scratch), {}) as tracker:
        folder = RunFolder.create(Path(scratch, "run"), bench.config(model), "", 0)
        for name, stage in paper.items():
            stopwatch = Stopwatch(bench, last=name == list(paper)[-1])
            with suppress(_Finished):
                train_stage(folder, name, Processes(), tracker, [stopwatch])
            found[name] = {"parameters": _parameters(stage, stopwatch.vocabulary)}
            if not bench.reduced:
                batches = stage.trainer["max_steps"] * stage.trainer.get("accumulate_grad_batches", 1)
                found[name] |= {
                    "examples_per_second": stage.data["batch_size"] / stopwatch.seconds,
                    "peak_memory_gb": stopwatch.memory and stopwatch.memory / 1e9,
                    "projected_hours": batches * stopwatch.seconds / 3600,
                }
    return {"stages": found}


def _parameters(stage: Stage, vocabulary: dict[str, Any]) -> int:
    """Those of the stage at its full size, which the meta device builds without memory."""
    module: ZooModule = stage.module_class(**stage.model)
    with torch.device("meta"):
        module.build_saved(at_full_size(vocabulary))
    return sum(parameter.numel() for parameter in module.parameters())
