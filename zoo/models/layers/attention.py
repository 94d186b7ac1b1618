"""The two halves of a pre-norm Transformer layer, with keys and values that a decoder can keep."""

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from zoo.models.layers.tensors import masked

KeysValues = tuple[Tensor, Tensor]
"""Each [B, heads, L, width / heads]."""


class Attention(nn.Module):
    """Multi-head attention, with the projection of its keys and values as a step of its own."""

    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads = heads
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(width, width, bias=False)  # A bias would shift all of a query's scores alike.
        self.value = nn.Linear(width, width)
        self.output = nn.Sequential(nn.Linear(width, width), nn.Dropout(dropout))

    def remember(self, states: Tensor) -> KeysValues:
        """The keys and values of [B, L, width]."""
        return self._split(self.key(states)), self._split(self.value(states))

    def forward(self, states: Tensor, memory: KeysValues, mask: Tensor | None = None, causal: bool = False) -> Tensor:
        """Attend from [B, T, width]. `mask` is boolean, or a bias that is added to the scores."""
        query = self._split(self.query(states))
        if mask is not None and mask.is_floating_point():
            mask = mask.to(query.dtype)
        if query.is_cpu and query.dtype == torch.bfloat16:
            attended = _plain_attention(query, memory, mask, causal)
        else:
            attended = scaled_dot_product_attention(query, *memory, attn_mask=mask, is_causal=causal)
        return self.output(attended.transpose(1, 2).flatten(2))

    def _split(self, states: Tensor) -> Tensor:
        return states.unflatten(-1, (self.heads, -1)).transpose(1, 2)


def _plain_attention(query: Tensor, memory: KeysValues, mask: Tensor | None, causal: bool) -> Tensor:
    """For bf16 on a CPU, where the backward pass of PyTorch's fused kernel is slow."""
    scores = query * query.shape[-1] ** -0.5 @ memory[0].mT
    if causal:
        mask = torch.ones(scores.shape[-2:], dtype=torch.bool).tril()
    if mask is not None:
        scores = scores + mask if mask.is_floating_point() else masked(scores, mask)
    return scores.softmax(-1) @ memory[1]


def feed_forward(width: int, inner: int, dropout: float) -> nn.Sequential:
    """Normalise, widen, GELU, narrow. The caller adds the residual."""
    return nn.Sequential(
        nn.LayerNorm(width), nn.Linear(width, inner), nn.GELU(), nn.Linear(inner, width), nn.Dropout(dropout)
    )
