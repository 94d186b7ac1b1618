"""The parser's featurizer: turns with the actions that write their queries."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from torch import Tensor

from zoo.data.sql.examples import Conversation
from zoo.errors import QueryError
from zoo.models.layers.tensors import pad
from zoo.models.sql.star.actions import RULE, RULES
from zoo.models.sql.star.features import TurnFeatures
from zoo.models.sql.star.featurizer import TurnFeaturizer
from zoo.models.sql.star.graph import Graph
from zoo.models.sql.star.inputs import TurnBatch, turn_batch
from zoo.models.sql.star.lines import LineGraph, line_graph
from zoo.models.sql.star.oracle import derive

START = RULE["start"]


@dataclass
class ParserFeatures:
    """A turn, and for each step its place, its options, the right ones and the one taken."""

    turn: TurnFeatures
    places: list[list[int]]
    options: list[list[int]]
    right: list[list[int]]
    taken: list[int]


@dataclass
class ParserBatch:
    """B turns of at most T steps over A actions."""

    turns: TurnBatch
    relations: Tensor
    """[B, N, N]"""
    lines: LineGraph | None
    before: Tensor
    """[B, T] the action before each step."""
    places: Tensor
    """[B, T, 3]"""
    allowed: Tensor
    """[B, T, A]"""
    right: Tensor
    """[B, T, A]"""


def action_slots(graph: Graph) -> np.ndarray:
    """For each action of the grammar, the decoder's output that scores it. START stands in for a pruned item."""
    items = np.where(graph.node_of < 0, START, len(RULES) + graph.node_of)
    return np.concatenate([np.arange(len(RULES)), items, len(RULES) + np.arange(len(graph.items), graph.size)])


class ParserFeaturizer(TurnFeaturizer):
    """One set of features per turn. A turn whose query lies outside the grammar has none."""

    features: type = ParserFeatures

    def encode(self, example: Conversation) -> list[ParserFeatures]:
        """Precompute each step's mask, so that teacher forcing is one pass."""
        encoded = []
        for turn in self.labelled_turns(example):
            try:
                steps, _ = derive(turn.query, turn.space)
            except QueryError:
                continue
            places, options = [s.choice.place for s in steps], [list(s.choice.options) for s in steps]
            encoded.append(
                ParserFeatures(turn.features, places, options, [list(s.right) for s in steps], [s.taken for s in steps])
            )
        return encoded

    def left_out(self, example: Conversation, encoded: Sequence[ParserFeatures]) -> int:
        """The turns without features."""
        return len(example.turns) - len(encoded)

    def bucket(self, features: ParserFeatures) -> int:
        """The input's length."""
        return self.sampling.length(features.turn)

    def relations(self, graphs: Sequence[Graph]) -> tuple[Tensor, LineGraph | None]:
        """The relations [B, N, N] of some turns, and their line graph if the model reads one."""
        each = [graph.relations() for graph in graphs]
        return pad(each), line_graph(each) if self.settings["line_graph"] else None

    def collate(self, features: Sequence[ParserFeatures], rng: np.random.Generator) -> ParserBatch:
        """Sample each turn's schema, and number its actions accordingly."""
        graphs = self.sampling.graphs([each.turn for each in features], [_pointed_at(each) for each in features], rng)
        slots = [action_slots(graph) for graph in graphs]
        rows = list(zip(features, slots, strict=True))
        relations, lines = self.relations(graphs)
        return ParserBatch(
            turns=turn_batch(graphs, self.pieces, rng),
            relations=relations,
            lines=lines,
            before=pad([own[[START, *each.taken[:-1]]] for each, own in rows]),
            places=pad([np.array(each.places) for each in features]),
            allowed=pad([_mask(each.options, own) for each, own in rows]),
            right=pad([_mask(each.right, own) for each, own in rows]),
        )


def _pointed_at(features: ParserFeatures) -> set[int]:
    nodes = {action - len(RULES) for action in features.taken}
    return {node for node in nodes if 0 <= node < len(features.turn.names)} | set(features.turn.used)


def _mask(steps: list[list[int]], slots: np.ndarray) -> np.ndarray:
    mask = np.zeros((len(steps), slots.max() + 1), dtype=bool)
    for row, actions in zip(mask, steps, strict=True):
        row[slots[actions]] = True
    mask[:, START] = False
    return mask
