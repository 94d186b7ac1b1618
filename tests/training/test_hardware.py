"""What a run does for a GPU, as far as that shows without one."""

import re
import socket
import sys
from contextlib import suppress
from unittest import mock

import pytest
import torch
from lightning import fabric
from torch import distributed

from zoo.data.core.batching import BatchNumbers, training_loader
from zoo.errors import RunError
from zoo.training import stages
from zoo.training.config.request import Request
from zoo.training.distributed import Processes, Topology, rendezvous_url
from zoo.training.hardware import training_kernels
from zoo.training.interruptions import failures_explained


def flags():
    matmul = torch.backends.cuda.matmul
    # Lightning makes the first call on any card from Ampere on.
    return (
        torch.get_float32_matmul_precision(),
        matmul.fp32_precision,
        torch.get_deterministic_debug_mode(),
        torch.backends.cuda.cudnn_sdp_enabled(),
    )


@pytest.mark.parametrize(
    ("device", "during"), [("cuda", ("high", "tf32", 0, False)), ("cpu", ("highest", "none", 1, True))]
)
def test_the_kernels_hold_only_while_training(device, during):
    before = flags()
    with training_kernels(torch.device(device)):
        assert flags() == during
    assert flags() == before


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux forks safely.")
def test_workers_are_forked_whatever_python_prefers():
    loader = training_loader([], BatchNumbers(int, None, 0, 1), 1, cuda=False)
    assert loader.multiprocessing_context.get_start_method() == "fork"


@pytest.mark.parametrize("fails", [False, True])
def test_a_process_that_fails_does_not_wait_for_nccl(fails, tmp_path, monkeypatch):
    start = distributed.init_process_group
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", socket.if_indextoname(1))
    monkeypatch.setattr(distributed, "init_process_group", lambda _, *rest: start("gloo", *rest))
    monkeypatch.setattr(
        distributed, "destroy_process_group", waits := mock.Mock(wraps=distributed.destroy_process_group)
    )
    with suppress(RunError), Processes().connected(Topology(1, 1, cuda=True), rendezvous_url(tmp_path)):
        if fails:
            raise RunError
    assert (waits.called, distributed.is_initialized()) == (not fails, False)


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("unable to write to file </torch_18_3>: No space left on device (28)", "/dev/shm"),
        ("unable to allocate shared memory(shm) for file </torch_18_3>: No space left on device (28)", "/dev/shm"),
        ("MPS backend out of memory (MPS allocated: 17.9 GB)", "Out of memory"),
    ],
)
def test_each_lack_of_memory_has_its_cure(theirs, ours):
    with pytest.raises(RunError, match=ours), failures_explained(""):
        raise RuntimeError(theirs)


def chosen(model, monkeypatch, data="sample", **settings):
    """What the loop gives the Trainer of a model's last stage."""
    monkeypatch.setattr(stages, "Trainer", lambda **given: given)
    return stages._trainer(Request(model, data, "tiny", settings=settings).resolve().last, Processes())


@pytest.mark.parametrize(
    ("model", "data", "bf16", "settings", "precision"),
    [
        ("star", "sample", False, {}, "16-mixed"),
        ("t5", "sample", False, {}, "32-true"),
        ("t5", "page-sample", False, {}, "32-true"),
        ("t5", "chart-sample", False, {"trainer.accelerator": "gpu"}, "32-true"),
        ("t5", "sample", True, {}, "bf16-mixed"),
        ("t5", "sample", False, {"trainer.precision": "16-mixed"}, "16-mixed"),
    ],
)
def test_t5_gets_fp16_only_when_asked(model, data, bf16, settings, precision, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: bf16)
    assert chosen(model, monkeypatch, data, **settings)["precision"] == precision


@pytest.mark.parametrize(("asked", "used"), [(None, "cpu"), ("auto", "cpu"), ("mps", "mps")])
def test_mps_is_used_only_when_asked(asked, used, monkeypatch):
    monkeypatch.setattr(fabric.accelerators.MPSAccelerator, "is_available", staticmethod(lambda: True))
    settings = {"trainer.accelerator": asked} if asked else {}
    stage = Request("t5", preset="tiny", settings=settings).resolve().last
    assert stages._trainer(stage, Processes(), logger=False).strategy.root_device.type == used


@pytest.fixture
def old_driver(monkeypatch):
    """NVML lists a GPU, and CUDA does not start on it."""

    def start():
        raise RuntimeError("The NVIDIA driver on your system is too old (found version 12040). Please update.")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "_lazy_init", start)
    monkeypatch.setattr(torch.version, "cuda", "13.0")


@pytest.mark.parametrize("flags", [(), ("--trainer.precision", "32-true")])
def test_an_old_driver_is_named_before_any_training(flags, old_driver, refused, tmp_path):
    message = refused("train", "t5", "--preset", "tiny", "--out", tmp_path / "run", *flags)
    assert all(words in message for words in ("driver is too old", "CUDA 13.0", "--trainer.accelerator cpu"))
    assert not (tmp_path / "run").exists()


def test_an_old_driver_is_named_when_a_model_is_loaded(star_run, old_driver, refused):
    message = refused("evaluate", star_run.path)
    assert all(words in message for words in ("driver is too old", "CUDA 13.0", "--device cpu"))


def test_a_stage_starts_with_its_device_and_precision(command, tmp_path):
    short = "--trainer.max_steps", 1, "--data.size", 4, "--model.beam", 1, "--trainer.precision", "32-true"
    notices = command("train", "ws2017", "--preset", "tiny", "--out", tmp_path, *short)[2]
    assert re.search(r"^Stage train: on cpu \(.+\), precision 32-true\.$", notices, re.MULTILINE)
