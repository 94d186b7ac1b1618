"""Turns as the encoder's tensors: `[CLS] newest [SEP] older [SEP] * table its-columns table ... [SEP]`."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
from torch import Tensor

from zoo.errors import ConfigError
from zoo.models.layers.pretrained import Pieces
from zoo.models.layers.tensors import pad
from zoo.models.sql.star.features import NO_STATE, TABLE_KIND, TurnFeatures
from zoo.models.sql.star.graph import Graph
from zoo.models.sql.star.pruning import visible_items

WIDE_SHARE = 0.1
WIDE_FACTOR = 3


@dataclass
class TurnBatch:
    """B turns of at most L pieces and N nodes, of which the first M may be items."""

    pieces: Tensor
    """[B, L]"""
    piece_mask: Tensor
    """[B, L]"""
    piece_nodes: Tensor
    """[B, L] the node that a piece belongs to, or -1."""
    piece_roles: Tensor
    """[B, L] 0 for a separator, 1 for the first piece of a node, 2 for a later one, 3 for a piece of a state."""
    marks: Tensor
    """[B, N, MARKS_PER_NODE]"""
    node_mask: Tensor
    """[B, N]"""
    item_mask: Tensor
    """[B, M]"""
    used: Tensor
    """[B, M] label: whether the query uses the item."""
    slots: Tensor
    """[B, M] label: the class of the item's state."""


@dataclass(frozen=True)
class Sampling:
    """How training varies a turn's input. See the `schema_sample` and `state_noise` settings."""

    max_length: int
    schema_sample: int | None
    state_noise: float

    def __post_init__(self) -> None:
        if self.max_length < 64 or not 0 <= self.state_noise <= 1:
            raise ConfigError("max_length must be at least 64, and state_noise between 0 and 1.")
        if self.schema_sample is not None and self.schema_sample < 1:
            raise ConfigError("schema_sample must be at least 1, or null for the whole schema.")

    def length(self, turn: TurnFeatures) -> int:
        """About how long the turn's input will be."""
        return turn.history_length + min(turn.schema_length, self.schema_sample or self.max_length)

    def graphs(
        self, turns: Sequence[TurnFeatures], required: Sequence[Collection[int]], rng: np.random.Generator
    ) -> list[Graph]:
        """The graphs of one batch. Now and then its schemas are sampled wider, so that long inputs stay familiar."""
        sample = (self.schema_sample or self.max_length) * (WIDE_FACTOR if rng.random() < WIDE_SHARE else 1)
        graphs = []
        for turn, needed in zip(turns, required, strict=True):
            turn = _disturbed(turn, rng) if rng.random() < self.state_noise else turn
            budget = min(sample, self.max_length - turn.history_length)
            graphs.append(Graph(turn, visible_items(turn, budget, needed, rng)))
        return graphs


def _disturbed(turn: TurnFeatures, rng: np.random.Generator) -> TurnFeatures:
    """The turn after a previous query that is absent, or wrong in one column, as a predicted one may be."""
    filled = [item for item, state in enumerate(turn.states) if state]
    if not filled or rng.random() < 0.5:
        return replace(turn, states=[[] for _ in turn.states], previous=[])
    wrong = int(rng.choice(filled))
    others = [item for item, kind in enumerate(turn.kinds) if kind != TABLE_KIND and turn.owners[item] in turn.previous]
    other, states = int(rng.choice(others or [wrong])), list(turn.states)
    states[wrong], states[other] = states[other], states[wrong]
    tables = [item for item in turn.previous if turn.kinds[item] == TABLE_KIND]
    return replace(turn, states=states, previous=tables + [item for item, state in enumerate(states) if state])


def turn_batch(graphs: Sequence[Graph], pieces: Pieces, rng: np.random.Generator | None = None) -> TurnBatch:
    """Pad some turns into a batch. With `rng`, as in training, tables and columns stand in a random order."""
    rows = [_sequence(graph, pieces, rng) for graph in graphs]
    return TurnBatch(
        pieces=pad([row[0] for row in rows], pieces.pad),
        piece_mask=pad([np.ones(row.shape[1], dtype=bool) for row in rows]),
        piece_nodes=pad([row[1] for row in rows], -1),
        piece_roles=pad([row[2] for row in rows]),
        marks=pad([graph.marks() for graph in graphs]),
        node_mask=pad([np.ones(graph.size, dtype=bool) for graph in graphs]),
        item_mask=pad([np.ones(len(graph.items), dtype=bool) for graph in graphs]),
        used=pad([np.isin(graph.items, graph.turn.used) for graph in graphs]),
        slots=pad([np.array(g.turn.slots or [NO_STATE] * len(g.node_of))[g.items] for g in graphs], NO_STATE),
    )


def _sequence(graph: Graph, pieces: Pieces, rng: np.random.Generator | None) -> np.ndarray:
    """[3, L]: each piece, its node and its role."""
    turn, count = graph.turn, len(graph.items)
    separator = (pieces.sep, -1, 0)
    sequence = [(pieces.cls, -1, 0)]
    for position, word in enumerate(turn.words):
        if position and turn.ages[position] != turn.ages[position - 1]:
            sequence.append(separator)
        sequence += [(piece, count + position, 2 if later else 1) for later, piece in enumerate(word)]
    sequence.append(separator)
    ranks = np.arange(count) if rng is None else np.concatenate([[0], 1 + rng.permutation(count - 1)])
    for node in np.lexsort((ranks, graph.kinds != TABLE_KIND, ranks[graph.owners])):
        item = graph.items[node]
        sequence += [(piece, node, 2 if later else 1) for later, piece in enumerate(turn.names[item])]
        sequence += [(piece, node, 3) for piece in turn.states[item]]
    return np.array([*sequence, separator]).T
