"""The base of the zoo's metrics: a verdict per question, and scores that are summed from verdicts."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import torch.distributed as distributed
from torchmetrics import Metric

Verdict = dict[str, Any]
Scores = dict[str, Any]


class ZooMetric(Metric):
    """A torchmetrics metric over whole examples: `update(predictions, examples)`, then `compute()`.

    Verdicts are kept by example id, so an example that a distributed sampler repeats is counted once.
    """

    full_state_update = True
    higher_is_better = True

    def __init__(self) -> None:
        # torchmetrics can only synchronise tensors, so `compute` gathers the verdicts itself.
        super().__init__(sync_on_compute=False, compute_with_cache=False)
        self.verdicts: dict[str, list[Verdict]] = {}

    @abstractmethod
    def judge(self, prediction: Any, example: Any) -> list[Verdict]:
        """One verdict for each question in a labelled example."""

    @abstractmethod
    def summarize(self, verdicts: list[list[Verdict]]) -> Scores:
        """Percentages by name. A breakdown is a nested dictionary."""

    def update(self, predictions: Sequence[Any], examples: Sequence[Any]) -> None:
        """Judge one prediction per example."""
        for prediction, example in zip(predictions, examples, strict=True):
            self.verdicts[example.id] = self.judge(prediction, example)

    def forward(self, predictions: Sequence[Any], examples: Sequence[Any]) -> Scores:
        """Update, and give the scores of just these examples."""
        self.update(predictions, examples)
        return self.summarize([self.verdicts[example.id] for example in examples])

    def compute(self) -> Scores:
        """The scores of all examples seen, by all processes."""
        parts = gathered(self.verdicts)
        return self.summarize(list({key: verdict for part in parts for key, verdict in part.items()}.values()))

    def reset(self) -> None:
        """Forget all verdicts."""
        super().reset()
        self.verdicts = {}


def gathered(own: Any) -> list[Any]:
    """What each process has."""
    parts = [own]
    if distributed.is_available() and distributed.is_initialized():
        parts *= distributed.get_world_size()
        distributed.all_gather_object(parts, own)
    return parts


def percent(outcomes: Sequence[bool | None]) -> float | None:
    """The share that is true, among those that could be judged. None, not zero, if none could."""
    known = [outcome for outcome in outcomes if outcome is not None]
    return 100 * sum(known) / len(known) if known else None
