"""From the span head's scores to an answer that is quoted from the page."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from torch import Tensor

from zoo.data.numeric.examples import COUNT, SPAN, Evidence, NumericPrediction
from zoo.models.components.linking.phrases import Phrase
from zoo.models.components.programs.decoding import evidence_of
from zoo.models.components.programs.feature_embeddings import Role, years_of
from zoo.models.components.programs.layout import Part, Reading
from zoo.models.components.programs.reader import Inputs
from zoo.models.components.programs.spans import SpanHead

MOST_STARTS = 24
MOST_ENDS = 3


@dataclass(frozen=True)
class Quotation:
    """Words `first` to `last` of a part, with the logit of their start and the log-probability of their end.

    `piece` is where they start in the input.
    """

    part: Part
    first: int
    last: int
    piece: int
    start: float
    end: float

    @property
    def key(self) -> tuple[str, ...]:
        """What it shares with another mention of the same answer."""
        phrase = self.part.phrase
        words = (phrase.words[place] for place in phrase.quotable if self.first <= place <= self.last)
        return tuple(word.literal or word.text for word in words)

    @property
    def year(self) -> int:
        """The year that it belongs to, or 0."""
        role, phrase, fact, column = self.part
        return years_of(phrase, role, fact, column)[self.first]

    def cited(self) -> tuple[str, Evidence]:
        """Its text, and where that stands."""
        text, literal = self.part.phrase.quoted(self.first, self.last, self.part.role == Role.VALUE)
        return text, evidence_of(self.part, literal, [self.part.column])[0]

    def overlaps(self, other: "Quotation") -> bool:
        """Whether they share a word."""
        return self.part.phrase is other.part.phrase and self.first <= other.last and other.first <= self.last


def quoted_answers(
    head: SpanHead, states: Tensor, inputs: Inputs, readings: Sequence[Reading], kinds: Sequence[str]
) -> list[NumericPrediction]:
    """An answer of each kind. Its confidence is its probability, given that kind."""
    starts, answers = head.starts(states, inputs), []
    for row, (reading, kind) in enumerate(zip(readings, kinds, strict=True)):
        logits = starts.only[row].log_softmax(-1) if kind == SPAN else starts.several[row]
        scores, pieces = logits.topk(min(MOST_STARTS, len(reading.words)))
        ends = head.ends(states[row, None], inputs.take(pieces.new_tensor([row])), pieces[None])[0]
        chances, lasts = ends.topk(MOST_ENDS if kind == SPAN else 1)
        found = [
            Quotation(*reading.words[piece], reading.words[last][1], piece, start, end)
            for piece, start, *pairs in zip(*(t.tolist() for t in (pieces, scores, lasts, chances)), strict=True)
            for last, end in zip(*pairs, strict=True)
            if math.exp(end) > 0
        ]
        answers.append(_one(found) if kind == SPAN else _several(found, kind == COUNT, reading.question))
    return answers


def _pooled(found: Sequence[Quotation], whole: bool) -> list[tuple[Quotation, float]]:
    """The best mention of each answer with the pooled score of all, the highest first."""
    scores: dict[tuple[str, ...], dict[Quotation, float]] = defaultdict(dict)
    for quotation in found:
        scores[quotation.key][quotation] = quotation.start + whole * quotation.end
    pooled = [(max(own, key=own.__getitem__), float(np.logaddexp.reduce([*own.values()]))) for own in scores.values()]
    return sorted(pooled, key=lambda pair: -pair[1])


def _one(found: Sequence[Quotation]) -> NumericPrediction:
    best, score = _pooled(found, whole=True)[0]
    return NumericPrediction.quoting([best.cited()], False, min(math.exp(score), 1.0))


def _several(found: Sequence[Quotation], counts: bool, question: Phrase) -> NumericPrediction:
    """Those that are more likely in than out, and at least two for a list.

    They stand in the order of their years in the question, and otherwise in the page's.
    """
    taken: list[Quotation] = []
    chance = 1.0
    for quotation, logit in _pooled(found, whole=False):
        likelihood = (1 + math.tanh(logit / 2)) / 2
        if (logit > 0 or len(taken) < 2 - counts) and not any(map(quotation.overlaps, taken)):
            taken.append(quotation)
            chance *= likelihood * math.exp(quotation.end)
        else:
            chance *= 1 - likelihood
    years = {word.year: place for place, word in enumerate(question.words) if word.year}
    taken.sort(key=lambda quotation: (years.get(quotation.year, 0), quotation.piece))
    return NumericPrediction.quoting([quotation.cited() for quotation in taken], counts, chance)
