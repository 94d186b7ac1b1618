"""Predicting many examples at once, beside one at a time."""

import random
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import torch

import zoo
from experiments.speed.trainers import stacked_layers
from experiments.speed.turns import Clock, alone, contest
from zoo.data.registry import open_readers
from zoo.models.predictor import ZooPredictor
from zoo.training.evaluation import predict_split, training_data
from zoo.training.hardware import tune_process

EXAMPLES = {"star": 96, "sqar": 1024, "mgcc": 256, "transcharttext": 128, "t5": 64}
"""So many that the baseline takes under a minute on two cores."""

Way = Callable[[ZooPredictor, Sequence[Any]], list[Any]]


def _together(model: ZooPredictor, examples: Sequence[Any]) -> list[Any]:
    return model.predict(examples)


def _singly(model: ZooPredictor, examples: Sequence[Any]) -> list[Any]:
    return [model.predict([example])[0] for example in examples]


def _greedily(model: ZooPredictor, examples: Sequence[Any]) -> list[Any]:
    model.settings = replace(model.settings, beam=1)
    return model.predict(examples)


def _in_int8(model: ZooPredictor, examples: Sequence[Any]) -> list[Any]:
    for layer in stacked_layers(model):
        torch.ao.quantization.quantize_dynamic(layer, {torch.nn.Linear}, inplace=True)  # type: ignore[no-untyped-call]
    return model.predict(examples)


def _in_threads(model: ZooPredictor, examples: Sequence[Any]) -> list[Any]:
    """Each core has a share of the examples, so that one's Python runs beside another's arithmetic."""
    size = -(-len(examples) // (cores := torch.get_num_threads()))
    with ThreadPoolExecutor(cores, initializer=torch.set_num_threads, initargs=(1,)) as pool:
        shares = pool.map(model.predict, [examples[start : start + size] for start in range(0, len(examples), size)])
        return [prediction for share in shares for prediction in share]


def _in_bf16(model: ZooPredictor, examples: Sequence[Any]) -> list[Any]:
    with model.predicting(), torch.autocast(model.device.type, torch.bfloat16):
        return model.infer([example.without_labels() for example in examples])


_IDEAS: dict[str, Way] = {"greedy": _greedily, "int8": _in_int8, "threads": _in_threads, "bf16": _in_bf16}


def measure(model: str, run: Path, ideas: bool) -> dict[str, Any]:
    """On a fixed sample of the dev split of the run's data. STAR is also timed on all of it, with the scoring."""
    ways = {"zoo": _together, "baseline": _singly, **(_IDEAS if ideas else {})}
    found = contest({name: partial(_predict, run, EXAMPLES[model], way) for name, way in ways.items()}, 1)
    ours = found["zoo"][1]
    whole = {"whole_dev_seconds": alone(partial(_score_dev, run))[0]} if model == "star" else {}
    return whole | {
        "examples": len(ours),
        "examples_per_second": {name: len(ours) / seconds for name, ((seconds,), _) in found.items()},
        "same_answers": {name: sum(map(str.__eq__, ours, answers)) for name, (_, answers) in found.items()},
    }


def _predict(run: Path, most: int, way: Way, clock: Clock) -> list[str]:
    if way is not _singly:
        tune_process()
    model = zoo.load(run)
    reader, *_ = open_readers(training_data(model), model)
    dev = reader.read("dev")
    examples = [dev[place] for place in sorted(random.Random(0).sample(range(len(dev)), min(len(dev), most)))]
    clock.lap()
    predictions = way(model, examples)
    clock.lap()
    return [reader.format_submission([own], [example]) for own, example in zip(predictions, examples, strict=True)]


def _score_dev(run: Path, clock: Clock) -> None:
    tune_process()
    model = zoo.load(run)
    clock.lap()
    predict_split(model, open_readers(training_data(model), model)[0], "dev")
    clock.lap()
