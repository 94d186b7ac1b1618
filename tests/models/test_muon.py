"""Muon for the new matrices, beside AdamW for the rest."""

import copy

import pytest
import torch
from torch import nn

from zoo.models.optimizer import MuonAdamW, orthogonalized, parameter_groups
from zoo.models.settings import Settings


def network():
    torch.manual_seed(0)
    return nn.Sequential(nn.Linear(32, 64), nn.Tanh(), nn.Linear(64, 2))


def optimizer_of(module):
    return MuonAdamW(parameter_groups(module, Settings(muon=True, lr=0.01), {}), True, torch.float32)


def train(module, *optimizers):
    for step in range(3):
        module.zero_grad()
        module(torch.randn(99, 32, generator=torch.Generator().manual_seed(step))).square().mean().backward()
        for optimizer in optimizers:
            optimizer.step()
    return nn.utils.parameters_to_vector(module.parameters()).detach()


@pytest.mark.parametrize("shape", [(8, 32), (32, 8)])
def test_the_singular_values_come_near_one(shape):
    values = torch.linalg.svdvals(orthogonalized(50 * torch.randn(shape, generator=torch.Generator().manual_seed(0))))
    assert 0.6 < values.min() <= values.max() < 1.25


def test_it_steps_as_torchs_two_optimisers_do():
    ours, theirs = network(), network()
    start = nn.utils.parameters_to_vector(ours.parameters()).detach()
    muon = torch.optim.Muon([theirs[0].weight], lr=0.01, weight_decay=0.01, adjust_lr_fn="match_rms_adamw")
    rest = [{"params": [theirs[2].weight]}, {"params": [theirs[0].bias, theirs[2].bias], "weight_decay": 0}]
    expected = train(theirs, muon, torch.optim.AdamW(rest, lr=0.01)) - start
    assert (train(ours, optimizer_of(ours)) - start - expected).norm() < 0.15 * expected.norm()  # Theirs is in bf16.


def test_a_saved_state_goes_on_exactly():
    train(first := network(), optimizer := optimizer_of(first))
    (again := optimizer_of(second := copy.deepcopy(first))).load_state_dict(copy.deepcopy(optimizer.state_dict()))
    assert train(first, optimizer).equal(train(second, again))
