"""The minutes until dev reaches the score that the first release has halfway through its last stage."""

import io
import json
import os
import random
import shlex
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import zoo
from experiments.speed import snapshots
from zoo.files import data_folder
from zoo.metrics.evaluation import evaluate
from zoo.training.config.request import Request

RELEASE = "896eee5"
EXAMPLES = {"star": 422, "sqar": 1_000, "mgcc": 883, "transcharttext": 256}
"""Of dev. Every snapshot is scored on the same, by today's search and scorer."""
TARGET = 0.5
EARLIEST = 0.45
"""Snapshots before this share of the release's time are not scored."""
IDEAS: dict[str, dict[str, dict[str, Any]]] = {
    "star": {
        "less pre-training": {"stages.pretrain.trainer.max_steps": 80},
        "fewer distractors": {"model.schema_sample": 22},
    },
    "sqar": {
        "shorter, at higher rates": {
            "trainer.max_steps": 200,
            "model.swap_to": 4800,
            "model.lr": 3.0e-3,
            "model.encoder_lr": 3.0e-4,
        },
        "four layers": {"model.encoder_config.num_hidden_layers": 4},
        "smaller batches": {"stages.finetune.data.batch_size": 12},
    },
}
"""Changes to today's `small`."""
HELD_OUT = ("experiments.held_out.HeldOut", "experiments.sqar.held_out.HeldOut")
"""SQAR's data in the release and today. It reads cells, and the tables of WikiSQL's own dev split have none."""
ROOT = Path(__file__).parents[2]

Snapshot = dict[str, Any]


def measure(request: Request, changes: dict[str, Any], ideas: bool) -> dict[str, Any]:
    """`changes` are settings for all of today's runs. Once the preset is twice as soon, no idea is tried."""
    released = request
    if request.model == "sqar" and request.data is None and request.preset == "small":
        released, request = (replace(request, data=data, settings={"data.size": 881}) for data in HELD_OUT)
    score = scorer(request)
    with tempfile.TemporaryDirectory() as release:
        words = ["git", "archive", RELEASE, "zoo", "experiments"]
        archive = subprocess.run(words, cwd=ROOT, check=True, capture_output=True).stdout
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(release, filter="data")
        with closing(train(released, Path(release))) as taken:
            goal = score(next(each for each in taken if 2 * each["step"] >= each["steps"]))

    def today(own: dict[str, Any]) -> dict[str, Any]:
        with closing(train(replace(request, settings={**request.settings, **changes, **own}), ROOT)) as taken:
            late = (each for each in taken if each["minutes"] >= EARLIEST * goal["minutes"])
            return {"changes": changes | own} | race(map(score, late), goal)

    found: dict[str, Any] = {"release": goal, "today": today({})}
    if ideas and (found["today"]["share_of_the_time"] or 1) > TARGET:
        found["ideas"] = {name: today(own) for name, own in IDEAS.get(str(request.model), {}).items()}
    return found


def race(scored: Iterable[Snapshot], goal: Snapshot) -> dict[str, Any]:
    """A score counts if the next snapshot has it too, or if the run ends there. The race ends at the goal's time."""
    curve, first = [], None
    for snapshot in scored:
        curve.append(snapshot)
        if snapshot["score"] < goal["score"]:
            first = None
            if snapshot["minutes"] >= goal["minutes"]:
                break
        elif first:
            break
        else:
            first = snapshot
    return {"curve": curve, "share_of_the_time": first and first["minutes"] / goal["minutes"]}


def train(request: Request, code: Path) -> Generator[Snapshot, None, None]:
    """In a new process, with the package under `code` and an empty cache of features. It waits at each snapshot."""
    stages = sum(not stage.skip for stage in request.resolve().stages.values())
    with tempfile.TemporaryDirectory() as folder:
        words = [sys.executable, snapshots.__file__, folder, str(stages), *shlex.split(request.command)[1:]]
        environment = os.environ | {"PYTHONPATH": str(code), "ZOO_CACHE": f"{folder}/cache"}
        environment["ZOO_DATA"] = str(data_folder())  # By default it is inside the cache.
        with subprocess.Popen(words, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:
            assert run.stdin and run.stdout
            for line in run.stdout:
                yield json.loads(line) | {"export": Path(folder, "export")}
                print(file=run.stdin, flush=True)
    if run.returncode:
        raise subprocess.CalledProcessError(run.returncode, words)


def scorer(request: Request) -> Callable[[Snapshot], Snapshot]:
    """It puts the headline score in the place of a snapshot's export. Captions are unchecked, as the release's were."""
    reader, *_ = request.resolve().last.readers()
    dev = list(reader.read("dev"))
    examples = random.Random(0).sample(dev, min(len(dev), EXAMPLES[str(request.model)]))
    settings = {"model.checked": False} if reader.task == "caption" else {}

    def score(snapshot: Snapshot) -> Snapshot:
        predictions = zoo.load(snapshot.pop("export"), settings=settings).predict(examples)
        snapshot["score"] = next(iter(evaluate(reader.metrics[:1], predictions, examples).scores.values()))
        print(json.dumps(snapshot), file=sys.stderr)
        return snapshot

    return score
