"""AdamW with one rate for pretrained weights and another for new ones, Muon for new matrices, and a linear schedule."""

import re
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from zoo.models.layers.pretrained import PretrainedEncoder
from zoo.models.settings import Settings

MUON_LEAST_SIDE = 32
"""A narrower matrix is a head with a few outputs, which stays with AdamW."""
MUON_MOMENTUM = 0.95
ADAMW_UPDATE_SIZE = 0.2
"""About the root mean square of AdamW's update. Muon's is scaled to it, so that like rates mean like steps."""
_QUINTIC, _ITERATIONS = (3.4445, -4.775, 2.0315), 5


def parameter_groups(module: nn.Module, settings: Settings, rates: dict[str, float]) -> list[dict[str, Any]]:
    """Group the trainable parameters. `rates` gives some their own rate, by name. Vectors get no weight decay."""
    pretrained: dict[nn.Parameter, float] = {}
    for encoder in (child for child in module.modules() if isinstance(child, PretrainedEncoder)):
        for name, parameter in encoder.named_parameters():
            layer = re.search(r"\.(\d+)\.", name)
            below_top = encoder.depth - 1 - int(layer[1]) if layer else encoder.depth
            pretrained[parameter] = settings.encoder_lr * settings.layer_decay**below_top
    matrices = _hidden_matrices(module) - pretrained.keys() if settings.muon else set()
    groups: dict[tuple[float, float, bool], list[nn.Parameter]] = defaultdict(list)
    for name, parameter in module.named_parameters():
        if parameter.requires_grad:
            decay = settings.weight_decay if parameter.ndim > 1 else 0.0
            rate = rates.get(name, pretrained.get(parameter, settings.lr))
            groups[rate, decay, parameter in matrices].append(parameter)
    ordered = sorted(groups.items(), key=lambda group: group[0][0] != settings.lr)  # The first rate is logged.
    return [
        {"params": parameters, "lr": rate, "weight_decay": decay} | ({"muon": True} if muon else {})
        for (rate, decay, muon), parameters in ordered
    ]


def _hidden_matrices(module: nn.Module) -> set[Tensor]:
    """The weights of linear layers, but for those that are tied to an embedding."""
    linear, embedded = (
        {layer.weight for layer in module.modules() if isinstance(layer, kind)} for kind in (nn.Linear, nn.Embedding)
    )
    return {weight for weight in linear - embedded if min(weight.shape) >= MUON_LEAST_SIDE}


def orthogonalized(matrix: Tensor) -> Tensor:
    """The same singular vectors, with singular values near one, by Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalized(matrix.T).T
    linear, cubic, quintic = _QUINTIC
    matrix = matrix / matrix.norm().clamp(min=1.0e-7)
    for _ in range(_ITERATIONS):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(gram.addmm(gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear)
    return matrix


class MuonAdamW(torch.optim.AdamW):
    """Muon (Jordan et al., 2024) for the groups that are marked `muon`, and AdamW for the others.

    torch's own Muon would be a second optimiser, which Lightning does not step by itself. It also computes in bf16
    always, which many CPUs lack. This one computes in `dtype`.
    """

    def __init__(self, groups: list[dict[str, Any]], fused: bool | None, dtype: torch.dtype) -> None:
        super().__init__(groups, fused=fused)
        self.dtype = dtype

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """One update of every group."""
        groups = self.param_groups
        with torch.enable_grad():
            loss = closure() if closure else None
        for group in groups:
            for weight in group["params"] if group.get("muon") else ():
                self._update(weight, group["lr"], group["weight_decay"])
        self.param_groups = [group for group in groups if not group.get("muon")]
        try:
            super().step()
        finally:
            self.param_groups = groups
        return loss

    @torch.no_grad()
    def _update(self, weight: Tensor, rate: float, decay: float) -> None:
        if weight.grad is None:
            return
        if not (state := self.state[weight]):  # AdamW looks for a step in each state that it loads.
            state.update(step=torch.zeros(()), momentum=torch.zeros_like(weight))
        ahead = weight.grad.lerp(state["momentum"].lerp_(weight.grad, 1 - MUON_MOMENTUM), MUON_MOMENTUM)
        size = ADAMW_UPDATE_SIZE * max(weight.shape) ** 0.5
        weight.mul_(1 - rate * decay).add_(orthogonalized(ahead.to(self.dtype)), alpha=-rate * size)


def linear_schedule(step: int, total: float, warmup: float) -> float:
    """The factor on the learning rate: up over the first `warmup` share of the steps, then down to zero."""
    if not 0 < total < float("inf"):
        return 1.0
    rising = max(warmup * total, 1.0)
    return max(0.0, min((step + 1) / rising, (total - step) / max(total - rising, 1.0), 1.0))
