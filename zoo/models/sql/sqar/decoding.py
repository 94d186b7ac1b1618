"""Filling a pattern: its slots, what each may point at, the features that bias the pointer, and the search."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, IntEnum, auto
from functools import cache
from operator import attrgetter
from typing import Self

import numpy as np
import torch
from torch import Tensor

from zoo.models.components.search.states import Extensions, Hypothesis, StateSearch
from zoo.models.components.single_table.labels import limits_in
from zoo.models.components.single_table.linking import LinkedInput, TableQuestion
from zoo.models.layers.tensors import pad
from zoo.sql.patterns import AGGREGATES, HEADS, OPERATORS, WIDE_OPERATORS, Filter, Form, Pattern
from zoo.sql.tree import Query
from zoo.sql.values import literal

ELEMENTS = (
    *("none", "max", "min", "count", "sum", "average"),
    *("equal", "greater than", "less than"),
    *("select", "where", "and", "start", "end"),
)
"""The SQL elements in English: the aggregates and the operators, in the order of their ids, then the keywords."""
WIDE_ELEMENTS = (*ELEMENTS, "!=", ">=", "<=", "*", "distinct", "group", "highest", "lowest", "limit")
"""Those after the first 14 never stand in the input. They are learned vectors."""
SELECT, WHERE, AND, START = map(ELEMENTS.index, ("select", "where", "and", "start"))

MARGIN = math.log(1_000)
"""A hypothesis this far behind the best of its beam is dropped."""
NEAR = 4
"""How many pieces may stand between a header's mention and its value, as in "Goals is more than 3"."""


class Slot(Enum):
    """What a step points at: the selected column, a condition's column, an end of its value, the key, or the limit."""

    SELECTED, COLUMN, BEGIN, END, KEY, LIMIT = range(6)


WIKISQL_SLOTS = 4
_ON_PIECES = (Slot.BEGIN, Slot.END, Slot.LIMIT)


@dataclass(frozen=True)
class Step:
    """A slot of a pattern, with the elements that the pattern forces before it."""

    forced: tuple[int, ...]
    slot: Slot
    condition: int | None = None


@cache
def steps_of(pattern: Pattern, values_first: bool) -> tuple[Step, ...]:
    """The steps in the order of the SQL, or each value before its column and the selected column last."""
    steps = []
    for number, operator in enumerate(pattern.operators):
        keyword, known = AND if number else WHERE, operator < len(OPERATORS)
        element = len(AGGREGATES) + operator if known else WIDE_ELEMENTS.index(WIDE_OPERATORS[operator])
        if values_first:
            steps += [((keyword, element), Slot.BEGIN, number), ((), Slot.END, number), ((), Slot.COLUMN, number)]
        else:
            steps += [((keyword,), Slot.COLUMN, number), ((element,), Slot.BEGIN, number), ((), Slot.END, number)]
    conditions, head = [Step(*step) for step in steps], HEADS[pattern.head]
    grouping = _elements("group" * head.grouped, head.order)
    aggregate = AGGREGATES.index(head.aggregate)
    shown = [
        Step((SELECT, aggregate, *_elements("*" * head.star, "distinct" * head.distinct), *grouping), Slot.SELECTED)
    ]
    shown += [Step(grouping, Slot.KEY)] * head.keyed + [Step(_elements("limit"), Slot.LIMIT)] * (head.limit == "typed")
    first, *rest = [*conditions, *shown] if values_first else [*shown, *conditions]
    return (replace(first, forced=(START, *first.forced)), *rest)


def _elements(*names: str | None) -> tuple[int, ...]:
    return tuple(WIDE_ELEMENTS.index(name) for name in names if name)


