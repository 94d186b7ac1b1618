"""The base of the zoo's metrics: a verdict per question, and scores that are summed from verdicts."""

import hashlib
import math
import re
import sys
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import is_dataclass
from functools import wraps
from numbers import Real
from typing import Any
from uuid import uuid4

import torch
import torch.distributed as distributed
from torchmetrics import Metric

from zoo.data.core.examples import repeated_id
from zoo.errors import ConfigError, DataError

Verdict = dict[str, Any]
Scores = dict[str, Any]


class ZooMetric(Metric):
    """A torchmetrics metric over whole examples: `update(predictions, examples)`, then `compute()`.

    Verdicts are kept by example id, so an example that a distributed sampler repeats is counted once. Different
    examples with one id are refused.

    Args:
        logged: The score that a LightningModule's `self.log` takes from the metric. By default it is the first.
    """

    full_state_update = True
    higher_is_better = True
    _forward_cache: Any

    def __init__(self, *, logged: str | None = None) -> None:
        # torchmetrics can only synchronise tensors, so `compute` gathers the verdicts itself.
        super().__init__(sync_on_compute=False, compute_with_cache=False)
        self.logged = logged
        self.verdicts: dict[str, list[Verdict]] = {}
        self._digests: dict[str, bytes] = {}

    @abstractmethod
    def judge(self, prediction: Any, example: Any) -> list[Verdict]:
        """One verdict for each question in a labelled example."""

    @abstractmethod
    def summarize(self, verdicts: list[list[Verdict]]) -> Scores:
        """Percentages by name. A breakdown is a nested dictionary."""

    def update(self, predictions: Sequence[Any], examples: Sequence[Any]) -> None:
        """Judge one prediction per example."""
        judged: dict[str, list[Verdict]] = {}
        digests: dict[str, bytes] = {}
        for prediction, example in zip(predictions, examples, strict=True):
            if isinstance(example, str):
                raise DataError(f"{type(self).__name__} needs more than a reference's text. Give whole examples.")
            verdicts, digest = self.judge(prediction, example), _digest(example)
            same = self._digests.get(example.id, digest) == digests.setdefault(example.id, digest) == digest
            if not same or judged.setdefault(example.id, verdicts) != verdicts:
                raise repeated_id(example.id)
        self.verdicts |= judged
        self._digests |= digests

    def forward(self, predictions: Sequence[Any], examples: Sequence[Any]) -> Scores:
        """Update, and give the scores of just these examples."""
        self.update(predictions, examples)
        scores = self.summarize([self.verdicts[example.id] for example in examples])
        self._forward_cache = self._logged_score(scores)  # Lightning logs this for a step.
        return scores

    def compute(self) -> Scores:
        """The scores of all examples seen, by all processes."""
        verdicts: dict[str, list[Verdict]] = {}
        digests: dict[str, bytes] = {}
        for judged, seen in gathered((self.verdicts, self._digests)):
            verdicts |= judged
            for key, digest in seen.items():
                if digests.setdefault(key, digest) != digest:
                    raise repeated_id(key)
        return self.summarize(list(verdicts.values()))

    def reset(self) -> None:
        """Forget all verdicts."""
        super().reset()
        self.verdicts, self._digests = {}, {}

    def _wrap_compute(self, compute: Callable[..., Any]) -> Callable[..., Any]:
        """Lightning takes only a tensor from `compute`, and has no hook to pick one. Other callers get every score."""
        wrapped = super()._wrap_compute(compute)

        @wraps(compute)
        def for_its_caller() -> Any:
            scores, caller = wrapped(), sys._getframe(1).f_globals.get("__name__", "")
            return self._logged_score(scores) if caller.endswith(".logger_connector.result") else scores

        return for_its_caller

    def _logged_score(self, scores: Scores) -> torch.Tensor:
        """NaN stands for a score that could not be judged."""
        numbers = {name: score for name, score in scores.items() if isinstance(score, Real | torch.Tensor | None)}
        if self.logged is not None and self.logged not in numbers:
            raise ConfigError(f"{type(self).__name__} has no score {self.logged!r}. Choose from: {', '.join(numbers)}.")
        score = numbers[self.logged] if self.logged else next(iter(numbers.values()), None)
        return torch.tensor(math.nan if score is None else float(score), device=self.device)


def _digest(example: Any) -> bytes:
    """What is the same for one example in any process. A fingerprint may not be, since it has the times of files."""
    text = example.fingerprint() if hasattr(example, "fingerprint") and not is_dataclass(example) else repr(example)
    return hashlib.sha256(re.sub(r" at 0x\w+", "", text).encode(errors="replace")).digest()


def gathered(value: Any) -> list[Any]:
    """What each process has."""
    parts = [value]
    if distributed.is_available() and distributed.is_initialized():
        parts *= distributed.get_world_size()
        distributed.all_gather_object(parts, value)
    return parts


def percent(outcomes: Sequence[bool | None]) -> float | None:
    """The share that is true, among those that could be judged. None, not zero, if none could."""
    known = [outcome for outcome in outcomes if outcome is not None]
    return 100 * sum(known) / len(known) if known else None


class TakesStrings(ZooMetric):
    """A string has no id by which a repeat could be known, so each one counts."""

    @abstractmethod
    def example_of(self, key: str, reference: str) -> Any:
        """An example with an id and a label."""

    def update(self, predictions: Sequence[Any], examples: Sequence[Any]) -> None:
        """Judge one prediction per example or reference."""
        super().update(*self._paired(predictions, examples))

    def forward(self, predictions: Sequence[Any], examples: Sequence[Any]) -> Scores:
        """Update, and give the scores of just these."""
        return super().forward(*self._paired(predictions, examples))

    def _paired(self, predictions: Sequence[Any], examples: Sequence[Any]) -> tuple[Sequence[Any], list[Any]]:
        if isinstance(examples, str):  # It would be taken letter by letter.
            predictions, examples = [predictions], [examples]
        return predictions, [self.example_of(uuid4().hex, gold) if isinstance(gold, str) else gold for gold in examples]
