"""The abstractor: one pass of the encoder, which gives a syntax vector and a lexical one."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from zoo.models.layers.pretrained import PretrainedEncoder
from zoo.models.sql.sqar.inputs import Inputs
from zoo.models.sql.sqar.marks import Mark


@dataclass
class Abstract:
    """What the abstractor makes of a batch."""

    syntax: Tensor  # [B, syntax size]: q, for retrieval
    lexical: Tensor  # [B, lexical size]: g, for grounding
    elements: Tensor  # [B, 14 or 0, width]
    nodes: Tensor  # [B, N, width]


class Abstractor(nn.Module):
    """[q; g] = W h_CLS + b. With `marks`, learned vectors for them are added before the encoder and after it."""

    def __init__(self, encoder: PretrainedEncoder, syntax_size: int, lexical_size: int, marks: bool) -> None:
        super().__init__()
        self.encoder = encoder
        self.sizes = [syntax_size, lexical_size]
        self.projection = nn.Linear(encoder.width, syntax_size + lexical_size)
        self.marks = nn.Parameter(torch.zeros(2, len(Mark), encoder.width)) if marks else None

    def forward(self, inputs: Inputs) -> Abstract:
        """Encode a batch."""
        extra = None if self.marks is None else inputs.piece_marks @ self.marks[0]
        states = self.encoder(inputs.pieces, inputs.mask, extra, inputs.segments)
        nodes = inputs.nodes @ states
        if self.marks is not None:
            nodes = nodes + inputs.node_marks @ self.marks[1]
        syntax, lexical = self.projection(states[:, 0]).float().split(self.sizes, -1)
        return Abstract(syntax, lexical, states[:, inputs.elements], nodes)
