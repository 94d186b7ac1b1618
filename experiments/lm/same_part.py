"""Score the recorded WikiSQL runs on the 1,000 test questions that `lm` is scored on.

Run `python -m experiments.lm.same_part` in the checkout.
"""

import json
import lzma
import tempfile
from pathlib import Path

from experiments.leaderboard import RESULTS
from zoo.data.registry import open_readers
from zoo.data.sql.wikisql import lines_of_part
from zoo.metrics.base import Scores
from zoo.training.evaluation import score_file
from zoo.training.folder import checkout_commit

RUNS = ("sqar-wikisql-881", "t5-wikisql-881")


def scores_on_the_part(run: str) -> Scores:
    """From the run's submission for the whole test split, which has a line for each question."""
    lines = lzma.decompress((RESULTS / run / "predictions.xz").read_bytes()).splitlines(keepends=True)
    (reader,) = open_readers("wikisql-1000")
    with tempfile.TemporaryDirectory() as scratch:
        (part := Path(scratch, "part.jsonl")).write_bytes(b"".join(lines[line] for line in lines_of_part(len(lines))))
        evaluation = score_file(reader, part, "test").evaluation
    assert evaluation
    return {name: evaluation.scores[name] for name in ("logical_form", "execution", "questions")}


if __name__ == "__main__":
    facts = {"command": "python -m experiments.lm.same_part", "commit": checkout_commit()}
    print(json.dumps(facts | {"scores": {run: scores_on_the_part(run) for run in RUNS}}, indent=2))
