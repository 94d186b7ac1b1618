"""The words of a sentence or a cell, with the numbers and the years among them."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from zoo.text.dates import MONTHS
from zoo.text.numbers import read_number

YEARS = range(1950, 2060)

_SCALE_WORDS = frozenset(("thousand", "million", "billion", "k", "m", "mn", "bn"))


class Mention(NamedTuple):
    """A word, a mark, a date, or a number with its signs. `text` is as written, in lower case.

    `literal` is a number as a program spells it: `-1200.50` for "$(1,200.50)", and `12%` for "12 %".
    """

    text: str
    literal: str = ""
    year: int = 0
    money: bool = False

    @property
    def bare(self) -> str:
        """The literal with neither minus nor percent sign, since a question may mean the size alone."""
        return self.literal.strip("-%")

    @property
    def spelling(self) -> str:
        """What a quotation is matched by: a number's size, a word's text, and nothing for a mark."""
        return self.bare or self.text * any(map(str.isalnum, self.text))


def _pattern(decimal: str, group: str) -> re.Pattern[str]:
    grouped = rf"\d{{1,3}}(?:[{group}'\u2019\xa0\u202f]\d{{3}})+|\d\d?(?:[{group}]\d\d)+[{group}]\d{{3}}"
    digits = rf"(?:(?:{grouped})(?!\d)|\d+)(?:[{decimal}]\d+)?|(?<!\w)[{decimal}]\d+".replace(r"\d", "[0-9]")
    letter = r"[^\W\d_\xb2\xb3\xb9\u2070-\u2079]"  # A raised digit is a footnote's mark.
    minus = r"(?<![\w%)])[-\u2212\u2013]"
    after_month = "|".join(rf"(?<={month}\ )" for month in MONTHS)
    return re.compile(
        rf"""
        (?P<date>\d\d?([/.])\d\d?\2(?P<late>\d{{4}}|\d\d)(?!\d)
          | (?=\d{{6}}\b) (?:{after_month}) [123]\d(?P<joined>20\d\d)  # FinQA writes december 312012.
          | (?P<early>\d{{4}})-\d\d-\d\d | fy\ ?(?P<fiscal>\d\d)\b)
        | (?:19|20)\d\d(?:s\b|{letter}{{3,}})  # A decade, or FinQA's code point for a mark, as in "2019s".
        | (?P<before>{minus})? (?:(?P<currency>[$€£¥₹])\ ?(?:(?P<open>\()(?=[\d.,]+\))|(?P<after>{minus}))?)?
          (?P<digits>{digits}) (?(open)\)) (?P<percent>%|(?<!\b20\d\d)\s%|\ per\ ?cent\b)?
          (?P<echo>\ \(\ -?\ ?(?P=digits)\ (?:%\ )?\))?         # FinQA writes -32 ( 32 ) and 22% ( 22 % ).
          (?(echo)(?P<trailing>\ %\ \(\ %\ \))?)
        | {letter}+ | \S
        """,
        re.VERBOSE,
    )


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_BRACKETED_WITH_SCALE = re.compile(r"\(([$€£]?\d[\d.,]*)( ?(?:[kmb]|bn|mn|bps|[mb]illion|thousand))\)", re.IGNORECASE)
_BRACKETED = re.compile(r"(\([^()\s]+\))(.+)", re.DOTALL)


def read_mentions(text: str, decimal: str = ".") -> tuple[Mention, ...]:
    """Cut running text into its mentions."""
    return tuple(
        _number(match, decimal) if match["digits"] else _date(match) if match["date"] else _word(match[0])
        for match in _PATTERNS[decimal].finditer(text.lower())
    )


def read_cell(text: str, decimal: str = ".") -> tuple[Mention, ...]:
    """A cell's mentions. Where it is all one number, brackets mean a minus and spaces may group its digits."""
    mentions = read_mentions(text, decimal)
    if len(mentions) < 2 or mentions[0].year:  # A header such as "2023 £000" is no amount.
        return mentions
    if (number := read_number(text.strip(), decimal)) is None:
        if scaled := _BRACKETED_WITH_SCALE.fullmatch(text):
            return read_cell(f"({scaled[1]}){scaled[2]}", decimal)
        noted = _BRACKETED.fullmatch(text)  # As in "(300)*" and "(1.2)m".
        if noted is None or read_number(noted[1], decimal) is None:
            return mentions
        return read_cell(noted[1], decimal) + read_mentions(noted[2], decimal)
    found = [mention for mention in mentions if mention.literal]
    size = found[0].bare if len(found) == 1 else format(Decimal(str(abs(number))), "f")
    literal = ("-" if number < 0 else "") + size + ("%" if "%" in text else "")
    return (Mention(text.lower(), literal, money=any(mention.money for mention in found)),)


def amount_in(words: Sequence[Mention]) -> str:
    """The literal of the number that some words are, with or without a word of scale. Otherwise nothing."""
    said = [word for word in words if word.spelling]
    return said[0].literal if said and all(word.text in _SCALE_WORDS for word in said[1:]) else ""


@lru_cache(maxsize=50_000)
def _word(text: str) -> Mention:
    return Mention(text)


def _date(match: re.Match[str]) -> Mention:
    year = int(match["late"] or match["joined"] or match["early"] or match["fiscal"])
    return Mention(match[0], year=next((y for y in (year, 1900 + year, 2000 + year) if y in YEARS), 0))


def _number(match: re.Match[str], decimal: str) -> Mention:
    size = re.sub(rf"[^\d{decimal}]", "", match["digits"]).replace(decimal, ".")
    negative, percent = match["before"] or match["open"] or match["after"], match["percent"] or match["trailing"]
    year = int(size) if len(size) == 4 and size == match[0] and size.isdigit() and int(size) in YEARS else 0
    literal = ("-" if negative else "") + size + ("%" if percent else "")
    return Mention(match[0], literal, year, bool(match["currency"]))
