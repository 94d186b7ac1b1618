"""Which cells a caption mentions."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar

from zoo.captions.prose import STOPS, Tokens, is_word, tokenize
from zoo.captions.sheet import Cell, Sheet

T = TypeVar("T")


def longest_matches(tokens: Sequence[str], known: Mapping[Tokens, T]) -> Iterator[tuple[Tokens, T | None]]:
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
        self._cells: dict[Tokens, list[tuple[bool, Cell]]] = defaultdict(list)
        for cell in (cell for row in sheet.rows for cell in row):
            for span, form in {tokenize(text.lower()): form for form, text in reversed(cell.wordings.items())}.items():
                if any(map(is_word, span)):
                    self._cells[span].append((form == "written", cell))

    def __call__(self, tokens: Sequence[str]) -> list[Cell]:
        """The cells in the order of their first mention."""
        sentences: list[list[tuple[Tokens, list[tuple[bool, Cell]] | None]]] = [[]]
        for span, cells in longest_matches([token.lower() for token in tokens], self._cells):
            sentences[-1].append((span, cells))
            if span[0] in STOPS:
                sentences.append([])
        cited = []
        for sentence in sentences:
            words = {token for span, _ in sentence for token in span}
            mentions = [cells for _, cells in sentence if cells]
            cited += [self._likeliest(cells, mentions, words) for cells in mentions]
        return list(dict.fromkeys(filter(None, cited)))

    def _likeliest(
        self, cells: list[tuple[bool, Cell]], mentions: list[list[tuple[bool, Cell]]], words: set[str]
    ) -> Cell | None:
        """Of cells that read alike, the one whose row and column the sentence names."""
        rows = {cell.row for others in mentions if others is not cells for _, cell in others}
        written, cell = max(cells, key=lambda c: (c[1].row in rows, c[0], len(self._headers[c[1].column] & words)))
        # A year on its own is none of that year's quarters.
        return None if cell.period and len(cells) > 1 and not written and cell.row not in rows else cell
