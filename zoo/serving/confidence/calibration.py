"""From an answer's features to the chance that it is right, by logistic regression on dev."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from zoo.data.core.examples import ConfidenceFeatures

EVEN = 0.5
RELIABLE = 0.9
"""The share of the answers without doubt that should be right."""
OBJECTED = 0.2
"""The most confidence that an answer with an objection gets. Dev has too few such questions to learn it from."""
SCREENED = "screened"
DECLINED = "declined"
"""The sign that a model adds if it has learned which questions it cannot answer: the chance that this is one."""
STARTING_WEIGHTS = {"log_odds": 1.0, SCREENED: -2.0}
"""What a fit is drawn towards. Most dev splits have no unanswerable question to learn the second from."""
LEAST_PROBABILITY = 1.0e-4
RIDGE = 1.0
NEWTON_STEPS = 100


def log_odds(probability: float) -> float:
    """Finite even at 0 and 1."""
    probability = min(max(probability, LEAST_PROBABILITY), 1 - LEAST_PROBABILITY)
    return math.log(probability / (1 - probability))


def _inputs(features: ConfidenceFeatures) -> dict[str, float]:
    return {"log_odds": log_odds(features.probability), "bias": 1.0} | dict(features.signs)


@dataclass(frozen=True)
class Calibration:
    """A weight for each sign, by name. The default leaves the model's own probability as it is.

    `data` names the dev split that it was fitted on, and `answers` counts that split's answers. An answer whose
    confidence is below `threshold` is doubtful.
    """

    weights: dict[str, float] = field(default_factory=lambda: {"log_odds": 1.0})
    data: str | None = None
    answers: int = 0
    threshold: float = EVEN

    @classmethod
    def fit(cls, features: Sequence[ConfidenceFeatures], right: Sequence[bool], data: str) -> Self:
        """The weights are drawn towards the starting ones, so that a small dev split changes them little."""
        rows = list(map(_inputs, features))
        names = list(dict.fromkeys(name for row in rows for name in row))
        inputs = np.array([[row.get(name, 0.0) for name in names] for row in rows])
        weights = start = np.array([STARTING_WEIGHTS.get(name, 0.0) for name in names])
        # The loss curves by at most a quarter, and with that bound in place of the Hessian no step overshoots.
        bound = np.linalg.inv(inputs.T @ inputs / 4 + RIDGE * np.eye(len(names)))
        for _ in range(NEWTON_STEPS):
            errors = (1 + np.tanh(inputs @ weights / 2)) / 2 - np.array(right)
            weights = weights - bound @ (inputs.T @ errors + RIDGE * (weights - start))
        fitted = cls({name: round(float(w), 6) for name, w in zip(names, weights, strict=True)}, data, len(rows))
        return replace(fitted, threshold=_threshold(list(map(fitted.confidence, features)), right))

    def confidence(self, features: ConfidenceFeatures) -> float:
        """The chance that an answer is right."""
        score = sum(self.weights.get(name, 0.0) * value for name, value in _inputs(features).items())
        return min((1 + math.tanh(score / 2)) / 2, OBJECTED if features.objection else 1.0)

    def judge(self, features: ConfidenceFeatures) -> tuple[float, str | None]:
        """The confidence, and the reason to doubt the answer if there is one."""
        confidence = self.confidence(features)
        if features.objection or confidence >= self.threshold:
            return confidence, features.objection
        return confidence, "It is more likely wrong than right." if confidence < EVEN else "It may well be wrong."


def _threshold(confidences: Sequence[float], right: Sequence[bool]) -> float:
    """The lowest confidence from which on enough answers are right. It lies between `EVEN` and `RELIABLE`."""
    levels, places, counts = np.unique(-np.array(confidences), return_inverse=True, return_counts=True)
    accuracy = np.bincount(places, right).cumsum() / (counts.cumsum() + 1)  # So a few lucky answers are not enough.
    lowest = (-levels[accuracy >= RELIABLE]).min(initial=RELIABLE)
    return math.floor(max(lowest, EVEN) * 10_000) / 10_000
