"""How alike the titles of charts are, by the cosine of their TF-IDF vectors."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

FAMILIAR = 0.5
"""The least cosine with a training chart's title and headers at which a chart is familiar."""
FIRST_SORTED = 16


def chart_terms(title: str, header: Sequence[str]) -> list[str]:
    """The alphabetic lower-case words of a title and its headers, and then each pair of neighbouring words."""
    words = re.findall(r"[^\W\d_]+", " ".join((title, *header)).lower())
    return words + [f"{first} {second}" for first, second in pairwise(words)]


class TitleIndex:
    """An inverted index. A term weighs (1 + log count) * (1 + log((1 + documents) / (1 + documents that have it)))."""

    def __init__(self, documents: Iterable[Sequence[str]]) -> None:
        numbers: dict[str, int] = defaultdict(lambda: len(numbers))
        terms, counts, lengths = list[int](), list[int](), list[int]()
        for document in documents:
            counted = Counter(document)
            terms += [numbers[term] for term in counted]
            counts += counted.values()
            lengths.append(len(counted))
        self._numbers, self._size = dict(numbers), len(lengths)
        owners = np.repeat(np.arange(self._size), lengths)
        frequencies = np.bincount(np.array(terms, dtype=np.int64))
        self._idf = 1 + np.log((1 + self._size) / (1 + frequencies))
        weights = (1 + np.log(counts)) * self._idf[terms]
        weights /= np.sqrt(np.bincount(owners, weights**2))[owners]
        by_term = np.argsort(terms, kind="stable")
        self._owners, self._weights = owners[by_term], weights[by_term]
        self._starts = np.concatenate(([0], np.cumsum(frequencies)))

    def cosines(self, terms: Sequence[str]) -> np.ndarray:
        """The cosine with each document. Terms that no document has are left out."""
        known = Counter(self._numbers[term] for term in terms if term in self._numbers)
        weights = {number: (1 + math.log(count)) * self._idf[number] for number, count in known.items()}
        length, cosines = math.hypot(*weights.values()), np.zeros(self._size)
        for number, weight in weights.items():
            postings = slice(self._starts[number], self._starts[number + 1])
            cosines[self._owners[postings]] += self._weights[postings] * (weight / length)
        return cosines

    def nearest(self, terms: Sequence[str], below: float = math.inf) -> Iterator[tuple[int, float]]:
        """The documents with a cosine `below` some value, the nearest first, and of equals the earliest.

        Only as many are sorted as are taken, since sorting them all would cost more than finding the cosines.
        """
        cosines, count = self.cosines(terms), FIRST_SORTED
        while len(left := cosines[cosines < below]):
            least = np.partition(left, place := max(len(left) - count, 0))[place]
            numbers = np.flatnonzero((cosines >= least) & (cosines < below))
            yield from ((int(n), float(cosines[n])) for n in numbers[(-cosines[numbers]).argsort(kind="stable")])
            below, count = least, 4 * count
