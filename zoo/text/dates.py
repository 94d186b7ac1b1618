"""Dates as people write them in cells."""

import re
from collections.abc import Sequence
from datetime import datetime

# As in POSIX, a year of two digits lies in the hundred years from this one.
FIRST_SHORT_YEAR = 1969
CELLS_CHECKED = 20
MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)

_MONTHS = {name[:end]: number for number, name in enumerate(MONTHS, 1) for end in (3, 4, None)}
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_DAY, _MONTH, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<month>[a-z]{3,9})\.?", r"(?P<year>\d{4}|\d\d)"
_TIME = (
    r"(?:(?:t|,? | at )(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?P<fraction>\.\d+)?)?"
    r" ?(?P<half>[ap]m)? ?(?P<zone>z|utc|gmt|[-+]\d\d(?::?\d\d)?)?)?"
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d:\d\d)?")
_ISO_START = re.compile(r"\d{4}-\d\d($|-\d\d)")
_SPELLINGS = [
    re.compile(_WEEKDAY + spelling + _TIME, re.ASCII)
    for spelling in (
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?|[a-z]{3})[-/.](?P<day>\d\d?)",
        rf"(?P<one>\d\d?)[-/](?P<other>\d\d?)[-/]{_YEAR}",
        # Dates with dots put the day first. 1.2.10 is likelier a version.
        rf"(?=\d\d\.\d\d|.*\d{{4}})(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",
        rf"{_DAY}(?:\.? | of |[-/])?{_MONTH}(?:,? |[-/])?{_YEAR}",
        rf"{_MONTH}[- /]{_DAY}(?:,? |[-/,]){_YEAR}",
        rf"{_MONTH}[- ](?P<year>\d{{4}})",
        r"(?P<year>19\d\d|20\d\d)-(?P<month>\d\d)",
    )
]


def read_date(text: str, day_first: bool = True) -> str | None:
    """A cell's date as "2024-03", "2024-03-31" or "2024-03-31 14:05:00", with any fraction and offset; else None."""
    if _ISO.fullmatch(text):  # Most cells, and much faster.
        try:
            return str(datetime.fromisoformat(text))[: len(text)]
        except ValueError:
            return None
    if not (parts := _parts(text)):
        return None
    if "one" in parts:
        parts["day"], parts["month"] = (parts["one"], parts["other"])[:: 1 if day_first else -1]
    year, hour = int(parts["year"]), int(parts.get("hour", 0))
    if len(parts["year"]) == 2:
        year = FIRST_SHORT_YEAR + (year - FIRST_SHORT_YEAR) % 100
    if "half" in parts:
        hour = hour % 12 + 12 * (parts["half"] == "pm")
    try:
        month, day = _MONTHS.get(parts["month"]) or int(parts["month"]), int(parts.get("day", 1))
        iso = str(datetime(year, month, day, hour, int(parts.get("minute", 0)), int(parts.get("second", 0))))
    except ValueError:
        return None
    if "hour" not in parts:
        return iso[: 10 if "day" in parts else 7]
    zone = "+00" if (zone := parts.get("zone", "")).isalpha() else zone.replace(":", "")
    return iso + parts.get("fraction", "") + (zone and f"{zone[:3]}:{zone[3:] or '00'}")


def iso_dates(text: str) -> set[str]:
    """The dates that a text can mean: none, one, or two where day and month may stand in either order."""
    return {date for day_first in (True, False) if (date := read_date(text, day_first))}


def sample_iso_date(cells: Sequence[str]) -> str | None:
    """The longest of a column's first cells, if all of those are ISO dates; else None."""
    first = [cell for cell in cells[:CELLS_CHECKED] if cell and not cell.startswith("0000-00")]  # MySQL's "no date".
    return max(first, key=len) if first and all(_ISO_START.match(cell) and read_date(cell) for cell in first) else None


def lacks_century(text: str) -> bool:
    """Whether a date's year has two digits."""
    return not _ISO.match(text) and len(_parts(text).get("year", "")) == 2


def _parts(text: str) -> dict[str, str]:
    text = " ".join(text.lower().split())
    for spelling in _SPELLINGS:
        if match := spelling.fullmatch(text):
            return {name: part for name, part in match.groupdict().items() if part}
    return {}
