"""Beam search under the grammar. A beam of one is the paper's greedy decoding."""

import math

import torch
from torch import Tensor

from zoo.models.components.search.tensors import Beams, Search
from zoo.models.numeric.mgcc.decoder import Decoder, Look, State
from zoo.models.numeric.mgcc.grammar import MAX_STEPS, OPTION, allowed
from zoo.programs.language import END

Found = list[tuple[list[int], float]]
"""Programs as their options without the end, each with its probability, the likeliest first."""


def beam_search(decoder: Decoder, state: State, width: int) -> list[Found]:
    """Up to `width` whole programs for each member of a batch."""
    start = state.pointers.new_full((len(state.pointers),), OPTION["GO"])
    state, look = state.take(torch.arange(len(start), device=start.device).repeat_interleave(width)), None

    def decode(beams: Beams) -> Tensor:
        nonlocal state, look
        chosen = beams.history.flatten(0, 1)[:, 1:]
        if look is not None:
            parents = (width * beams.rows[:, None] + beams.parents).flatten()
            state = state.take(parents) if len(parents) < len(state.states) else state.follow(parents)
            state = decoder.advance(state, Look(*(part[parents] for part in vars(look).values())), chosen[:, -1])
        look = decoder.look(state)
        barred = ~allowed(chosen, state.pointers)
        chances = look.logits.masked_fill(barred, -math.inf).log_softmax(-1)
        # An empty place of the beam may hold tokens after which nothing is allowed, and its softmax is then NaN.
        return chances.masked_fill(barred, -math.inf).unflatten(0, (-1, width))

    searched = Search(width, 1, 0.0, 4 * MAX_STEPS, OPTION[END], displace_ended=True).run(decode, start)
    return [[(list(program.tokens), math.exp(program.score)) for program in programs] for programs in searched]
