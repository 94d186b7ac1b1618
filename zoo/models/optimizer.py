"""AdamW with one rate for pretrained weights and another for new ones, and a linear schedule."""

import re
from collections import defaultdict
from typing import Any

from torch import nn

from zoo.models.layers.pretrained import PretrainedEncoder
from zoo.models.settings import Settings


def parameter_groups(module: nn.Module, settings: Settings, rates: dict[str, float]) -> list[dict[str, Any]]:
    """Group the trainable parameters. `rates` gives some their own rate, by name. Vectors get no weight decay."""
    pretrained: dict[nn.Parameter, float] = {}
    for encoder in (child for child in module.modules() if isinstance(child, PretrainedEncoder)):
        for name, parameter in encoder.named_parameters():
            layer = re.search(r"\.(\d+)\.", name)
            below_top = encoder.depth - 1 - int(layer[1]) if layer else encoder.depth
            pretrained[parameter] = settings.encoder_lr * settings.layer_decay**below_top
    groups: dict[tuple[float, float], list[nn.Parameter]] = defaultdict(list)
    for name, parameter in module.named_parameters():
        if parameter.requires_grad:
            decay = settings.weight_decay if parameter.ndim > 1 else 0.0
            groups[rates.get(name, pretrained.get(parameter, settings.lr)), decay].append(parameter)
    ordered = sorted(groups.items(), key=lambda group: group[0][0] != settings.lr)  # The first rate is logged.
    return [{"params": parameters, "lr": rate, "weight_decay": decay} for (rate, decay), parameters in ordered]


def linear_schedule(step: int, total: float, warmup: float) -> float:
    """The factor on the learning rate: up over the first `warmup` share of the steps, then down to zero."""
    if not 0 < total < float("inf"):
        return 1.0
    rising = max(warmup * total, 1.0)
    return max(0.0, min((step + 1) / rising, (total - step) / max(total - rising, 1.0), 1.0))
