"""The losses of the retriever and the generator."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, softplus

from zoo.models.layers.tensors import masked


def contrast_loss(scores: Tensor, positive: Tensor, negative: Tensor) -> Tensor:
    """L = - sum over u in P of log[exp(s_u) / (exp(s_u) + sum over v in N of exp(s_v))], averaged over the batch.

    All are [B, N]. `positive` is boolean, or each positive's weight. An example without either kind adds 0.
    """
    scores = scores.float()
    against = masked(scores, negative).logsumexp(-1, keepdim=True)
    return (softplus(against - scores) * positive).sum(-1).mean()


def pair_loss(scores: Tensor, positive: Tensor, negative: Tensor) -> Tensor:
    """The mean cross-entropy of telling gold facts from wrong ones. A score is the difference of the two logits."""
    gold = positive > 0
    losses = binary_cross_entropy_with_logits(scores.float(), gold.float(), reduction="none")
    return (losses * (positive + negative)).sum() / (gold | negative).sum()


def program_loss(logits: Tensor, right: Tensor) -> Tensor:
    """L_g = - log P(a right option), averaged over the real tokens. Both are [B, T, O]; padding has nothing right."""
    chances, real = logits.float().log_softmax(-1), right.any(-1)
    return -torch.where(real, masked(chances, right).logsumexp(-1), 0).sum() / real.sum().clamp(min=1)
