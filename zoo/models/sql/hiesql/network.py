"""HIE-SQL's networks: frozen SQLBERT with its linear map, and RAT-SQL's relation layers and tree decoder."""

from typing import Self

import torch
from torch import Tensor, nn

from zoo.models.components.grammar_parser.encoder import FEATURE_GAIN
from zoo.models.components.grammar_parser.line_graph import LineGraph, relation_attention
from zoo.models.layers.attention import Attention, KeysValues, feed_forward
from zoo.models.layers.pretrained import PretrainedEncoder
from zoo.models.layers.tensors import mean_over, rows_of
from zoo.models.sql.hiesql.features import Queries


class QueryEmbeddings(nn.Module):
    """SQLBERT's vector for each token of a query, mapped to the size of the parser's word embeddings."""

    def __init__(self, encoder: PretrainedEncoder, width: int) -> None:
        super().__init__()
        self.encoder = encoder.requires_grad_(False).eval()
        self.project = nn.Linear(encoder.width, width)

    def train(self, mode: bool = True) -> Self:
        """A frozen encoder has no use for dropout."""
        super().train(mode)
        self.encoder.eval()
        return self

    def forward(self, queries: Queries) -> Tensor:
        """[Q, L, width], in the places of the parser's input. A token's vector is the mean of its pieces."""
        states = self.encoder(queries.inputs.pieces, queries.inputs.mask)
        members = queries.tokens[:, :, None] == queries.inputs.tokens[:, None, :]
        return FEATURE_GAIN * self.project(mean_over(members, states))


class RelationVectorLayers(nn.ModuleList):
    """RAT-SQL's layers (Wang et al., 2020): each pair's relation adds a vector to the key and to the value."""

    def __init__(self, width: int, heads: int, layers: int, dropout: float, relations: int) -> None:
        super().__init__(_RelationVectorLayer(width, heads, dropout, relations) for _ in range(layers))

    def forward(self, nodes: Tensor, relations: Tensor, mask: Tensor, line_graph: LineGraph | None) -> Tensor:
        """Nodes [B, N, width] with relations [B, N, N] and a mask [B, N] give the same shape."""
        for layer in self:
            nodes = layer(nodes, relations, mask)
        return nodes


class _RelationVectorLayer(nn.Module):
    def __init__(self, width: int, heads: int, dropout: float, relations: int) -> None:
        super().__init__()
        self.heads = heads
        # A wide start lets a few related nodes outweigh the many others from the first step.
        self.relations = nn.Parameter(2.0 * torch.randn(relations, width // heads))
        self.project = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.output = nn.Sequential(nn.Linear(width, width), nn.Dropout(dropout))
        self.feed_forward = feed_forward(width, 2 * width, dropout)

    def forward(self, nodes: Tensor, relations: Tensor, mask: Tensor) -> Tensor:
        heads = self.project(nodes).unflatten(-1, (3, self.heads, -1)).movedim(2, 0)
        nodes = nodes + self.output(relation_attention(heads, self.relations, relations, mask).flatten(2))
        return nodes + self.feed_forward(nodes)


class TreeLSTMLayer(nn.Module):
    """h_t = LSTM([x_t; c_(t-1); h_p; x_(p+1)]) and c_t = attention(h_t, nodes), where p is step t's parent.

    x_t holds the action before step t and the step's type, so x_(p+1) holds the parent's action.
    """

    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.cell = nn.LSTMCell(4 * width, width)
        self.norm = nn.LayerNorm(width)
        self.reading = Attention(width, heads, 0.0)
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(2 * width, width)

    def forward(
        self, states: Tensor, parents: Tensor, nodes: KeysValues, mask: Tensor, past: KeysValues | None
    ) -> tuple[Tensor, KeysValues]:
        """Called as `TransformerLayer` is. Its past is [h_p; x_(p+1)] for each p so far, and the last [h; cell; c]."""
        rows, _, width = states.shape
        earlier, last = past or (states.new_zeros(rows, 1, 0, 2 * width), states.new_zeros(rows, 3 * width))
        (hidden, cell, context), earlier, outputs = last.chunk(3, -1), earlier[:, 0], []
        for step, parent in zip(states.unbind(1), parents.split(1, 1), strict=True):
            earlier = torch.cat([earlier, torch.cat([hidden, step], -1)[:, None]], 1)
            inputs = torch.cat([step, context, rows_of(earlier, parent)[:, 0]], -1)
            hidden, cell = self.cell(inputs, (hidden, cell))
            # A turn's hypotheses read its nodes as so many queries.
            query = self.norm(hidden)
            context = self.reading(query.view(len(mask), -1, width), nodes, mask).view(rows, width)
            outputs.append(torch.cat([query, context], -1))
        present = earlier[:, None], torch.cat([hidden, cell, context], -1)
        return self.output(self.dropout(torch.stack(outputs, 1))), present
