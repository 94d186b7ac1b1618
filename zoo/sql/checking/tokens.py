"""The checker over a model's tokens, for any tokenizer."""

from collections.abc import Callable, Sequence

from zoo.sql.checking.checker import Checker, Prefix

_OPENING_TOKENS = 2
"""So many may come before any text: BART's `<s>`, and a first space, which decoding drops."""


class TokenChecker:
    """Judges the hypotheses of one search. It keeps each accepted one's state, and reads only what a token adds.

    `decode` gives the text of some tokens, with any space at its end. `end` is the token that ends a text.
    """

    def __init__(self, checker: Checker, decode: Callable[[Sequence[int]], str], end: int) -> None:
        self.checker, self.decode, self.end = checker, decode, end
        self._accepted: dict[tuple[int, ...], tuple[str, Prefix]] = {(): ("", checker.start)}

    def __call__(self, tokens: tuple[int, ...]) -> bool:
        """Whether the last token may follow the others, which must have been accepted."""
        before, prefix = self._accepted[tokens[:-1]]
        if tokens[-1] == self.end:
            return self.checker.is_complete(prefix)
        # A token's text depends on its neighbours, and it may hold only some bytes of a letter.
        text = self.decode(tokens).rstrip("\N{REPLACEMENT CHARACTER}")
        if text == before and len(tokens) > _OPENING_TOKENS and not prefix.in_quotes:
            return False  # Special tokens have no text, and would otherwise pass anywhere.
        if not text.startswith(before):
            before, prefix = "", self.checker.start
        if (extended := self.checker.feed(prefix, text[len(before) :])) is not None:
            self._accepted[tokens] = text, extended
        return extended is not None
