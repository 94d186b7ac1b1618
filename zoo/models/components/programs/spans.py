"""The head for answers that are no program: it tells the kind of answer, and finds the words to quote."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, softplus

from zoo.data.numeric.examples import SPAN
from zoo.models.components.programs.labels import KINDS
from zoo.models.components.programs.layout import FIRST_WORD
from zoo.models.components.programs.reader import Inputs
from zoo.models.components.programs.standings import STANDING_LEVELS, STANDINGS
from zoo.models.layers.tensors import AttentionPooling, masked, mean_over, rows_of

END_WIDTH = 128
SELDOM = -4.0
"""Where the logit of a word among several starts, since few words are quoted."""


@dataclass
class Starts:
    """The logits [B, L] that a word starts the `only` span, or one of `several`. Other pieces are masked."""

    only: Tensor
    several: Tensor


class SpanHead(nn.Module):
    """A span is a first word and a last word in one sentence or cell.

    A cell can speak for itself, for its row's name or for its column's. So "the year of the highest sales" is found
    at the cell that is highest.
    """

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.pooling = AttentionPooling(width)
        self.kind = nn.Sequential(
            nn.Linear(3 * width, width), nn.GELU(), nn.Dropout(dropout), nn.Linear(width, len(KINDS))
        )
        self.word = nn.Linear(width, 2 + 2 * END_WIDTH)
        self.cell = nn.Linear(4 * width, width)
        self.standing = nn.Embedding(STANDINGS * STANDING_LEVELS, width)
        nn.init.normal_(self.standing.weight, std=0.3)
        self.wanted = nn.Linear(width, width)
        self.votes = nn.Sequential(nn.GELU(), nn.Dropout(dropout), nn.Linear(width, 3 * 2))
        self.ending = nn.Linear(width, 3)

    def kinds(self, states: Tensor, inputs: Inputs) -> Tensor:
        """The logits [B, 5] of the `KINDS`."""
        question, page = self.pooling(states, inputs.question), self.pooling(states, inputs.openings[:, None] > 0)
        return self.kind(torch.cat([states[:, 0], question[:, 0], page[:, 0]], -1)).float()

    def starts(self, states: Tensor, inputs: Inputs) -> Starts:
        """A word's logit is the log of the summed exponentials of its own and of the cells' that speak for it."""
        cells, question = inputs.cells, mean_over(inputs.question, states)
        row, column, value = (mean_over(inputs.members(cells[..., at : at + 2]), states) for at in (2, 4, 6))
        offsets = STANDING_LEVELS * torch.arange(STANDINGS, device=states.device)
        standing = self.standing(inputs.standings[..., 2:] + offsets).sum(-2) * self.wanted(question)
        hidden = self.cell(torch.cat([row, column, value, question.expand_as(value)], -1)) + standing
        votes = self.votes(hidden).float().unflatten(-1, (3, 2)).flatten(1, 2)
        spoken_for = torch.stack([cells[..., 6], *inputs.standings[..., :2].unbind(-1)], -1).flatten(1)
        own = self.word(states)[..., :2].float()
        places = spoken_for[..., None].expand(-1, -1, 2)
        shift = own.detach().scatter_reduce(1, places, votes.detach(), "amax")
        summed = (own - shift).exp().scatter_add(1, places, (votes - shift.gather(1, places)).exp())
        only, several = (summed.log() + shift).unbind(-1)
        return Starts(masked(only, inputs.openings > 0), masked(several + SELDOM, inputs.openings > 0))

    def ends(self, states: Tensor, inputs: Inputs, starts: Tensor) -> Tensor:
        """The log-probabilities [B, M, L] of the last word, given first words [B, M]."""
        queries, keys = self.word(states)[..., 2:].chunk(2, -1)
        logits = (rows_of(queries, starts) @ keys.mT).float() * END_WIDTH**-0.5
        words, parts = inputs.openings > 0, (inputs.openings == FIRST_WORD).cumsum(1)
        places = torch.arange(words.shape[1], device=words.device)
        allowed = (
            words[:, None] & (parts[:, None] == parts.gather(1, starts)[..., None]) & (places >= starts[..., None])
        )
        last = places == (allowed * places).amax(-1, keepdim=True)
        alone, whole, _ = self.ending(rows_of(states, starts)).float().split(1, -1)
        closing = self.ending(states)[:, None, :, 2].float()
        return masked(logits + closing + alone * (places == starts[..., None]) + whole * last, allowed).log_softmax(-1)

    def losses(self, states: Tensor, inputs: Inputs, kinds: Tensor, mentions: Tensor) -> dict[str, Tensor]:
        """`kinds` is [B]. `mentions` [B, M, 3] has a span's number from 1, a first word and a last word."""
        numbers, first, last = mentions.unbind(-1)
        ends = self.ends(states, inputs, first).gather(2, last[..., None])[..., 0]
        spans = span_loss(self.starts(states, inputs), ends, numbers, first, kinds == KINDS.index(SPAN))
        return {"kind": cross_entropy(self.kinds(states, inputs), kinds), "span": spans}


def span_loss(starts: Starts, ends: Tensor, numbers: Tensor, first: Tensor, alone: Tensor) -> Tensor:
    """The mean of -log P(each span is quoted at one of its mentions, and nothing else is), over all examples.

    A mention has the log-probability of its end, its span's number and its first word, each [B, M]. Where a span is
    `alone` [B], a softmax picks its start. Otherwise each is picked by a sigmoid of its mentions' pooled logits.
    """
    logits = torch.where(alone[:, None], starts.only, starts.several)
    members = numbers[:, None] == torch.arange(1, numbers.shape[1] + 1, device=numbers.device)[:, None]
    real, opened = members.any(-1), logits.gather(1, first)
    pooled, whole = (masked(scores[:, None], members).logsumexp(-1) for scores in (opened, opened + ends))
    others = softplus(logits).scatter(1, first, 0.0).sum(-1)  # Padding points at [CLS], which is no word.
    total = torch.where(alone, logits.logsumexp(-1), (softplus(pooled) * real).sum(-1) + others)
    losses = (total - torch.where(real, whole, 0).sum(-1)) / real.sum(-1).clamp(min=1).sqrt()
    return torch.where(real.any(-1), losses, 0).mean()
