"""Dropout that is fast on a CPU, where PyTorch draws 64 random bits for each element, on one thread."""

import torch
from torch import Tensor, nn

LEVELS = 2**16


class BitDropout(nn.Dropout):
    """Each element gets 16 bits, so the rate is rounded down to a multiple of 1/65,536."""

    def forward(self, states: Tensor) -> Tensor:
        """As PyTorch's own, on any other device."""
        if not (self.training and states.is_cpu and 0 < self.p < 1):
            return super().forward(states)
        words = torch.empty(-(-states.numel() // 4), dtype=torch.int64).random_(-(2**63), None)
        draws = words.view(torch.int16)[: states.numel()].view(states.shape)
        kept = draws >= int(self.p * LEVELS) - LEVELS // 2
        return states * kept.to(states.dtype).div_(1 - self.p)


def use_bit_dropout(network: nn.Module) -> None:
    """In the place of each `nn.Dropout`, in Hugging Face's networks as in ours."""
    for module in network.modules():
        if type(module) is nn.Dropout:
            module.__class__ = BitDropout
