"""The verdicts on the papers' claims, and the probes behind them."""

import math

import pytest
import torch

from experiments.claims import captions
from experiments.claims.__main__ import verdict


@pytest.mark.parametrize(
    ("low", "high", "published", "expected"),
    [
        (0.1, 0.5, 1.2, "holds"),
        (-0.4, 0.9, 1.2, "does not hold"),
        (-0.4, 1.3, 1.2, "undecided"),
        (-0.4, 0.1, None, "undecided"),
        (-0.9, -0.1, None, "does not hold"),
    ],
)
def test_a_claim_fails_only_where_the_interval_rules_it_out(low, high, published, expected):
    assert verdict(low, high, published) == expected


def test_the_linear_probe_finds_what_is_there_and_is_scored_on_other_charts():
    generator = torch.Generator().manual_seed(0)
    inputs, noise = torch.randn(40, 10, 50, generator=generator), torch.randn(40, 10, generator=generator)
    assert captions.explained(inputs, 3 * inputs[..., 7] + 5) == pytest.approx(1, abs=0.01)
    assert captions.explained(inputs, noise) < 0


def test_a_beam_of_equal_captions_is_less_varied_than_one_of_others():
    assert (captions.distinct_pairs(["abc", "abc"]), captions.distinct_pairs(["abc", "cba"])) == (50, 100)


@pytest.mark.slow
def test_a_trained_captioner_is_probed(tiny_runs):
    found = captions.probe(tiny_runs("transcharttext").path)
    assert found["selection_loss"] < math.log(2)
    assert found["distance_from_end_explained"] > 0
    assert -1 < found["mean_cosine"] < 1
