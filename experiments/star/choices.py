"""Two ways to a better answer without more training: reranking the beam by its results, and averaging weights.

Run `python -m experiments.star.choices RUN [CHECKPOINT ...]`. The checkpoints are the run's own, copied while it
trained, and are averaged with its export. Every variant goes on from its own answers.
"""

import argparse
import json
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch

import zoo
from zoo.data import SQLPrediction
from zoo.data.registry import open_readers
from zoo.models import SQLModel
from zoo.serving.chat import Context
from zoo.sql.execution import Result
from zoo.training.checkpoints import AtomicCheckpointIO
from zoo.training.evaluation import predict_split
from zoo.training.folder import checkout_commit
from zoo.training.hardware import tune_process

Tried = list[tuple[SQLPrediction, frozenset[tuple[Any, int]]]]
"""The candidates that run, the likeliest first, each with its rows in no order."""


def found_rows(tried: Tried) -> SQLPrediction:
    """The likeliest that finds something."""
    return next((candidate for candidate, rows in tried if rows), tried[0][0])


def voted(tried: Tried) -> SQLPrediction:
    """The likeliest of those whose result has the most probability. Empty results do not count as one."""

    def support(own: SQLPrediction, rows: frozenset[Any]) -> float:
        return sum(other.confidence for other, theirs in tried if other is own or (rows and theirs == rows))

    return max(tried, key=lambda pair: support(*pair))[0]


class Reranking:
    """Stands in for a model's `propose`. It remembers each beam, so that a further variant costs little."""

    def __init__(self, model: SQLModel) -> None:
        self.model, self.propose = model, model.propose
        self.beams: dict[Any, list[SQLPrediction]] = {}
        self.choose: Callable[[Tried], SQLPrediction] | None = None

    def __call__(self, contexts: Sequence[Context]) -> list[list[SQLPrediction]]:
        """Each beam, or the one candidate that is chosen from it."""
        keys = [(context.database.name, context.utterances, context.previous) for context in contexts]
        new = {key: context for key, context in zip(keys, contexts, strict=True) if key not in self.beams}
        self.beams.update(zip(new, self.propose(list(new.values())), strict=True))
        return [self._reranked(self.beams[key], context) for key, context in zip(keys, contexts, strict=True)]

    def _reranked(self, beam: list[SQLPrediction], context: Context) -> list[SQLPrediction]:
        if self.choose is None or beam[0].confidence > 0.9:
            return beam
        results = ((each, self.model.first_executable([each], context, whole=True)[1]) for each in beam)
        tried = [
            (each, frozenset(Counter(row for row in result.rows if any(row)).items()))
            for each, result in results
            if isinstance(result, Result)
        ]
        return [self.choose(tried)] if tried else beam


def scores(model: SQLModel, data: str) -> dict[str, Any]:
    """On each dev split."""
    evaluations = {reader.name: predict_split(model, reader, "dev").evaluation for reader in open_readers(data)}
    return {
        name: {key: made.scores[key] for key in ("question_match", "execution")} for name, made in evaluations.items()
    }


def averaged(run: str, checkpoints: Sequence[Path]) -> SQLModel:
    """The run's model, with the mean of its own weights and the checkpoints'."""
    model = zoo.load(run)
    states = [model.state_dict(), *(AtomicCheckpointIO().load_checkpoint(path)["state_dict"] for path in checkpoints)]
    model.load_state_dict({name: torch.stack([state[name] for state in states]).mean(0) for name in states[0]})
    return model


def main() -> None:
    """Print each variant's scores."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run")
    parser.add_argument("checkpoints", nargs="*", type=Path)
    parser.add_argument("--data", default="sparc")
    arguments = parser.parse_args()
    tune_process()
    model, variants = zoo.load(arguments.run), {}
    model.propose = reranking = Reranking(model)
    for name, choose in {"as_it_is": None, "found_rows": found_rows, "voted": voted}.items():
        reranking.choose = choose
        variants[name] = scores(model, arguments.data)
    if arguments.checkpoints:
        variants["averaged"] = scores(averaged(arguments.run, arguments.checkpoints), arguments.data)
    facts = {"commit": checkout_commit(), "checkpoints": [path.stem for path in arguments.checkpoints]}
    print(json.dumps(facts | {"variants": variants}, indent=2))


if __name__ == "__main__":
    main()
