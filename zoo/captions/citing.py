"""Which cells a caption mentions."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import TypeVar

from zoo.captions.amounts import POWERS
from zoo.captions.prose import STOPS, Tokens, is_word, tokenize
from zoo.captions.sheet import Cell, Sheet

K = TypeVar("K")
T = TypeVar("T")
Alike = list[tuple[bool, Cell]]
"""Cells that share a wording, each with whether that is how it is written."""


def longest_matches(tokens: Sequence[K], known: Mapping[tuple[K, ...], T]) -> Iterator[tuple[tuple[K, ...], T | None]]:
    """Cut tokens, from the left, into the longest spans that are known, and single tokens between them."""
    lengths, start = sorted({len(span) for span in known} - {0}, reverse=True), 0
    while start < len(tokens):
        spans = (tuple(tokens[start : start + length]) for length in lengths)
        span = next((span for span in spans if span in known), (tokens[start],))
        yield span, known.get(span)
        start += len(span)


class Citations:
    """Finds a chart's cells in captions, in any of their wordings."""

    def __init__(self, sheet: Sheet) -> None:
        self._headers = [set(filter(is_word, tokenize(name.lower()))) for name in sheet.header]
        self._in_title = set(pairwise(tokenize(sheet.title.lower())))
        self._cells: dict[Tokens, Alike] = defaultdict(list)
        for cell in (cell for row in sheet.rows for cell in row):
            for form, text in cell.wordings.items():
                for span in {tokenize(text), tokenize(text[0].upper() + text[1:])}:
                    self._cells[span] += [(form == "written", cell)] if any(map(is_word, span)) else []

    def __call__(self, tokens: Sequence[str]) -> list[Cell]:
        """The cells in the order of their first mention."""
        sentences: list[list[tuple[Tokens, Alike]]] = [[]]
        lower, start = ["", *(token.lower() for token in tokens), ""], 0
        for span, cells in longest_matches(tokens, self._cells):
            before, after = lower[start], lower[(start := start + len(span)) + 1]
            # Neither the 5 of "top 5" nor that of "5 billion" is a cell of 5 million.
            titled = (before, span[0]) in self._in_title
            fits = [pair for pair in cells or () if pair[1].value is None or not (titled or _rescales(after, pair[1]))]
            sentences[-1].append((span, fits))
            if span[0] in STOPS:
                sentences.append([])
        cited = []
        for sentence in sentences:
            words = {token.lower() for span, _ in sentence for token in span}
            mentions = [cells for _, cells in sentence if cells]
            cited += [self._likeliest(cells, mentions, words) for cells in mentions]
        return list(dict.fromkeys(filter(None, cited)))

    def _likeliest(self, cells: Alike, mentions: list[Alike], words: set[str]) -> Cell | None:
        """Of cells that read alike, the one whose row and column the sentence names."""
        rows = {cell.row for others in mentions if others is not cells for _, cell in others}
        written, cell = max(cells, key=lambda c: (c[1].row in rows, c[0], len(self._headers[c[1].column] & words)))
        # A year on its own is none of that year's quarters.
        return None if cell.period and len(cells) > 1 and not written and cell.row not in rows else cell


def _rescales(word: str, cell: Cell) -> bool:
    return word in POWERS and word != cell.unit
