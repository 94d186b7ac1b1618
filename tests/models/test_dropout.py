"""The faster dropout draws as PyTorch's own does."""

import pytest
import torch
from torch import nn

from zoo.models.layers.dropout import BitDropout, use_bit_dropout


@pytest.mark.parametrize("rate", [0.1, 0.5, 0.9])
def test_each_element_is_dropped_by_itself_at_the_rate_and_the_rest_are_scaled(rate):
    torch.manual_seed(0)
    states = torch.ones(50_001, 5, requires_grad=True)
    (dropped := BitDropout(rate)(states)).sum().backward()
    gone = (dropped == 0).float()
    assert dropped.unique().tolist() == pytest.approx([0, 1 / (1 - rate)])
    assert gone.mean(0).tolist() == pytest.approx([rate] * 5, abs=0.01)
    assert (gone[:, 1:] * gone[:, :-1]).mean().item() == pytest.approx(rate**2, abs=0.01)
    assert torch.equal(states.grad, dropped)


def test_it_takes_the_place_of_plain_dropout_follows_the_seed_and_rests_in_prediction():
    use_bit_dropout(network := nn.Sequential(nn.Sequential(nn.Dropout(0.5))))
    assert isinstance(network[0][0], BitDropout)
    first, again, other = (torch.manual_seed(seed) and network(torch.ones(99)).tolist() for seed in (1, 1, 2))
    assert first == again != other
    assert network.eval()(torch.ones(3)).tolist() == [1, 1, 1]
