"""Learn which wordings have no answer, write the weights into the package, and print how they do on dev.

Run `python -m experiments.screen TASK` in the checkout. It learns from training splits alone: from the questions
that `everyday` labels as having no answer, from those whose answer lies beyond a language, and from questions that are
asked of other data than their own.
"""

import argparse
import json
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import torch
from torch.nn import functional

from zoo.data import Conversation, Database, PageQuestion, Turn, read_examples
from zoo.data.numeric.examples import NO_ANSWER
from zoo.files import write_text
from zoo.metrics.base import percent
from zoo.models.components.linking.schema import Link, index_of
from zoo.models.components.single_table.labels import gold_form
from zoo.serving.confidence import screen
from zoo.serving.confidence.programs import page_words
from zoo.serving.confidence.queries import database_words
from zoo.sql import tree
from zoo.text.words import split_words
from zoo.training.folder import checkout_commit

MOST_EXAMPLES = {
    "everyday": None,
    "everyday-tables": None,
    "sparc": None,
    "cosql": None,
    "spider": None,
    "wikisql": 8000,
}
MOVED_SHARE = 0.06
OFF_TOPIC = 1500
"""How many questions about databases are asked of a page."""
WORD_DATABASES, PAIR_DATABASES = 4, 8
"""On how many databases a cue must be used to get a weight. A rarer word counts as strange."""
WORD_RIDGE, PAIR_RIDGE = 0.3, 8.0
UNANSWERABLE_WEIGHTS = {"sql": (1.0, 3.0, 3.0), "numeric": (1.0, 2.0)}
"""For each language. The benchmarks have no unanswerable questions, so those are rarer here than among users'."""


@dataclass(frozen=True)
class Case:
    """A turn. `beyond` says for each language whether it lacks the query, or None if it is not for such data."""

    words: list[str]
    follows: bool
    database: str
    beyond: tuple[bool | None, ...]


def beyond_spider(query: tree.Query) -> bool:
    """A filter on a period is within it, since a typed period is turned into a range."""

    def plain(test: tree.Comparison) -> tree.Comparison:
        column = test.item.column
        return replace(test, item=replace(test.item, column=column and replace(column, part=None)))

    query = tree.map_blocks(query, lambda block: tree.map_comparisons(block, plain))
    return query != tree.narrowed(query)


def blanked(question: str, database: Database) -> list[str]:
    """No model has chosen any cells, so all count that the question spells."""
    words = split_words(question)
    cells = [
        words[place].text for (place, _), link in index_of(database).link(words).items() if link == Link.WHOLE_CELL
    ]
    return database_words(question, database, cells)


def cases_of(example: Conversation) -> Iterator[Case]:
    """One for each turn whose label can be read."""
    database = example.database
    for number, turn in enumerate(example.turns):
        query, alone = turn.gold(database.schema), len(database.schema.tables) == 1 and not number
        if query or turn.unanswerable:
            beyond = gold_form(example) is None if alone else None, not query or beyond_spider(query), not query
            yield Case(blanked(turn.utterance, database), number > 0, database.name, beyond)


def moved(examples: Sequence[Conversation], rng: random.Random) -> Iterator[Conversation]:
    """Some first questions, each asked of another database, and every other time as a later turn."""
    for own in rng.sample(examples, int(MOVED_SHARE * len(examples))):
        if (other := rng.choice(examples)).database.name != own.database.name:
            before = other.turns[: rng.randrange(2) * (len(other.turns) > 1)]
            yield replace(other, turns=(*before, Turn(own.turns[0].utterance, "NO QUERY")))


def read(name: str, split: str) -> tuple[list[Conversation], list[Conversation]]:
    """A split or a sample of it, and some of its questions moved."""
    rng, examples = random.Random(0), list(read_examples(name, split))
    examples = rng.sample(examples, min(MOST_EXAMPLES[name] or len(examples), len(examples)))
    return examples, list(moved(examples, rng))


def frequent(cases: Sequence[Case], cues: Sequence[set[str]], fewest: int) -> set[str]:
    """The cues that are used on enough databases to say something about any."""
    databases = defaultdict(set)
    for case, own in zip(cases, cues, strict=True):
        for cue in own:
            databases[cue].add(case.database)
    return {cue for cue, names in databases.items() if len(names) >= fewest}


