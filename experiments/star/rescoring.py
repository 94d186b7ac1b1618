"""What this commit's handling of values does to a SParC run that an earlier commit trained and scored.

Run `python -m experiments.star.rescoring RUN --trained-at COMMIT`.
The weights are the same, so only what follows the model can differ.
"""

import argparse
import json
from pathlib import Path

import zoo
from zoo.data.registry import open_readers
from zoo.training.evaluation import predict_split
from zoo.training.folder import checkout_commit
from zoo.training.hardware import tune_process
from zoo.training.results import read_result

KEYS = ("question_match", "execution", "turns")


def rescored(run: Path) -> dict[str, object]:
    """The scores then and now, and each turn whose execution changed."""
    recorded, (reader,) = read_result(run), open_readers("sparc")
    then = list(map(json.loads, (run / "predictions/sparc-dev.verdicts.jsonl").read_text("utf-8").splitlines()))
    now = predict_split(zoo.load(run), reader, "dev").evaluation
    changed = [new for old, new in zip(then, now.verdicts, strict=True) if old["execution"] != new["execution"]]
    return {
        "run": {key: recorded[key] for key in ("command", "minutes", "hardware", "precision")},
        "before": {key: recorded["scores"][key] for key in KEYS},
        "after": {key: now.scores[key] for key in KEYS},
        "gained": [f"{each['id']}, turn {each['turn']}" for each in changed if each["execution"]],
        "lost": [f"{each['id']}, turn {each['turn']}" for each in changed if not each["execution"]],
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("--trained-at", required=True, help="the commit that trained and scored the run")
    arguments = parser.parse_args()
    tune_process()
    facts = {"commit": checkout_commit(), "trained_at": arguments.trained_at, "data": "sparc", "split": "dev"}
    print(json.dumps(facts | rescored(arguments.run), indent=2))
