"""Numbers as people write them in cells."""

import math
import re
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc

# A spreadsheet keeps no more, so a longer whole number is a code, such as a card's.
MAX_DIGITS = 15
# What people write, in lower case, where a number or a date is missing.
MISSING = {"", "-", "--", "\u2013", "\u2014", ".", "..", "...", "?", "n/a", "n.a.", "na", "nan", "none", "null", r"\n"}
MISSING |= {":", "#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "$-", "$ -"}

_UNIT = r"[A-Z]{0,2}\$|[€£¥₹₩₽₺%]|USD|EUR|GBP|CHF"
_UNITS = re.compile(rf"\s?({_UNIT})\s?")
_PLAIN = re.compile(rf"-?(?:0|[1-9][0-9]{{0,{MAX_DIGITS - 1}}})(\.[0-9]+)?")
_FULL_WIDTH = {code + 0xFEE0: code for code in map(ord, "0123456789.,-+%()$")}
_PHONE = re.compile(r"\+[\d\s]{9,}")
_SIGNED = re.compile(r"\((.+)\)|[-\u2212\u2013](.+)|(.+)-")
_SPACERS = "'\u2019 \xa0\u202f"
_DIGITS = {
    decimal: re.compile(
        rf"\+?(0|[1-9]\d*|[1-9]\d{{0,2}}(?:[{group}{_SPACERS}]\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}})?"
        # An exponent needs a fraction or a sign, since 12E3 is likelier a seat or a part.
        rf"(?:[{decimal}](\d+(?:[eE][-+]?\d+)?)|(?<=\d)([eE][-+]\d+))?",
        re.ASCII,
    )
    for decimal, group in ((".", ","), (",", r"\."))
}
_NOT_DIGIT = re.compile(r"\D")
_POWERS = {"k": 3, "thousand": 3, "m": 6, "mn": 6, "mm": 6, "mio": 6, "million": 6, "b": 9, "bn": 9, "billion": 9}
_POWERS |= {"t": 12, "tn": 12, "trillion": 12}
_SCALED = re.compile(rf"(.*\d) ?({'|'.join(_POWERS)})\b\.?(\)?(?: ?(?:{_UNIT})\)?)?)", re.IGNORECASE)


def read_number(text: str, decimal: str = ".") -> int | float | None:
    """The number in a cell such as "1,234.5", "$5", "12%" (12) or "(300)" (-300). None for a code such as "00123"."""
    if (plain := _PLAIN.fullmatch(text)) and (decimal == "." or not plain[1]):  # Most cells, and much faster.
        return float(text) if plain[1] else int(text)
    text = text.translate(_FULL_WIDTH)
    if _PHONE.fullmatch(text):
        return None
    text = _UNITS.sub("", text, count=1)
    signed = _SIGNED.fullmatch(text)
    match = _DIGITS[decimal].fullmatch((signed[1] or signed[2] or signed[3]).strip() if signed else text)
    if not match or not (match[1] or match[2]):
        return None
    whole = ("-" if signed else "") + _NOT_DIGIT.sub("", match[1] or "0")
    if len(whole) - bool(signed) > MAX_DIGITS:
        return None
    if not (match[2] or match[3]):
        return int(whole)
    number = float(f"{whole}.{match[2] or match[3]}")
    return number if math.isfinite(number) else None


def usual_numbers(texts: pa.Array, decimal: str) -> pa.Array | None:
    """What `read_number` gives, ten times as fast, if every text is a number in the commonest spelling."""
    whole = rf"0|[1-9]\d{{0,{MAX_DIGITS - 1}}}|[1-9]\d{{0,2}}([{'.,'.replace(decimal, '')}]\d{{3}}){{1,4}}"
    number = rf"({whole})([{decimal}]\d+)?"
    if not pc.all(pc.match_substring_regex(texts, f"^-?([$€£]{number}|{number}( ?[€%])?)$")).as_py():
        return None
    digits = pc.replace_substring(pc.replace_substring_regex(texts, f"[^-0-9{decimal}]", ""), decimal, ".")
    return digits.cast(pa.float64() if pc.any(pc.match_substring(digits, ".")).as_py() else pa.int64())


def scale_of(text: str) -> str:
    """The scale that follows a number, as it is written: "M" for "$1.2M". Empty if there is none."""
    return scaled[2] if (scaled := _SCALED.fullmatch(text)) else ""


def read_scaled(text: str, decimal: str = ".") -> int | float | None:
    """What `read_number` gives, and also the number in a cell such as "$1.2M" or "3 billion"."""
    if (number := read_number(text, decimal)) is not None or not (scaled := _SCALED.fullmatch(text)):
        return number
    if (number := read_number(scaled[1] + scaled[3], decimal)) is None or "%" in text:
        return None
    whole = Decimal(str(number)).scaleb(_POWERS[scaled[2].lower()])
    return int(whole) if whole == int(whole) and abs(whole) < 10**MAX_DIGITS else float(whole)


def is_number(text: str) -> bool:
    """Whether a cell is a number with either decimal mark."""
    return any(read_number(text, mark) is not None for mark in ".,")


def units(text: str) -> set[str]:
    """The currency and percent signs in a text."""
    return set(_UNITS.findall(text))
