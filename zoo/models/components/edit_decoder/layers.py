"""The two layers that the whole family is made of: a BiLSTM and bilinear attention."""

import torch
from torch import Tensor, nn

from zoo.models.layers.tensors import lstm_outputs, masked, rows_of


class BiLSTM(nn.Module):
    """A forward and a backward LSTM of half the `width` each, whose outputs are joined."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.onward, self.backward = (nn.LSTM(inputs, width // 2, batch_first=True) for _ in range(2))

    def forward(self, vectors: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """[B, L, inputs] gives the outputs [B, L, width] and each direction's last one [B, width].

        Each sequence is reversed within its own length. Packing would need the lengths on the CPU.
        """
        places, last = torch.arange(mask.shape[1], device=mask.device), (mask.sum(1, keepdim=True) - 1).clamp(min=0)
        flipped = torch.where(mask, last - places, places)
        if vectors.is_cpu and torch.is_autocast_enabled("cpu"):
            # Only for an input that is bf16 already does PyTorch check that the CPU has a kernel for it.
            vectors = vectors.to(torch.get_autocast_dtype("cpu"))
        onward, backward = lstm_outputs(self.onward, vectors), lstm_outputs(self.backward, rows_of(vectors, flipped))
        final = torch.cat([rows_of(onward, last), rows_of(backward, last)], -1)[:, 0]
        return torch.cat([onward, rows_of(backward, flipped)], -1), final


def attend(queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> Tensor:
    """softmax(queries keys^T) values, unscaled. Queries are [B, T, D], keys [B, L, D] and the mask [B, L]."""
    return masked(queries @ keys.mT, mask[:, None]).softmax(-1) @ values


class BilinearAttention(nn.Module):
    """att(q, X) = softmax(q W X^T) X."""

    def __init__(self, query_width: int, width: int) -> None:
        super().__init__()
        self.keys = nn.Linear(width, query_width, bias=False)

    def forward(self, queries: Tensor, vectors: Tensor, mask: Tensor) -> Tensor:
        """Queries [B, T, query_width] over vectors [B, L, width] give [B, T, width]."""
        return attend(queries, self.keys(vectors), vectors, mask)
