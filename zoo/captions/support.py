"""Which of a caption's numbers a chart supports."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import pairwise

from zoo.captions.amounts import PERCENT, POWERS, WORD_NUMBERS, rounds_to
from zoo.captions.periods import MONTHS, YEAR
from zoo.captions.prose import tokenize
from zoo.captions.sheet import Sheet

_NUMBER = re.compile(r"[£€]?(-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?)\+?", re.ASCII)
_DIGITS = re.compile(r"\d+(?:[.,]\d+)*")


def is_numeral(token: str) -> bool:
    """Whether a token has a digit, or is a number, a scale or a month in words."""
    if token in MONTHS:
        return True
    word = token.lower()
    return word in POWERS or word == "hundred" or word.partition("-")[0] in WORD_NUMBERS or bool(_DIGITS.search(token))


class Support:
    """The numbers in a chart's cells, headers and title, and the count of its rows.

    It knows that a number is there. It does not know that a caption gives it to the right row.
    """

    def __init__(self, sheet: Sheet) -> None:
        cells = [cell for row in sheet.rows for cell in row]
        labels = (text for cell in cells if cell.value is None for text in cell.wordings.values())
        texts = [tokenize(text.lower()) for text in {sheet.title, *sheet.header, *labels}]
        self._tokens = {token for tokens in texts for token in tokens}
        self._digits = {digits for token in self._tokens for digits in _DIGITS.findall(token)}
        self._named = {*filter(None, map(_value, self._tokens | self._digits)), Decimal(len(sheet.rows))}
        self._named_totals = {total for tokens in texts for _, total in _scaled(tokens)}
        self._values = sorted({cell.value for cell in cells if cell.value is not None})
        self._totals = sorted({c.value.scaleb(POWERS.get(c.unit, 0)) for c in cells if c.value is not None})
        self._shares = sorted({c.value for c in cells if c.value is not None and c.unit not in POWERS})
        self._scales = {cell.unit for cell in cells}

    def has(self, word: str) -> bool:
        """Whether the title, a header or a label has a word, in any case."""
        return word.lower() in self._tokens

    def allows(self, token: str) -> bool:
        """Whether a token is no numeral, or one that the chart has. A cell's number may be rounded."""
        word = token.lower()
        if (
            not is_numeral(token)
            or word in self._scales
            or not self._tokens.isdisjoint((word, word[:3] * (token in MONTHS)))
        ):
            return True
        if (value := _value(word)) is None:
            return bool(parts := _DIGITS.findall(word)) and self._digits.issuperset(parts)
        if YEAR.fullmatch(word):
            return value in self._named or value in self._values
        return value in self._named or _rounds(self._values, value) or _rounds(self._totals, value)

    def unsupported(self, tokens: Sequence[str]) -> tuple[str, ...]:
        """The numerals that the chart does not have, each once. A number is judged together with its scale."""
        scaled, found = dict(_scaled(tokens)), []
        for place, token in enumerate(tokens):
            if place in scaled:
                if scaled[place] not in self._named_totals and not _rounds(self._totals, scaled[place]):
                    found.append(f"{token} {tokens[place + 1]}")
            elif place - 1 not in scaled and not self.allows(token):
                found.append(token)
            elif tokens[place + 1 : place + 2] and tokens[place + 1] in (PERCENT, "%") and self._no_share(token):
                found.append(f"{token} {PERCENT}")
        return tuple(dict.fromkeys(found))

    def _no_share(self, token: str) -> bool:
        value = _value(token)
        return value is not None and token.lower() not in self._tokens and not _rounds(self._shares, value)


def _value(token: str) -> Decimal | None:
    return (
        Decimal(match[1].replace(",", "")) if (match := _NUMBER.fullmatch(token)) else WORD_NUMBERS.get(token.lower())
    )


def _scaled(tokens: Sequence[str]) -> Iterator[tuple[int, Decimal]]:
    """The place and the whole value of each amount such as "1.2 million"."""
    for place, (token, scale) in enumerate(pairwise(tokens)):
        if scale.lower() in POWERS and (value := Decimal(1) if token == "one" else _value(token)) is not None:
            yield place, value.scaleb(POWERS[scale.lower()])


def _rounds(ordered: Sequence[Decimal], shown: Decimal) -> bool:
    """Whether one of some sorted numbers can be rounded to what is shown."""
    place = bisect_left(ordered, shown)
    return any(rounds_to(value, shown) for value in ordered[max(place - 1, 0) : place + 1])
