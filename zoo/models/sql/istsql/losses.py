"""The term that keeps IST-SQL's three attentions apart."""

from torch import Tensor
from torch.nn.functional import normalize


def mean_cosine(vectors: Tensor) -> Tensor:
    """The mean cosine over all pairs of different rows of [n, D]."""
    units, count = normalize(vectors, dim=-1), len(vectors)
    return (units.sum(0).square().sum() - count) / (count * (count - 1))
