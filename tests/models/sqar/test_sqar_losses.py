"""Each loss against a value worked out in a plain loop."""

import math

import pytest
import torch

from zoo.models.sql.sqar.losses import (
    IGNORED,
    anchor_loss,
    grounding_loss,
    in_batch_loss,
    operator_counter_loss,
    sampled_loss,
)


def randn(*shape):
    return torch.randn(*shape, generator=torch.Generator().manual_seed(math.prod(shape)))


def contrast(query, positives, negatives):
    near, far = (sum(math.exp(-math.dist(query, other)) for other in some) for some in (positives, negatives))
    return -math.log(near / (near + far))


def surprise(logits, right):
    return -math.log(math.exp(logits[right]) / sum(map(math.exp, logits)))


def test_the_papers_contrast_skips_a_question_alone_in_its_pattern():
    queries, others, present = randn(3, 4), randn(3, 6, 4), torch.ones(3, 6, dtype=torch.bool)
    present[1, 0] = present[2, 5] = False
    q, o = queries.tolist(), others.tolist()
    expected = (contrast(q[0], o[0][:1], o[0][1:]) + contrast(q[2], o[2][:1], o[2][1:5])) / 2
    assert sampled_loss(queries, others, present).item() == pytest.approx(expected, rel=1e-5)


def test_the_contrast_within_a_batch():
    vectors, labels = randn(6, 4), [0, 0, 0, 1, 1, 2]
    v, terms = vectors.tolist(), []
    for i in range(5):
        positives = [v[j] for j in range(6) if j != i and labels[j] == labels[i]]
        terms.append(contrast(v[i], positives, [v[j] for j in range(6) if labels[j] != labels[i]]))
    assert in_batch_loss(vectors, torch.tensor(labels)).item() == pytest.approx(sum(terms) / 5, rel=1e-5)


@pytest.mark.parametrize("labels", [[0], [0, 1], [0, 0, 1]])
def test_equal_vectors_and_missing_positives_give_finite_gradients(labels):
    vectors = torch.ones(len(labels), 4, requires_grad=True)
    loss = in_batch_loss(vectors, torch.tensor(labels))
    loss.backward()
    assert loss.item() == pytest.approx(math.log(2) if len(labels) == 3 else 0)
    assert vectors.grad.isfinite().all()


def test_the_contrast_with_anchors():
    vectors, anchors = randn(2, 4), randn(3, 4)
    v, a = vectors.tolist(), anchors.tolist()
    expected = (contrast(v[0], a[2:], a[:2]) + contrast(v[1], a[:1], a[1:])) / 2
    assert anchor_loss(vectors, torch.tensor([2, 0]), anchors).item() == pytest.approx(expected, rel=1e-5)


def test_grounding_sums_over_steps_and_accepts_any_right_node():
    probabilities = torch.tensor([[0.5, 0.3, 0.2], [0.1, 0.1, 0.8], [0.25, 0.25, 0.5]])
    right = torch.tensor([[1, 0, 1], [0, 0, 1], [0, 1, 0]], dtype=torch.bool)
    assert grounding_loss(probabilities.log(), right, 2).item() == pytest.approx(-math.log(0.7 * 0.8 * 0.25) / 2)


def test_the_operator_counter_ignores_padding():
    operators, selected, tags, columns = randn(2, 3, 4), randn(2, 3), [[3, 0, 1], [2, 3, IGNORED]], [2, 1]
    tagging = sum(
        surprise(operators[b, n].tolist(), tags[b][n]) for b in range(2) for n in range(3) if tags[b][n] != IGNORED
    )
    expected = (tagging / 2 + sum(surprise(selected[b].tolist(), columns[b]) for b in range(2))) / 2
    assert operator_counter_loss(
        operators, torch.tensor(tags), selected, torch.tensor(columns)
    ).item() == pytest.approx(expected)
