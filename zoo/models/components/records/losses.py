"""A decoder's scores for its next token, and the losses on them."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from zoo.models.components.records.features import Inputs
from zoo.models.components.records.lexicon import PAD
from zoo.models.layers.tensors import masked


@dataclass
class Scores:
    """Logits under one softmax: `words` [B, T, W], and `pointers` [B, T, P] to the options in `pointed` [B, P].

    An option's probability is the sum over all its logits. With `merged`, a word's logit counts for the variable
    that has the same text.
    """

    words: Tensor
    pointers: Tensor
    pointed: Tensor
    merged: bool = False

    def log_probs(self, inputs: Inputs) -> Tensor:
        """The log-probability of each option [B, T, W + V]. One that this chart cannot fill has minus infinity."""
        variables = inputs.variables
        words = torch.arange(inputs.words, device=self.words.device).repeat(len(self.words), 1)
        words.scatter_(1, variables.word, torch.where((variables.word > 0) & self.merged, variables.option, PAD))
        shares = torch.cat([self.words, self.pointers], -1).softmax(-1)
        owners = torch.cat([words, self.pointed], 1)[:, None].expand_as(shares)
        options = shares.new_zeros(*shares.shape[:2], inputs.words + variables.option.shape[1])
        # A word keeps some probability however small its share, so that a search can always end.
        floor = torch.finfo(shares.dtype).tiny
        return options.scatter_add_(2, owners, shares.clamp(min=floor)).log()


def generation_loss(scores: Scores, inputs: Inputs, target: Tensor, smoothing: float) -> Tensor:
    """The mean over tokens of -(1 - e) log p(target) - e mean_w log p(w), where w runs over the words."""
    same_text = inputs.of_variable(inputs.variables.word, target) if scores.merged else PAD
    word = torch.where(target < inputs.words, target, same_text)
    right = torch.cat([(word != PAD)[..., None], scores.pointed[:, None] == target[..., None]], -1)
    logits = torch.cat([scores.words.gather(2, word[..., None]), scores.pointers], -1)
    total = torch.logaddexp(scores.words.logsumexp(-1), scores.pointers.logsumexp(-1))
    losses = total - (1 - smoothing) * masked(logits, right).logsumexp(-1) - smoothing * scores.words.mean(-1)
    return _mean(losses, target != PAD)


def selection_loss(logits: Tensor, mentions: Tensor, mask: Tensor) -> Tensor:
    """The mean binary cross-entropy of whether each record [B, L] is mentioned. Record 0 is none of the chart's."""
    labels = torch.zeros_like(logits).scatter_(1, mentions, 1.0)
    return _mean(binary_cross_entropy_with_logits(logits, labels, reduction="none")[:, 1:], mask[:, 1:])


def _mean(losses: Tensor, counted: Tensor) -> Tensor:
    return torch.where(counted, losses, 0).sum() / counted.sum()
