"""Measure each model beside a stock baseline, and print one JSON object. It needs an idle Linux machine."""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

from zoo.cli.flags import split_settings

MODELS = ("star", "sqar", "mgcc", "transcharttext", "t5")
PARTS = ("training", "evaluation", "cold", "start", "growth")


def measure(arguments: argparse.Namespace) -> dict[str, Any]:
    """The imports are here because each contestant's process imports this file too."""
    from experiments.speed import answering, arithmetic, evaluation, preparing, to_score, training
    from experiments.speed.trainers import PRECISION
    from experiments.speed.workload import DEVICE, Workload
    from zoo.training import hardware
    from zoo.training.config.request import Request
    from zoo.training.folder import RunFolder, checkout_commit

    runs = {RunFolder.open(run).config.name: run for run in arguments.runs}
    facts = {"commit": checkout_commit(), "hardware": hardware.describe(DEVICE), "precision": PRECISION}
    models: dict[str, dict[str, Any]] = {}
    for model in arguments.models:
        request, own = Request(model, arguments.data, arguments.preset), models.setdefault(model, {})
        with tempfile.TemporaryDirectory() as scratch:
            if "training" in arguments.parts or ("evaluation" in arguments.parts and model not in runs):
                own["training"] = training.measure(Workload(request, arguments.steps), Path(scratch), arguments.ideas)
            if "evaluation" in arguments.parts:
                weights = RunFolder.open(runs[model]).record["command"] if model in runs else "of the timed steps"
                found = evaluation.measure(model, runs.get(model, Path(scratch)), arguments.ideas)
                own["evaluation"] = found | {"weights": weights}
        if "cold" in arguments.parts and model in runs:
            own["cold"] = answering.cold(runs[model])
        if "score" in arguments.parts and model in to_score.EXAMPLES:
            own["score"] = to_score.measure(request, arguments.settings, arguments.ideas)
        if "padding" in arguments.parts:
            own["padding"] = arithmetic.padding(Workload(request, arguments.steps))
        own |= {part: getattr(preparing, part)(request) for part in ("start", "growth") if part in arguments.parts}
        print(f"{model}: {json.dumps(own)}", file=sys.stderr)
    return facts | {"preset": arguments.preset, "steps": arguments.steps, "models": models}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m experiments.speed", description=__doc__)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=MODELS)
    parser.add_argument("--parts", nargs="+", choices=(*PARTS, "padding", "score"), default=PARTS)
    parser.add_argument("--runs", nargs="+", type=Path, default=[], help="trained runs, whose weights are evaluated")
    parser.add_argument("--preset", default="small")
    parser.add_argument("--data", help="by default each paper's benchmark")
    parser.add_argument("--steps", type=int, default=20, help="timed steps of training")
    parser.add_argument("--ideas", action="store_true", help="also measure other ways to train and predict")
    parser.epilog = "For the part score, flags such as --model.muon true change today's run."
    os.environ["WANDB_MODE"] = "offline"
    words, settings = split_settings(sys.argv[1:])
    arguments = parser.parse_args(words, argparse.Namespace(settings=settings))
    with os.fdopen(os.dup(1), "w") as result:
        os.dup2(2, 1)  # Transformers prints a notice, in this process or in a contestant's.
        print(json.dumps(measure(arguments), indent=2), file=result)
