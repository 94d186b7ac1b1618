"""Beam search under the grammar. A beam of one is the paper's greedy decoding."""

import math

import torch

from zoo.models.numeric.mgcc.decoder import Decoder, State
from zoo.models.numeric.mgcc.grammar import OPTION, allowed
from zoo.programs.language import END

Found = list[tuple[list[int], float]]
"""Programs as their options without the end, each with its probability, the likeliest first."""


def beam_search(decoder: Decoder, state: State, width: int) -> list[Found]:
    """Up to `width` whole programs for each member of a batch. One whose programs have all ended leaves it."""
    count, device = len(state.states), state.states.device
    members, found = torch.arange(count, device=device), [Found() for _ in range(count)]
    state = state.take(members.repeat_interleave(width))
    totals = torch.full((count, width), -math.inf, device=device)
    totals[:, 0] = 0.0
    chosen = torch.empty(count * width, 0, dtype=torch.long, device=device)
    while True:
        look = decoder.look(state)
        chances = look.logits.masked_fill(~allowed(chosen, state.pointers), -math.inf).log_softmax(-1)
        totals, best = (totals.view(-1, 1) + chances).view(len(members), -1).topk(width)
        best = torch.where(totals.isinf(), best[:, :1], best)  # A beam with nothing to hold stays well formed.
        parents = best // chances.shape[1] + width * torch.arange(len(members), device=device)[:, None]
        chosen = torch.cat([chosen[parents], best[..., None] % chances.shape[1]], -1)
        done = ((chosen == OPTION[END]).any(-1) | totals.isinf()).all(1)
        for member, *beam in zip(members[done].tolist(), chosen[done].tolist(), totals[done].tolist(), strict=True):
            whole = (pair for pair in zip(*beam, strict=True) if pair[1] > -math.inf)
            found[member] = [(own[: own.index(OPTION[END])], math.exp(total)) for own, total in whole]
        if done.all():
            return found
        members, totals = members[~done], totals[~done]
        parents, chosen = parents[~done].flatten(), chosen[~done].flatten(0, 1)
        state = state.take(parents) if done.any() else state.follow(parents)
        state = decoder.advance(state, type(look)(*(each[parents] for each in vars(look).values())), chosen[:, -1])
