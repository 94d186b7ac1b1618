"""How much of a step's arithmetic is useful, and how much the machine can do."""

import numpy as np
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.flop_counter import FlopCounterMode

from experiments.speed.trainers import DTYPE
from experiments.speed.turns import Clock
from experiments.speed.workload import DEVICE, WARM_UP, Workload
from zoo.data.core.batching import Batches
from zoo.models.base import ZooModule

SIDE = 2048 if DEVICE.type == "cpu" else 8192
PASSES = 3
"""The backward pass has two products for each of the forward pass."""

Plan = list[tuple[int, list[int]]]
"""Batches, each with the step that seeds it and its members."""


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
    plan = _counted(workload, batches)
    alone = _singly(plan)
    return len(alone), _operations(module, batches, alone), _operations(module, batches, plan)


def padding(workload: Workload) -> dict[str, float]:
    """The share of padding under other ways of making batches. The last has other examples than the rest."""
    module, batches = workload.build()
    plan, size, rng = _counted(workload, batches), batches.batch_size, np.random.default_rng(0)
    order = rng.permutation(len(batches.store))
    order = order[np.argsort(batches.store.buckets[order], kind="stable")]
    whole = [(step, order[size * step :][:size].tolist()) for step in rng.permutation(batches.per_epoch)[: len(plan)]]
    plans = {
        "shuffled": _counted(workload, workload.build(shuffled=True)[1]),
        "zoo": plan,
        "half_batches": [(step, half.tolist()) for step, own in plan for half in np.array_split(own, 2) if len(half)],
        "sorted_whole_epoch": whole,
    }
    usual, other = (_operations(module, batches, _singly(each)) for each in (plan, whole))
    return {
        name: 100 * (1 - (other if own is whole else usual) / _operations(module, batches, own))
        for name, own in plans.items()
    }


def _counted(workload: Workload, batches: Batches) -> Plan:
    return [(step, batches.members(step)) for step in range(WARM_UP, workload.rounds)]


def _singly(plan: Plan) -> Plan:
    return [(step, [member]) for step, members in plan for member in members]


def _operations(module: ZooModule, batches: Batches, plan: Plan) -> int:
    """The counter does not know the CPU's fused attention and LSTM, so both are turned off."""
    module.requires_grad_(False)  # Under no_grad, the counter fails on a view of a weight.
    plain = torch.backends.mkldnn.flags(enabled=False, allow_tf32=None)
    with plain, sdpa_kernel(SDPBackend.MATH), FlopCounterMode(display=False) as counter:
        for step, members in plan:
            module.losses(batches.featurizer.collate(batches.store.take(members), batches.rng(step)))
    return PASSES * counter.get_total_flops()
