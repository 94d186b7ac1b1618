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


def lstm_outputs(lstm: nn.LSTM, states: Tensor, first: tuple[Tensor, Tensor] | None = None) -> Tensor:
    """In fp32 on CUDA, whose autocast runs an LSTM in fp16 even under bf16, where no loss is scaled."""
    if not states.is_cuda:
        return lstm(states, first)[0]
    with torch.autocast("cuda", enabled=False):
        return lstm(states.float(), first and (first[0].float(), first[1].float()))[0]


def mean_over(members: Tensor, states: Tensor) -> Tensor:
    """A membership [B, N, L] and states [B, L, D] give [B, N, D]. An empty span gives zeros."""
    return (members / members.sum(-1, keepdim=True).clamp(min=1)).to(states.dtype) @ states


def masked_mean(states: Tensor, mask: Tensor) -> Tensor:
    """The mean [B, width] of the states that a mask keeps."""
    return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True).clamp(min=1)
