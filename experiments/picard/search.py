"""What PICARD's checker adds to one T5's beam on SParC dev, and what taking the first query that runs adds.

Run `python -m experiments.picard.search RUN` in the checkout, with a run of `picard`. It prints one JSON object.
"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import zoo
from zoo.data.registry import open_readers
from zoo.data.sql.examples import SQLPrediction
from zoo.metrics.bootstrap import paired_interval, tally
from zoo.metrics.evaluation import Evaluation, evaluate
from zoo.serving.chat import Context
from zoo.training.folder import RunFolder, checkout_commit
from zoo.training.hardware import tune_process

SCORES = ("question_match", "interaction_match", "execution", "executable")
EVERY = 3
"""Only every third conversation is answered, since one search of all takes over ten minutes on a core."""
SEARCHES = {
    "unchecked": {"model.checking": "off"},
    "checked": {},
    "checked, beam 8": {"model.beam": 8},
    "checked, margin 8": {"model.margin": 8},
    "checked, top_k 64": {"model.top_k": 64},
}


def answers(run: Path, settings: dict[str, Any]) -> dict[str, Evaluation]:
    """The two ways to answer from one search. T5 reads no earlier query, so both have the same beams."""
    model, (reader,), beams = zoo.load(run, settings=settings), open_readers("sparc"), []
    examples, propose = reader.read("dev")[::EVERY], model.propose

    def keeping(contexts: Sequence[Context]) -> list[list[SQLPrediction]]:
        beams.append(propose(contexts))
        return beams[-1]

    model.propose = keeping
    whole = model.predict(examples)
    model.propose = lambda _: [beam[:1] for beam in beams.pop(0)]
    both = {"first hypothesis": model.predict(examples), "first that runs": whole}
    return {name: evaluate(reader.metrics, predictions, examples) for name, predictions in both.items()}


def measure(run: Path, searches: Sequence[str]) -> list[dict[str, Any]]:
    """Each row has its interval in question match against both answers of the first search."""
    found, rows = {search: answers(run, SEARCHES[search]) for search in searches}, []
    baselines = {name: tally(each.verdicts, SCORES[0]) for name, each in found[searches[0]].items()}
    for search, evaluations in found.items():
        for answer, evaluation in evaluations.items():
            ours = tally(evaluation.verdicts, SCORES[0])
            intervals = {name: paired_interval([ours], [baseline]) for name, baseline in baselines.items()}
            against = {name: [interval.low, interval.high] for name, interval in intervals.items()}
            scores = {name: evaluation.scores[name] for name in SCORES}
            row = {"search": search, "answer": answer, "turns": evaluation.scores["turns"]}
            rows.append(row | scores | {"against_unchecked": against})
    return rows


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    run = parser.parse_args().run
    tune_process()
    record = {"command": "python -m experiments.picard.search RUN", "commit": checkout_commit()}
    record |= {"run": RunFolder.open(run).record["command"], "split": "dev", "rows": measure(run, list(SEARCHES))}
    print(json.dumps(record, indent=2))
