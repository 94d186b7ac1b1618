"""What the probes of all papers share. Each is a program that reads finished runs and prints one JSON object."""

import argparse
import json
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from zoo.data.core.featurizer import Featurizer
from zoo.training.folder import RunFolder, checkout_commit
from zoo.training.hardware import tune_process
from zoo.training.report.page import read_curves

BATCH = 32
RIDGE = 1.0

Figures = dict[str, Any]


def batches_of(featurizer: Featurizer, examples: Sequence[Any], size: int = BATCH) -> Iterator[Any]:
    """The examples as training would see them, with their labels."""
    features = sorted((each for example in examples for each in featurizer.encode(example)), key=featurizer.bucket)
    for start in range(0, len(features), size):
        yield featurizer.collate(features[start : start + size], np.random.default_rng(0))


def untrained(model: Any, **settings: Any) -> Any:
    """A stage's module before training: its heads are random, and its encoder is the published or an earlier one."""
    torch.manual_seed(0)
    start = type(model)(**dict(model.hparams) | settings)
    start.featurizer.vocabulary = model.featurizer.vocabulary
    start.configure_model()
    return start


def training_losses(run: Path) -> dict[str, list[float]]:
    """Each term's mean over the first and over the last tenth of its stage. A stage that was copied has none."""
    curves = {name: [loss for _, loss in curve] for name, curve in read_curves(run).items() if "loss/" in name}
    return {name: [fmean(np.array_split(ordered, 10)[0]) for ordered in (c, c[::-1])] for name, c in curves.items()}


def explained(inputs: Sequence[Tensor], targets: Sequence[Tensor]) -> float:
    """The share of variance that a ridge regression explains. Every other group fits it, and the rest score it."""
    (x, y), (held_x, held_y) = (
        (pad(torch.cat([*inputs[half::2]]), (0, 1), value=1).double(), torch.cat([*targets[half::2]]).double())
        for half in (0, 1)
    )
    weights = torch.linalg.solve(x.T @ x + RIDGE * torch.eye(x.shape[1]), x.T @ y)
    return 1 - ((held_x @ weights - held_y).square().sum() / (held_y - held_y.mean(0)).square().sum()).item()


def percent(flags: Sequence[Any]) -> float | None:
    """How many are true, if there are any."""
    return 100 * fmean(map(bool, flags)) if flags else None


def report(
    module: str, probe: Callable[[Path], Figures], together: Callable[[list[Path]], Figures] = lambda _: {}
) -> None:
    """Print a row for each run on the command line, and what `together` makes of them all."""
    parser = argparse.ArgumentParser(f"python -m experiments.claims.{module}")
    parser.add_argument("runs", nargs="+", type=Path)
    runs = parser.parse_args().runs
    tune_process()
    record = {"command": f"{parser.prog} RUN...", "commit": checkout_commit(), "split": "dev"}
    rows = [{"run": run.name, "command": RunFolder.read_record(run)["command"]} | probe(run) for run in runs]
    print(json.dumps(record | together(runs) | {"rows": rows}, indent=2))
