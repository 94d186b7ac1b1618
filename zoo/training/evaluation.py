"""Predicting and scoring whole splits."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

from zoo.data.core.reader import Reader
from zoo.data.exchange import by_id, is_by_id
from zoo.data.memory import IN_MEMORY
from zoo.data.registry import READERS
from zoo.errors import ConfigError, DataError, RunError
from zoo.files import read_text, write_text
from zoo.metrics.base import Scores
from zoo.metrics.evaluation import Evaluation, evaluate, in_order
from zoo.models.base import ZooModule
from zoo.models.predictor import ZooPredictor


@dataclass(frozen=True)
class Outcome:
    """Predictions on one split of one data set. Unlabelled data has no evaluation.

    `seconds` is the time that a model took for each example.
    """

    reader: Reader
    split: str
    submission: str
    evaluation: Evaluation | None
    seconds: float = 0.0
    predictions: Sequence[Any] = ()

    def save(self, folder: Path) -> None:
        """Write the submission, and the verdicts as JSON Lines."""
        stem = f"{self.reader.name}-{self.split}"
        write_text(folder / f"{stem}{self.reader.submission_suffix}", self.submission)
        if self.evaluation:
            write_text(
                folder / f"{stem}.verdicts.jsonl", "".join(json.dumps(v) + "\n" for v in self.evaluation.verdicts)
            )


def as_predictor(model: ZooModule) -> ZooPredictor:
    """The model, unless it is only an earlier stage of one."""
    if not isinstance(model, ZooPredictor):
        raise RunError(f"{type(model).__name__} is an earlier stage and predicts nothing. Give the run's own folder.")
    return model


def predict_split(
    model: ZooPredictor, reader: Reader, split: str | None = None, metrics: Sequence[str] = ()
) -> Outcome:
    """Run a model over a split, by default the reported one. `metrics` are scored beside the reader's own."""
    split = split or reader.scored_split
    examples, started = reader.read(split), time.perf_counter()
    predictions = model.predict(examples)
    seconds = (time.perf_counter() - started) / max(len(examples), 1)
    if evaluation := _judged([*reader.metrics, *metrics], predictions, examples):
        for given, helped in model.predict_with_gold(examples, predictions).items():
            headline, score = next(iter(evaluate(reader.metrics[:1], helped, examples).scores.items()))
            evaluation = replace(evaluation, scores=in_order(evaluation.scores | {f"{headline}_given_{given}": score}))
    return Outcome(reader, split, reader.format_submission(predictions, examples), evaluation, seconds, predictions)


def score_file(reader: Reader, path: Path, split: str | None = None, encoding: str | None = None) -> Outcome:
    """Score anyone's predictions, by id or in the data set's submission format."""
    split = split or reader.scored_split
    text, examples = read_text(path, encoding), reader.read(split)
    if not all(example.labelled for example in examples):
        raise DataError(f"{reader.name} has examples without labels, so predictions on it cannot be scored.")
    predictions = by_id(text, examples) if is_by_id(text) else reader.parse_submission(text, examples)
    return Outcome(reader, split, text, _judged(reader.metrics, predictions, examples))


def _judged(metrics: Sequence[str], predictions: Sequence[Any], examples: Sequence[Any]) -> Evaluation | None:
    return evaluate(metrics, predictions, examples) if all(example.labelled for example in examples) else None


def scores_of(outcomes: Sequence[Outcome], mixture: bool = False) -> Scores:
    """The scores of one data set, or for a mixture those of each under its name."""
    named = {outcome.reader.name: outcome.evaluation.scores for outcome in outcomes if outcome.evaluation}
    return named if mixture else next(iter(named.values()), {})


def costs_of(model: ZooModule, outcomes: Sequence[Outcome]) -> dict[str, float]:
    """A model's size, and its time for an example, averaged over the data sets."""
    size = {"parameters": sum(parameter.numel() for parameter in model.parameters())}
    return size | (
        {"seconds_per_example": round(fmean(outcome.seconds for outcome in outcomes), 4)} if outcomes else {}
    )


def training_data(model: ZooModule) -> str:
    """The data that a model was last trained on, if a name is enough to find it."""
    data = model.trained_on[-1] if model.trained_on else "no named data"
    if data == IN_MEMORY:
        raise ConfigError(
            f"The model was trained on data in memory. Say with --data what to score it on, such as RUN/{IN_MEMORY}."
        )
    if not set(data.split("+")) <= set(READERS.paths):
        raise ConfigError(f"The model was trained on {data}. Say with --data what to score it on.")
    return data
