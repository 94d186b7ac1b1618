"""Beam search for a decoder that scores a batch of hypotheses over a fixed set of tokens."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple, TypeVar

import torch
from lightning_utilities import apply_to_collection
from torch import Tensor

C = TypeVar("C")
State = list[Tensor]
"""Whatever a decoder carries from step to step. Each tensor is [inputs, beam, ...]."""
Accept = Callable[[int, tuple[int, ...]], bool]
"""Whether to keep a candidate, given its input's number and its tokens: without the start, and with any end."""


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
class Beams:
    """What a decoder is told at each step, about the N inputs that are still being searched."""

    inputs: Tensor
    """[N], their numbers."""
    history: Tensor
    """[N, beam, T], the tokens so far, from the start token on."""
    running: Tensor
    """[N, beam], which places hold a hypothesis to extend. The tokens of the others mean nothing."""
    rows: Tensor
    """[N], the row that each input had at the step before."""
    parents: Tensor
    """[N, beam], the place that each hypothesis had in that row."""

    def follow(self, state: Tensor) -> Tensor:
        """A tensor [inputs, beam, ...] of the step before, in this step's order."""
        return state[self.rows[:, None], self.parents]


class Shortlist(NamedTuple):
    """The K likeliest `tokens` [N, beam, K] after each hypothesis, with their log-probabilities."""

    chances: Tensor
    tokens: Tensor


