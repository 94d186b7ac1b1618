"""Masking, padding, gathering and pooling."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn


def masked(scores: Tensor, allowed: Tensor) -> Tensor:
    """Scores that a softmax ignores where not allowed. They stay finite, so a row with none allowed gives no NaN."""
    return torch.where(allowed, scores, torch.finfo(scores.dtype).min / 2)


def pad(arrays: Sequence[np.ndarray], fill: int = 0) -> Tensor:
    """Stack arrays of any shapes, filling up each to the largest."""
    stacked = np.full((len(arrays), *np.max([array.shape for array in arrays], axis=0)), fill, dtype=arrays[0].dtype)
    for row, array in zip(stacked, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return torch.from_numpy(stacked)


def by_length(lengths: Mapping[int, int], size: int) -> list[list[int]]:
    """The keys of some lengths, in batches that need little padding."""
    order = sorted(lengths, key=lengths.__getitem__)
    return [order[start : start + size] for start in range(0, len(order), size)]


def rows_of(vectors: Tensor, places: Tensor) -> Tensor:
    """Vectors [B, L, D] at places [B, T]."""
    return vectors.gather(1, places[..., None].expand(-1, -1, vectors.shape[-1]))


class AttentionPooling(nn.Module):
    """c = sum_j a_j h_j, with a = softmax over the span of v . tanh(W h_j + b)."""

    def __init__(self, width: int, inner: int = 128) -> None:
        super().__init__()
        self.score = nn.Sequential(nn.Linear(width, inner), nn.Tanh(), nn.Linear(inner, 1, bias=False))

    def forward(self, states: Tensor, spans: Tensor) -> Tensor:
        """States [B, L, D] and a boolean membership [B, N, L] give [B, N, D]. An empty span gives zeros."""
        scores = self.score(states).transpose(1, 2).float()
        weights = torch.where(spans, scores, torch.finfo(scores.dtype).min).softmax(-1) * spans
        return weights.to(states.dtype) @ states
