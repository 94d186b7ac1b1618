"""Filling a pattern: the grounder's steps, and what each may point at."""

from dataclasses import dataclass, replace
from enum import Enum
from functools import cache
from typing import Self

import numpy as np

from zoo.models.sql.sqar.inputs import ELEMENTS
from zoo.models.sql.sqar.reading import Reading
from zoo.sql.patterns import AGGREGATES, Pattern

SELECT, WHERE, AND, START = map(ELEMENTS.index, ("select", "where", "and", "start"))


class Slot(Enum):
    """What a step points at: the selected column, a condition's column, or an end of its value."""

    SELECTED, COLUMN, BEGIN, END = range(4)


@dataclass(frozen=True)
class Step:
    """A slot of a pattern, with the elements that the pattern forces before it."""

    forced: tuple[int, ...]
    slot: Slot
    condition: int | None = None


@cache
def plan(pattern: Pattern, values_first: bool) -> tuple[Step, ...]:
    """The steps in the order of the SQL, or each value before its column and the selected column last."""
    steps = []
    for number, operator in enumerate(pattern.operators):
        joint, element = AND if number else WHERE, len(AGGREGATES) + operator
        if values_first:
            steps += [((joint, element), Slot.BEGIN, number), ((), Slot.END, number), ((), Slot.COLUMN, number)]
        else:
            steps += [((joint,), Slot.COLUMN, number), ((element,), Slot.BEGIN, number), ((), Slot.END, number)]
    conditions, selected = [Step(*step) for step in steps], Step((SELECT, pattern.aggregate), Slot.SELECTED)
    first, *rest = [*conditions, selected] if values_first else [selected, *conditions]
    return (replace(first, forced=(START, *first.forced)), *rest)


@dataclass(frozen=True)
class Filling:
    """A pattern, and the nodes that its first slots have been given."""

    reading: Reading
    pattern: Pattern
    steps: tuple[Step, ...]
    chosen: tuple[int, ...] = ()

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
        first = 0 if slot in (Slot.BEGIN, Slot.END) else len(self.reading.question)
        return [node - first for step, node in zip(self.steps, self.chosen, strict=False) if step.slot is slot]

    def fed(self) -> list[int]:
        """What the LSTM has read when it points next. The elements are numbered before the nodes."""
        fed: list[int] = []
        for step, node in zip(self.steps, self.chosen, strict=False):
            fed += [*step.forced, len(ELEMENTS) + node]
        return [*fed, *self.step.forced]

    def allowed(self) -> np.ndarray:
        """The nodes that the next step may point at.

        These are the paper's constraints: only columns and values are chosen, a value is a span of the question, and
        no column stands twice in WHERE.
        """
        words = len(self.reading.question)
        allowed = np.zeros(words + len(self.reading.headers), bool)
        match self.step.slot:
            case Slot.BEGIN:
                allowed[:words] = True
            case Slot.END:
                allowed[self.chosen[-1] : words] = True
            case Slot.SELECTED:
                allowed[words:] = True
            case Slot.COLUMN:
                allowed[words:] = True
                allowed[words:][self.filled(Slot.COLUMN)] = False
        return allowed