@dataclass(frozen=True)
class Search:
    """`beam` hypotheses in `groups` equal groups, of at most `max_length` tokens (Vijayakumar et al., 2016).

    At each step the groups advance in order. A token loses `diversity` for each hypothesis of an earlier group that
    has just taken it. That steers the choice, and is no part of the score. One group is ordinary beam search.
    """

    beam: int
    groups: int
    diversity: float
    max_length: int
    end: int
    _: KW_ONLY
    margin: float | None = None
    """A candidate whose score is this far below the best of its group and length is dropped."""
    truncate: bool = False
    """Cut a hypothesis off at `max_length`. Otherwise it must then take the end token, which counts in its score."""
    displace_ended: bool = False
    """Better candidates may push out a hypothesis that has ended, for which the decoder must then make the end certain.
    Otherwise its group goes on with one place fewer."""

    def __call__(
        self, step: Callable[[C, State, Tensor], tuple[Tensor, State]], context: C, state: State, start: Tensor
    ) -> list[list[Hypothesis]]:
        """`run` for a decoder that leaves it to the search to reorder its state.

        `step` takes the context, the state and the tokens so far [N, beam, T], and gives the next token's
        log-probabilities [N, beam, O] and the new state. The context holds tensors [N, ...]. Finished inputs leave it.
        """
        count = len(start)

        def decode(beams: Beams) -> Tensor:
            nonlocal context, state, count
            if len(beams.rows) < count:
                context, count = apply_to_collection(context, Tensor, lambda part: part[beams.rows]), len(beams.rows)
            if beams.history.shape[-1] > 1:
                state = list(map(beams.follow, state))
            chances, state = step(context, state, beams.history)
            return chances

        return self.run(decode, start)

    def run(
        self, decode: Callable[[Beams], Tensor | Shortlist], start: Tensor, accept: Accept | None = None
    ) -> list[list[Hypothesis]]:
        """The finished hypotheses of each input, which begins with its token in `start` [N].

        `decode` gives the next token's log-probabilities [N, beam, O], or with one group a shortlist of them.
        Where `accept` rejects a candidate, the next best takes its place. An input may so end with no hypothesis.
        """
        size, finished = self.beam // self.groups, [list[Hypothesis]() for _ in start]
        inputs, slots = torch.arange(len(start), device=start.device), torch.arange(self.beam, device=start.device)
        running = (slots % size == 0).expand(len(start), -1)
        beams = Beams(inputs, start[:, None, None].repeat(1, self.beam, 1), running, inputs, slots.expand_as(running))
        scores, places = torch.where(running, 0.0, -torch.inf), inputs.new_full((len(start), self.groups), size)
        for length in range(1, self.max_length + 2):
            if isinstance(step := decode(beams), Tensor):
                step = Shortlist(step, torch.arange(step.shape[-1], device=start.device).expand_as(step))
            totals = scores[..., None] + step.chances
            if length > self.max_length:
                totals = totals.masked_fill(step.tokens != self.end, -torch.inf)
            scores, parents, tokens = self._advance(beams, totals, step.tokens, places, accept)
            history = torch.cat([beams.history.take_along_dim(parents[..., None], 1), tokens[..., None]], -1)
            held = scores > -torch.inf
            running = held & (tokens != self.end) & (not self.truncate or length < self.max_length)
            going, ended = running.any(1), held & ~running
            if self.displace_ended:
                ended &= ~going[:, None]
            if ended.any():
                where = ended.nonzero()
                found = beams.inputs[where[:, 0]], where[:, 1], history[ended][:, 1:], scores[ended]
                for number, slot, written, score in zip(*(part.tolist() for part in found), strict=True):
                    finished[number].append(Hypothesis(tuple(t for t in written if t != self.end), score, slot // size))
                scores, places = scores.masked_fill(ended, -torch.inf), places - ended.unflatten(1, (-1, size)).sum(-1)
            if not len(rows := going.nonzero()[:, 0]):
                break
            inputs = beams.inputs
            if len(rows) < len(inputs):
                kept = (part[rows] for part in (inputs, history, running, parents, scores, places))
                inputs, history, running, parents, scores, places = kept
            beams = Beams(inputs, history, running, rows, parents)
        return finished

    def _advance(
        self, beams: Beams, totals: Tensor, tokens: Tensor, places: Tensor, accept: Accept | None
    ) -> tuple[Tensor, ...]:
        """From every candidate's score and token [N, beam, O]: the scores, parents and tokens [N, beam] chosen."""
        size, options = self.beam // self.groups, totals.shape[-1]
        taken, chosen = totals.new_zeros(len(totals), options), []
        for group, scores in enumerate(totals.split(size, 1)):
            ranking = (scores - self.diversity * taken[:, None] if group else scores).flatten(1)
            scores = scores.flatten(1)
            if accept:
                rejected = self._rejected(accept, beams, group, ranking, tokens, places)
                ranking, scores = ranking.masked_fill(rejected, -torch.inf), scores.masked_fill(rejected, -torch.inf)
            best = ranking.topk(size).indices
            scores = scores.gather(1, best)
            dropped = torch.arange(size, device=best.device) >= places[:, group, None]
            if self.margin is not None:
                dropped |= scores <= scores[:, :1] - self.margin
            scores = scores.masked_fill(dropped, -torch.inf)
            if group + 1 < self.groups:
                taken.scatter_add_(1, best % options, scores.isfinite().to(taken.dtype))
            chosen.append((scores, group * size * options + best))
        scores, best = (torch.cat(part, 1) for part in zip(*chosen, strict=True))
        rows, parents = torch.arange(len(best), device=best.device)[:, None], best // options
        return scores, parents, tokens[rows, parents, best % options]

    def _rejected(
        self, accept: Accept, beams: Beams, group: int, ranking: Tensor, tokens: Tensor, places: Tensor
    ) -> Tensor:
        """Which candidates [N, C] of a group are out. `accept` is asked about the best first, until it is full."""
        first, rejected = group * self.beam // self.groups, torch.ones_like(ranking, dtype=torch.bool)
        for row, (number, wanted) in enumerate(zip(beams.inputs.tolist(), places[:, group].tolist(), strict=True)):
            prefixes, running = beams.history[row, first:, 1:].tolist(), beams.running[row, first:].tolist()
            floor, ranked = -torch.inf, ranking[row].sort(descending=True)
            for score, candidate in zip(ranked.values.tolist(), ranked.indices.tolist(), strict=True):
                if not wanted or score <= floor:
                    break
                parent, option = divmod(candidate, tokens.shape[-1])
                if not running[parent] or accept(number, (*prefixes[parent], int(tokens[row, first + parent, option]))):
                    rejected[row, candidate], wanted = False, wanted - 1
                    floor = floor if self.margin is None else max(floor, score - self.margin)
        return rejected
