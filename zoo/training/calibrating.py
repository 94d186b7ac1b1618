"""Fitting a trained model's confidence on dev, and reporting how well it holds."""

import random
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from zoo.data.core.reader import Reader
from zoo.metrics.base import Scores, Verdict
from zoo.metrics.confidence import is_right, reliability
from zoo.metrics.evaluation import evaluate
from zoo.models.predictor import ZooPredictor
from zoo.serving.confidence.calibration import Calibration
from zoo.training.evaluation import Outcome

MOST_EXAMPLES = 2_000

Judged = list[tuple[Any, Verdict]]


def judged_answers(predictions: Sequence[Any], verdicts: Sequence[Verdict]) -> Judged:
    """Each answer with its verdict. There are none unless answers have a confidence and verdicts say right or wrong."""
    answers = [answer for made in predictions for answer in (made if isinstance(made, list) else [made])]
    usable = len(answers) == len(verdicts) and all(hasattr(answer, "grounds") for answer in answers)
    return [pair for pair in zip(answers, verdicts, strict=True) if is_right(pair[1]) is not None] if usable else []


def fit_on_dev(model: ZooPredictor, readers: Sequence[Reader], outcomes: Sequence[Outcome]) -> Calibration:
    """One calibration for all the dev splits. Without any, the model keeps the one that it started with."""
    answers: Judged = []
    names = []
    for reader in readers:
        if model.has_confidence and "dev" in reader.splits:
            done = next((scored for scored in outcomes if scored.reader is reader and scored.split == "dev"), None)
            judged = _of_outcome(done) if done else _of_sample(model, reader)
            answers += [(answer, verdict) for answer, verdict in judged if answer.error is None]
            names += [reader.name] if judged else []
    if not answers:
        return model.calibration
    right = [bool(is_right(verdict)) for _, verdict in answers]
    return Calibration.fit([answer.grounds for answer, _ in answers], right, "+".join(names))


def _of_outcome(outcome: Outcome) -> Judged:
    return judged_answers(outcome.predictions, outcome.evaluation.verdicts) if outcome.evaluation else []


def _of_sample(model: ZooPredictor, reader: Reader) -> Judged:
    labelled = [example for example in reader.read("dev") if example.labelled]
    # They stay in order, since the examples of one database follow each other and share its work.
    places = sorted(random.Random(0).sample(range(len(labelled)), min(len(labelled), MOST_EXAMPLES)))
    predictions = model.predict(examples := [labelled[place] for place in places])
    return judged_answers(predictions, evaluate(reader.metrics, predictions, examples).verdicts) if examples else []


def with_confidence(outcome: Outcome, calibration: Calibration) -> tuple[Outcome, Scores | None]:
    """An outcome whose verdicts have their answers' confidence, and how reliable that is."""
    answers = _of_outcome(outcome)
    if not answers or outcome.evaluation is None or len(answers) < len(outcome.evaluation.verdicts):
        return outcome, None
    confidences = [0.0 if answer.error else calibration.confidence(answer.grounds) for answer, _ in answers]
    verdicts = [verdict | {"confidence": round(c, 4)} for (_, verdict), c in zip(answers, confidences, strict=True)]
    report = reliability(confidences, [bool(is_right(verdict)) for verdict in verdicts], calibration.threshold)
    return replace(outcome, evaluation=replace(outcome.evaluation, verdicts=verdicts)), report
