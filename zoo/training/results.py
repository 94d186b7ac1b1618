"""Reading what a finished run left behind."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from zoo.artifacts.export import RESULT
from zoo.errors import RunError
from zoo.metrics.base import Scores, Verdict
from zoo.models.base import ZooModule
from zoo.models.registry import MODELS


@dataclass(frozen=True)
class Scored:
    """A run's scores on one data set. `result` is the whole of its `result.json`."""

    path: Path
    result: dict[str, Any]
    data: str
    split: str
    scores: Scores

    @property
    def percentages(self) -> list[str]:
        """The names of its scores, without the counts and breakdowns. The first is the headline."""
        return [name for name, score in self.scores.items() if isinstance(score, float)]

    def verdicts(self) -> list[Verdict]:
        """One for each question. A result that was copied without its run has none."""
        path = self.path / "predictions" / f"{self.data}-{self.split}.verdicts.jsonl"
        try:
            return list(map(json.loads, path.read_bytes().splitlines())) if path.exists() else []
        except ValueError as error:
            raise RunError(f"{path} is damaged. Copy the run again.") from error


def published_scores(data: str, split: str) -> dict[str, Scores]:
    """What the models' papers report on a benchmark, by system."""
    models = (MODELS.find(name, ZooModule) for name in MODELS.paths)
    return {system: scores for cls in models for system, scores in cls.published.get(f"{data}/{split}", {}).items()}


def read_result(path: Path) -> dict[str, Any]:
    """A run's `result.json`."""
    try:
        result = json.loads((path / RESULT).read_bytes())
        return dict(result, scores=dict(result["scores"]), data=str(result["data"]), split=result["split"])
    except (OSError, ValueError, LookupError, TypeError) as error:
        cure = f"Finish it with `zoo resume {path}`." if (path / "config.yaml").is_file() else "Give a run's folder."
        raise RunError(f"{path} has no {RESULT} with scores. {cure}") from error


def scored_parts(path: Path) -> list[Scored]:
    """A mixture has a part for each data set, and a run on training data alone has none."""
    result = read_result(path)
    mixture = all(isinstance(scores, dict) for scores in result["scores"].values())
    parts = []
    for data, scores in (result["scores"] if mixture else {result["data"]: result["scores"]}).items():
        splits = result["split"].split("+")  # Where the parts differ in their splits, the files tell which has which.
        saved = (split for split in splits if (path / "predictions" / f"{data}-{split}.verdicts.jsonl").exists())
        parts.append(Scored(path, result, data, next(saved, result.get("splits", {}).get(data, splits[0])), scores))
    return parts
