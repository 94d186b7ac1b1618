"""Scores of which only some may be chosen."""

import torch
from torch import Tensor


def masked(scores: Tensor, allowed: Tensor) -> Tensor:
    """Scores that a softmax ignores where not allowed. They stay finite, so a row with none allowed gives no NaN."""
    return torch.where(allowed, scores, torch.finfo(scores.dtype).min / 2)
