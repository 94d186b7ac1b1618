"""How well a model's confidence holds on data that did not calibrate it, and on questions that it cannot answer.

Run `python -m experiments.confidence RUN` in the checkout. Where dev is the reported split, each database's answers are
judged by a calibration that is fitted on the other databases. The questions in `doubtful_questions.json` are
model-written and model-labelled, and nothing is trained on them.
"""

import argparse
import json
from pathlib import Path
from typing import Any

import zoo
from zoo.data import Conversation, Database, PageQuestion, Turn
from zoo.data.registry import open_readers
from zoo.data.sample.conversations import sample_file
from zoo.data.sample.pages import sample_page
from zoo.data.sample.tables import sample_table
from zoo.metrics.base import Verdict, percent
from zoo.metrics.confidence import is_right, reliability
from zoo.metrics.evaluation import evaluate
from zoo.models.registry import MODULES
from zoo.serving.confidence.calibration import EVEN, Calibration
from zoo.training.calibrating import Judged, judged_answers
from zoo.training.folder import checkout_commit

FILES = {"star": sample_file, "sqar": sample_table, "mgcc": sample_page}
SWAPPED = 300
MOST_EXAMPLES = 4_000


def held_out(answers: Judged, model: Any, on_dev: bool) -> list[tuple[float, str | None]]:
    """Each answer's confidence and doubt, by a calibration that never saw its database."""
    fits: dict[str | None, Calibration] = {}
    for database in {database_of(verdict) for _, verdict in answers} if on_dev else ():
        others = [(a.grounds, is_right(v)) for a, v in answers if database_of(v) != database and not a.error]
        fits[database] = Calibration.fit(*zip(*others, strict=True), "others")
    return [
        (0.0, a.error) if a.error else fits.get(database_of(v), model.calibration).judge(a.grounds) for a, v in answers
    ]


def database_of(verdict: Verdict) -> str:
    """One table of a database counts as that database."""
    return str(verdict.get("database")).partition(".")[0]


def trust(judged: list[tuple[float, str | None]], right: list[bool]) -> dict[str, float | None]:
    """How often an answer without doubt is right, and how often a right one has no doubt."""
    pairs = [(doubt is None, outcome) for (_, doubt), outcome in zip(judged, right, strict=True)]
    return {
        "right_if_trusted": percent([outcome for trusted, outcome in pairs if trusted]),
        "trusted_if_right": percent([trusted for trusted, outcome in pairs if outcome]),
    }


def swapped(examples: list[Any]) -> list[Any]:
    """Real first questions, each asked of the data of an example half the split away."""
    step, moved = max(len(examples) // SWAPPED, 1), []
    for place in range(0, len(examples), step)[:SWAPPED]:
        own, other = examples[place], examples[(place + len(examples) // 2) % len(examples)]
        if isinstance(own, PageQuestion):
            moved.append(PageQuestion(own.id, other.page, own.question))
        elif own.database.name != other.database.name:
            moved.append(Conversation(own.id, other.database, (Turn(own.turns[0].utterance),)))
    return moved


def doubted(answers: list[Any]) -> dict[str, Any]:
    """An error is no answer, so it counts as doubtful."""
    flat = [each[0] if isinstance(each, list) else each for each in answers]
    return {"questions": len(flat), "doubtful": percent([bool(each.doubt or each.error) for each in flat])}


def written(model: Any, path: Path) -> dict[str, Any]:
    """The share that is doubtful of each kind of question about the samples."""
    name = MODULES.name_of(type(model))
    kinds, opened = json.loads(path.read_bytes())[name], str if name == "mgcc" else Database.open
    files = {stem: opened(FILES[name](stem)) for pairs in kinds.values() for stem, _ in pairs}
    return {kind: doubted([model.ask(files[stem], question) for stem, question in own]) for kind, own in kinds.items()}


def measure(model: Any) -> dict[str, Any]:
    """On the reported splits of the model's training data, or on an even sample of a large one."""
    answers: Judged = []
    readers = open_readers(model.trained_on[-1], model)
    for reader in readers:
        whole = list(reader.read(reader.scored_split))
        predictions = model.predict(examples := whole[:: 1 + len(whole) // MOST_EXAMPLES])
        answers += judged_answers(predictions, evaluate(reader.metrics, predictions, examples).verdicts)
    right, split = [bool(is_right(verdict)) for _, verdict in answers], readers[0].scored_split
    objected = [outcome for (answer, _), outcome in zip(answers, right, strict=True) if answer.grounds.objection]
    judged, threshold = held_out(answers, model, split == "dev"), model.calibration.threshold
    return {
        "data": model.trained_on[-1],
        "split": split,
        "weights": model.calibration.weights,
        "threshold": threshold,
        **trust(judged, right),
        "calibrated": reliability([confidence for confidence, _ in judged], right, threshold),
        "uncalibrated": reliability([answer.grounds.probability for answer, _ in answers], right, EVEN),
        "objected": {"answers": len(objected), "accuracy": percent(objected)},
        "asked_of_other_data": doubted(model.predict(swapped(examples))),
        "written": written(model, Path(__file__).with_name("doubtful_questions.json")),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run")
    facts = {"command": "python -m experiments.confidence RUN", "commit": checkout_commit()}
    print(json.dumps(facts | measure(zoo.load(parser.parse_args().run)), indent=2))
