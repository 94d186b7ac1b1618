"""Patterns that SQAR never trained on: its accuracy on them before and after examples are added to its index.

Run `python -m experiments.sqar.teaching RUN` in the checkout. It trains into RUN unless that run is there.
"""

import argparse
import json
import random

import torch

import zoo
from zoo.data import Conversation
from zoo.data.sql.wikisql import WikiSQL
from zoo.metrics import LogicalForm
from zoo.sql.patterns import form_of
from zoo.training.folder import checkout_commit
from zoo.training.hardware import tune_process

WITHHELD = ("none = >", "none = = =", "max =", "min = <")
EXAMPLES_PER_PATTERN = (0, 1, 10)
OTHER_QUESTIONS = 1_000


def pattern_of(example: Conversation) -> str:
    """The name of a question's gold pattern."""
    return str(form_of(example.turns[0].query, example.database.schema).pattern)


class Withheld(WikiSQL):
    """WikiSQL's training split without the withheld patterns."""

    name = "wikisql-withheld"
    reported_split = None

    def examples(self, split: str) -> list[Conversation]:
        """The other patterns' examples."""
        return [example for example in super().examples(split) if pattern_of(example) not in WITHHELD]


def measure(run: str) -> dict[str, object]:
    """Scores on the test questions of the withheld patterns, and on a sample of the others, as examples are added."""
    model, rng = zoo.load(run), random.Random(0)
    weights = {name: weight.clone() for name, weight in model.named_parameters()}
    train, test = WikiSQL().read("train"), WikiSQL().read("test")
    lessons = [
        rng.sample([each for each in train if pattern_of(each) == pattern], max(EXAMPLES_PER_PATTERN))
        for pattern in WITHHELD
    ]
    groups = {pattern: [each for each in test if pattern_of(each) == pattern] for pattern in WITHHELD}
    groups["others"] = rng.sample([each for each in test if pattern_of(each) not in WITHHELD], OTHER_QUESTIONS)
    scores = {}
    for count in EXAMPLES_PER_PATTERN:
        model.add_examples([example for lesson in lessons for example in lesson[:count]])
        withheld, own = LogicalForm(), {}
        for name, examples in groups.items():
            own[name] = (withheld if name in WITHHELD else LogicalForm())(model.predict(examples), examples)
        scores[str(count)] = {
            name: {key: each[key] for key in ("logical_form", "pattern", "questions")}
            for name, each in ({"withheld": withheld.compute()} | own).items()
        }
    unchanged = all(torch.equal(weight, weights[name]) for name, weight in model.named_parameters())
    return {"weights_unchanged": unchanged, "scores_by_examples_per_pattern": scores}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run")
    folder = parser.parse_args().run
    tune_process()
    settings = {"data.size": 881, "trainer.val_check_interval": None}
    zoo.train("sqar", data="experiments.sqar.teaching.Withheld", out=folder, resume=True, settings=settings)
    facts = {"command": "python -m experiments.sqar.teaching RUN", "commit": checkout_commit(), "seed": 0}
    print(json.dumps(facts | {"data": "wikisql", "split": "test"} | measure(folder), indent=2))
