"""Each loss against the same value worked out in a plain loop."""

import math

import pytest
import torch

from zoo.models.components.grammar_parser.features import NO_LABEL
from zoo.models.components.grammar_parser.losses import action_loss, relevance_loss
from zoo.models.components.pretraining.column_labels import column_label_loss
from zoo.models.components.pretraining.loss_weights import homoscedastic_loss
from zoo.models.sql.star.losses import weighted_contrastive_loss
from zoo.models.sql.star.network import NONE_WEIGHT


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def log_softmax(scores, index):
    return scores[index] - math.log(sum(math.exp(score) for score in scores))


def test_schema_state_loss():
    logits, slots = torch.randn(2, 3, 4), [[0, 2, NO_LABEL], [0, 0, 3]]
    total = weights = 0
    for row, classes in zip(logits.tolist(), slots, strict=True):
        for scores, label in zip(row, classes, strict=True):
            if label != NO_LABEL:
                weight = 0.025 if label == 0 else 1
                total, weights = total - weight * log_softmax(scores, label), weights + weight
    assert column_label_loss(logits, torch.tensor(slots), NONE_WEIGHT).item() == pytest.approx(total / weights)


@pytest.mark.parametrize("two_views", [True, False])
def test_weighted_contrastive_loss(two_views):
    first, second, talks = torch.randn(6, 5), torch.randn(6, 5), [0, 0, 0, 1, 1, 2]
    three = torch.tensor([[1, 0.8, 0], [0.8, 1, 0.3], [0, 0.3, 1]])
    similarity = torch.block_diag(three, torch.tensor([[1, 0.5], [0.5, 1]]), torch.ones(1, 1))
    other, each = second if two_views else first, []
    for i in range(6):
        positives = [j for j in range(6) if talks[j] == talks[i] and similarity[i, j] > 0 and (two_views or j != i)]
        rivals = positives + [j for j in range(6) if talks[j] != talks[i]]
        scores = [float(first[i] @ other[j] / (first[i].norm() * other[j].norm())) / 0.05 for j in rivals]
        weights = [math.exp(3 * similarity[i, j]) for j in positives]
        if positives:
            each.append(-sum(weight * log_softmax(scores, k) for k, weight in enumerate(weights)) / sum(weights))
    found = weighted_contrastive_loss(first, second if two_views else None, torch.tensor(talks), similarity, 0.05)
    assert len(each) == (6 if two_views else 5)
    assert found.item() == pytest.approx(sum(each) / len(each), rel=1e-5)


def test_contrast_without_any_positive_is_zero():
    assert weighted_contrastive_loss(torch.randn(2, 3), None, torch.arange(2), torch.eye(2), 0.05) == 0


def test_homoscedastic_loss():
    terms, sigmas = [2.0, 0.5, 7.0], [1.0, 0.5, 2.0]
    expected = sum(term / (2 * s**2) + math.log(1 + s**2) for term, s in zip(terms, sigmas, strict=True))
    assert homoscedastic_loss(torch.tensor(terms), torch.tensor(sigmas).log()).item() == pytest.approx(expected)


def test_relevance_loss():
    logits, used, mask = torch.tensor([[2.0, -1.0, 9.0]]), torch.tensor([[1, 0, 0]]), torch.tensor([[1, 1, 0]])
    expected = (math.log(1 + math.exp(-2)) + math.log(1 + math.exp(-1))) / 2
    assert relevance_loss(logits, used.bool(), mask.bool()).item() == pytest.approx(expected)


def test_action_loss_sums_the_right_options_and_skips_unknown_steps():
    logits = torch.tensor([[[1.0, 2.0, 3.0, 50.0], [4.0, 0.0, 0.0, 0.0]], [[0.0, 1.0, 0.0, 0.0], [0.0] * 4]])
    allowed = torch.tensor([[[1, 1, 1, 0], [1, 1, 0, 0]], [[1, 1, 0, 0], [0] * 4]]).bool()
    right = torch.tensor([[[1, 1, 0, 0], [0] * 4], [[0, 1, 0, 0], [0] * 4]]).bool()
    first = math.log((math.e + math.e**2) / (math.e + math.e**2 + math.e**3))
    assert action_loss(logits, allowed, right).item() == pytest.approx(-(first + log_softmax([0, 1], 1)) / 2)