def fit(cases: Sequence[Case], task: str) -> dict[str, list[float]]:
    """Each cue's weight in each language."""
    known = frequent(cases, [set(case.words) for case in cases], WORD_DATABASES)
    cues = [screen.cues(case.words, case.follows, known) for case in cases]
    places = {cue: place for place, cue in enumerate(sorted(known | frequent(cases, cues, PAIR_DATABASES)))}
    rows = [sorted(places[cue] for cue in own if cue in places) for own in cues]
    flat, starts = torch.tensor([place for row in rows for place in row]), torch.tensor([0, *map(len, rows)])
    labels = torch.tensor([[bool(label) for label in case.beyond] for case in cases]).double()
    counted = torch.tensor([[label is not None for label in case.beyond] for case in cases])
    weights = torch.zeros(len(places), len(screen.LANGUAGES[task]), dtype=torch.double, requires_grad=True)
    ridge = torch.tensor([[WORD_RIDGE if cue in known or "named" in cue else PAIR_RIDGE] for cue in places])
    more = torch.tensor(UNANSWERABLE_WEIGHTS[task])
    optimizer = torch.optim.LBFGS([weights], max_iter=300, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        scores = functional.embedding_bag(flat, weights, starts.cumsum(0)[:-1], mode="sum")
        total = functional.binary_cross_entropy_with_logits(scores, labels, counted, reduction="sum", pos_weight=more)
        (total := total + (ridge * weights.square()).sum() / 2).backward()
        return total

    optimizer.step(loss)
    return {cue: [round(weight, 2) + 0.0 for weight in row] for cue, row in zip(places, weights.tolist(), strict=True)}


Cases = tuple[list[Case], list[Case]]
"""Those of a split, and those of questions that are asked of other data."""


def sql_cases(split: str) -> dict[str, Cases]:
    """By data set. The two `everyday` share some examples, which count once."""
    found, seen = {}, set()
    for name in MOST_EXAMPLES if split == "train" else ("everyday", "sparc"):
        own, elsewhere = read(name, split)
        fresh = [case for example in own if example.id not in seen for case in cases_of(example)]
        found[name] = fresh, [[*cases_of(example)][-1] for example in elsewhere]
        seen |= {example.id for example in own}
    return found


def page_case(example: PageQuestion) -> Case:
    """A page is known by its first table's row names."""
    page = " ".join(row[0] for row in example.page.tables[0].rows)
    return Case(page_words(example), False, page, (example.kind not in ("", "arithmetic"), example.kind == NO_ANSWER))


def numeric_cases(split: str) -> dict[str, Cases]:
    """By data set. A question that lacks only a row or a year reads like any other, and is left out."""
    rng, found = random.Random(0), {}
    turns = [example.turns[0] for example in read_examples("everyday", split)]
    about_databases = [turn.utterance for turn in turns if turn.unanswerable]
    about_databases += [turn.utterance for turn in rng.sample(turns, min(OFF_TOPIC, len(turns) // 4))]
    for name in ("everyday-pages", "finqa", "tatqa"):
        own = [example for example in read_examples(name, split) if not example.id.endswith("unanswerable")]
        questions = [example.question for example in rng.sample(own, int(MOVED_SHARE * len(own)))]
        questions += about_databases if name == "everyday-pages" else []
        elsewhere = [PageQuestion("", rng.choice(own).page, question, kind=NO_ANSWER) for question in questions]
        found[name] = list(map(page_case, own)), list(map(page_case, elsewhere))
    return found


def flagged(cases: Sequence[Case], task: str, language: screen.Language, beyond: bool) -> float | None:
    """The share of the cases with one label that the screen takes for unanswerable."""
    own = [case for case in cases if case.beyond[screen.LANGUAGES[task].index(language)] is beyond]
    return percent([screen.unanswerable(case.words, case.follows, language) > screen.SURELY for case in own])


def main() -> None:
    """Fit, write and measure."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=screen.LANGUAGES)
    task = parser.parse_args().task
    cases_in = sql_cases if task == "sql" else numeric_cases
    cases = [case for kind in zip(*cases_in("train").values(), strict=True) for some in kind for case in some]
    lines = (json.dumps([cue, *weights], separators=(",", ":")) for cue, weights in fit(cases, task).items())
    write_text(screen.weights_file(task), "".join(f"{line}\n" for line in lines))
    scores = {
        name: {
            language: {
                "answerable": flagged(own, task, language, False),
                "unanswerable": flagged(own, task, language, True),
                "asked_of_other_data": flagged(other, task, language, True),
            }
            for language in screen.LANGUAGES[task]
        }
        for name, (own, other) in cases_in("dev").items()
    }
    facts = {"command": f"python -m experiments.screen {task}", "commit": checkout_commit(), "turns": len(cases)}
    print(json.dumps(facts | {"flagged_on_dev": scores}, indent=2))


if __name__ == "__main__":
    main()
