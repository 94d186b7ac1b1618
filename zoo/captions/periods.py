"""The years, seasons, quarters, months and days that label the rows of a chart."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from zoo.text import dates

YEAR = re.compile(r"(?:1[7-9]|20)\d\d|2100")
MONTHS = [name.capitalize() for name in dates.MONTHS]
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
LAST_SHORT_YEAR = 2050

_ANY_YEAR = rf"(?P<year>{YEAR.pattern}|'?\d\d)"
_LONE = re.compile(rf"(?:FY ?)?(?P<year>{YEAR.pattern}|'\d\d|(?<=FY)\d\d)(?: ?(?:[efp]|\(\w+\)))?", re.IGNORECASE)
# 18-19 is an age group, and 18/19 a season.
_SEASON = re.compile(rf"(?!\d\d ?[-\u2013])(?:FY ?)?{_ANY_YEAR} ?[-\u2013/] ?'?(?P<next>\d\d|\d{{4}})")
_PARTS = [
    re.compile(spelling, re.IGNORECASE)
    for spelling in (
        rf"(?P<kind>[QHS])(?P<part>[1-4])(?:[ /-]|(?='))(?:FY ?)?{_ANY_YEAR}(?P<next>/\d\d|/\d{{4}})?",
        rf"(?P<part>[1-4])(?P<kind>[QH]) ?{_ANY_YEAR}",
        rf"{_ANY_YEAR}[ -]?(?P<kind>[QHS])(?P<part>[1-4])",
    )
]
_SHORT_MONTH = re.compile(r"([A-Za-z]{3,9})\.?[ -]('?\d\d)")
_WEATHER = re.compile(rf"(spring|summer|autumn|fall) {_ANY_YEAR}", re.IGNORECASE)
_ISO_MONTH = re.compile(r"(\d{4}-(?:0[1-9]|1[0-2]))(?:-01)?")


@dataclass(frozen=True)
class Period:
    """`order` sorts it in time. A season has two `years`. `spelled` is such as "third quarter of 2019"."""

    order: str
    years: tuple[int, ...]
    spelled: str = ""


def read_periods(texts: Sequence[str]) -> list[Period | None]:
    """The period of each cell in a column, or None for all unless most have one."""
    names = [match[1] for text in texts if (match := _SHORT_MONTH.fullmatch(text)) and match[2].isdigit()]
    days = any(first == second for first, second in pairwise(names))  # "Jan 15" and "Jan 16"
    periods = [None if days else read_period(text) for text in texts]
    # Among other months, 2011-12 is no season, and 2011-12-01 no single day.
    if all(months := [_ISO_MONTH.fullmatch(text) for text in texts]) and any(read and read.spelled for read in periods):
        return [month and _date(month[1]) for month in months]
    return periods if 5 * sum(map(bool, periods)) >= 4 * len(texts) else [None] * len(texts)


@lru_cache(maxsize=20_000)
def read_period(text: str) -> Period | None:
    """One label, such as "2019", "FY '19", "2018/19", "Q3 2019", "Jul '19" or a date."""
    if len(text) > 40 or not any(map(str.isdigit, text)):
        return None
    if match := _LONE.fullmatch(text):
        return Period(str(year := _year(match["year"])), (year,), str(year))
    if (match := _SEASON.fullmatch(text)) and int(match["next"]) % 100 == ((year := _year(match["year"])) + 1) % 100:
        return Period(str(year), (year, year + 1))
    if match := next(filter(None, (spelling.fullmatch(text) for spelling in _PARTS)), None):
        year, part, kind = _year(match["year"]), int(match["part"]), match["kind"].upper()
        name = f"{ORDINALS[part - 1]} {('half', 'quarter')[kind == 'Q']} of {year}"
        return Period(f"{year}-{part}", (year,), name + (match.groupdict().get("next") or ""))
    if match := _WEATHER.fullmatch(text):
        year, season = _year(match["year"]), match[1].lower()
        return Period(f"{year}-{('spring', 'summer', season).index(season)}", (year,), f"{season} {year}")
    if match := _SHORT_MONTH.fullmatch(text):
        text = f"{match[1]} {_year(match[2])}"
    readings = dates.iso_dates(text)
    return _date(readings.pop()) if len(readings) == 1 else None


def _date(iso: str) -> Period:
    day = f" {int(iso[8:10])}," if iso[8:] else ""
    return Period(iso, (int(iso[:4]),), f"{MONTHS[int(iso[5:7]) - 1]}{day} {iso[:4]}")


def _year(text: str) -> int:
    number = int(text.lstrip("'"))
    return number if number > 99 else LAST_SHORT_YEAR - (LAST_SHORT_YEAR - number) % 100
