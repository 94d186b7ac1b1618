"""SQAR's three parts, the abstractor, the retriever and the grounder, and our operator counter and control."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from zoo.models.components.nearest_neighbours import NearestNeighbours
from zoo.models.components.single_table.inputs import InputFeature, Inputs
from zoo.models.layers.pretrained import PretrainedEncoder
from zoo.models.layers.tensors import masked
from zoo.models.sql.sqar.decoding import ELEMENTS, WIDE_ELEMENTS, WIKISQL_SLOTS, BiasFeature, PointerSteps, Slot
from zoo.models.sql.sqar.features import IndexEntry
from zoo.sql.patterns import (
    AGGREGATES,
    HEADS,
    OPERATOR_SETS,
    OPERATORS,
    PATTERNS,
    WIDE_OPERATOR_SETS,
    WIDE_OPERATORS,
    WIDE_PATTERNS,
    Pattern,
)


@dataclass
class Abstraction:
    """What the abstractor makes of a batch."""

    syntax: Tensor  # [B, syntax size]: q, for retrieval
    lexical: Tensor  # [B, lexical size]: g, for grounding
    elements: Tensor  # [B, 14 or 0, width]
    nodes: Tensor  # [B, N, width]


class Abstractor(nn.Module):
    """[q; g] = W h_CLS + b. With `marks`, feature embeddings are added before the encoder and after it."""

    def __init__(self, encoder: PretrainedEncoder, syntax_size: int, lexical_size: int, marks: bool) -> None:
        super().__init__()
        self.encoder = encoder
        self.sizes = [syntax_size, lexical_size]
        self.projection = nn.Linear(encoder.width, syntax_size + lexical_size)
        self.marks = nn.Parameter(torch.zeros(2, len(InputFeature), encoder.width)) if marks else None

    def forward(self, inputs: Inputs) -> Abstraction:
        """Encode a batch."""
        extra = None if self.marks is None else inputs.piece_features @ self.marks[0]
        states = self.encoder(inputs.pieces, inputs.mask, extra, inputs.segments)
        nodes = inputs.nodes @ states
        if self.marks is not None:
            nodes = nodes + inputs.node_features @ self.marks[1]
        syntax, lexical = self.projection(states[:, 0]).float().split(self.sizes, -1)
        return Abstraction(syntax, lexical, states[:, inputs.keywords], nodes)


@dataclass
class Guesses:
    """What the operator counter is trained to predict."""

    operators: (
        Tensor  # [B, N, operators + 1]: logits of the operator whose value starts at a piece, or that a column is under
    )
    selected: Tensor  # [B, N]: logits of the selected column


class OperatorCounter(nn.Module):
    """Adds the likely selected column to the first half of q, and the count of each likely operator to the second.

    The [CLS] vector alone needs many examples to learn to count conditions, and which column decides the aggregate.
    """

    def __init__(self, width: int, size: int, dropout: float, wide: bool = False) -> None:
        super().__init__()
        half, heads, operators = (
            size // 2,
            len(HEADS if wide else AGGREGATES),
            len(WIDE_OPERATORS if wide else OPERATORS),
        )
        self.guess = nn.Sequential(nn.Dropout(dropout), nn.Linear(width, 128), nn.GELU(), nn.Linear(128, operators + 2))
        self.focus = nn.Sequential(nn.Dropout(dropout), nn.Linear(2 * width, half))
        self.aggregates = nn.Parameter(torch.randn(heads, half) * 3 / half**0.5)
        self.operators = nn.Parameter(torch.randn(operators, half) * 10 / half**0.5)
        sets = WIDE_OPERATOR_SETS if wide else OPERATOR_SETS
        counts = [[used.count(operator) for operator in range(operators)] for used in sets]
        self.counts: Tensor
        self.register_buffer("counts", torch.tensor(counts, dtype=torch.float32), persistent=False)

    def forward(self, abstraction: Abstraction, inputs: Inputs) -> tuple[Tensor, Guesses]:
        """The new q. Conditions are counted at their values, which is surer than at their columns."""
        guesses = self.guess(abstraction.nodes).float()
        operators, selected = guesses[..., :-1], masked(guesses[..., -1], inputs.is_column)
        counts = (operators.softmax(-1)[..., :-1] * inputs.is_word[..., None]).sum(1)
        weights = torch.stack([selected.softmax(-1), inputs.is_word / inputs.is_word.sum(1, keepdim=True)], 1)
        focus = self.focus((weights @ abstraction.nodes).flatten(1))
        syntax = abstraction.syntax + torch.cat([focus.float(), (counts.detach() @ self.operators).float()], -1)
        return syntax, Guesses(operators, selected)

    def anchors(self) -> tuple[Tensor, Tensor]:
        """A point in the first half for each head, and one in the second for each set of operators."""
        return self.aggregates, (self.counts @ self.operators).float()


@dataclass(frozen=True)
class Vote:
    """A pattern, its share of the vote, and the stored questions that voted for it, the nearest first."""

    pattern: Pattern
    share: float
    voters: tuple[str, ...]


def vote(nearest: Sequence[tuple[float, IndexEntry]], temperature: float | None) -> list[Vote]:
    """The patterns of (distance, entry) pairs, nearest first, by their votes. A tie goes to the nearest member.

    Each entry has one vote, or with a temperature exp(-distance / temperature).
    """
    weights: dict[int, float] = defaultdict(float)
    voters: dict[int, list[str]] = defaultdict(list)
    for distance, entry in nearest:
        weights[entry["pattern"]] += math.exp((nearest[0][0] - distance) / temperature) if temperature else 1
        voters[entry["pattern"]].append(entry["question"])
    total = sum(weights.values())
    ranked = sorted(weights, key=lambda pattern: -weights[pattern])
    return [Vote(WIDE_PATTERNS[pattern], weights[pattern] / total, tuple(voters[pattern])) for pattern in ranked]


class Retriever(nn.Module):
    """Holds a vector for each of the first stored entries. They are saved with the weights, and stay on the CPU."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.set_extra_state(torch.empty(0, size, device="cpu"))

    def get_extra_state(self) -> Tensor:
        """The vectors. Unlike a buffer's, their number need not be known before they are loaded."""
        return self.vectors

    def set_extra_state(self, state: Tensor) -> None:
        """Replace the vectors."""
        self.vectors = state.cpu()
        self._neighbours: NearestNeighbours | None = None

    def clear(self) -> None:
        """Forget the vectors, because the weights that made them are changing."""
        self.set_extra_state(self.vectors.new_empty(0, self.vectors.shape[1]))

    def extend(self, vectors: Tensor) -> None:
        """Take the vectors of the next entries."""
        self.set_extra_state(torch.cat([self.vectors, vectors.cpu()]))

    def votes(
        self, syntax: Tensor, columns: list[int], entries: list[IndexEntry], count: int, temperature: float | None
    ) -> list[list[Vote]]:
        """For each question, the voted patterns that have no more conditions than its table has columns.

        If none of the `count` nearest entries has such a pattern, all entries are searched.
        """
        neighbours = self._neighbours = self._neighbours or NearestNeighbours(self.vectors)

        def fitting(row: int, distances: np.ndarray, places: np.ndarray) -> list[Vote]:
            nearest = [(float(d), entries[p]) for d, p in zip(distances, places, strict=True) if p >= 0]
            fit = [(d, entry) for d, entry in nearest if len(WIDE_PATTERNS[entry["pattern"]].operators) <= columns[row]]
            return vote(fit[:count], temperature)

        queries = syntax.cpu().contiguous()
        return [
            fitting(row, *near) or fitting(row, *(far[0] for far in neighbours.search(queries[[row]], len(entries))))
            for row, near in enumerate(zip(*neighbours.search(queries, count), strict=True))
        ]


