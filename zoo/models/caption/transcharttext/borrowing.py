"""Borrowing from the neighbours' captions: a token gains where one of them went on with it after the same words."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from zoo.models.caption.transcharttext.inputs import Inputs
from zoo.models.caption.transcharttext.lexicon import PAD, START, STOP
from zoo.models.caption.transcharttext.neighbours import NEARNESS, SOURCES
from zoo.models.layers.tensors import masked

SPAN = 6
"""How many tokens back a prefix is compared."""
MATCHES = (SPAN + 1) ** 2
DISTANCES = 4


@dataclass
class Agreement:
    """How each prefix agrees with what stands before each borrowed token, each [B, T, N].

    `match` codes how many of the last tokens are equal in a row and in all. `place` codes the distance, and whether
    it is the same sentence. `prior` is a fixed score for both, and for the neighbour's nearness.
    """

    match: Tensor
    place: Tensor
    prior: Tensor


def agreement(inputs: Inputs, prefixes: Tensor) -> Agreement:
    """For prefixes [B, T, P], which are padded on the left."""
    own, shapes = inputs.borrowed, pad(inputs.shapes(prefixes[..., -SPAN:]), (SPAN, 0)).int()
    size = (*prefixes.shape[:2], own.option.shape[1])
    run, count = (torch.zeros(size, dtype=torch.uint8, device=prefixes.device) for _ in range(2))
    for back in range(SPAN):
        before = torch.where(own.place > back, own.shape.roll(back + 1, 1), torch.where(own.place == back, START, -1))
        equal = shapes[..., -1 - back, None] == before[:, None].int()
        run += equal & (run == back)
        count += equal
    length, sentence = (prefixes != PAD).sum(-1, keepdim=True) - 1, (prefixes == STOP).sum(-1, keepdim=True)
    gap = (length.int() - own.place[:, None].int()).abs()
    distance = (gap > 1).byte() + (gap > 5) + (gap > 15)
    elsewhere = sentence != own.sentence[:, None]
    prior = 1.0 * run + 0.4 * count - 0.3 * distance - 0.5 * elsewhere + (0.5 * own.nearness[:, None] - 5)
    place = distance + DISTANCES * elsewhere.byte()
    return Agreement((run * (SPAN + 1) + count).long(), place.long(), masked(prior, own.option[:, None] != PAD))


class Borrowing(nn.Module):
    """Tells the decoder what the neighbours would write next, and lets it point at their tokens."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.suggested = nn.Linear(width, width, bias=False)
        self.best = nn.Embedding(MATCHES + NEARNESS + SOURCES, width)
        self.trust = nn.Linear(width, MATCHES + 2 * DISTANCES + NEARNESS + SOURCES)
        nn.init.normal_(self.best.weight, std=0.3)

    def hint(self, inputs: Inputs, borrowed: Tensor, agreed: Agreement) -> Tensor:
        """[B, T, width], from the vectors of the borrowed tokens [B, N, width]."""
        own, best = inputs.borrowed, agreed.prior.argmax(-1)
        match = agreed.match.gather(2, best[..., None])[..., 0]
        codes = [match, MATCHES + own.nearness.gather(1, best), MATCHES + NEARNESS + own.source.gather(1, best)]
        return self.suggested(agreed.prior.softmax(-1) @ borrowed) + self.best(torch.stack(codes)).sum(0)

    def forward(self, inputs: Inputs, states: Tensor, words: Tensor, variables: Tensor, agreed: Agreement) -> Tensor:
        """A borrowed token's logit [B, T, N] is that of its option, plus how far the decoder trusts it there."""
        own, size = inputs.borrowed, agreed.prior.shape
        option = own.option[:, None].expand(size)
        logits = torch.where(
            option < inputs.words,
            words.gather(2, own.option.clamp(max=inputs.words - 1)[:, None].expand(size)),
            variables.gather(2, (own.option - inputs.words).clamp(min=0)[:, None].expand(size)),
        )
        codes = agreed.match, agreed.place, own.nearness[:, None].expand(size), own.source[:, None].expand(size)
        trusts = self.trust(states).float().split([MATCHES, 2 * DISTANCES, NEARNESS, SOURCES], -1)
        return sum((trust.gather(2, code) for trust, code in zip(trusts, codes, strict=True)), logits + agreed.prior)
