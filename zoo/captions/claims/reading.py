"""A sentence as the rows, series and amounts that it names, and the words between them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from zoo.captions.amounts import PERCENT, POWERS, WORD_NUMBERS
from zoo.captions.claims.names import Names, key_of
from zoo.captions.claims.vocabulary import HEDGES, KNOWN, LATEST
from zoo.captions.periods import YEAR
from zoo.captions.prose import Tokens

LONGEST_NAME = 24
POINTS = "points"

Kind = Literal["row", "series", "earlier", "amount", "word"]

_NUMBER = re.compile(r"[£€]?([-\u2212]?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?)", re.ASCII)
_TIME = r"(?:fiscal |financial )?(year|quarter|month|period|week|day|season)"
_EARLIER = re.compile(rf"(?:previous|preceding|prior) {_TIME}|{_TIME} (?:earlier|before|ago)(?! \w)|year-on-year")
_LATEST = re.compile(rf"(?:most (?:{'|'.join(LATEST)})|last|latest|final)(?: (?:reported|measured|recorded))? {_TIME}")
_PERCENT = re.compile(r"(?:percentage points?|per cent|percent|%)(?!\w)")


@dataclass(frozen=True, eq=False)
class Item:
    """`place` counts a sentence's items, and `lead` is the word before this one, articles and hedges aside.

    A row or a series has its `numbers`. It is `vague` if it names several, as a year does its quarters.
    An amount has its `value`, its `unit`, and perhaps a `bound` such as "over".
    A word is `titled` if it stands as it does in a heading.
    """

    kind: Kind
    text: str
    place: int
    lead: str
    numbers: frozenset[int] = frozenset()
    vague: bool = False
    value: Decimal = Decimal(0)
    unit: str = ""
    bound: int = 0
    titled: bool = False


def read_items(tokens: Sequence[str], names: Names) -> list[Item]:
    """From the left, the longest name or amount at each place."""
    words, items, start = tuple(token.lower() for token in tokens), list[Item](), 0
    while start < len(words):
        before = [item.text for item in items if item.text not in HEDGES and item.text not in ("the", "$", "fiscal")]
        bound = _bound(before)
        lead = "".join(before[: len(before) - abs(bound)][-1:])
        length, fields = next(_readings(tokens, words, start, names, bound))
        lead = lead if fields["kind"] == "amount" else "".join(before[-1:])
        items.append(Item(text=" ".join(words[start : start + length]), place=len(items), lead=lead, **fields))
        start += length
    return items


def _bound(before: list[str]) -> int:
    """How many words say that an amount is a bound. It is negative for an upper one."""
    return {"over": 1, "under": -1}.get("".join(before[-1:])) or {"more than": 2, "less than": -2}.get(
        " ".join(before[-2:]), 0
    )


def _readings(tokens: Sequence[str], words: Tokens, start: int, names: Names, bound: int) -> Iterator[tuple[int, dict]]:
    """Each gives its number of tokens, and the fields of its item. The first holds."""
    word, rest = words[start], " ".join(words[start : start + 6])
    before = (words[start - 1], word) in names.pairs if start else False
    titled = before or words[start : start + 2] in names.pairs
    amount = _amount(words[start:])
    measured = bool(amount and amount[2])
    row, series = (_longest(known, tokens, words, start) for known in (names.rows, names.series))
    for kind, (length, numbers) in sorted((("row", row), ("series", series)), key=lambda pair: -pair[1][0]):
        if length > measured:
            yield length, {"kind": kind, "numbers": frozenset(numbers), "vague": kind == "row" and len(numbers) > 1}
    if not titled and (columns := names.series.get((key_of(word),))):
        yield 1, {"kind": "series", "numbers": frozenset(columns)}
    if word in names.years and not measured:
        periods = (names.sheet.rows[number][0].period for number in names.years[word])
        vague = not all(period and period.years[1:] for period in periods)  # Either of its years will do for a season.
        yield 1, {"kind": "row", "numbers": frozenset(names.years[word]), "vague": vague}
    if (names.times or names.series_times) and not titled:
        if match := _EARLIER.match(rest):
            yield len(match[0].split()), {"kind": "earlier"}
        if match := _LATEST.match(rest):
            axis = {"kind": "row" if names.times else "series"}
            yield len(match[0].split()), axis | {"numbers": frozenset((names.times or names.series_times)[-1:])}
    if amount and (measured or not (before or (YEAR.fullmatch(word) and not _is_value(amount[1], names)))):
        yield amount[0], {"kind": "amount", "value": amount[1], "unit": amount[2], "bound": (bound > 0) - (bound < 0)}
    length = next((n for n in (4, 3) if len(run := words[start : start + n]) == n and names.abbreviates(run)), 0)
    yield length or 1, {"kind": "word", "titled": titled or bool(length)}


def _is_value(value: Decimal, names: Names) -> bool:
    return any(cell.value == value for column in names.sheet.amounts for cell in names.sheet.columns[column])


def _longest(
    known: Mapping[Tokens, set[int]], tokens: Sequence[str], words: Tokens, start: int
) -> tuple[int, set[int]]:
    """A label that is a common word, such as "Total" or "No", must be capitalised in the middle of a sentence."""
    for length in range(min(LONGEST_NAME, len(words) - start), 0, -1):
        if (name := words[start : start + length]) in known and (
            length > 1 or name[0] not in KNOWN or (start and tokens[start][0].isupper())
        ):
            return length, known[name]
    return 0, set()


def _amount(words: Tokens) -> tuple[int, Decimal, str] | None:
    """Its number of tokens, its value and its unit."""
    signed = words[0] in ("minus", "negative") and len(words) > 1
    number, after = words[signed], words[signed + 1 : signed + 3]
    match, scale = _NUMBER.fullmatch(number), "".join(after[:1]).removesuffix("s")
    percent = _PERCENT.match(" ".join(after))
    value = Decimal(match[1].replace(",", "").replace("\u2212", "-")) if match else WORD_NUMBERS.get(number)
    if value is None and not (number == "one" and (scale in POWERS or percent)):
        return None
    value = (Decimal(1) if value is None else value) * (-1 if signed else 1)
    if percent:
        return signed + 1 + len(percent[0].split()), value, POINTS if "point" in percent[0] else PERCENT
    return (signed + 2, value, scale) if scale in POWERS else (signed + 1, value, "")
