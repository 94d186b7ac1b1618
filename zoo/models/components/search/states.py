"""Beam search over symbolic states, such as a grammar's derivations or a pattern's filled slots.

The search expands, ranks, prunes and finishes hypotheses. The caller says how a state takes an option, and scores the
living hypotheses of all inputs in one call a step:

    def step(beams):
        alive = [hypothesis for beam in beams for hypothesis in beam]
        rows = network([hypothesis.state for hypothesis in alive]).log_softmax(-1).tolist()
        return [[(h.score + log_p, option) for option, log_p in enumerate(row)] for h, row in zip(alive, rows)]

    search = StateSearch(width=5, margin=8.0, take=Path.extended, done=Path.is_complete)
    best = [found[0].state for found in search(starts, step)]

A decoder with a cache reorders it by each hypothesis's `parent`, and is fed its `option`. A finished input's beam is
empty, so `step` may drop that input from its batch whenever that pays.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Generic, TypeVar

S = TypeVar("S")
Extensions = Iterable[tuple[float, int]]
"""(The score that a hypothesis would have after an option, that option). Only the best `width` need be given."""


@dataclass(slots=True)
class Hypothesis(Generic[S]):
    """A state with its log-probability."""

    state: S
    score: float = 0.0
    parent: int = 0
    """The place, in the beam of the step before, of the hypothesis that this one extends."""
    option: int | None = None
    """What it took last, or None at the start."""


@dataclass(frozen=True)
class StateSearch(Generic[S]):
    """Keeps an input's best `width` extensions at each step. Ties go to the earlier parent, then the earlier option.

    Scores must never rise along a path, since a hypothesis is dropped once `width` finished ones are as good.
    """

    width: int
    margin: float
    """A hypothesis this far below its input's best, finished or not, is dropped."""
    take: Callable[[S, int], S]
    """The state after an option."""
    done: Callable[[S], bool]
    fork: Callable[[S], S] | None = None
    """Copies a state, where `take` changes it in place. The last child of a parent needs no copy."""

    def __call__(
        self, starts: Sequence[S], step: Callable[[list[list[Hypothesis[S]]]], Iterable[Extensions]]
    ) -> list[list[Hypothesis[S]]]:
        """For each unfinished state in `starts`, up to `width` finished hypotheses, the best first.

        `step` is given one beam for each start, and gives the extensions of all their hypotheses, in that order.
        """
        beams = [[Hypothesis(start)] for start in starts]
        finished: list[list[Hypothesis[S]]] = [[] for _ in starts]
        while any(beams):
            extensions = iter(step(beams))
            beams = [
                beam and self._advance(beam, extensions, found) for beam, found in zip(beams, finished, strict=True)
            ]
        return [found[: self.width] for found in finished]

    def _advance(
        self, beam: list[Hypothesis[S]], extensions: Iterator[Extensions], finished: list[Hypothesis[S]]
    ) -> list[Hypothesis[S]]:
        """The beam after one step. Hypotheses that end join `finished`, which stays sorted."""
        candidates = [
            (score, parent, option)
            for parent, options in enumerate(islice(extensions, len(beam)))
            for score, option in options
        ]
        if not candidates:
            return []
        candidates.sort(key=lambda candidate: -candidate[0])
        floor = (max(candidates[0][0], finished[0].score) if finished else candidates[0][0]) - self.margin
        # NaN passes this test, so a diverged network still gives a state.
        kept = [candidate for candidate in candidates[: self.width] if not candidate[0] <= floor]
        children = Counter(parent for _, parent, _ in kept)
        alive: list[Hypothesis[S]] = []
        for score, parent, option in kept:
            children[parent] -= 1
            state = beam[parent].state
            state = self.take(self.fork(state) if self.fork and children[parent] else state, option)
            (finished if self.done(state) else alive).append(Hypothesis(state, score, parent, option))
        finished.sort(key=lambda hypothesis: -hypothesis.score)
        if len(finished) < self.width:
            return alive
        return [hypothesis for hypothesis in alive if hypothesis.score > finished[self.width - 1].score]
