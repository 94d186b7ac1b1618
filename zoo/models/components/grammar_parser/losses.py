"""The parser's losses, as pure functions. Both are computed in float32."""

from torch import Tensor
from torch.nn import functional

_FORBIDDEN = -1.0e9


def relevance_loss(logits: Tensor, used: Tensor, mask: Tensor) -> Tensor:
    """The mean binary cross-entropy of whether the query uses each schema item. All arguments are [B, M]."""
    per_item = functional.binary_cross_entropy_with_logits(logits.float(), used.float(), reduction="none")
    return (per_item * mask).sum() / mask.sum()


def action_loss(logits: Tensor, allowed: Tensor, right: Tensor) -> Tensor:
    """The mean over turns of - sum_t log(the probability of the right actions, among the allowed ones).

    All arguments are [B, T, actions]. A step with no right action adds nothing.
    """
    logits = logits.float()
    log_allowed, log_right = (logits.masked_fill(~mask, _FORBIDDEN).logsumexp(-1) for mask in (allowed, right))
    return ((log_allowed - log_right) * right.any(-1)).sum() / len(logits)
