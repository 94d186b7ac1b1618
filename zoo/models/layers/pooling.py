"""One vector for a place in a sequence, or for a span of it."""

import torch
from torch import Tensor, nn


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
