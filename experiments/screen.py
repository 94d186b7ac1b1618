"""Learn which wordings no query answers, write the weights into the package, and print how they do on dev.

Run `python -m experiments.screen` in the checkout. It learns from training splits alone: from the questions that
`everyday` labels as having no query, from those whose query lies beyond a language, and from questions that are asked
of another database than their own.
"""

import json
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import torch
from torch.nn import functional

from zoo.data import Conversation, Database, Turn, read_examples
from zoo.files import write_text
from zoo.metrics.base import percent
from zoo.models.components.linking.schema import Link, index_of
from zoo.models.components.single_table.labels import gold_form
from zoo.serving.confidence import screen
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
WORD_DATABASES, PAIR_DATABASES = 4, 8
"""On how many databases a cue must be used to get a weight. A rarer word counts as strange."""
WORD_RIDGE, PAIR_RIDGE = 0.3, 8.0
UNANSWERABLE_WEIGHTS = (1.0, 3.0, 3.0)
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
    return screen.blanked(question, database.schema, cells)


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


def fit(cases: Sequence[Case]) -> dict[str, list[float]]:
    """Each cue's weight in each language."""
    known = frequent(cases, [set(case.words) for case in cases], WORD_DATABASES)
    cues = [screen.cues(case.words, case.follows, known) for case in cases]
    places = {cue: place for place, cue in enumerate(sorted(known | frequent(cases, cues, PAIR_DATABASES)))}
    rows = [sorted(places[cue] for cue in own if cue in places) for own in cues]
    flat, starts = torch.tensor([place for row in rows for place in row]), torch.tensor([0, *map(len, rows)])
    labels = torch.tensor([[bool(label) for label in case.beyond] for case in cases]).double()
    counted = torch.tensor([[label is not None for label in case.beyond] for case in cases])
    weights = torch.zeros(len(places), len(screen.LANGUAGES), dtype=torch.double, requires_grad=True)
    ridge = torch.tensor([[WORD_RIDGE if cue in known or "named" in cue else PAIR_RIDGE] for cue in places])
    more = torch.tensor(UNANSWERABLE_WEIGHTS)
    optimizer = torch.optim.LBFGS([weights], max_iter=300, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        scores = functional.embedding_bag(flat, weights, starts.cumsum(0)[:-1], mode="sum")
        total = functional.binary_cross_entropy_with_logits(scores, labels, counted, reduction="sum", pos_weight=more)
        (total := total + (ridge * weights.square()).sum() / 2).backward()
        return total

    optimizer.step(loss)
    return {cue: [round(weight, 2) + 0.0 for weight in row] for cue, row in zip(places, weights.tolist(), strict=True)}


def flagged(cases: Sequence[Case], language: screen.Language, beyond: bool) -> float | None:
    """The share of the cases with one label that the screen takes for unanswerable."""
    own = [case for case in cases if case.beyond[screen.LANGUAGES.index(language)] is beyond]
    return percent([screen.unanswerable(case.words, case.follows, language) > screen.SURELY for case in own])


def main() -> None:
    """Fit, write and measure."""
    splits = [read(name, "train") for name in MOST_EXAMPLES]
    examples = {example.id: example for own, _ in splits for example in own}  # The two `everyday` share some.
    cases = [case for example in examples.values() for case in cases_of(example)]
    cases += [[*cases_of(example)][-1] for _, elsewhere in splits for example in elsewhere]
    lines = (json.dumps([cue, *weights], separators=(",", ":")) for cue, weights in fit(cases).items())
    write_text(screen.WEIGHTS, "".join(f"{line}\n" for line in lines))
    scores = {}
    for name in ("everyday", "sparc"):
        dev, elsewhere = read(name, "dev")
        own = [case for example in dev for case in cases_of(example)]
        other = [[*cases_of(example)][-1] for example in elsewhere]
        scores[name] = {
            language: {
                "answerable": flagged(own, language, False),
                "unanswerable": flagged(own, language, True),
                "asked_of_other_data": flagged(other, language, True),
            }
            for language in screen.LANGUAGES
        }
    facts = {"command": "python -m experiments.screen", "commit": checkout_commit(), "turns": len(cases)}
    print(json.dumps(facts | {"flagged_on_dev": scores}, indent=2))


if __name__ == "__main__":
    main()
