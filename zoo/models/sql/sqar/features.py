"""From examples to training batches, and to the entries of the retriever's index."""

import hashlib
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any, TypedDict

import numpy as np
import torch
from torch import Tensor

from zoo.data.sql.examples import Conversation
from zoo.errors import DataError, QueryError
from zoo.models.components.single_table.augmentation import swap_columns_and_values
from zoo.models.components.single_table.featurizer import SingleTableFeaturizer
from zoo.models.components.single_table.inputs import Inputs
from zoo.models.components.single_table.labels import NO_PATTERN, PATTERN_IDS, LabelledQuestion, gold_form, label
from zoo.models.components.single_table.linking import LinkedInput, TableQuestion
from zoo.models.layers.tensors import by_length, pad
from zoo.models.sql.sqar.decoding import ELEMENTS, PartialQuery, PointerSteps, Slot, pointer_steps, steps_of
from zoo.models.sql.sqar.losses import IGNORED
from zoo.models.sql.sqar.settings import SQARSettings
from zoo.progress import track
from zoo.sql.parsing import parse_sql
from zoo.sql.patterns import OPERATORS, WIDE_OPERATOR_SETS, WIDE_OPERATORS, WIDE_PATTERNS, Form, Pattern

KEPT_PER_PATTERN = 10
ABSENT = -1
LANGUAGES = {
    "wikisql": "SQAR selects one column of one table, with an optional aggregate, "
    "and compares up to four different columns by =, > or <, joined by AND.",
    "wide": "SQAR selects one column or figure of one table, sorted or grouped by at most one column, "
    "under up to four comparisons with values, joined by AND.",
}

_OPERATOR_SET_IDS = {operators: place for place, operators in enumerate(WIDE_OPERATOR_SETS)}


class IndexEntry(TypedDict):
    """A stored question, as an export holds it."""

    key: str
    id: str
    question: str
    pattern: int
    reading: dict[str, Any]
    """The fields of its LinkedInput, so that new weights can encode it again without its table."""


@dataclass
class Drawn:
    """For each of B questions, a positive and then the negatives."""

    parts: list[Inputs]  # each drawn question once, with others of like length
    rows: Tensor  # [B, 1 + negatives]: places in the joined parts
    present: Tensor  # [B, 1 + negatives]


@dataclass
class Batch:
    """B training questions. `inputs` has further rows after them, for the questions that are to be declined."""

    inputs: Inputs
    labels: "Labels | None"


@dataclass
class Labels:
    """Those of the B questions that have a query."""

    pattern: Tensor  # [B]
    head: Tensor  # [B]
    operator_set: Tensor  # [B]
    steps: PointerSteps
    right: Tensor  # [S, N]: the nodes that each step should point at
    tags: Tensor  # [B, N]: the operator of a value's first piece and of its column
    selected: Tensor  # [B]: a node
    drawn: Drawn | None


class ContrastSampler:
    """Draws positives and negatives from the stored questions."""

    def __init__(self, entries: Sequence[IndexEntry]) -> None:
        self.entries = entries
        self.patterns = np.array([entry["pattern"] for entry in entries])
        self.members: dict[int, list[int]] = defaultdict(list)
        for place, entry in enumerate(entries):
            self.members[entry["pattern"]].append(place)

    def draw(self, golds: Sequence[LabelledQuestion], negatives: int, rng: np.random.Generator) -> np.ndarray:
        """For each question, the place of another entry of its pattern, then places of other patterns, or ABSENT.

        All take their negatives from the front of one shuffle. So each one's are uniform, and few need encoding.
        """
        shuffled, places = rng.permutation(len(self.entries)), np.full((len(golds), 1 + negatives), ABSENT)
        for row, gold in zip(places, golds, strict=True):
            if alike := [place for place in self.members[gold.pattern] if self.entries[place]["key"] != gold.key]:
                row[0] = alike[rng.integers(len(alike))]
            if len(unlike := shuffled[self.patterns[shuffled] != gold.pattern]):
                row[1:] = np.resize(unlike, negatives)
        return places


