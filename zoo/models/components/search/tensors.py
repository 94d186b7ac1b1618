"""Diverse beam search (Vijayakumar et al., 2016). With one group it is ordinary beam search."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import torch
from lightning_utilities import apply_to_collection
from torch import Tensor

C = TypeVar("C")
State = list[Tensor]
"""Whatever a decoder carries from step to step. Each tensor is [inputs, beam, ...]."""


@dataclass(frozen=True)
class Hypothesis:
    """`tokens` are without the start and the end. `score` is the log-probability of them and the end."""

    tokens: tuple[int, ...]
    score: float
    group: int

    def cost(self, length_penalty: float) -> float:
        """By which finished hypotheses are ranked: the negative score over their length to a power."""
        return -self.score / (len(self.tokens) + 1) ** length_penalty


@dataclass(frozen=True)
class Search:
    """`beam` hypotheses in `groups` equal groups, of at most `max_length` tokens.

    At each step the groups advance in order. A token loses `diversity` for each hypothesis of an earlier group that
    has just taken it. That steers the choice, and is no part of the score. A hypothesis that ends keeps its place,
    so its group goes on with one fewer.
    """

    beam: int
    groups: int
    diversity: float
    max_length: int
    end: int

    def __call__(
        self, step: Callable[[C, State, Tensor], tuple[Tensor, State]], context: C, state: State, start: Tensor
    ) -> list[list[Hypothesis]]:
        """The finished hypotheses of each input, which begins with its token in `start` [N].

        `step` takes the context, the state and the tokens so far [N, beam, T], and gives the next token's
        log-probabilities [N, beam, O] and the new state. The context holds tensors [N, ...]. Finished inputs leave it.
        """
        size, finished = self.beam // self.groups, [list[Hypothesis]() for _ in start]
        inputs, history = torch.arange(len(start), device=start.device), start[:, None, None].repeat(1, self.beam, 1)
        scores = torch.full((len(start), self.groups, size), -torch.inf, device=start.device)
        scores[:, :, 0] = 0
        places = torch.full((len(start), self.groups), size, device=start.device)
        for length in range(self.max_length + 1):
            chances, state = step(context, state, history)
            if length == self.max_length:
                chances = chances.masked_fill(torch.arange(chances.shape[-1]).to(start.device) != self.end, -torch.inf)
            scores, parents, tokens = self._advance(scores[..., None] + chances.unflatten(1, (self.groups, -1)), places)
            rows = torch.arange(len(inputs), device=start.device)[:, None]
            history = torch.cat([history[rows, parents], tokens.flatten(1)[..., None]], -1)
            ended = (tokens == self.end) & scores.isfinite()
            for row, group, place in ended.nonzero().tolist():
                written = tuple(history[row, group * size + place, 1:-1].tolist())
                finished[inputs[row]].append(Hypothesis(written, scores[row, group, place].item(), group))
            scores, places = scores.masked_fill(ended, -torch.inf), places - ended.sum(-1)
            if not (going := scores.isfinite().flatten(1).any(1)).any():
                break
            if not going.all():
                context = apply_to_collection(context, Tensor, lambda each, going=going: each[going])
            inputs, history, scores, places = inputs[going], history[going], scores[going], places[going]
            state = [each[rows[going], parents[going]] for each in state]
        return finished

    def _advance(self, totals: Tensor, places: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """From every extension's score [N, G, size, O]: the scores, parents [N, beam] and tokens of those chosen."""
        count, _, size, options = totals.shape
        taken, chosen = totals.new_zeros(count, options), []
        for group in range(self.groups):
            best = (totals[:, group] - self.diversity * taken[:, None]).flatten(1).topk(size).indices
            scores = totals[:, group].flatten(1).gather(1, best)
            scores = scores.masked_fill(torch.arange(size, device=best.device) >= places[:, group, None], -torch.inf)
            taken.scatter_add_(1, best % options, scores.isfinite().to(taken.dtype))
            chosen.append((scores, group * size + best // options, best % options))
        scores, parents, tokens = (torch.stack(each, 1) for each in zip(*chosen, strict=True))
        return scores, parents.flatten(1), tokens
