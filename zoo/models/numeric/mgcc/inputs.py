"""Inputs as padded tensors, and the encoder that both stages read them with."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from zoo.models.layers.pretrained import PretrainedEncoder
from zoo.models.layers.tensors import pad
from zoo.models.numeric.mgcc.layout import Input
from zoo.models.numeric.mgcc.marks import LEVELS, MARKS


@dataclass
class Inputs:
    """`Input`s side by side: `pieces` and `mask` [B, L], `asked` [B], `marks` [B, L, MARKS], and the rest [B, N, .].

    Rows of zeros fill up the facts, cells and pointers, of which there is at least one.
    """

    pieces: Tensor
    mask: Tensor
    asked: Tensor
    marks: Tensor
    facts: Tensor
    cells: Tensor
    pointers: Tensor

    @classmethod
    def of(cls, inputs: Sequence[Input], padding: int) -> Self:
        """Pad some inputs to the same sizes."""

        def rows(name: str, width: int) -> Tensor:
            return pad([np.array(getattr(each, name) or [[0] * width], dtype=np.int64) for each in inputs])

        return cls(
            pad([np.array(each.pieces, dtype=np.int64) for each in inputs], padding),
            pad([np.ones(len(each.pieces), dtype=bool) for each in inputs]),
            torch.tensor([each.asked for each in inputs]),
            pad([np.frombuffer(each.marks, dtype=np.uint8).reshape(-1, MARKS) for each in inputs]),
            rows("facts", 4),
            rows("cells", 8),
            rows("pointers", 12),
        )

    def members(self, spans: Tensor) -> Tensor:
        """Starts and ends [B, N, 2] as a boolean membership [B, N, L]."""
        places = torch.arange(self.pieces.shape[1], device=spans.device)
        return (spans[..., :1] <= places) & (places < spans[..., 1:])

    @property
    def question(self) -> Tensor:
        """The membership [B, 1, L] of the question's pieces."""
        return self.members(torch.stack([torch.ones_like(self.asked), self.asked], -1)[:, None])


def mean_over(members: Tensor, states: Tensor) -> Tensor:
    """A membership [B, N, L] and states [B, L, D] give [B, N, D]. An empty span gives zeros."""
    return (members / members.sum(-1, keepdim=True).clamp(min=1)).to(states.dtype) @ states


class PageEncoder(nn.Module):
    """H = dropout(W encoder(pieces)). With `marks`, a vector for each is added before the encoder, and one after."""

    def __init__(self, encoder: PretrainedEncoder, marks: bool, dropout: float) -> None:
        super().__init__()
        self.encoder = encoder
        self.width = encoder.width
        self.projection = nn.Linear(self.width, self.width)
        self.dropout = nn.Dropout(dropout)
        self.marks = nn.Parameter(torch.zeros(MARKS * LEVELS, self.width)) if marks else None
        self.late_marks = nn.Parameter(0.1 * torch.randn(MARKS * LEVELS, self.width)) if marks else None

    def forward(self, inputs: Inputs) -> Tensor:
        """The states [B, L, width]."""
        early = late = None
        if self.marks is not None and self.late_marks is not None:
            # Level 0 says nothing. A product with these zeros and ones is faster than looking up and summing.
            levels = torch.arange(LEVELS, device=inputs.marks.device)
            present = ((inputs.marks[..., None] == levels) & (levels > 0)).flatten(2).to(self.marks.dtype)
            early, late = present @ self.marks, present @ self.late_marks
        segments = torch.arange(inputs.pieces.shape[1], device=inputs.asked.device) > inputs.asked[:, None]
        states = self.projection(self.encoder(inputs.pieces, inputs.mask, early, segments.long()))
        return self.dropout(states if late is None else states + late)
