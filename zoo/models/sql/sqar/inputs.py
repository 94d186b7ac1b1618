"""Readings as the encoder's input: [CLS] elements [SEP] question [SEP] headers, each closed by [SEP]."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from torch import Tensor

from zoo.models.layers.pretrained import Pieces
from zoo.models.layers.tensors import pad
from zoo.models.sql.sqar.marks import Mark, marks_of
from zoo.models.sql.sqar.reading import Reading

ELEMENTS = (
    *("none", "max", "min", "count", "sum", "average"),
    *("equal", "greater than", "less than"),
    *("select", "where", "and", "start", "end"),
)
"""The SQL elements in English: the aggregates and the operators, in the order of their ids, then the keywords."""


@dataclass
class Inputs:
    """A batch of readings. The nodes, at which the grounder points, are the question's pieces and then the columns."""

    pieces: Tensor  # [B, L]
    mask: Tensor  # [B, L]
    segments: Tensor  # [B, L]: 1 in the headers
    piece_marks: Tensor  # [B, L, marks]
    elements: Tensor  # [14]: the first piece of each element, or [0] without them
    nodes: Tensor  # [B, N, L]: the weights that average a node's pieces
    node_marks: Tensor  # [B, N, marks]
    is_word: Tensor  # [B, N]
    is_column: Tensor  # [B, N]


class Layout:
    """Where everything stands in the input.

    A header is represented by its first piece, and a blank one by its [SEP]. `packed` headers have no [SEP] between
    them, since a mark shows where each starts, and each is the mean of its pieces.
    """

    def __init__(self, pieces: Pieces, elements: bool, packed: bool) -> None:
        self.pieces = pieces
        self.packed = packed
        self.prefix = [pieces.cls]
        self.elements = []
        for element in ELEMENTS if elements else ():
            self.elements.append(len(self.prefix))
            self.prefix += [*pieces(element), pieces.sep]

    def length(self, reading: Reading) -> int:
        """How many pieces a reading's input has."""
        return len(self.prefix) + len(reading.question) + 1 + sum(len(self._closed(each)) for each in reading.headers)

    def _closed(self, header: list[int]) -> list[int]:
        return header if self.packed and header else [*header, self.pieces.sep]

    def batch(self, readings: Sequence[Reading]) -> Inputs:
        """The padded input."""
        pieces, segments, piece_marks, nodes, node_marks, is_word = zip(*map(self._one, readings), strict=True)
        return Inputs(
            pieces=pad(pieces, self.pieces.pad),
            mask=pad([np.ones(len(each), bool) for each in pieces]),
            segments=pad(segments),
            piece_marks=pad(piece_marks),
            elements=pad([np.array(self.elements, np.int64)])[0],
            nodes=pad(nodes),
            node_marks=pad(node_marks),
            is_word=pad(is_word),
            is_column=pad([~each for each in is_word]),
        )

    def _one(self, reading: Reading) -> tuple[np.ndarray, ...]:
        length, words, marks = self.length(reading), len(reading.question), marks_of(reading)
        pieces = [*self.prefix, *reading.question, self.pieces.sep]
        segments = (np.arange(length) >= len(pieces)).astype(np.int64)
        nodes, piece_marks = np.zeros((len(marks), length), np.float32), np.zeros((length, len(Mark)), np.float32)
        places = np.arange(words) + len(self.prefix)
        nodes[np.arange(words), places], piece_marks[places] = 1, marks[:words]
        for node, header in enumerate(reading.headers, words):
            first = len(pieces)
            pieces += self._closed(header)
            count = len(pieces) - first if self.packed else 1
            nodes[node, first : first + count], piece_marks[first : len(pieces)] = 1 / count, marks[node]
            piece_marks[first, Mark.STARTS_HEADER] = 1
        return np.array(pieces), segments, piece_marks, nodes, marks, np.arange(len(marks)) < words