@dataclass(frozen=True)
class PartialQuery:
    """A pattern, and the nodes that its first slots have been given."""

    linked: LinkedInput
    pattern: Pattern
    steps: tuple[Step, ...]
    chosen: tuple[int, ...] = ()
    ranges: bool = False
    """Whether a column may stand twice in WHERE."""

    @property
    def done(self) -> bool:
        """Whether every slot is filled."""
        return len(self.chosen) == len(self.steps)

    @property
    def step(self) -> Step:
        """The next step."""
        return self.steps[len(self.chosen)]

    def choose(self, node: int) -> Self:
        """The same with the next slot filled."""
        return replace(self, chosen=(*self.chosen, node))

    def filled(self, slot: Slot) -> list[int]:
        """What the slots of one kind hold so far, in order: question pieces, or places among the columns."""
        first = 0 if slot in _ON_PIECES else len(self.linked.question)
        return [node - first for step, node in zip(self.steps, self.chosen, strict=False) if step.slot is slot]

    def decoder_inputs(self) -> list[int]:
        """What the LSTM has read when it points next. The elements are numbered before the nodes."""
        inputs: list[int] = []
        for step, node in zip(self.steps, self.chosen, strict=False):
            inputs += [*step.forced, len(WIDE_ELEMENTS) + node]
        return [*inputs, *self.step.forced]

    def allowed(self) -> np.ndarray:
        """The nodes that the next step may point at.

        These are the paper's constraints: only columns and values are chosen, a value is a span of the question, and
        no column stands twice in WHERE. Under `*` there is no column to select, so that slot takes the first.
        """
        words = len(self.linked.question)
        allowed = np.zeros(words + len(self.linked.headers), bool)
        match self.step.slot:
            case Slot.BEGIN | Slot.LIMIT:
                allowed[:words] = True
            case Slot.END:
                allowed[self.chosen[-1] : words] = True
            case Slot.SELECTED if HEADS[self.pattern.head].star:
                allowed[words] = True
            case Slot.SELECTED | Slot.KEY:
                allowed[words:] = True
            case Slot.COLUMN:
                allowed[words:] = True
                allowed[words:][self.filled(Slot.COLUMN)] = self.ranges
        return allowed


def query_of(question: TableQuestion, partial: PartialQuery) -> Query | None:
    """Values are cut from the question by their offsets. The conditions come in the question's order.

    There is no query if the limit points at no number.
    """
    schema, filters = question.database.schema, []
    parts = (*map(partial.filled, (Slot.BEGIN, Slot.END, Slot.COLUMN)), partial.pattern.operators)
    for first, last, place, operator in sorted(zip(*parts, strict=True)):
        column = question.columns[place]
        filters.append(Filter(column, operator, literal(question.cut(first, last), schema.columns[column].kind)))
    selected, *keys = (question.columns[place] for place in partial.filled(Slot.SELECTED) + partial.filled(Slot.KEY))
    limits = [limits_in(question).get(piece) for piece in partial.filled(Slot.LIMIT)]
    if None in limits:
        return None
    limit = limits[0] if limits else 1 if HEADS[partial.pattern.head].limit else None
    return Form(selected, partial.pattern.head, tuple(filters), keys[0] if keys else None, limit).query(schema)


class BiasFeature(IntEnum):
    """A fact about a node that adds to its pointer score. Each kind of slot has a weight for each, in this order."""

    WORD_BORDER = 0
    CELL = auto()
    NESTED_CELL = auto()
    NUMBER = auto()
    COMPARED_NUMBER = auto()
    TAKEN = auto()
    NAMED = auto()
    NAMED_BEFORE = auto()
    WORD_NAMED_BEFORE = auto()
    NAMED_AFTER = auto()
    WORD_NAMED_AFTER = auto()
    NAMED_NEXT = auto()
    NUMERIC = auto()
    NEEDS_NUMERIC = auto()


def bias_features(partial: PartialQuery) -> np.ndarray:
    """[nodes, features] for the next step, each 0 or 1."""
    linked, step = partial.linked, partial.step
    features = np.zeros((len(linked.question) + len(linked.headers), len(BiasFeature)), np.float32)
    words, columns = features[: len(linked.question)], features[len(linked.question) :]
    values = list(zip(partial.filled(Slot.BEGIN), partial.filled(Slot.END), strict=False))
    operator = "=" if step.condition is None else WIDE_OPERATORS[partial.pattern.operators[step.condition]]
    compared, head = operator not in ("=", "!="), HEADS[partial.pattern.head]
    if step.slot in _ON_PIECES:
        _value_features(words, partial, values, compared)
        return features
    columns[partial.filled(Slot.COLUMN) + partial.filled(Slot.SELECTED) * (not head.star), BiasFeature.TAKEN] = 1
    for first, last, column, whole in linked.mentions:
        if whole and not any(begin <= first and last <= end for begin, end in values):
            columns[column, BiasFeature.NAMED] = 1
    if step.slot is Slot.KEY:
        compared = not head.grouped
    elif step.condition is None:
        compared = head.aggregate not in (None, "count")
        columns[linked.numeric, BiasFeature.NUMBER] = head.aggregate == "count"
    elif step.condition < len(values):
        _column_features(columns, partial, *values[-1])
    columns[linked.numeric, BiasFeature.NEEDS_NUMERIC if compared else BiasFeature.NUMERIC] = 1
    return features


