"""Linear layers that are faster in fp32 on AMD's CPUs, where oneDNN uses AVX-512 and PyTorch's MKL does not."""

from typing import Any

import torch
from torch import Tensor, nn

FEWEST_PRODUCTS = 2**27
"""oneDNN compiles a kernel for each new shape, which a smaller layer does not repay."""


def _product(left: Tensor, right: Tensor, bias: Tensor | None = None) -> Tensor:
    """`left @ right.T + bias`."""
    return torch.ops.mkldnn._linear_pointwise(left, right, bias, "none", [], "")


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, states: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        ctx.save_for_backward(states, weight)
        return _product(states, weight, bias)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        (states, weight), (for_states, for_weight, for_bias) = ctx.saved_tensors, ctx.needs_input_grad
        outputs, inputs = gradient.contiguous().T, states.contiguous().T
        of_weight = None
        if for_weight:  # The left factor is copied, so the smaller one goes there.
            of_weight = _product(outputs, inputs) if len(outputs) <= len(inputs) else _product(inputs, outputs).T
        return _product(gradient, weight.T) if for_states else None, of_weight, outputs.sum(1) if for_bias else None


class OneDNNLinear(nn.Linear):
    """The same numbers as PyTorch's own, up to the order of the sums."""

    def repays(self, products: int) -> bool:
        """Whether to compile a kernel for so many."""
        return products >= FEWEST_PRODUCTS

    def forward(self, states: Tensor) -> Tensor:
        """Only a large product in fp32 takes the other way."""
        fp32 = states.is_cpu and states.dtype == torch.float32 and not torch.is_autocast_enabled("cpu")
        if fp32 and states.dim() > 1 and self.repays(states.numel() * self.out_features):
            return _Linear.apply(states.flatten(0, -2), self.weight, self.bias).unflatten(0, states.shape[:-1])
        return super().forward(states)


class RepeatedLinear(OneDNNLinear):
    """For a deep network, whose dozens of layers share each kernel. It repays them sooner."""

    def repays(self, products: int) -> bool:
        """All but the smallest."""
        return products >= FEWEST_PRODUCTS // 32


def use_onednn_linear(network: nn.Module, kind: type[OneDNNLinear] = OneDNNLinear) -> None:
    """In the place of each `nn.Linear`, on an AMD CPU with AVX-512."""
    cpu = torch.cpu.get_capabilities()
    if cpu.get("avx512_f") and cpu.get("sse4a") and torch.backends.mkldnn.is_available():  # Only AMD has SSE4a.
        for module in network.modules():
            if type(module) is nn.Linear:
                module.__class__ = kind
