"""What a run does for a GPU, as far as that shows without one."""

import socket
import sys
from contextlib import suppress
from unittest import mock

import pytest
import torch
from torch import distributed

from zoo.data.batching import BatchNumbers
from zoo.data.loaders import training_loader
from zoo.errors import RunError
from zoo.training.failures import explained
from zoo.training.hardware import training_kernels
from zoo.training.team import Shape, Team, meeting_address


def flags():
    matmul = torch.backends.cuda.matmul
    # Lightning makes the first call on any card from Ampere on.
    return torch.get_float32_matmul_precision(), matmul.fp32_precision, torch.get_deterministic_debug_mode()


@pytest.mark.parametrize(("device", "during"), [("cuda", ("high", "tf32", 0)), ("cpu", ("highest", "none", 1))])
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
    with suppress(RunError), Team().joined(Shape(1, 1, cuda=True), meeting_address(tmp_path)):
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
    with pytest.raises(RunError, match=ours), explained(""):
        raise RuntimeError(theirs)
