"""A tiny run that is killed and resumed, and its export in a process that sees no GPU."""

import os
import signal
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
from lightning.pytorch.callbacks import LambdaCallback

import zoo
from experiments.gpu.processes import isolated
from zoo.artifacts.export import Export
from zoo.training.checkpoints import AtomicCheckpointIO, saved_in
from zoo.training.config.request import Request
from zoo.training.config.resolving import RunConfig
from zoo.training.distributed import Processes
from zoo.training.folder import RunFolder
from zoo.training.stages import train_stage
from zoo.training.tracking.tracker import tracking

SAVED, KILLED, STEPS = 20, 23, 30
MOST_DRIFT = 0.2
"""CUDA adds up in no fixed order, so even two unbroken runs differ a little."""
EXAMPLES = 8


def _config(model: str, device: str) -> RunConfig:
    trainer = {"trainer.max_steps": STEPS, "trainer.accelerator": device, "trainer.val_check_interval": None}
    return Request(model, preset="tiny", settings=trainer | {"checkpoint_every": SAVED, "data.size": 40}).resolve()


def _train(path: Path, killed_at: int | None = None) -> None:
    """Train the stages that are left, and perhaps die in the last."""
    if killed_at:
        os.setpgid(0, 0)  # The loader's workers die with it.
    folder = RunFolder.open(path)
    killing = LambdaCallback(
        on_train_batch_start=lambda trainer, *_: trainer.global_step == killed_at and os.killpg(0, signal.SIGKILL)
    )
    with tracking(path, {}) as tracker:
        for name, stage in folder.config.stages.items():
            if not (stage.skip or folder.export(name).exists()):
                train_stage(folder, name, Processes(), tracker, [killing] if stage is folder.config.last else [])


def check_resuming(model: str, folder: Path, device: str) -> dict[str, Any]:
    """`drift` is how far the resumed run ends from an unbroken one, over how far that got from the checkpoint."""
    killed = RunFolder.create(folder / "killed", _config(model, device), "", 0)
    with suppress(BrokenProcessPool):
        isolated(_train, killed.path, KILLED)
    (checkpoint,) = saved_in(killed.checkpoints(last := list(killed.config.stages)[-1]))
    saved = AtomicCheckpointIO().load_checkpoint(checkpoint)["state_dict"]
    unbroken = RunFolder.create(folder / "unbroken", killed.config, "", 0)
    if (killed.path / "stages").exists():
        (unbroken.path / "stages").symlink_to(killed.path / "stages")
    for run in (unbroken, killed):
        isolated(_train, run.path)
    resumed, expected = (Export.find(run.export(last)).weights() for run in (killed, unbroken))
    drift = _distance(resumed, expected) / _distance(saved, expected)
    assert drift < MOST_DRIFT, f"The resumed run has drifted from the unbroken one by {drift:.2f}."
    return {"drift": drift}


def _distance(weights: dict[str, torch.Tensor], others: dict[str, torch.Tensor]) -> float:
    """SQAR's index, which only an export has, is left out."""
    pairs = [(weights[name], other) for name, other in others.items() if not name.endswith("_extra_state")]
    return torch.nn.utils.get_total_norm([weight.float() - other for weight, other in pairs]).item()


def _answers(path: Path, device: str) -> list[str]:
    if device == "cpu":
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    model, (reader,) = zoo.load(path), RunFolder.open(path).config.last.readers()
    assert model.device.type == device
    examples = reader.read("dev")[:EXAMPLES]
    return [reader.format_submission([p], [e]) for p, e in zip(model.predict(examples), examples, strict=True)]


def check_export(model: str, folder: Path, device: str) -> dict[str, Any]:
    """Rounding may turn a near tie, so one answer may differ."""
    run = RunFolder.create(folder / "exported", _config(model, device), "", 0)
    isolated(_train, run.path)
    same = sum(map(str.__eq__, *(isolated(_answers, run.path, each) for each in (device, "cpu"))))
    assert same >= EXAMPLES - 1, f"The CPU gives only {same} of the {EXAMPLES} answers that {device} gives."
    return {"examples": EXAMPLES, "same_answers": same}
