"""Word features that `marks` has the reader embed, such as whether the question has a word, or a number's year."""

import math
from bisect import bisect_left
from enum import IntEnum
from functools import cached_property
from itertools import pairwise

from zoo.models.components.linking.facts import Fact, Row
from zoo.models.components.linking.overlap import Query, amounts, is_small
from zoo.models.components.linking.phrases import Phrase, key_of
from zoo.text.mentions import Mention

WORD_FEATURES = 15
LEVELS = 16
"""A word has `WORD_FEATURES` features, each a number below `LEVELS`."""

NEARBY = 7
_SCALES = {"thousand": 1, "million": 2, "billion": 3, "m": 2, "bn": 3}


class Role(IntEnum):
    """What a stretch of the input is."""

    GLUE = 0
    QUESTION = 1
    SENTENCE = 2
    CORNER = 3
    COLUMN = 4
    ROW = 5
    VALUE = 6


class WordFeaturizer:
    """The features of the words on one page, for one question."""

    def __init__(self, query: Query) -> None:
        self.query = query
        self.asked = query.keys
        self.pairs = set(pairwise(filter(None, map(key_of, query.question.words))))
        self.years = sorted({word.year for word in query.question.words if word.year})
        self.rows = list(dict.fromkeys(fact.row for fact in query.facts if fact.row and query.in_view(fact)))
        self.names = {Role.ROW: [row.cells[0] for row in self.rows], Role.COLUMN: [*self._columns()]}

    def __call__(self, phrase: Phrase, role: Role, fact: Fact | None, column: int) -> list[bytes]:
        """The features of each word of a phrase that stands in a fact, and perhaps in a column."""
        words = phrase.words
        if role == Role.GLUE:
            return [bytes(WORD_FEATURES)] * len(words)
        context = self._context(role, fact, column)
        shared = self._found(words) if role == Role.QUESTION else self._shared(words)
        years = years_of(phrase, role, fact, column)
        return [
            bytes((role, shared[place], self._year(years[place]), *self._number(words, place), *context))
            for place in range(len(words))
        ]

    def _columns(self) -> dict[Phrase, None]:
        return dict.fromkeys(name for row in self.rows if row.number < 2 for name in row.header[1:])

    def _shared(self, words: tuple[Mention, ...]) -> list[int]:
        """1 for a word that the question has, and 2 if it has the word's neighbour beside it too."""
        keys = [(place, key) for place, key in enumerate(map(key_of, words)) if key]
        levels = [int(key_of(word) in self.asked) for word in words]
        for (first, left), (second, right) in pairwise(keys):
            if (left, right) in self.pairs:
                levels[first] = levels[second] = 2
        return levels

    def _found(self, words: tuple[Mention, ...]) -> list[int]:
        """For each of the question's words, whether a row's name, a column's name or a sentence has it."""
        sentences = [fact.phrase for fact in self.query.facts if not fact.row]
        places = [frozenset().union(*(p.keys for p in some)) for some in (*self.names.values(), sentences)]
        return [8 + sum((key_of(word) in keys) << bit for bit, keys in enumerate(places)) for word in words]

    def _year(self, year: int) -> int:
        if not year:
            return 0
        if not self.years:
            return 1 + min(sum(other > year for other in self._table_years), 2)
        first, last = self.years[0], self.years[-1]
        cases = (first == year == last, year == first, year == last, year in self.years, first < year < last)
        return 4 + (*cases, year == first - 1, year == last + 1, year < first, True).index(True)

    @cached_property
    def _table_years(self) -> set[int]:
        return {name.year for names in self.names.values() for name in names}

    def _number(self, words: tuple[Mention, ...], place: int) -> tuple[int, ...]:
        """Its shape, its size, the word of scale after it, and the question's words before it and after it."""
        if not (word := words[place]).literal or word.year:
            return int(bool(word.year)), 0, 0, 0, 0
        shape = 2 if is_small(word) else 4 + word.money + 2 * (word.literal[0] == "-") + 4 * (word.literal[-1] == "%")
        scale = _SCALES.get(words[place + 1].text.removesuffix("s"), 0) if place + 1 < len(words) else 0
        sides = words[max(place - NEARBY, 0) : place], words[place + 1 : place + 1 + NEARBY]
        near = (min(len({key_of(other) for other in side if not other.year} & self.asked), 4) for side in sides)
        return shape, min(len(word.bare.partition(".")[0].lstrip("0")), 9) + 1, scale, *near

    def _context(self, role: Role, fact: Fact | None, column: int) -> tuple[int, ...]:
        """How well the fact and the column match the question, and where they stand."""
        if fact is None or role == Role.CORNER:
            return (0,) * 7
        if (row := fact.row) is None:
            rank, share = self._sentence_ranks[fact], _level(self.query.weight(fact.keys))
            # A rank past the retriever's shortlist would give away a gold sentence that training added to it.
            return 8 + share, 8 + min(rank, 3), self._beside_table(fact), 0, 0, 0, 0
        in_row = (0, 0, 0)
        if role != Role.COLUMN:
            place = 3 if row.last else min(row.number, 2)
            in_row = *self._match(row.cells[0], Role.ROW), 4 + place + 4 * ("total" in row.cells[0].keys)
        if not column:
            return *in_row, 0, 0, 0, 0
        position = min(column, 7) + 8 * (column == len(row.cells) - 1)
        return *in_row, *self._match(row.header[column], Role.COLUMN), position, self._standing(row, column, role)

    def _match(self, name: Phrase, role: Role) -> tuple[int, int]:
        """How much of a name the question has, and how many names of its kind match better."""
        scores = self._name_scores[role]
        score = self.query.name_score(name)
        better = len(scores) - bisect_left(scores, score + 1e-9)
        tied = len(scores) - better - bisect_left(scores, score - 1e-9) > 1
        rank = 1 + 2 * min(better, 2) + tied if score else 0
        return _level(len(name.keys & self.asked) / max(len(name.keys), 1)), rank

    @cached_property
    def _name_scores(self) -> dict[Role, list[float]]:
        return {role: sorted(map(self.query.name_score, names)) for role, names in self.names.items()}

    @cached_property
    def _sentence_ranks(self) -> dict[Fact, int]:
        return {fact: rank for rank, fact in enumerate(fact for fact in self.query.ranked if not fact.row)}

    def _beside_table(self, fact: Fact) -> int:
        facts = self.query.facts
        near = (step for step in (1, 2, -1) if 0 <= fact.place + step < len(facts) and facts[fact.place + step].row)
        return next(near, 0) % 4

    def _standing(self, row: Row, column: int, role: Role) -> int:
        """Whether a cell is the largest in its column and in its row, as a total is."""
        if role != Role.VALUE or not (held := row.cells[column].values):
            return 0
        down = (other.cells[column] for other in self.rows if other.table == row.table and other.number)
        largest = (all(abs(c.values[0]) <= abs(held[0]) for c in cells if c.values) for cells in (down, row.cells[1:]))
        return 1 + next(largest) + 2 * next(largest)


def years_of(phrase: Phrase, role: Role, fact: Fact | None, column: int) -> list[int]:
    """The year that each word belongs to, or 0: a cell's by its column or row, and an amount's by its sentence."""
    words = phrase.words
    if role == Role.VALUE and fact and fact.row:
        return [fact.row.header[column].year or fact.phrase.year] * len(words)
    years = [word.year for word in words]
    if not (dated := [place for place, year in enumerate(years) if year]) or not (places := amounts(words)):
        return years
    listed = not any(dated[0] < place < dated[-1] for place in places)
    for percent in (False, True):
        alike = [place for place in places if words[place].literal.endswith("%") == percent]
        for count, place in enumerate(alike):
            before, after = [d for d in dated if d < place], [d for d in dated if d > place]
            if listed and len(alike) % len(dated) == 0:  # "$5 and $4 in 2019 and 2018, respectively"
                years[place] = words[dated[count % len(dated)]].year
            else:
                follows = after and (not before or places[0] < dated[0] or after[0] - place < 4)
                years[place] = words[after[0] if follows else before[-1]].year
    return years


def _level(share: float) -> int:
    return math.ceil(share * 5 - 1e-9) + (share >= 1)
