"""Facts about each node that depend on the slots filled so far. They add to the pointer's scores directly."""

from enum import IntEnum, auto

import numpy as np

from zoo.models.sql.sqar.filling import Filling, Slot
from zoo.sql.patterns import COUNT, EQUALS, NO_AGGREGATE

NEAR = 4
"""How many pieces may stand between a header's mention and its value, as in "Goals is more than 3"."""


class Cue(IntEnum):
    """Each kind of slot has its own weight for each cue."""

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


def cues_of(filling: Filling) -> np.ndarray:
    """[nodes, cues] for the next step, each 0 or 1."""
    reading, step = filling.reading, filling.step
    cues = np.zeros((len(reading.question) + len(reading.headers), len(Cue)), np.float32)
    words, columns = cues[: len(reading.question)], cues[len(reading.question) :]
    values = list(zip(filling.filled(Slot.BEGIN), filling.filled(Slot.END), strict=False))
    compared = step.condition is not None and filling.pattern.operators[step.condition] != EQUALS
    if step.slot in (Slot.BEGIN, Slot.END):
        _value_cues(words, filling, values, compared)
        return cues
    columns[filling.filled(Slot.COLUMN) + filling.filled(Slot.SELECTED), Cue.TAKEN] = 1
    for first, last, column, whole in reading.mentions:
        if whole and not any(begin <= first and last <= end for begin, end in values):
            columns[column, Cue.NAMED] = 1
    if step.condition is None:
        counted = filling.pattern.aggregate == COUNT
        compared = filling.pattern.aggregate not in (NO_AGGREGATE, COUNT)
        columns[reading.numeric, Cue.NUMBER] = counted
    elif step.condition < len(values):
        _column_cues(columns, filling, *values[-1])
    columns[reading.numeric, Cue.NEEDS_NUMERIC if compared else Cue.NUMERIC] = 1
    return cues


def _value_cues(words: np.ndarray, filling: Filling, values: list[tuple[int, int]], compared: bool) -> None:
    reading = filling.reading
    begin = filling.chosen[-1] if filling.step.slot is Slot.END else None
    side = 0 if begin is None else 1
    borders = [start - side for start in reading.word_starts]  # Before the first word, -1 is the last word's end.
    words[borders, Cue.WORD_BORDER] = 1
    for link in reading.cells:
        if begin in (None, link[0]):
            words[link[side], Cue.CELL if link[3] else Cue.NESTED_CELL] = 1
    for number in reading.numbers:
        if begin in (None, number[0]):
            words[number[side], Cue.COMPARED_NUMBER if compared else Cue.NUMBER] = 1
    for first, last, _, whole in reading.mentions:
        if whole:
            words[first : last + 1, Cue.NAMED] = 1
    for first, last in values:
        words[first : last + 1, Cue.TAKEN] = 1


def _column_cues(columns: np.ndarray, filling: Filling, begin: int, end: int) -> None:
    reading = filling.reading
    columns[[column for first, last, column, _ in reading.cells if (first, last) == (begin, end)], Cue.CELL] = 1
    columns[reading.numeric, Cue.NUMBER] = [begin, end] in reading.numbers
    before = max((last for _, last, _, _ in reading.mentions if 0 < begin - last <= NEAR + 1), default=None)
    after = min((first for first, _, _, _ in reading.mentions if 0 < first - end <= NEAR), default=None)
    for first, last, column, whole in reading.mentions:
        if last == before:
            columns[column, Cue.NAMED_BEFORE if whole else Cue.WORD_NAMED_BEFORE] = 1
        if first == after:
            columns[column, Cue.NAMED_AFTER if whole else Cue.WORD_NAMED_AFTER] = 1
            columns[column, Cue.NAMED_NEXT] = first == end + 1
