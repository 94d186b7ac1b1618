import pytest
import torch

from zoo.models.layers.attention import Attention


@pytest.mark.parametrize("kind", ["none", "boolean", "bias", "causal"])
def test_attention_in_bf16_is_that_in_full_precision(kind):
    torch.manual_seed(0)
    attention, states = Attention(16, 2, 0.0), 2 * torch.randn(3, 5, 16)
    mask = {"boolean": (torch.arange(5) < 3)[None, None, None], "bias": 3 * torch.randn(3, 2, 5, 5)}.get(kind)
    expected = attention(states, attention.remember(states), mask, kind == "causal")
    with torch.autocast("cpu", torch.bfloat16):
        actual = attention(states, attention.remember(states), mask, kind == "causal")
    torch.testing.assert_close(actual.float(), expected, atol=0.05, rtol=0)
