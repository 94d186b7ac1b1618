"""What the search's settings do on RotoWire, which has no dev split here, so some validation games are held out.

Run `python -m experiments.transcharttext.rotowire FOLDER` in the checkout. It trains there, and prints one JSON object.
"""

import json
import sys
from random import Random

import zoo
from experiments.transcharttext.search import measure
from zoo.data import read_examples
from zoo.training.config.resolving import resolve
from zoo.training.folder import checkout_commit

GAMES, STEPS = 48, 800
CHANGES = ({}, {"no_repeat": 5}, {"length_penalty": 2.0}, {"stop_penalty": 5.0})


def main(folder: str) -> None:
    """A game may have several reports, and all of them go to one side."""
    reports = read_examples("rotowire-valid", "train")
    games = set(Random(0).sample(sorted({report.title for report in reports}), GAMES))
    stage = resolve({"name": "transcharttext", "data": {"name": "rotowire-valid"}}).last
    settings = {f"model.{name}": stage.model[name] for name in ("max_records", "max_length", "sort_rows", "neighbours")}
    settings |= {"data.batch_size": stage.data["batch_size"], "trainer.max_steps": STEPS}
    kept = [report for report in reports if report.title not in games]
    run = zoo.train("transcharttext", data={"train": kept}, out=folder, resume=True, settings=settings)
    held_out = [report for report in reports if report.title in games]
    record = {"command": "python -m experiments.transcharttext.rotowire FOLDER", "commit": checkout_commit()}
    print(json.dumps(record | {"rows": [measure(str(run.path), each, held_out) for each in CHANGES]}, indent=2))


if __name__ == "__main__":
    main(sys.argv[1])
