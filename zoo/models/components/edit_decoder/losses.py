"""The family's losses, as pure functions. Each is a sum, which the model divides by the batch's count of tokens."""

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from zoo.models.components.grammar_parser.features import NO_LABEL
from zoo.models.layers.tensors import masked
from zoo.sql.tokens import FIRST_WORD

_SMALLEST = 1.0e-30


def token_loss(probabilities: Tensor, tokens: Tensor) -> Tensor:
    """The sum of -log P(y), from probabilities [R, T, K + N] and the tokens [R, T] that have a label."""
    chosen = probabilities.gather(-1, tokens.clamp(min=0)[..., None])[..., 0]
    return -((chosen + _SMALLEST).log() * (tokens != NO_LABEL)).sum()


def value_loss(starts: Tensor, ends: Tensor, possible: Tensor, spans: Tensor) -> Tensor:
    """The sum of -log P(start) - log P(end, among the `possible` ones) over spans [R, T, 2]. A constant has no end.

    `starts` are [R, T, FIRST_WORD + M], and `ends` and `possible` [R, T, M].
    """
    first, last = spans.flatten(0, 1).unbind(-1)
    last = torch.where(last >= FIRST_WORD, last - FIRST_WORD, NO_LABEL)
    start_loss = cross_entropy(starts.flatten(0, 1), first, ignore_index=NO_LABEL, reduction="sum")
    end_loss = cross_entropy(masked(ends, possible).flatten(0, 1), last, ignore_index=NO_LABEL, reduction="sum")
    return start_loss + end_loss
