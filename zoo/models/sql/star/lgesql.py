"""LGESQL's layers (Cao et al., 2021): attention over the nodes, and over the edges in their line graph."""

import torch
from torch import Tensor, nn

from zoo.models.layers.tensors import masked
from zoo.models.sql.star.graph import RELATIONS
from zoo.models.sql.star.lines import LineGraph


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
    each = relations[:, None].expand(-1, queries.shape[1], -1, -1)
    scores = (queries @ keys.mT + (queries @ table.T).gather(-1, each)).float() * queries.shape[-1] ** -0.5
    weights = masked(scores, mask[:, None, None]).softmax(-1)
    by_relation = weights.new_zeros(*weights.shape[:-1], len(table)).scatter_add(-1, each, weights)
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

    def __init__(self, width: int, heads: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.relations = nn.Embedding(RELATIONS, width // heads)
        self.nodes = nn.ModuleList(_Update(width, width, heads, dropout) for _ in range(layers))
        # Nothing would read the edges that a last layer gives.
        self.edges = nn.ModuleList(_Update(width // heads, width, heads, dropout) for _ in range(layers - 1))

    def forward(self, nodes: Tensor, relations: Tensor, mask: Tensor, lines: LineGraph) -> Tensor:
        """Nodes [B, N, width] with relations [B, N, N] give the same shape."""
        edges = self.relations(lines.relations)
        for depth, update in enumerate(self.nodes):
            near, far = update.split(nodes).chunk(2, dim=-2)  # type: ignore[operator]
            queries, *others = near.flatten(1, 2)
            keys, values = (each.index_select(0, lines.sources) + edges[:, None] for each in others)
            attended = (
                neighbour_attention(queries, keys, values, lines.targets).view(near.shape[1:]),
                relation_attention(far, self.relations.weight, relations, mask),
            )
            if depth < len(self.edges):
                edges = self._next_edges(self.edges[depth], edges, nodes.flatten(0, 1), lines)
            nodes = update(nodes, torch.cat(attended, dim=-2))
        return nodes

    @staticmethod
    def _next_edges(update: nn.Module, edges: Tensor, nodes: Tensor, lines: LineGraph) -> Tensor:
        """Each edge attends to those that lead into it. The node where they meet joins the query and the values."""
        queries, keys, values = update.split(edges)  # type: ignore[operator]
        starts, ends = (nodes.index_select(0, each).view_as(queries) for each in (lines.sources, lines.targets))
        keys, values = keys.index_select(0, lines.earlier), (values + ends).index_select(0, lines.earlier)
        return update(edges, neighbour_attention(queries + starts, keys, values, lines.later))
