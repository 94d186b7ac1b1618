"""LGESQL's layers (Cao et al., 2021): attention over the nodes, and over the edges in their line graph."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from zoo.models.components.grammar_parser.graph import LINK_RELATIONS, Relation
from zoo.models.layers.tensors import masked

_LINKS = [relation for relations in LINK_RELATIONS.values() for relation in relations]
_ONE_HOP = [
    *(Relation.ONE_BEFORE, Relation.ONE_AFTER, Relation.REFERS_TO, Relation.REFERRED_BY),
    *(Relation.COLUMN_OF, Relation.HAS_COLUMN, Relation.KEY_OF, Relation.HAS_KEY, *_LINKS),
]


@dataclass
class LineGraph:
    """E edges, each of which brings its source to its target. Nodes are numbered through a batch of [B, N]."""

    sources: Tensor
    """[E]"""
    targets: Tensor
    """[E]"""
    relations: Tensor
    """[E]"""
    earlier: Tensor
    """[P] an edge that ends where the `later` one starts."""
    later: Tensor
    """[P]"""


def line_graph(relations: Sequence[np.ndarray]) -> LineGraph:
    """From each turn's [N, N] relations. As in LGESQL, no edge leads to its own reverse, and no link to a link."""
    size, parts, count = max(map(len, relations)), [], 0
    for number, matrix in enumerate(relations):
        targets, sources = np.nonzero(np.isin(matrix, _ONE_HOP))
        kinds = matrix[targets, sources]
        link = np.isin(kinds, _LINKS)
        adjacent = (targets[:, None] == sources) & (sources[:, None] != targets) & ~(link[:, None] & link)
        earlier, later = np.nonzero(adjacent)
        parts.append((number * size + sources, number * size + targets, kinds, count + earlier, count + later))
        count += len(kinds)
    return LineGraph(*(torch.from_numpy(np.concatenate(arrays)) for arrays in zip(*parts, strict=True)))


def neighbour_attention(queries: Tensor, keys: Tensor, values: Tensor, owners: Tensor) -> Tensor:
    """For each query i and head, sum_p a_p v_p, with a = softmax of q_i . k_p / sqrt(D) over the p that i owns.

    queries: [M, H, D]. keys, values: [P, H, D]. owners: [P]. A query that owns none gives zeros.
    """
    scores = (queries.index_select(0, owners) * keys).sum(-1).float() * queries.shape[-1] ** -0.5
    zeros = scores.new_zeros(queries.shape[:2])
    highest = zeros.scatter_reduce(0, owners[:, None].expand_as(scores), scores.detach(), "amax", include_self=False)
    weights = (scores - highest.index_select(0, owners)).exp()
    weights = weights / zeros.index_add(0, owners, weights).index_select(0, owners)
    return scores.new_zeros(queries.shape).index_add(0, owners, weights[..., None] * values)


def relation_attention(heads: Tensor, table: Tensor, relations: Tensor, mask: Tensor) -> Tensor:
    """Attention to all nodes, with each pair's relation vector added to the key and to the value.

    heads: [3, B, N, H, D] queries, keys and values. table: [R, D]. relations: [B, N, N]. mask: [B, N].
    """
    queries, keys, values = heads.transpose(2, 3)
    per_head = relations[:, None].expand(-1, queries.shape[1], -1, -1)
    scores = (queries @ keys.mT + (queries @ table.T).gather(-1, per_head)).float() * queries.shape[-1] ** -0.5
    weights = masked(scores, mask[:, None, None]).softmax(-1)
    by_relation = weights.new_zeros(*weights.shape[:-1], len(table)).scatter_add(-1, per_head, weights)
    return (weights @ values + by_relation @ table).transpose(1, 2)


class _Update(nn.Module):
    """What stands around an attention of `width`: its projections, a feed-forward layer, and a norm after each."""

    def __init__(self, size: int, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads = heads
        self.project = nn.Sequential(nn.Dropout(dropout), nn.Linear(size, 3 * width))
        self.output = nn.Linear(width, size)
        self.feed_forward = nn.Sequential(nn.Linear(size, 4 * size), nn.ReLU(), nn.Linear(4 * size, size))
        self.norms = nn.ModuleList([nn.LayerNorm(size), nn.LayerNorm(size)])

    def split(self, states: Tensor) -> Tensor:
        return self.project(states).unflatten(-1, (3, self.heads, -1)).movedim(-3, 0)

    def forward(self, states: Tensor, attended: Tensor) -> Tensor:
        states = self.norms[0](states + self.output(attended.flatten(-2)))
        return self.norms[1](states + self.feed_forward(states))


class LineGraphLayers(nn.Module):
    """Half the heads see a node's one-hop neighbours, through edge vectors that each layer updates. Half see all."""

    def __init__(self, width: int, heads: int, layers: int, dropout: float, relations: int) -> None:
        super().__init__()
        self.relations = nn.Embedding(relations, width // heads)
        self.nodes = nn.ModuleList(_Update(width, width, heads, dropout) for _ in range(layers))
        # Nothing would read the edges that a last layer gives.
        self.edges = nn.ModuleList(_Update(width // heads, width, heads, dropout) for _ in range(layers - 1))

    def forward(self, nodes: Tensor, relations: Tensor, mask: Tensor, graph: LineGraph) -> Tensor:
        """Nodes [B, N, width] with relations [B, N, N] give the same shape."""
        edges = self.relations(graph.relations)
        for depth, update in enumerate(self.nodes):
            near, far = update.split(nodes).chunk(2, dim=-2)  # type: ignore[operator]
            queries, *others = near.flatten(1, 2)
            keys, values = (vectors.index_select(0, graph.sources) + edges[:, None] for vectors in others)
            attended = (
                neighbour_attention(queries, keys, values, graph.targets).view(near.shape[1:]),
                relation_attention(far, self.relations.weight, relations, mask),
            )
            if depth < len(self.edges):
                edges = self._next_edges(self.edges[depth], edges, nodes.flatten(0, 1), graph)
            nodes = update(nodes, torch.cat(attended, dim=-2))
        return nodes

    @staticmethod
    def _next_edges(update: nn.Module, edges: Tensor, nodes: Tensor, graph: LineGraph) -> Tensor:
        """Each edge attends to those that lead into it. The node where they meet joins the query and the values."""
        queries, keys, values = update.split(edges)  # type: ignore[operator]
        starts, ends = (nodes.index_select(0, index).view_as(queries) for index in (graph.sources, graph.targets))
        keys, values = keys.index_select(0, graph.earlier), (values + ends).index_select(0, graph.earlier)
        return update(edges, neighbour_attention(queries + starts, keys, values, graph.later))
