"""Numbers as people write them in cells."""

import math
import re

# A spreadsheet keeps no more, so a longer whole number is a code, such as a card's.
MAX_DIGITS = 15
# What people write, in lower case, where a number or a date is missing.
MISSING = {"", "-", "--", "\u2013", "\u2014", ".", "..", "...", "?", "n/a", "n.a.", "na", "nan", "none", "null", r"\n"}
MISSING |= {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "$-", "$ -"}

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
    whole = "-" * bool(signed) + _NOT_DIGIT.sub("", match[1] or "0")
    if len(whole) - bool(signed) > MAX_DIGITS:
        return None
    if not (match[2] or match[3]):
        return int(whole)
    number = float(f"{whole}.{match[2] or match[3]}")
    return number if math.isfinite(number) else None


def units(text: str) -> set[str]:
    """The currency and percent signs in a text."""
    return set(_UNITS.findall(text))
