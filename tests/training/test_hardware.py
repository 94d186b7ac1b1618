"""What a run sets in torch. None of it needs a GPU."""

import pytest
import torch

from zoo.training.hardware import training_kernels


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
