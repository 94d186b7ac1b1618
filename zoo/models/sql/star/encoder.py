"""The networks that read a turn: the pretrained encoder, the state head, and the relation-aware layers."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from zoo.models.layers.attention import Attention, feed_forward
from zoo.models.layers.pretrained import PretrainedEncoder
from zoo.models.layers.tensors import AttentionPooling
from zoo.models.sql.star.graph import MARKS, RELATIONS
from zoo.models.sql.star.inputs import TurnBatch
from zoo.models.sql.star.lgesql import LineGraphLayers
from zoo.models.sql.star.lines import LineGraph

RELATION_GAIN = 12.0
"""Adam moves a weight by about the learning rate per step, which alone is too slow for an attention bias."""
MARK_GAIN = 0.25
"""At the full rate of new weights, the marks would soon drown the small word embeddings that they are added to."""


@dataclass
class Encoded:
    """A batch after the pretrained encoder."""

    pieces: Tensor
    """[B, L, D]"""
    nodes: Tensor
    """[B, N, D] the pieces of each item and word, pooled."""


class TurnEncoder(nn.Module):
    """The pretrained encoder. With `marks`, each piece also gets its node's marks and its role, starting from zero."""

    def __init__(self, pretrained: PretrainedEncoder, marks: bool) -> None:
        super().__init__()
        self.pretrained = pretrained
        self.width = self.pretrained.width
        self.pooling = AttentionPooling(self.width)
        self.marks = self.roles = None
        if marks:
            size = self.pretrained.embeddings.embedding_dim
            self.marks = nn.Embedding.from_pretrained(torch.zeros(MARKS, size), freeze=False)
            self.roles = nn.Embedding.from_pretrained(torch.zeros(4, size), freeze=False)

    def forward(self, batch: TurnBatch, pieces: Tensor | None = None) -> Encoded:
        """Encode a batch, or other `pieces` in its layout."""
        nodes = torch.arange(batch.marks.shape[1], device=batch.marks.device)
        spans = batch.piece_nodes[:, None, :] == nodes[None, :, None]
        extra = None
        if self.marks is not None and self.roles is not None:
            marks = spans.transpose(1, 2).float() @ self.marks(batch.marks).sum(2)
            extra = MARK_GAIN * (marks + self.roles(batch.piece_roles))
        states = self.pretrained(batch.pieces if pieces is None else pieces, batch.piece_mask, extra)
        return Encoded(states, self.pooling(states, spans))


def prediction_head(width: int, outputs: int) -> nn.Sequential:
    """W2 LayerNorm(GELU(W1 x + b1)) + b2."""
    return nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.LayerNorm(width), nn.Linear(width, outputs))


class RelationAwareEncoder(nn.Module):
    """Transformer layers over the nodes, with a learned attention bias for each relation, layer and head.

    With `line_graph`, LGESQL's layers take their place.
    """

    def __init__(self, inputs: int, width: int, heads: int, layers: int, dropout: float, line_graph: bool) -> None:
        super().__init__()
        self.project = nn.Sequential(nn.Linear(inputs, width), nn.LayerNorm(width))
        self.marks = nn.Embedding(MARKS, width)
        nn.init.normal_(self.marks.weight, std=0.15)
        self.dropout = nn.Dropout(dropout)
        self.layers = nn.ModuleList(_RelationLayer(width, heads, dropout) for _ in range(0 if line_graph else layers))
        self.lgesql = LineGraphLayers(width, heads, layers, dropout) if line_graph else None
        self.norm = nn.LayerNorm(width)

    def forward(self, nodes: Tensor, marks: Tensor, relations: Tensor, mask: Tensor, lines: LineGraph | None) -> Tensor:
        """Nodes [B, N, inputs] with relations [B, N, N] give [B, N, width]."""
        states = self.dropout(self.project(nodes) + self.marks(marks).sum(2))
        for layer in self.layers:
            states = layer(states, relations, mask)
        return self.norm(self.lgesql(states, relations, mask, lines) if self.lgesql else states)


class _RelationLayer(nn.Module):
    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        # A wide start gives each head its own few relations from the first step.
        self.bias = nn.Parameter(torch.randn(heads * RELATIONS) * 1.5 / RELATION_GAIN)
        self.norm = nn.LayerNorm(width)
        self.attention = Attention(width, heads, dropout)
        self.feed_forward = feed_forward(width, 2 * width, dropout)

    def forward(self, states: Tensor, relations: Tensor, mask: Tensor) -> Tensor:
        table = (RELATION_GAIN * self.bias).view(-1, RELATIONS)
        bias = table.index_select(1, relations.flatten()).view(-1, *relations.shape).transpose(0, 1)
        normed = self.norm(states)
        bias = bias.masked_fill(~mask[:, None, None, :], -torch.inf)
        states = states + self.attention(normed, self.attention.remember(normed), bias)
        return states + self.feed_forward(states)
