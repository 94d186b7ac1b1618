"""What is known about each piece of the input apart from its text."""

from enum import IntEnum, auto

import numpy as np

from zoo.models.sql.sqar.reading import Reading


class Mark(IntEnum):
    """A fact about a piece of the question, or about a header."""

    CAPITAL = 0
    NUMBER = auto()
    NAMES_HEADER = auto()
    NAMES_HEADER_WORD = auto()
    NAMES_NUMERIC_HEADER = auto()
    STARTS_CELL = auto()
    IN_CELL = auto()
    ENDS_CELL = auto()
    IN_NESTED_CELL = auto()
    IN_NUMERIC_CELL = auto()
    HEADER = auto()
    STARTS_HEADER = auto()
    NUMERIC = auto()
    NAMED = auto()
    NAMED_FIRST = auto()
    WORD_NAMED = auto()
    HOLDS_CELL = auto()
    HOLDS_CELL_ALONE = auto()
    HOLDS_NESTED_CELL = auto()


def marks_of(reading: Reading) -> np.ndarray:
    """[question pieces + columns, marks], each 0 or 1."""
    marks = np.zeros((len(reading.question) + len(reading.headers), len(Mark)), np.float32)
    words, columns = marks[: len(reading.question)], marks[len(reading.question) :]
    words[reading.capitals, Mark.CAPITAL] = columns[:, Mark.HEADER] = columns[reading.numeric, Mark.NUMERIC] = 1
    for first, last in reading.numbers:
        words[first : last + 1, Mark.NUMBER] = 1
    earliest = min((first for first, _, _, whole in reading.mentions if whole), default=None)
    for first, last, column, whole in reading.mentions:
        words[first : last + 1, Mark.NAMES_HEADER if whole else Mark.NAMES_HEADER_WORD] = 1
        columns[column, Mark.NAMED if whole else Mark.WORD_NAMED] = 1
        if whole and first == earliest:
            columns[column, Mark.NAMED_FIRST] = 1
        if whole and column in reading.numeric:
            words[first : last + 1, Mark.NAMES_NUMERIC_HEADER] = 1
    for first, last, column, whole in reading.cells:
        words[first : last + 1, Mark.IN_CELL if whole else Mark.IN_NESTED_CELL] = 1
        columns[column, Mark.HOLDS_CELL if whole else Mark.HOLDS_NESTED_CELL] = 1
        if whole:
            words[first, Mark.STARTS_CELL] = words[last, Mark.ENDS_CELL] = 1
            if column in reading.numeric:
                words[first : last + 1, Mark.IN_NUMERIC_CELL] = 1
            if sum(link[:2] == [first, last] for link in reading.cells) == 1:
                columns[column, Mark.HOLDS_CELL_ALONE] = 1
    return marks
