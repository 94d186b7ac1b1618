"""What synthetic conversations over a user's own database add: `zoo synthesize`, then `zoo train --init`.

Run `python -m experiments.star.adapting RUN FOLDER` in the checkout. It takes the three SParC dev databases with the
most turns, and trains a copy of the model for each. This training touches an evaluation database, but none of its
questions.
"""

import argparse
import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

import zoo
from zoo.cli import main
from zoo.data import Database, read_examples
from zoo.metrics import ExactMatch, Execution
from zoo.training.folder import checkout_commit
from zoo.training.hardware import tune_process

DATABASES = 3
KEYS = ("question_match", "interaction_match", "execution", "turns")


def measure(run: str, folder: Path) -> dict[str, object]:
    """Each database is opened from its file, as a user's is, and not from the benchmark's description of it."""
    dev = read_examples("sparc", "dev")
    largest = Counter(example.database for example in dev for _ in example.turns).most_common(DATABASES)
    totals = {when: (ExactMatch(), Execution()) for when in ("before", "after")}
    scores, minutes = {}, {}
    for described, _ in largest:
        name, database = described.name, Database.open(described.path)
        examples = [replace(example, database=database) for example in dev if example.database is described]
        if main(["synthesize", str(described.path), "--overwrite", "--out", str(made := folder / f"{name}.jsonl")]):
            raise SystemExit(2)
        adapted = zoo.train("star", data=made, init=run, out=folder / name, resume=True).path
        minutes[name] = json.loads((adapted / "result.json").read_bytes())["minutes"]
        for when, path in (("before", run), ("after", adapted)):
            predictions = zoo.load(path).predict(examples)
            found = {key: score for metric in totals[when] for key, score in metric(predictions, examples).items()}
            scores.setdefault(name, {})[when] = {key: found[key] for key in KEYS}
    whole = {when: match.compute() | execution.compute() for when, (match, execution) in totals.items()}
    return {
        "minutes": minutes,
        "scores": scores | {"all": {when: {k: own[k] for k in KEYS} for when, own in whole.items()}},
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run")
    parser.add_argument("folder", type=Path, help="for the conversations, the runs and result.json")
    arguments = parser.parse_args()
    tune_process()
    facts = {"command": "python -m experiments.star.adapting RUN FOLDER", "commit": checkout_commit(), "seed": 0}
    result = facts | {"data": "sparc", "split": "dev"} | measure(arguments.run, arguments.folder)
    (arguments.folder / "result.json").write_text(json.dumps(result, indent=2) + "\n")
