"""How much of a step's arithmetic is useful, and how much the machine can do."""

from typing import Any

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.flop_counter import FlopCounterMode

from experiments.speed.trainers import DTYPE
from experiments.speed.turns import Clock
from experiments.speed.workload import DEVICE, WARM_UP, Workload
from zoo.models.base import ZooModule

SIDE = 2048 if DEVICE.type == "cpu" else 8192
PASSES = 3
"""The backward pass has two products for each of the forward pass."""


def products(clock: Clock) -> int:
    """One product of square matrices a round, in the precision of training. It gives that product's operations."""
    matrix = torch.randn(SIDE, SIDE, device=DEVICE, dtype=DTYPE)
    result = torch.empty_like(matrix)
    clock.lap()
    for _ in range(clock.rounds):
        torch.mm(matrix, matrix, out=result)
        clock.lap()
    return 2 * SIDE**3


def count(workload: Workload) -> tuple[int, int, int]:
    """Of the counted steps: the examples, the operations that they need each by itself, and those of their batches."""
    module, batches = workload.build()
    examples = useful = spent = 0
    for number in range(WARM_UP, workload.rounds):
        members = batches.store.take(batches.members(number))
        examples += len(members)
        useful += sum(_operations(module, batches.featurizer.collate([each], batches.rng(number))) for each in members)
        spent += _operations(module, batches[number])
    return examples, useful, spent


def _operations(module: ZooModule, batch: Any) -> int:
    """The counter does not know the CPU's fused attention and LSTM, so both are turned off."""
    plain = torch.backends.mkldnn.flags(enabled=False, allow_tf32=None)
    with torch.no_grad(), plain, sdpa_kernel(SDPBackend.MATH), FlopCounterMode(display=False) as counter:
        module.losses(batch)
    return PASSES * counter.get_total_flops()
