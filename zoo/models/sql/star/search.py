"""Beam search through the grammar, for a batch of turns at once."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter

import numpy as np
import torch
from lightning_utilities import apply_to_collection

from zoo.models.sql.star.actions import ActionSpace
from zoo.models.sql.star.decoder import ActionDecoder, Memory, Past
from zoo.models.sql.star.grammar import Derivation
from zoo.models.sql.star.targets import START
from zoo.sql.tree import Query

MARGIN = 8.0
"""A hypothesis whose log-probability is this far below the best is dropped."""
PRUNED_LOGIT = -1.0e4


@dataclass
class _Hypothesis:
    derivation: Derivation
    score: float = 0.0
    before: int = START
    parent: int = 0


class _Beam:
    """The hypotheses of one turn."""

    def __init__(self, space: ActionSpace, slots: np.ndarray, size: int) -> None:
        self.slots = slots
        self.size = size
        self.alive = [_Hypothesis(Derivation(space))]
        self.finished: list[tuple[Query, float]] = []

    def advance(self, logits: np.ndarray) -> None:
        """Extend the living hypotheses by one action each, given their logits [K, A]."""
        logits[:, START] = PRUNED_LOGIT
        candidates = []
        for index, hypothesis in enumerate(self.alive):
            assert hypothesis.derivation.choice is not None
            options = np.array(hypothesis.derivation.choice.options)
            own = logits[index, self.slots[options]].astype(np.float64)
            scores = hypothesis.score + own - np.logaddexp.reduce(own)
            best = np.argsort(-scores, kind="stable")[: self.size]
            candidates += [(float(scores[option]), index, int(options[option])) for option in best]
        candidates.sort(key=lambda candidate: -candidate[0])
        floor = max(candidates[0][0], *(score for _, score in self.finished), -np.inf) - MARGIN
        kept = [candidate for candidate in candidates[: self.size] if candidate[0] > floor]
        children = Counter(index for _, index, _ in kept)
        parents, self.alive = self.alive, []
        for score, index, action in kept:
            children[index] -= 1
            derivation = parents[index].derivation.fork() if children[index] else parents[index].derivation
            derivation.take(action)
            derivation.skip_forced()
            if derivation.query is None:
                self.alive.append(_Hypothesis(derivation, score, int(self.slots[action]), index))
            else:
                self.finished.append((derivation.query, score))
        self.finished.sort(key=lambda found: -found[1])
        if len(self.finished) >= self.size:
            self.alive = [each for each in self.alive if each.score > self.finished[self.size - 1][1]]


def beam_search(
    decoder: ActionDecoder, memory: Memory, spaces: Sequence[ActionSpace], slots: Sequence[np.ndarray], size: int
) -> list[list[tuple[Query, float]]]:
    """For each turn, up to `size` queries with their log-probabilities, the best first."""
    beams = everyone = [_Beam(space, own, size) for space, own in zip(spaces, slots, strict=True)]
    device = memory.keys.device
    past: Past | None = None
    while going := [row for row, beam in enumerate(beams) if beam.alive]:
        if len(going) <= len(beams) // 2:  # Leaving copies the memory, so finished turns wait until they are half.
            memory = apply_to_collection(memory, torch.Tensor, itemgetter(going))
        else:
            going = list(range(len(beams)))
        beams = [beams[row] for row in going]
        inputs = np.zeros((len(beams), size, 5), dtype=np.int64)
        for row, beam in enumerate(beams):
            for column, each in enumerate(beam.alive):
                assert each.derivation.choice is not None
                inputs[row, column] = (going[row] * size + each.parent, each.before, *each.derivation.choice.place)
        step = torch.from_numpy(inputs).to(device)
        logits, past = decoder.step(memory, step[..., 1], step[..., 2:], past and past.of(step[..., 0].flatten()))
        for beam, own in zip(beams, logits.float().cpu().numpy(), strict=True):
            if beam.alive:
                beam.advance(own)
    return [beam.finished[:size] for beam in everyone]
