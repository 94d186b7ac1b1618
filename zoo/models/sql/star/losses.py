"""STAR's losses, as pure functions. All are computed in float32."""

import torch
from torch import Tensor
from torch.nn import functional

from zoo.models.sql.star.features import NO_STATE, NONE_STATE

NONE_WEIGHT = 0.025
SHARPNESS = 3.0
_FORBIDDEN = -1.0e9


def schema_state_loss(logits: Tensor, slots: Tensor) -> Tensor:
    """sum_i w(y_i) * -log p_i(y_i) / sum_i w(y_i), with w(NONE) = 0.025 and w = 1 otherwise.

    logits: [B, M, classes]. slots: [B, M] classes, NO_STATE where there is no slot.
    """
    weight = torch.ones(logits.shape[-1], device=logits.device)
    weight[NONE_STATE] = NONE_WEIGHT
    return functional.cross_entropy(logits.float().flatten(0, 1), slots.flatten(), weight, ignore_index=NO_STATE)


def weighted_contrastive_loss(
    first: Tensor, second: Tensor | None, conversations: Tensor, similarity: Tensor, temperature: float
) -> Tensor:
    """mean_i of - sum over j in P(i) of w_ij * (l_ij - logsumexp over k in D(i) of l_ik).

    l_ij = cos(first_i, second_j) / temperature. P(i) holds the turns of i's conversation with similarity above 0,
    D(i) these and the turns of all other conversations, and w_i = softmax over P(i) of 3 * similarity.
    Without a second view, a turn is compared with `first` and not with itself; one with no positive is left out.

    first, second: [T, D]. conversations: [T] ids. similarity: [T, T].
    """
    with torch.autocast(first.device.type, enabled=False):
        other = first if second is None else second
        logits = (
            functional.normalize(first.float(), dim=-1) @ functional.normalize(other.float(), dim=-1).T / temperature
        )
    same = conversations[:, None] == conversations[None, :]
    positive = same & (similarity > 0)
    if second is None:
        positive &= ~torch.eye(len(first), dtype=torch.bool, device=first.device)
    log_p = logits.masked_fill(same & ~positive, _FORBIDDEN).log_softmax(-1)
    weights = (SHARPNESS * similarity).masked_fill(~positive, _FORBIDDEN).softmax(-1) * positive
    return -(weights * log_p).sum() / positive.any(-1).sum().clamp(min=1)


def homoscedastic_loss(losses: Tensor, log_sigma: Tensor) -> Tensor:
    """sum_k L_k / (2 sigma_k^2) + log(1 + sigma_k^2). Both arguments are [K]."""
    variance = (2 * log_sigma).exp()
    return (losses / (2 * variance) + variance.log1p()).sum()


def relevance_loss(logits: Tensor, used: Tensor, mask: Tensor) -> Tensor:
    """The mean binary cross-entropy of whether the query uses each schema item. All arguments are [B, M]."""
    each = functional.binary_cross_entropy_with_logits(logits.float(), used.float(), reduction="none")
    return (each * mask).sum() / mask.sum()


def action_loss(logits: Tensor, allowed: Tensor, right: Tensor) -> Tensor:
    """The mean over turns of - sum_t log(the probability of the right actions, among the allowed ones).

    All arguments are [B, T, actions]. A step with no right action adds nothing.
    """
    logits = logits.float()
    each = logits.masked_fill(~allowed, _FORBIDDEN).logsumexp(-1) - logits.masked_fill(~right, _FORBIDDEN).logsumexp(-1)
    return (each * right.any(-1)).sum() / len(logits)
