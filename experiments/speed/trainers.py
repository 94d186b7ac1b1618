"""The contestants in training: the zoo's loop, a tutorial's, and Hugging Face's."""

import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
import transformers
from lightning import Callback
from lightning.pytorch.utilities import move_data_to_device

from experiments.speed.turns import Clock
from experiments.speed.workload import DEVICE, Workload
from zoo.models.layers.huggingface import quietly
from zoo.training import hardware
from zoo.training.distributed import Processes
from zoo.training.folder import RunFolder
from zoo.training.stages import train_stage
from zoo.training.tracking.tracker import tracking

PRECISION = hardware.fastest_precision("auto")
DTYPE = {"bf16-mixed": torch.bfloat16, "16-mixed": torch.float16}.get(PRECISION, torch.float32)


class _Stopwatch(Callback):
    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self.waits: list[float] = []

    def on_train_start(self, *_: Any) -> None:
        self.clock.lap()

    def on_train_batch_start(self, *_: Any) -> None:
        self.waits.append(self.clock.elapsed)

    def on_train_batch_end(self, *_: Any) -> None:
        self.clock.lap()


def ours(workload: Workload, out: Path, clock: Clock) -> list[float]:
    """The stage as `zoo train` runs it, with its logging. It leaves an export, and gives each step's wait for data."""
    hardware.tune_process()
    folder, stopwatch = RunFolder.create(out, config := workload.config(), "", 0), _Stopwatch(clock)
    with tracking(out, asdict(config)) as tracker:
        train_stage(folder, list(config.stages)[-1], Processes(), tracker, [stopwatch])
    return stopwatch.waits


@dataclass(frozen=True)
class Plain:
    """A tutorial's loop in fp32, with PyTorch's AdamW and attention as they come. Each switch adds one idea to it."""

    workload: Workload
    whole_schemas: bool = False
    bucketed: bool = False
    tuned: bool = False
    """Fused AdamW, and freed memory that stays with the process."""
    compiled: bool = False

    def __call__(self, clock: Clock) -> None:
        if self.tuned:
            hardware.tune_process()
        module, batches = self.workload.build(
            not self.bucketed, **{"schema_sample": None} if self.whole_schemas else {}
        )
        weights = [weight for weight in module.to(DEVICE).parameters() if weight.requires_grad]
        optimizer = torch.optim.AdamW(weights, 1e-4, fused=self.tuned or None)
        for layer in stacked_layers(module) if self.compiled else ():
            layer.compile(dynamic=True)  # Like layers share their code, so they start sooner than a whole network.
        clock.lap()
        for number in range(clock.rounds):
            module.total_loss(module.losses(move_data_to_device(batches[number], DEVICE))).backward()
            torch.nn.utils.clip_grad_norm_(weights, 1.0)
            optimizer.step()
            optimizer.zero_grad()
            clock.lap()


def stacked_layers(module: torch.nn.Module) -> list[torch.nn.Module]:
    """The layers of a network's Transformers."""
    stacks = [own for name, own in module.named_modules() if name.rpartition(".")[2] in ("layer", "layers", "block")]
    return [layer for stack in stacks for layer in stack.children()]


class _Laps(transformers.TrainerCallback):
    def __init__(self, clock: Clock) -> None:
        self.clock = clock

    def on_train_begin(self, *_: Any, **__: Any) -> None:
        self.clock.lap()

    on_step_end = on_train_begin


def peer(workload: Workload, clock: Clock) -> None:
    """`Seq2SeqTrainer`, with no logging or saving. It gets the zoo's own batches, which also match in their targets."""
    module, batches = workload.build()

    def collate(numbers: list[int]) -> dict[str, torch.Tensor]:
        batch = batches[numbers[0]]
        return {"input_ids": batch.source, "attention_mask": batch.mask, "labels": batch.target}

    on_cpu = DEVICE.type == "cpu"
    with tempfile.TemporaryDirectory() as scratch, quietly():
        arguments = transformers.Seq2SeqTrainingArguments(
            scratch,
            max_steps=clock.rounds,
            per_device_train_batch_size=1,
            train_sampling_strategy="sequential",
            optim="adamw_torch_fused",
            use_cpu=on_cpu,
            bf16=torch.bfloat16 == DTYPE,
            fp16=torch.float16 == DTYPE,
            dataloader_pin_memory=not on_cpu,
            remove_unused_columns=False,
            logging_strategy="no",
            save_strategy="no",
            report_to="none",
            disable_tqdm=True,
        )
        trainer = transformers.Seq2SeqTrainer(
            module.network, arguments, collate, list(range(clock.rounds)), callbacks=[_Laps(clock)]
        )
        trainer.remove_callback(transformers.PrinterCallback)
        trainer.train()
