"""Where the time of STAR's `paper` step goes on a GPU, and what some ways to shorten it give.

Run `python -m experiments.star.gpu_step` in the checkout, on an idle GPU. It prints one JSON object. The step is that
of fine-tuning, with the random encoder and the made-up data of `make gpu-check`, in a plain loop.
"""

import json
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from lightning.pytorch.utilities import move_data_to_device
from torch import Tensor, nn
from torch.nn.functional import pad
from torch.utils.flop_counter import FlopCounterMode

from experiments.gpu.networks import provide_network
from experiments.gpu.presets import Bench, paper_stages
from zoo.data import ZooDataModule
from zoo.data.core.batching import Batches
from zoo.data.core.feature_store import FeatureStore
from zoo.models.optimizer import parameter_groups
from zoo.training import hardware
from zoo.training.folder import checkout_commit

DEVICE = torch.device("cuda")
BATCHES = 10
LENGTH_STEP = 64
"""A CUDA graph has one shape, so inputs are padded to a multiple of this."""
SIDE = 8_192


def prepared() -> tuple[Any, list[Any], list[Any]]:
    """The module, some of its batches, and fewer that are four times as large."""
    with tempfile.TemporaryDirectory() as scratch:
        provide_network(paper_stages("star")["finetune"].model["encoder"], Path(scratch), DEVICE.type, False)
        stage = Bench(Path(scratch), DEVICE.type, False).config("star").last
        module, data = stage.module_class(**stage.model), ZooDataModule(**stage.data)
        module.fit_vocabulary(data.name, examples := data.training_examples(module))
        module.configure_model()
    store = FeatureStore(module.featurizer, examples)

    def batches(times: int) -> list[Any]:
        source = Batches(store, module.featurizer, times * data.batch_size, data.seed)
        return [move_data_to_device(source[number], DEVICE) for number in range(BATCHES // times + 1)]

    return module.to(DEVICE), batches(1), batches(4)


def seconds(step: Callable[[Any], Any], batches: Sequence[Any]) -> float:
    """The mean of a second pass, since the first also plans each shape."""
    for _ in range(2):
        torch.cuda.synchronize()
        started = time.perf_counter()
        for batch in batches:
            step(batch)
    torch.cuda.synchronize()
    return (time.perf_counter() - started) / len(batches)


class _Layers(nn.Module):
    def __init__(self, layers: nn.Module) -> None:
        super().__init__()
        self.layers = layers

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        return self.layers(states, attention_mask=mask[:, None, None, :])[0]


def replay_graphs(encoder: Any) -> None:
    """Have the pretrained encoder's layers run as one CUDA graph for each shape."""
    graphs, pool = {}, torch.cuda.graph_pool_handle()

    def encode(embedded: Tensor, mask: Tensor, _: Any) -> Tensor:
        more = -(length := mask.shape[1]) % LENGTH_STEP
        states, mask = pad(encoder.model.embeddings(inputs_embeds=embedded), (0, 0, 0, more)), pad(mask, (0, more))
        if states.shape not in graphs:
            sample = states.detach().clone().requires_grad_(), mask.clone()
            graphs[states.shape] = torch.cuda.make_graphed_callables(_Layers(encoder.model.encoder), sample, pool=pool)
        return graphs[states.shape](states, mask)[:, :length]

    encoder._encode = encode


def measure(module: Any, batches: list[Any], larger: list[Any]) -> dict[str, Any]:
    """The stock loop has fp32 and PyTorch's defaults."""
    weights = [weight for weight in module.parameters() if weight.requires_grad]

    def stepping(optimizer: torch.optim.Optimizer, **autocast: bool) -> Callable[[Any], None]:
        def step(batch: Any) -> None:
            with torch.autocast(DEVICE.type, torch.bfloat16, **autocast):
                loss = module.total_loss(module.losses(batch))
            loss.backward()
            nn.utils.clip_grad_norm_(weights, 5.0)
            optimizer.step()
            optimizer.zero_grad()

        return step

    found = {"stock": seconds(stepping(torch.optim.AdamW(weights, 1e-4), enabled=False), batches)}
    optimizer = torch.optim.AdamW(parameter_groups(module, module.settings, {}), fused=True)
    with hardware.training_kernels(DEVICE):
        found["zoo"] = seconds(ours := stepping(optimizer), batches)
        found["batches_four_times_as_large"] = seconds(ours, larger) / 4
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
            seconds(ours, batches[:2])
        with FlopCounterMode(display=False) as counter:
            for batch in batches[:2]:
                module.losses(batch)
        replay_graphs(module.turn_encoder.pretrained)
        found["encoder_as_graphs"] = seconds(stepping(optimizer, cache_enabled=False), batches)
    kernels = [event for event in profile.key_averages() if event.device_type.name == "CUDA"]
    matrix = torch.randn(SIDE, SIDE, device=DEVICE, dtype=torch.bfloat16)
    return {
        "milliseconds_per_preset_batch": {name: 1e3 * each for name, each in found.items()},
        "kernels_per_step": sum(event.count for event in kernels) / 4,
        "busy_milliseconds_per_step": sum(event.self_device_time_total for event in kernels) / 4e3,
        "teraflops_per_step": 3 * counter.get_total_flops() / 2e12,  # A backward pass counts as two forward passes.
        "card_teraflops_per_second": 2 * SIDE**3 / seconds(matrix.mm, [matrix] * 10) / 1e12,
    }


if __name__ == "__main__":
    hardware.tune_process()
    record = {"command": "python -m experiments.star.gpu_step", "commit": checkout_commit()}
    print(json.dumps(record | {"hardware": hardware.describe(DEVICE)} | measure(*prepared()), indent=2))
