"""Whether a trained `best` gains on FinQA's dev split from reading more sentences, or from another beam.

Run `python -m experiments.mgcc.decoding RUN` in the checkout. It prints one JSON object.
"""

import json
import sys
from typing import Any

import zoo
from zoo.data import read_examples
from zoo.data.numeric.finqa import FinQA
from zoo.metrics.evaluation import evaluate
from zoo.training.folder import checkout_commit
from zoo.training.hardware import tune_process

CHANGES = ({}, {"excerpt": 8}, {"beam": 16})


def measure(run: str, changes: dict[str, int]) -> dict[str, Any]:
    """Execution, with some settings changed."""
    questions = read_examples("finqa", "dev")
    answers = zoo.load(run, settings={f"model.{name}": value for name, value in changes.items()}).predict(questions)
    return {"changes": changes, "execution": evaluate(FinQA.metrics, answers, questions).scores["execution"]}


if __name__ == "__main__":
    tune_process()
    record = {"command": "python -m experiments.mgcc.decoding RUN", "commit": checkout_commit(), "split": "dev"}
    print(json.dumps(record | {"rows": [measure(sys.argv[1], changes) for changes in CHANGES]}, indent=2))
