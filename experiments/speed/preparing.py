"""The time before the first step, and how preparing features grows with the data."""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from experiments.speed.memory import memory_mb
from experiments.speed.turns import Clock, alone
from zoo.data import ZooDataModule
from zoo.data.core.feature_store import FeatureStore
from zoo.training.config.request import Request
from zoo.training.config.resolving import Stage


def start(request: Request) -> dict[str, float]:
    """The command is run twice, so that the second finds the cache warm."""
    _seconds_to_first_step(request)
    return {"seconds": _seconds_to_first_step(request)}


def _seconds_to_first_step(request: Request) -> float:
    """The loop makes `metrics.csv` as its first step begins."""
    with tempfile.TemporaryDirectory() as out:
        started, words = time.perf_counter(), [sys.executable, "-m", *shlex.split(request.command), "--out", out]
        with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as command:
            while not Path(out, "metrics.csv").exists():
                if command.poll() is not None:
                    raise RuntimeError(command.communicate()[1])
                time.sleep(0.05)
            seconds = time.perf_counter() - started
            command.terminate()
            command.communicate()
    return seconds


def growth(request: Request) -> dict[str, Any]:
    """The first tenth of the training split and all of it, each in a new process that holds no other examples."""
    stage = request.resolve().last
    examples = ZooDataModule(stage.data["name"]).training_examples(stage.module_class)
    sizes = [len(examples) // 10, len(examples) // 10 * 10]
    seconds, memory = zip(*(alone(partial(_prepare, stage, examples[:size])) for size in sizes), strict=True)
    return {"examples": sizes, "seconds": seconds, "peak_mb": memory}


def _prepare(stage: Stage, examples: Sequence[Any], clock: Clock) -> float:
    module = stage.module_class(**stage.model)
    module.prepare()  # Its imports would otherwise hide the growth.
    with tempfile.TemporaryDirectory() as os.environ["ZOO_CACHE"]:
        clock.lap()
        module.fit_vocabulary(stage.data["name"], examples)
        FeatureStore(module.featurizer, examples)
        clock.lap()
    return memory_mb("VmHWM")
