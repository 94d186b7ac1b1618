"""SQAR's losses, as pure functions."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from zoo.models.layers.tensors import masked

IGNORED = -100


def distances(queries: Tensor, others: Tensor) -> Tensor:
    """Euclidean distances [B, K] from [B, D] to [B or 1, K, D]. The 1e-8 keeps the gradient finite at zero."""
    return ((queries[:, None] - others).square().sum(-1) + 1e-8).sqrt()


def contrast_loss(apart: Tensor, positive: Tensor, candidate: Tensor) -> Tensor:
    """The mean of -log sum_positives softmax(-distance), all [B, K], over the questions that have a positive."""
    positive = positive & candidate
    losses = masked(-apart, candidate).logsumexp(-1) - masked(-apart, positive).logsumexp(-1)
    counted = positive.any(-1)
    return torch.where(counted, losses, 0).sum() / counted.sum().clamp(min=1)


def sampled_loss(queries: Tensor, others: Tensor, present: Tensor) -> Tensor:
    """The paper's contrast. Of `others` [B, 1 + negatives, D], the first is the positive; `present` marks real ones."""
    return contrast_loss(distances(queries, others), torch.arange(others.shape[1], device=others.device) == 0, present)


def in_batch_loss(vectors: Tensor, labels: Tensor) -> Tensor:
    """The contrast of each of [B, D] with the rest of the batch, where those with its label are the positives."""
    itself = torch.eye(len(vectors), dtype=torch.bool, device=labels.device)
    return contrast_loss(distances(vectors, vectors[None]), labels[:, None] == labels, ~itself)


def anchor_loss(vectors: Tensor, labels: Tensor, anchors: Tensor) -> Tensor:
    """The contrast of [B, D] with one anchor for each label, [labels, D]. So a rare label has a positive too."""
    return cross_entropy(-distances(vectors, anchors[None]), labels)


def grounding_loss(log_probabilities: Tensor, right: Tensor, questions: int) -> Tensor:
    """-log of the right nodes' probability, both [S, N], summed over each question's steps and averaged."""
    return -masked(log_probabilities, right).logsumexp(-1).sum() / questions


def operator_counter_loss(operators: Tensor, tags: Tensor, selected: Tensor, column: Tensor) -> Tensor:
    """Cross-entropy of each node's operator, [B, N, K] against [B, N], summed, and of the selected column; averaged."""
    tagging = cross_entropy(operators.transpose(1, 2), tags, ignore_index=IGNORED, reduction="sum") / len(tags)
    return tagging / 2 + cross_entropy(selected, column)


def declining_loss(logits: Tensor, answerable: int) -> Tensor:
    """The mean binary cross-entropy of [B] logits of declining, which is right for all but the first questions."""
    return binary_cross_entropy_with_logits(
        logits.float(), (torch.arange(len(logits)) >= answerable).to(logits.device).float()
    )
