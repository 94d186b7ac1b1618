"""The encoder's input: [CLS] keywords [SEP] question [SEP] headers, with binary features for feature embeddings."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum, auto

import numpy as np
from torch import Tensor

from zoo.models.components.single_table.linking import LinkedInput
from zoo.models.layers.pretrained import Pieces
from zoo.models.layers.tensors import pad


class InputFeature(IntEnum):
    """A fact about a piece of the question, or about a header. Stored embeddings follow this order."""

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


def input_features(linked: LinkedInput) -> np.ndarray:
    """[question pieces + columns, features], each 0 or 1."""
    features = np.zeros((len(linked.question) + len(linked.headers), len(InputFeature)), np.float32)
    words, columns = features[: len(linked.question)], features[len(linked.question) :]
    words[linked.capitals, InputFeature.CAPITAL] = 1
    columns[:, InputFeature.HEADER] = columns[linked.numeric, InputFeature.NUMERIC] = 1
    for first, last in linked.numbers:
        words[first : last + 1, InputFeature.NUMBER] = 1
    earliest = min((first for first, _, _, whole in linked.mentions if whole), default=None)
    for first, last, column, whole in linked.mentions:
        words[first : last + 1, InputFeature.NAMES_HEADER if whole else InputFeature.NAMES_HEADER_WORD] = 1
        columns[column, InputFeature.NAMED if whole else InputFeature.WORD_NAMED] = 1
        if whole and first == earliest:
            columns[column, InputFeature.NAMED_FIRST] = 1
        if whole and column in linked.numeric:
            words[first : last + 1, InputFeature.NAMES_NUMERIC_HEADER] = 1
    for first, last, column, whole in linked.cells:
        words[first : last + 1, InputFeature.IN_CELL if whole else InputFeature.IN_NESTED_CELL] = 1
        columns[column, InputFeature.HOLDS_CELL if whole else InputFeature.HOLDS_NESTED_CELL] = 1
        if whole:
            words[first, InputFeature.STARTS_CELL] = words[last, InputFeature.ENDS_CELL] = 1
            if column in linked.numeric:
                words[first : last + 1, InputFeature.IN_NUMERIC_CELL] = 1
            if sum(link[:2] == [first, last] for link in linked.cells) == 1:
                columns[column, InputFeature.HOLDS_CELL_ALONE] = 1
    return features


@dataclass
class Inputs:
    """A batch. The N nodes, at which a decoder may point, are the question's pieces and then the columns."""

    pieces: Tensor  # [B, L]
    mask: Tensor  # [B, L]
    segments: Tensor  # [B, L]: 1 in the headers
    piece_features: Tensor  # [B, L, features]
    keywords: Tensor  # [keywords]: the first piece of each
    nodes: Tensor  # [B, N, L]: the weights that average a node's pieces
    node_features: Tensor  # [B, N, features]
    is_word: Tensor  # [B, N]
    is_column: Tensor  # [B, N]


class InputLayout:
    """Where everything stands in the input.

    A header is represented by its first piece, and a blank one by its [SEP]. `packed` headers have no [SEP] between
    them, since a feature shows where each starts, and each is the mean of its pieces.
    """

    def __init__(self, pieces: Pieces, keywords: Sequence[str], packed: bool) -> None:
        self.pieces = pieces
        self.packed = packed
        self.prefix = [pieces.cls]
        self.keywords = []
        for keyword in keywords:
            self.keywords.append(len(self.prefix))
            self.prefix += [*pieces(keyword), pieces.sep]

    def length(self, linked: LinkedInput) -> int:
        """How many pieces a question's input has."""
        return len(self.prefix) + len(linked.question) + 1 + sum(map(len, map(self._closed, linked.headers)))

    def _closed(self, header: list[int]) -> list[int]:
        return header if self.packed and header else [*header, self.pieces.sep]

    def batch(self, questions: Sequence[LinkedInput]) -> Inputs:
        """The padded input."""
        rows = map(self._arrays, questions)
        pieces, segments, piece_features, nodes, node_features, is_word = zip(*rows, strict=True)
        return Inputs(
            pieces=pad(pieces, self.pieces.pad),
            mask=pad([np.ones(len(row), bool) for row in pieces]),
            segments=pad(segments),
            piece_features=pad(piece_features),
            keywords=pad([np.array(self.keywords, np.int64)])[0],
            nodes=pad(nodes),
            node_features=pad(node_features),
            is_word=pad(is_word),
            is_column=pad([~row for row in is_word]),
        )

    def _arrays(self, linked: LinkedInput) -> tuple[np.ndarray, ...]:
        length, words, features = self.length(linked), len(linked.question), input_features(linked)
        pieces = [*self.prefix, *linked.question, self.pieces.sep]
        segments = (np.arange(length) >= len(pieces)).astype(np.int64)
        nodes = np.zeros((len(features), length), np.float32)
        piece_features = np.zeros((length, len(InputFeature)), np.float32)
        places = np.arange(words) + len(self.prefix)
        nodes[np.arange(words), places], piece_features[places] = 1, features[:words]
        for node, header in enumerate(linked.headers, words):
            first = len(pieces)
            pieces += self._closed(header)
            count = len(pieces) - first if self.packed else 1
            nodes[node, first : first + count], piece_features[first : len(pieces)] = 1 / count, features[node]
            piece_features[first, InputFeature.STARTS_HEADER] = 1
        return np.array(pieces), segments, piece_features, nodes, features, np.arange(len(features)) < words
