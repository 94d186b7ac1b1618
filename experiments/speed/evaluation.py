"""Predicting many examples at once, beside one at a time."""

import random
from functools import partial
from pathlib import Path
from typing import Any

import zoo
from experiments.speed.turns import Clock, alone, contest
from zoo.data.names import open_readers
from zoo.training.evaluation import predict_split, training_data
from zoo.training.hardware import tune_process

EXAMPLES = {"star": 96, "sqar": 1024, "mgcc": 256, "transcharttext": 128, "t5": 32}
"""So many that the baseline takes under a minute on two cores."""


def measure(model: str, run: Path) -> dict[str, Any]:
    """On a fixed sample of the dev split of the run's data. STAR is also timed on all of it, with the scoring."""
    sides = {"zoo": True, "baseline": False}
    found = contest({name: partial(_predict, run, EXAMPLES[model], together) for name, together in sides.items()}, 1)
    ours, theirs = (answers for _, answers in found.values())
    whole = {"whole_dev_seconds": alone(partial(_score_dev, run))[0]} if model == "star" else {}
    return whole | {
        "examples": len(ours),
        "examples_per_second": {name: len(ours) / seconds for name, ((seconds,), _) in found.items()},
        "same_answers": sum(own == other for own, other in zip(ours, theirs, strict=True)),
    }


def _predict(run: Path, most: int, together: bool, clock: Clock) -> list[str]:
    if together:
        tune_process()
    model = zoo.load(run)
    reader, *_ = open_readers(training_data(model), model)
    dev = reader.read("dev")
    examples = [dev[place] for place in sorted(random.Random(0).sample(range(len(dev)), min(len(dev), most)))]
    clock.lap()
    predictions = model.predict(examples) if together else [model.predict([example])[0] for example in examples]
    clock.lap()
    return [reader.format_submission([own], [example]) for own, example in zip(predictions, examples, strict=True)]


def _score_dev(run: Path, clock: Clock) -> None:
    tune_process()
    model = zoo.load(run)
    clock.lap()
    predict_split(model, open_readers(training_data(model), model)[0], "dev")
    clock.lap()
