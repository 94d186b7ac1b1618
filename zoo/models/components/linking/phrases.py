"""A question, a sentence or a cell as words: what they are matched by, and how they are quoted."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from zoo.programs.execution import literal_value
from zoo.text.mentions import Mention, amount_in, read_cell
from zoo.text.words import STOP_WORDS, stem

KEY_LETTERS = 6

Span = tuple[str, ...]
"""The spellings of some words in a row."""


@lru_cache(maxsize=100_000)
def key_of(word: Mention) -> str:
    """What a word is matched by, or nothing. The first letters are enough to join "investing" and "investment"."""
    if word.year or word.literal:
        return str(word.year or word.bare)
    return stem(word.text)[:KEY_LETTERS] if word.text.isalpha() and word.text not in STOP_WORDS else ""


@dataclass(frozen=True, eq=False)
class Phrase:
    """A question, a sentence or a cell.

    Its first `borrowed` words are its table's title, and are not in `text`. The others start at the character `start`.
    """

    text: str
    words: tuple[Mention, ...]
    borrowed: int = 0
    start: int = 0

    @cached_property
    def quotable(self) -> dict[int, str]:
        """The words with which a quotation can start or end, by their places, each as it is matched with an answer."""
        own = enumerate(self.words[self.borrowed :], self.borrowed)
        return {place: word.spelling for place, word in own if word.spelling}

    @cached_property
    def extents(self) -> list[tuple[int, int]]:
        """Where each word starts and ends in the text."""
        lower = self.text.replace("\u0130", "i").lower()  # The one letter that grows in lower case.
        extents, end = [(0, 0)] * self.borrowed, self.start
        for word in self.words[self.borrowed :]:
            start = lower.find(word.text, end)
            start, end = (end, end) if start < 0 else (start, start + len(word.text))
            extents.append((start, end))
        return extents

    @cached_property
    def keys(self) -> frozenset[str]:
        """The keys of its words."""
        return frozenset(map(key_of, self.words)) - {""}

    @cached_property
    def year(self) -> int:
        """The first year that it names, or 0."""
        return next((word.year for word in self.words if word.year), 0)

    @cached_property
    def values(self) -> tuple[float, ...]:
        """Each number that it offers as an operand, the first one first."""
        spellings = (spelling for word in self.words if word.literal for spelling in (word.literal, word.bare))
        return tuple(value for spelling in spellings if (value := literal_value(spelling)) is not None)

    def mentions(self, span: Span) -> Iterator[tuple[int, int]]:
        """The places of the first and last word, wherever it has a span."""
        if span and span[0] in self.quotable.values():
            places, words = zip(*self.quotable.items(), strict=True)
            starts = (start for start in range(len(words)) if words[start : start + len(span)] == span)
            yield from ((places[start], places[start + len(span) - 1]) for start in starts)

    def quoted(self, first: int, last: int, is_value: bool) -> tuple[str, str]:
        """Some words as they are written, and the literal of the number that they are, if they are one.

        A whole value of a table keeps its signs. Elsewhere a year is a name, and a bracket that is opened is closed.
        """
        places, words = [*self.quotable], self.words[first : last + 1]
        literal = amount_in(words) if is_value or not words[0].year else ""
        if is_value and (first, last) == (places[0], places[-1]):
            return self.text.strip(), literal
        start, end = self.extents[first][0], self.extents[last][1]
        unclosed = self.text.count("(", start, end) - self.text.count(")", start, end)
        start -= unclosed < 0 and self.text[start - 1 : start] == "("
        end += unclosed > 0 and self.text[end : end + 1] == ")"
        return self.text[start:end], literal


def span_of(text: str, decimal: str) -> Span:
    """What an answer is sought by."""
    return tuple(word.spelling for word in read_cell(text, decimal) if word.spelling)
