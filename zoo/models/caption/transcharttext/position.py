"""The position layer: recurrent, convolutional and feed-forward sublayers ahead of the attention layers."""

from collections.abc import Sequence
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn.functional import glu

Sublayer = Literal["recurrent", "convolutional", "feed_forward"]


def outputs_of(lstm: nn.LSTM, states: Tensor, first: tuple[Tensor, Tensor] | None = None) -> Tensor:
    """In fp32 on CUDA, whose autocast runs an LSTM in fp16 even under bf16, where no loss is scaled."""
    if not states.is_cuda:
        return lstm(states, first)[0]
    with torch.autocast("cuda", enabled=False):
        return lstm(states.float(), first and (first[0].float(), first[1].float()))[0]


class Recurrent(nn.Module):
    """A forward and a backward LSTM, whose outputs are added."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.onward, self.backward = (nn.LSTM(width, width, batch_first=True) for _ in range(2))

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        """Each sequence is turned round within its own length. Packed sequences would lose the fast CPU kernel."""
        places = torch.arange(mask.shape[1], device=mask.device)
        turned = torch.where(mask, mask.sum(1, keepdim=True) - 1 - places, places)[..., None].expand_as(states)
        if states.is_cpu and torch.is_autocast_enabled("cpu"):
            # Only for an input that is bf16 already does PyTorch check that the CPU has a kernel for it.
            states = states.to(torch.get_autocast_dtype("cpu"))
        return outputs_of(self.onward, states) + outputs_of(self.backward, states.gather(1, turned)).gather(1, turned)


class Convolutional(nn.Module):
    """(X * W) sigmoid(X * V), with kernels of three records."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.kernels = nn.Conv1d(width, 2 * width, 3, padding=1)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        """Padding is zeroed first, since the last record's kernel reaches into it."""
        return glu(self.kernels((states * mask[..., None]).transpose(1, 2)), 1).transpose(1, 2)


class FeedForward(nn.Module):
    """Linear, ReLU, linear."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(width, 4 * width), nn.ReLU(), nn.Linear(4 * width, width))

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        """Each record on its own."""
        return self.layers(states)


SUBLAYERS = {"recurrent": Recurrent, "convolutional": Convolutional, "feed_forward": FeedForward}


class PositionLayer(nn.Module):
    """x <- LayerNorm(x + Dropout(f(x))) for each sublayer f in turn, then a linear map. With none, it is absent."""

    def __init__(self, sublayers: Sequence[Sublayer], width: int, dropout: float) -> None:
        super().__init__()
        self.sublayers = nn.ModuleList(SUBLAYERS[name](width) for name in sublayers)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in sublayers)
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(width, width) if sublayers else nn.Identity()

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        """[B, L, width] and its mask [B, L], to the same shape."""
        for sublayer, norm in zip(self.sublayers, self.norms, strict=True):
            states = norm(states + self.dropout(sublayer(states, mask)))
        return self.output(states)
