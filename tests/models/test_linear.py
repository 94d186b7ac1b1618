from copy import deepcopy

import pytest
import torch
from torch import nn

import zoo
from zoo.data import read_examples
from zoo.models.layers import linear

pytestmark = pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="This torch has no oneDNN.")


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize("sizes", [(6, 10), (10, 6), (8, 8)])
@pytest.mark.parametrize("total", [torch.sum, lambda outputs: outputs.mT.flatten().sin().sum()])
def test_onednn_gives_the_values_and_gradients_of_a_plain_layer(monkeypatch, sizes, bias, total):
    monkeypatch.setattr(linear, "FEWEST_PRODUCTS", 0)
    torch.manual_seed(0)
    ours = deepcopy(plain := nn.Linear(*sizes, bias=bias))
    ours.__class__ = linear.OneDNNLinear
    states = torch.randn(5, 3, sizes[0], requires_grad=True)
    found = []
    for layer in (plain, ours):
        outputs = layer(states.transpose(0, 1)).mul_(2)
        found.append((outputs, torch.autograd.grad(total(outputs), [states, *layer.parameters()])))
    assert ours(states[0]).grad_fn.next_functions[0][0].name() == "_LinearBackward"
    torch.testing.assert_close(*found)


@pytest.mark.parametrize(("cpu", "changed"), [({"avx512_f": True, "sse4a": True}, True), ({"avx512_f": True}, False)])
def test_only_an_amd_cpu_changes_its_layers(monkeypatch, cpu, changed):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: cpu)
    linear.use_onednn_linear(network := nn.Sequential(nn.Linear(2, 2)))
    assert isinstance(network[0], linear.OneDNNLinear) == changed


def test_a_loaded_model_predicts_the_same_through_onednn(monkeypatch, tiny_runs):
    examples, calls, product = read_examples("page-sample", "dev")[:4], [], linear._product
    monkeypatch.setattr(linear, "FEWEST_PRODUCTS", 0)
    monkeypatch.setattr(linear, "_product", lambda *factors: calls.append(1) or product(*factors))
    found = []
    for amd in (False, True):
        monkeypatch.setattr(torch.cpu, "get_capabilities", lambda amd=amd: {"avx512_f": True, "sse4a": amd})
        found.append([each.program for each in zoo.load(tiny_runs("mgcc").path).predict(examples)])
        assert bool(calls) == amd
    assert found[0] == found[1]