class PatternClassifier(nn.Module):
    """The control for the retriever. As in SQLova, the aggregate and the conditions each have a softmax."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.logits = nn.Linear(size, len(AGGREGATES) + len(OPERATOR_SETS))

    def forward(self, syntax: Tensor) -> Tensor:
        """The logits [B, 210] of the patterns."""
        aggregates, operators = self.logits(syntax).float().split([len(AGGREGATES), len(OPERATOR_SETS)], -1)
        return (aggregates[:, :, None] + operators[:, None]).flatten(1)

    def votes(self, syntax: Tensor, columns: list[int]) -> list[list[Vote]]:
        """For each question, the patterns that have no more conditions than its table has columns, likeliest first."""
        unfit = torch.tensor([len(pattern.operators) for pattern in PATTERNS]) > torch.tensor(columns)[:, None]
        ranked = self(syntax).cpu().masked_fill(unfit, -torch.inf).softmax(-1).sort(descending=True)
        return [
            [Vote(PATTERNS[number], share, ()) for share, number in zip(shares, order, strict=True) if share]
            for shares, order in zip(*(part.tolist() for part in ranked), strict=True)
        ]


@dataclass
class GrounderMemory:
    """What the grounder computes once for each question."""

    inputs: Tensor  # [B, elements + N, size]
    keys: Tensor  # [B, N, size]
    state: Tensor  # [2, B, size]


class Grounder(nn.Module):
    """An LSTM pointer network that fills the slots of any pattern. Node i scores v . tanh(A e_i + B h_t).

    The LSTM starts from g, and reads each element or node that is taken. `cues` are the weights of the pointer bias.
    """

    def __init__(
        self, width: int, size: int, dropout: float, learn_elements: bool, pointer_bias: bool, wide: bool = False
    ) -> None:
        super().__init__()
        self.elements = nn.Parameter(torch.randn(len(ELEMENTS), width) / 2) if learn_elements else None
        self.dropout = nn.Dropout(dropout)
        self.input = nn.Linear(width, size)
        self.lstm = nn.LSTM(size, size, batch_first=True)
        self.key = nn.Linear(width, size, bias=False)
        self.query = nn.Linear(size, size)
        self.score = nn.Linear(size, 1, bias=False)
        slots, further = len(Slot) if wide else WIKISQL_SLOTS, len(WIDE_ELEMENTS) - len(ELEMENTS)
        self.cues = nn.Parameter(torch.zeros(slots, len(BiasFeature))) if pointer_bias else None
        self.wide_elements = nn.Parameter(torch.randn(further, width) / 2) if wide else None

    def remember(self, abstraction: Abstraction) -> GrounderMemory:
        """Project the encoder's vectors."""
        nodes = self.dropout(abstraction.nodes)
        elements = abstraction.elements if self.elements is None else self.elements.expand(len(nodes), -1, -1)
        if self.wide_elements is not None:
            elements = torch.cat([elements, self.wide_elements.expand(len(nodes), -1, -1)], 1)
        # The nodes have the same numbers in both languages.
        elements = functional.pad(elements, (0, 0, 0, len(WIDE_ELEMENTS) - elements.shape[1]))
        state = abstraction.lexical.unflatten(-1, (2, -1)).transpose(0, 1)
        return GrounderMemory(self.input(torch.cat([elements, nodes], 1)), self.key(nodes), state)

    def forward(self, memory: GrounderMemory, steps: PointerSteps) -> Tensor:
        """[S, N] log-probabilities."""
        hidden, cell = memory.state[:, steps.question].split(1)
        with torch.autocast(hidden.device.type, enabled=False):
            read, _ = self.lstm(memory.inputs[steps.question[:, None], steps.inputs].float(), (hidden, cell))
        query = self.query(self.dropout(read[steps.path, steps.time]))
        keys = memory.keys[steps.question[steps.path], : steps.allowed.shape[1]]
        scores = self.score(torch.tanh(keys + query[:, None])).squeeze(-1).float()
        if self.cues is not None:
            scores = scores + (steps.bias_features * self.cues[steps.slot, None]).sum(-1)
        return masked(scores, steps.allowed).log_softmax(-1)
