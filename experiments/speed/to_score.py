"""The minutes until dev reaches the score that the first release has halfway through its last stage."""

import io
import json
import math
import os
import random
import shlex
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import zoo
from experiments.speed import snapshots
from zoo.files import data_folder
from zoo.metrics.evaluation import evaluate
from zoo.training.config.request import Request

RELEASE = "896eee5"
EXAMPLES = {"star": 200, "sqar": 1_000, "mgcc": 400, "transcharttext": 256}
"""Of dev. Every snapshot is scored on the same, by today's search and scorer."""
ROOT = Path(__file__).parents[2]

Snapshot = dict[str, Any]


def measure(request: Request, changes: dict[str, Any]) -> dict[str, Any]:
    """`changes` are settings for today's run. It is stopped once it has taken as long as the release's."""
    with tempfile.TemporaryDirectory() as scratch:
        archive = subprocess.run(["git", "archive", RELEASE, "zoo"], cwd=ROOT, check=True, capture_output=True).stdout
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(release := Path(scratch, "release"), filter="data")
        halfway = train(request, release, Path(scratch, "then"), share=0.5)[-1:]
        (goal,) = scored(request, Path(scratch, "then"), halfway)
        changed, curve = replace(request, settings={**request.settings, **changes}), []
        taken = train(changed, ROOT, Path(scratch, "now"), minutes=goal["minutes"])
        for snapshot in scored(request, Path(scratch, "now"), taken):
            curve.append(snapshot)
            if snapshot["score"] >= goal["score"]:
                break
    reached = curve[-1]["minutes"] / goal["minutes"] if curve[-1]["score"] >= goal["score"] else None
    return {"changes": changes, "release": goal, "today": curve, "share_of_the_time": reached}


def train(request: Request, code: Path, folder: Path, share: float = 1.0, minutes: float = math.inf) -> list[Snapshot]:
    """In a new process, with the package under `code` and an empty cache of features."""
    folder.mkdir()
    stages = sum(not stage.skip for stage in request.resolve().stages.values())
    words = [snapshots.__file__, folder, stages, share, minutes, *shlex.split(request.command)[1:]]
    environment = os.environ | {"PYTHONPATH": str(code), "ZOO_CACHE": str(folder / "cache")}
    environment["ZOO_DATA"] = str(data_folder())  # By default it is inside the cache.
    subprocess.run([sys.executable, *map(str, words)], env=environment, check=True)
    return json.loads((folder / snapshots.NOTES).read_text())


def scored(request: Request, folder: Path, taken: list[Snapshot]) -> Iterator[Snapshot]:
    """Each snapshot with the headline score. Captions are unchecked, as the release's were."""
    reader, *_ = request.resolve().last.readers()
    dev = list(reader.read("dev"))
    examples = random.Random(0).sample(dev, min(len(dev), EXAMPLES[str(request.model)]))
    settings = {"model.checked": False} if reader.task == "caption" else {}
    for snapshot in taken:
        predictions = zoo.load(folder / str(snapshot["step"]), settings=settings).predict(examples)
        yield snapshot | {"score": next(iter(evaluate(reader.metrics[:1], predictions, examples).scores.values()))}
