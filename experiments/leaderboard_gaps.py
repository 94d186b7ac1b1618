"""The intervals in docs/leaderboard.md, from the recorded predictions.

Run `python -m experiments.leaderboard_gaps` in the checkout, with SParC at hand. It prints one JSON object.
"""

import json
from functools import cache

from experiments.leaderboard import RESULTS
from zoo.data.registry import open_readers
from zoo.metrics.bootstrap import Tally, paired_interval, tally
from zoo.training.evaluation import score_file
from zoo.training.folder import checkout_commit

PAIRS = (
    *((cell, "plain") for cell in ("star", "grappa", "score")),
    ("hiesql", "gazp"),
    ("hiesql", "igsql"),
    ("r2sql", "editsql"),
    ("r2sql", "igsql"),
    ("picard", "t5"),
)


@cache
def _question_match(cell: str) -> Tally:
    (reader,) = open_readers("sparc")
    outcome = score_file(reader, RESULTS / f"board-{cell}" / "predictions.xz", "dev")
    return tally(outcome.evaluation.verdicts, "question_match")


if __name__ == "__main__":
    found = {pair: paired_interval(*([_question_match(cell)] for cell in pair)) for pair in PAIRS}
    record = {"command": "python -m experiments.leaderboard_gaps", "commit": checkout_commit()}
    intervals = {" less ".join(pair): [each.low, each.high] for pair, each in found.items()}
    print(json.dumps(record | {"question_match": intervals}, indent=2))
