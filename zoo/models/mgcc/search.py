"""Beam search under the grammar. A beam of one is the paper's greedy decoding."""

import math

import torch

from zoo.models.mgcc.decoder import Decoder, State
from zoo.models.mgcc.grammar import OPTION, allowed
from zoo.programs.language import END

Found = list[tuple[list[int], float]]
"""Programs as their options without the end, each with its probability, the likeliest first."""


def beam_search(decoder: Decoder, state: State, width: int) -> list[Found]:
    """Up to `width` whole programs for each member of a batch."""
    count, device = len(state.states), state.states.device
    members = torch.arange(count, device=device)
    state = state.take(members.repeat_interleave(width))
    totals = torch.full((count, width), -math.inf, device=device)
    totals[:, 0] = 0.0
    chosen = torch.empty(count * width, 0, dtype=torch.long, device=device)
    while not ((chosen == OPTION[END]).any(1) | totals.flatten().isinf()).all():
        look = decoder.look(state)
        chances = look.logits.masked_fill(~allowed(chosen, state.pointers), -math.inf).log_softmax(-1)
        totals, best = (totals.view(-1, 1) + chances).view(count, -1).topk(width)
        best = torch.where(totals.isinf(), best[:, :1], best)  # A beam with nothing to hold stays well formed.
        parents, options = (
            (best // chances.shape[1] + width * members[:, None]).flatten(),
            best.flatten() % chances.shape[1],
        )
        chosen = torch.cat([chosen[parents], options[:, None]], 1)
        state = decoder.advance(state.take(parents), type(look)(*(t[parents] for t in vars(look).values())), options)
    return [
        [
            (own[: own.index(OPTION[END])], math.exp(total))
            for own, total in zip(*beam, strict=True)
            if total > -math.inf
        ]
        for beam in zip(chosen.view(count, width, -1).tolist(), totals.tolist(), strict=True)
    ]
