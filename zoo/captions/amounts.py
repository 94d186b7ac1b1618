"""The ways to say a cell's number: in full, rounded, or in another scale."""

import re
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache

from zoo.text.words import NUMBERS

PERCENT = "percent"
POWERS = {"thousand": 3, "million": 6, "billion": 9, "trillion": 12}
NUMBER_WORDS = {number: word for word, number in NUMBERS.items() if 1 < number < 100}
"""Without "one", which is seldom an amount."""
WORD_NUMBERS = {word: Decimal(number) for number, word in NUMBER_WORDS.items()}
MOST_ERROR = Decimal("0.05")
"""The share by which rounding may change a number."""

SCALES = {"k": "thousand", "m": "million", "mn": "million", "mio": "million", "b": "billion", "bn": "billion"}
SCALES |= {name: name for name in POWERS}

# Each spelling has one group, which is empty for the zeros that mean thousands.
_SCALE = re.compile(
    rf"(?<!\d )\b({'|'.join(POWERS)}|mn|mio|bn)s?\b|(?:[$€£]|\b(?:usd|eur|gbp) ?)([kmb])\b"
    r"|(?:\bin 1,?|[($€£]'?)000s?\b()"
)
_RATE = re.compile(rf"\bper (one |a |ten |hundred )*({'|'.join(POWERS)})")
_SHARE = re.compile(r"%|\bper ?cent")


def stated_unit(text: str) -> str:
    """The scale that a header gives its numbers, or else "percent", or else nothing."""
    if match := _SCALE.search(text := _RATE.sub("", text.lower())):
        return SCALES[match[1] or match[2] or "k"]
    return PERCENT if _SHARE.search(text) else ""


@lru_cache(maxsize=20_000)
def amount_wordings(value: Decimal, unit: str) -> dict[str, str]:
    """Each distinct wording by the name of its form, the plainest first. One in another scale names that scale."""
    forms = {"written": _digits(value), "bare": _digits(value).replace(",", ""), "word": NUMBER_WORDS.get(value, "")}
    forms |= {f"rounded{places}": _rounded(value, places) for places in (2, 1, 0)}
    if 1_000 <= abs(value) < 10**6:
        forms |= {f"rounded{places}": _rounded(value, places) for places in (-2, -3)}
    if unit != PERCENT:
        total = value.scaleb(power := POWERS.get(unit, 0))
        if power and abs(total) < 10**6:
            forms["full"] = _digits(total)
        scale = next((name for name in reversed(POWERS) if abs(total) >= 10 ** POWERS[name]), unit)
        for places in (2, 1, 0) if scale != unit else ():
            forms[f"scaled{places}"] = (shown := _rounded(total.scaleb(-POWERS[scale]), places)) and f"{shown} {scale}"
    return distinct(forms)


def rounds_to(value: Decimal, shown: Decimal) -> bool:
    """Whether a number can be rounded to what is shown. Zeros at the end of 47,000 show nothing."""
    last = (shown.normalize() if abs(shown) >= 1000 and shown == int(shown) else shown).as_tuple().exponent
    return abs(value - shown) <= min(Decimal("0.5").scaleb(int(last)), MOST_ERROR * abs(value))


def distinct(forms: dict[str, str]) -> dict[str, str]:
    """Each text under its first form, unless it is empty."""
    first = {text: form for form, text in reversed(forms.items())}
    return {form: text for form, text in forms.items() if text and first[text] == form}


def _digits(value: Decimal) -> str:
    return f"{value.normalize() + 0:,f}"


def _rounded(value: Decimal, places: int) -> str:
    near = value.scaleb(places).to_integral_value(ROUND_HALF_UP).scaleb(-places)
    return _digits(near) if abs(near - value) <= MOST_ERROR * abs(value) else ""
