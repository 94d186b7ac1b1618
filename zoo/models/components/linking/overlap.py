"""Ranking a page's facts by the words that they share with a question."""

import math
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from zoo.data.numeric.examples import PageQuestion
from zoo.models.components.linking.facts import Fact, Phrase, Unit, page_facts
from zoo.text.dates import MONTHS
from zoo.text.mentions import Mention, read_mentions

WITHOUT_AMOUNTS = 0.6
LENGTH_SCALE = 60


class Query:
    """A question beside the facts of its page. It holds no label."""

    def __init__(self, example: PageQuestion, unit: Unit) -> None:
        self.question = Phrase(example.question, read_mentions(example.question, example.page.decimal))
        self.facts = page_facts(example.page, unit)
        counts = Counter(key for fact in self.facts for key in fact.keys & self.question.keys)
        self._weights = {key: math.log(1 + len(self.facts) / count) for key, count in counts.items()}

    def weight(self, keys: Iterable[str]) -> float:
        """The share of the question's words on the page that these are. A word that few facts have counts for more."""
        shared = math.fsum(self._weights[key] for key in self._weights.keys() & keys)
        return shared and shared / math.fsum(self._weights.values())

    @cached_property
    def ranked(self) -> list[Fact]:
        """All the facts, the best first. One that is long, or has nothing to compute with, is held back."""
        return sorted(self.facts, key=self._score, reverse=True)

    def _score(self, fact: Fact) -> float:
        useful = 1.0 if fact.row or amounts(fact.phrase.words) else WITHOUT_AMOUNTS
        return (self.weight(fact.keys) + 0.1) * useful / (1 + len(fact.phrase.words) / LENGTH_SCALE) ** 0.5


def amounts(words: tuple[Mention, ...]) -> list[int]:
    """The places of the numbers that are neither years, nor days after a month, nor footnote marks."""
    return [
        place
        for place, word in enumerate(words)
        if word.literal and not word.year and not (is_small(word) and place and _introduces(words[place - 1].text))
    ]


def is_small(word: Mention) -> bool:
    """Whether it is a whole number of one or two digits with no sign, which may well be part of a name or a date."""
    return len(word.text) <= 2 and word.text.isdigit()


def _introduces(text: str) -> bool:
    return text in MONTHS or text in ("(", "note", "item", "page")