class QuestionFeaturizer(SingleTableFeaturizer):
    """The featurizer of the last stage. A conversation counts by its first turn, since SQAR reads no history."""

    features: type = LabelledQuestion
    settings: SQARSettings

    def __init__(self, settings: SQARSettings) -> None:
        super().__init__(settings)
        self.keywords = ELEMENTS if settings.elements else ()
        self.copies = 0
        """How many augmented copies each training question gets. It follows from the size of the training set."""

    def fit(self, examples: Sequence[Conversation]) -> None:
        """Fetch the tokenizer."""
        self.vocabulary = self.describe(_texts(examples))

    def fingerprint(self) -> str:
        """The settings that shape features, and the number of copies."""
        return f"{super().fingerprint()} {self.copies}"

    def encode(self, example: Conversation) -> list[LabelledQuestion]:
        """The question itself, then its augmented copies. A copy that cannot be used repeats the question."""
        if (form := gold_form(example, self.settings.wide)) is None:
            return self._declined(example) * (1 + self.copies)
        if not self.fits(question := self._first_turn(example, form)):
            return []
        if (original := label(key := _key(example), question, form)) is None:
            return []
        rng, encoded = random.Random(key), [original]
        for _ in range(self.copies):
            text, swapped = swap_columns_and_values(question, form, rng)
            copy = self.read(text, example.database, example.database.schema.columns[form.column].table)
            labelled = label(key, copy, swapped) if self.fits(copy) else None
            encoded.append(labelled or original)
        return encoded

    def _declined(self, example: Conversation) -> list[LabelledQuestion]:
        """The wide language learns to decline a question that has no query, or one beyond it."""
        turn = example.turns[0]
        if not self.settings.wide or not (turn.unanswerable or turn.gold(example.database.schema)):
            return []
        question = self.read_best_table(turn.utterance, example.database)
        return [LabelledQuestion(_key(example), question.linked, NO_PATTERN, 0, [])] if self.fits(question) else []

    def left_out(self, example: Conversation, encoded: Sequence[LabelledQuestion]) -> int:
        """All turns but the first, and that one too if it has no features."""
        return len(example.turns) - (1 if encoded else 0)

    def bucket(self, features: LabelledQuestion) -> int:
        """The input's length."""
        return features.linked.length

    def collate(self, features: Sequence[LabelledQuestion], rng: np.random.Generator) -> Batch:
        """Hide some questions' cells, and add the grounder's gold steps and what the retriever contrasts."""
        hidden = rng.random(len(features)) < self.settings.hide_cells
        golds = [
            replace(gold, linked=gold.linked.without_cells()) if hide else gold
            for gold, hide in zip(features, hidden, strict=True)
        ]
        golds.sort(key=lambda gold: gold.pattern == NO_PATTERN)
        answerable = [gold for gold in golds if gold.pattern != NO_PATTERN]
        inputs = self.layout.batch([gold.linked for gold in golds])
        return Batch(inputs, self._labels(answerable, rng) if answerable else None)

    def _labels(self, golds: list[LabelledQuestion], rng: np.random.Generator) -> Labels:
        settings, patterns = self.settings, [WIDE_PATTERNS[gold.pattern] for gold in golds]
        if settings.values_first:
            golds = [_shuffle_conditions(gold, rng) for gold in golds]
        paths, right_nodes = zip(
            *(gold_path(gold, settings.values_first, settings.wide) for gold in golds), strict=True
        )
        steps = pointer_steps(paths, range(len(golds)))
        right = torch.zeros_like(steps.allowed)
        for step, nodes in enumerate(nodes for path in right_nodes for nodes in path):
            right[step, nodes] = True
        operators = len(WIDE_OPERATORS if settings.wide else OPERATORS)
        return Labels(
            pattern=torch.tensor([gold.pattern for gold in golds]),
            head=torch.tensor([pattern.head for pattern in patterns]),
            operator_set=torch.tensor([_OPERATOR_SET_IDS[pattern.operators] for pattern in patterns]),
            steps=steps,
            right=right,
            tags=pad([_operator_tags(gold, operators) for gold in golds], IGNORED),
            selected=torch.tensor([len(gold.linked.question) + gold.column for gold in golds]),
            drawn=None if self.settings.in_batch or self.settings.classifier else self._draw(golds, rng),
        )

    def _draw(self, golds: Sequence[LabelledQuestion], rng: np.random.Generator) -> Drawn:
        """Where nothing could be drawn, the first question stands in and is masked out."""
        places = self._sampler.draw(golds, self.settings.negatives, rng)
        linked = {
            place: golds[0].linked if place == ABSENT else self.input_of(self.stored[place])
            for place in np.unique(places).tolist()
        }
        parts = by_length({place: question.length for place, question in linked.items()}, len(golds))
        row_of = {place: row for row, place in enumerate(chain.from_iterable(parts))}
        return Drawn(
            parts=[self.layout.batch([linked[place] for place in part]) for part in parts],
            rows=torch.tensor([[row_of[place] for place in drawn] for drawn in places.tolist()]),
            present=torch.from_numpy(places != ABSENT),
        )

    @cached_property
    def _sampler(self) -> ContrastSampler:
        return ContrastSampler(self.stored)

    @property
    def stored(self) -> list[IndexEntry]:
        """The index's entries."""
        return self.fitted.get("examples", [])

    def store(self, entries: Sequence[IndexEntry]) -> int:
        """Add entries, and say how many are new. A known one is replaced where it stands."""
        before = len(self.stored)
        unique = {entry["key"]: entry for entry in (*self.stored, *entries)}
        self.vocabulary = self.fitted | {"examples": list(unique.values())}
        vars(self).pop("_sampler", None)
        return len(unique) - before

    def store_training_set(self, examples: Sequence[Conversation]) -> None:
        """Store the examples: past `index_size` a sample, and a few of each rare pattern. Set `copies`.

        A classifier stores none.
        """
        patterns = [(example, form.pattern) for example in examples if (form := gold_form(example, self.settings.wide))]
        if not patterns:
            raise DataError(f"No training example has a query that SQAR can write. {LANGUAGES[self.settings.grammar]}")
        self.copies = max(self.settings.swap_to // len(patterns) - 1, 0)
        if self.settings.classifier:
            return
        size, counts, entries = self.settings.index_size or len(patterns), Counter[Pattern](), []
        for place, (example, pattern) in enumerate(track(sorted(patterns, key=lambda p: _key(p[0])), "Indexing")):
            if place < size or counts[pattern] < KEPT_PER_PATTERN:
                try:
                    entries.append(self.entry(example))
                except DataError:
                    continue  # Training reports how many examples it leaves out.
                counts[pattern] += 1
        self.store(entries)

    def entry(self, example: Conversation) -> IndexEntry:
        """An example as the index keeps it. Raises DataError if it cannot be kept."""
        if (form := gold_form(example, self.settings.wide)) is None:
            reason = _why_unreadable(example) or LANGUAGES[self.settings.grammar]
            raise DataError(f"The SQL of {example.id} cannot be used. {reason}")
        if not self.fits(question := self._first_turn(example, form)):
            raise DataError(f"The question of {example.id} is empty, or with its table's headers too long to be read.")
        pattern, fields = PATTERN_IDS[form.pattern], vars(question.linked)
        return IndexEntry(key=_key(example), id=example.id, question=question.text, pattern=pattern, reading=fields)

    def input_of(self, entry: IndexEntry) -> LinkedInput:
        """An entry's input, less what the present settings hide."""
        linked = LinkedInput(**entry["reading"])
        linked = linked if self.settings.cells else linked.without_cells()
        return linked if self.settings.types else replace(linked, numeric=[])

    def _first_turn(self, example: Conversation, form: Form) -> TableQuestion:
        table = example.database.schema.columns[form.column].table
        return self.read(example.turns[0].utterance, example.database, table)


def gold_path(
    gold: LabelledQuestion, values_first: bool, ranges: bool = False
) -> tuple[list[PartialQuery], list[list[int]]]:
    """The partial query before each step under teacher forcing, and the nodes that are right at it.

    With `values_first`, the value of any later condition with the same operator is right too.
    """
    pattern, words = WIDE_PATTERNS[gold.pattern], len(gold.linked.question)
    partial, path, right = PartialQuery(gold.linked, pattern, steps_of(pattern, values_first), (), ranges), [], []
    for step in partial.steps:
        nodes = [words + gold.column]
        if step.slot in (Slot.KEY, Slot.LIMIT):
            nodes = [words + gold.further[0] if step.slot is Slot.KEY else gold.further[1]]
        elif step.condition is not None:
            (operator, first, last, column), *later = gold.conditions[step.condition :]
            nodes = [{Slot.BEGIN: first, Slot.END: last, Slot.COLUMN: words + column}[step.slot]]
            if values_first and step.slot is Slot.BEGIN:
                nodes += [other[1] for other in later if other[0] == operator]
        path.append(partial)
        right.append(nodes)
        partial = partial.choose(nodes[0])
    return path, right


def _shuffle_conditions(gold: LabelledQuestion, rng: np.random.Generator) -> LabelledQuestion:
    """The conditions of each operator in a random order."""
    shuffled = [gold.conditions[place] for place in rng.permutation(len(gold.conditions))]
    return replace(gold, conditions=sorted(shuffled, key=lambda condition: condition[0]))


def _operator_tags(gold: LabelledQuestion, no_operator: int) -> np.ndarray:
    words = len(gold.linked.question)
    tags = np.full(words + len(gold.linked.headers), no_operator)
    for operator, first, _, column in gold.conditions:
        tags[[first, words + column]] = operator
    return tags


def _why_unreadable(example: Conversation) -> str | None:
    try:
        parse_sql(example.turns[0].sql or "", example.database.schema)
    except QueryError as error:
        return str(error)
    return None


def _key(example: Conversation) -> str:
    """The same for the same question and query, wherever they come from. Its order is as good as random."""
    turn = example.turns[0]
    return hashlib.sha256(ascii((example.database.name, turn.utterance, turn.sql)).encode()).hexdigest()[:16]


def _texts(examples: Sequence[Conversation]) -> Iterator[str]:
    yield from ELEMENTS
    for example in examples:
        yield example.turns[0].utterance
        yield from (column.label for column in example.database.schema.columns)