def _value_features(words: np.ndarray, partial: PartialQuery, values: list[tuple[int, int]], compared: bool) -> None:
    linked = partial.linked
    begin = partial.chosen[-1] if partial.step.slot is Slot.END else None
    side = 0 if begin is None else 1
    borders = [start - side for start in linked.word_starts]  # Before the first word, -1 is the last word's end.
    words[borders, BiasFeature.WORD_BORDER] = 1
    for link in linked.cells:
        if begin in (None, link[0]):
            words[link[side], BiasFeature.CELL if link[3] else BiasFeature.NESTED_CELL] = 1
    for number in linked.numbers:
        if begin in (None, number[0]):
            words[number[side], BiasFeature.COMPARED_NUMBER if compared else BiasFeature.NUMBER] = 1
    for first, last, _, whole in linked.mentions:
        if whole:
            words[first : last + 1, BiasFeature.NAMED] = 1
    for first, last in values:
        words[first : last + 1, BiasFeature.TAKEN] = 1


def _column_features(columns: np.ndarray, partial: PartialQuery, begin: int, end: int) -> None:
    linked = partial.linked
    columns[[column for first, last, column, _ in linked.cells if (first, last) == (begin, end)], BiasFeature.CELL] = 1
    columns[linked.numeric, BiasFeature.NUMBER] = [begin, end] in linked.numbers
    before = max((last for _, last, _, _ in linked.mentions if 0 < begin - last <= NEAR + 1), default=None)
    after = min((first for first, _, _, _ in linked.mentions if 0 < first - end <= NEAR), default=None)
    for first, last, column, whole in linked.mentions:
        if last == before:
            columns[column, BiasFeature.NAMED_BEFORE if whole else BiasFeature.WORD_NAMED_BEFORE] = 1
        if first == after:
            columns[column, BiasFeature.NAMED_AFTER if whole else BiasFeature.WORD_NAMED_AFTER] = 1
            columns[column, BiasFeature.NAMED_NEXT] = first == end + 1


@dataclass
class PointerSteps:
    """S steps to be scored, which lie on P paths through the slots of B questions."""

    inputs: Tensor  # [P, T]: what the LSTM reads
    question: Tensor  # [P]
    path: Tensor  # [S]
    time: Tensor  # [S]: the last of `inputs` that the step has read
    slot: Tensor  # [S]
    allowed: Tensor  # [S, N]
    bias_features: Tensor  # [S, N, features]


def pointer_steps(paths: Sequence[Sequence[PartialQuery]], questions: Sequence[int]) -> PointerSteps:
    """The next step of every partial query. Each one of a path continues the one before it."""
    steps = [(number, partial) for number, path in enumerate(paths) for partial in path]
    return PointerSteps(
        inputs=pad([np.array(path[-1].decoder_inputs()) for path in paths]),
        question=torch.tensor(questions),
        path=torch.tensor([number for number, _ in steps]),
        time=torch.tensor([len(partial.decoder_inputs()) - 1 for _, partial in steps]),
        slot=torch.tensor([partial.step.slot.value for _, partial in steps]),
        allowed=pad([partial.allowed() for _, partial in steps]),
        bias_features=pad([bias_features(partial) for _, partial in steps]),
    )


def beam_search(
    point: Callable[[PointerSteps], Tensor], starts: Sequence[PartialQuery], questions: Sequence[int], width: int
) -> list[list[Hypothesis[PartialQuery]]]:
    """The best ways to fill each start, whose row in the batch is in `questions`. A width of one is the paper's."""

    def step(beams: list[list[Hypothesis[PartialQuery]]]) -> list[Extensions]:
        rows = [row for row, beam in zip(questions, beams, strict=True) for _ in beam]
        alive = [hypothesis for beam in beams for hypothesis in beam]
        log_probabilities = point(pointer_steps([[hypothesis.state] for hypothesis in alive], rows))
        scores, nodes = (part.tolist() for part in log_probabilities.topk(min(width, log_probabilities.shape[1])))
        return [
            [(hypothesis.score + score, node) for score, node in zip(scores[place], nodes[place], strict=True)]
            for place, hypothesis in enumerate(alive)
        ]

    search = StateSearch[PartialQuery](width, MARGIN, take=PartialQuery.choose, done=attrgetter("done"))
    return search(starts, step)
