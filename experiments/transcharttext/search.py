"""What each setting of the search does to a trained caption model, unchecked, on a sample of Chart2Text's dev split.

Run `python -m experiments.transcharttext.search RUN` in the checkout. It prints one JSON object.
"""

import json
import sys
from collections.abc import Sequence
from random import Random
from typing import Any

import zoo
from zoo.data import Chart, read_examples
from zoo.data.caption.chart2text import Chart2Text
from zoo.metrics.evaluation import evaluate
from zoo.training.folder import checkout_commit

CHARTS = 256
CHANGES = ({}, {"groups": 3}, {"stop_penalty": 0.0}, {"length_penalty": 2.0}, {"strict": False}, {"own_names": True})


def measure(run: str, changes: dict[str, Any], charts: list[Chart]) -> dict[str, Any]:
    """The scores, the captions' length over the references', and how many captions have an unsupported number."""
    settings = {f"model.{name}": value for name, value in ({"checked": False} | changes).items()}
    captions = zoo.load(run, settings=settings).predict(charts)
    scores = evaluate(Chart2Text.metrics, captions, charts).scores
    written = sum(len(each.tokens.split()) for each in captions)
    return {
        "changes": changes,
        "scores": {name: score for name, score in scores.items() if name != "by_neighbour"},
        "length_ratio": written / sum(len(str(chart.caption).split()) for chart in charts),
        "with_unsupported": sum(bool(each.unsupported) for each in captions),
    }


def report(module: str, changes: Sequence[dict[str, Any]]) -> None:
    """Print a row for each change to the run on the command line."""
    sample = Random(0).sample(read_examples("chart2text", "dev"), CHARTS)
    record = {"command": f"python -m {module} RUN", "commit": checkout_commit(), "data": "chart2text", "split": "dev"}
    print(json.dumps(record | {"rows": [measure(sys.argv[1], each, sample) for each in changes]}, indent=2))


if __name__ == "__main__":
    report("experiments.transcharttext.search", CHANGES)
