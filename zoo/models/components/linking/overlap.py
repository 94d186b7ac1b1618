"""Ranking a page's facts by the words that they share with a question."""

import math
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from zoo.data.numeric.examples import PageQuestion
from zoo.models.components.linking.facts import Fact, Unit, page_facts, table_captions
from zoo.models.components.linking.phrases import Phrase, key_of
from zoo.text.dates import MONTHS
from zoo.text.mentions import Mention, read_mentions
from zoo.text.synonyms import meant_words

WITHOUT_AMOUNTS = 0.6
LENGTH_SCALE = 60
SYNONYM = 0.7
"""The weight of a word that the question only means, beside one that it has."""
MOST_TABLES = 3
MOST_ROWS = 24, 6
"""Of the best table, and of each other."""
WEAKEST_SENTENCE = 0.4
"""As a share of the best fact's weight."""


class Query:
    """A question beside the facts of its page. It holds no label. `keys` are its words, and any that it means."""

    def __init__(self, example: PageQuestion, unit: Unit, captions: bool = False, synonyms: bool = False) -> None:
        self.page = page = example.page
        self.question = Phrase(example.question, read_mentions(example.question, page.decimal))
        self.facts = page_facts(page, unit, captions)
        names = (row[0] for table in page.tables for row in table.rows if row)
        meant = meant_words(example.question, names) if synonyms else ()
        self.keys = self.question.keys | {key_of(Mention(word)) for word in meant} - {""}
        counts = Counter(key for fact in self.facts for key in fact.keys & self.keys)
        self._weights = {
            key: math.log(1 + len(self.facts) / count) * (1 if key in self.question.keys else SYNONYM)
            for key, count in counts.items()
        }

    def weight(self, keys: Iterable[str]) -> float:
        """The share of the question's words on the page that these are. A word that few facts have counts for more."""
        shared = math.fsum(self._weights[key] for key in self._weights.keys() & keys)
        return shared and shared / math.fsum(self._weights.values())

    def name_score(self, name: Phrase) -> float:
        """The weight of a row's or a column's name, lowered for each word that the question lacks."""
        shared = name.keys & self.keys
        return len(shared) and self.weight(shared) * math.sqrt(len(shared) / len(name.keys))

    @cached_property
    def tables(self) -> list[int]:
        """The likeliest few tables, the best first. The best row counts, and so do the caption and all the names."""
        keys = [set(map(key_of, words)) for words in table_captions(self.page)]
        best = [0.0] * len(keys)
        for row in dict.fromkeys(fact.row for fact in self.facts if fact.row):
            keys[row.table].update(*(cell.keys for cell in row.cells[: 1 if row.number else None]))
            if row.number and any(cell.values for cell in row.cells[1:]):
                best[row.table] = max(best[row.table], self.name_score(row.cells[0]))
        return sorted(range(len(keys)), key=lambda table: -best[table] - self.weight(keys[table]))[:MOST_TABLES]

    @cached_property
    def ranked(self) -> list[Fact]:
        """All the facts, the best first. One that is long, or has nothing to compute with, is held back.

        The rows of unlikely tables come last.
        """
        return sorted(self.facts, key=lambda fact: (self.in_view(fact), self._score(fact)), reverse=True)

    def in_view(self, fact: Fact) -> bool:
        """Whether it is a sentence, or a row of a likely table."""
        return fact.row is None or fact.row.table in self.tables

    def excerpt(self, most_sentences: int) -> list[Fact]:
        """The best table, the best rows of the next ones, and the best sentences. The first matter most."""
        first, *others = [
            [fact for fact in self.ranked if fact.row and fact.row.table == table][: MOST_ROWS[bool(rank)]]
            for rank, table in enumerate(self.tables)
        ] or [[]]
        sentences = [fact for fact in self.ranked if not fact.row]
        # An answer in words needs no amounts, so the sentence that shares most is read whatever it holds.
        wordy = sorted(sentences, key=lambda fact: -self.weight(fact.keys))[:1]
        least = WEAKEST_SENTENCE * max((self.weight(fact.keys) for fact in (*wordy, *first)), default=0)
        likely = dict.fromkeys([*sentences[:1], *wordy, *sentences[1:most_sentences]])
        sentences = [fact for fact in likely if self.weight(fact.keys) >= least][:most_sentences]
        few = MOST_ROWS[1]
        return [*first[:few], *sentences[:2], *(fact for rows in others for fact in rows), *first[few:], *sentences[2:]]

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
