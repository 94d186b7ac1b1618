"""The order in time of a chart's rows or series, also where months, quarters or weekdays have no year."""

import re
from collections.abc import Sequence

from zoo.captions.periods import MONTHS, ORDINALS, Period, read_periods
from zoo.captions.sheet import Cell, Sheet

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

_QUARTERS = ("Q1", "Q2", "Q3", "Q4")
_NUMBERED = re.compile(r"(Q|H|W|Quarter |Week |Day |Month |Year )(\d{1,3})", re.IGNORECASE)


def row_timeline(sheet: Sheet) -> list[int]:
    """The rows from the earliest, or nothing unless each is another time."""
    if sheet.dated:
        return [cell.row for cell in sheet.ranked(0)][::-1] if sheet.series else []
    return _by_name([cell.text for cell in sheet.columns[0]])


def series_timeline(sheet: Sheet) -> list[int]:
    """The columns of amounts from the earliest, if all are named by times."""
    columns = [column for column in sheet.amounts if sheet.header[column].lower() != "total"]
    names = [sheet.header[column] for column in columns]
    periods = read_periods(names) if len(names) > 1 else [None]
    dated = sorted((period.order, place) for place, period in enumerate(periods) if period)
    places = [place for _, place in dated] if len({order for order, _ in dated}) == len(names) else _by_name(names)
    return [columns[place] for place in places]


def spelled_time(text: str, period: Period | None) -> str:
    """A time as a sentence has it after "in", such as "the third quarter of 2019" or "March"."""
    if period:
        said = period.spelled or text
    elif (numbered := _NUMBERED.fullmatch(text)) and numbered[1].upper() == "Q" and 0 < int(numbered[2]) < 5:
        said = f"{ORDINALS[int(numbered[2]) - 1]} quarter"
    else:
        said = _whole_name(text, (*MONTHS, *WEEKDAYS)) or text
    return f"the {said}" if said.startswith(ORDINALS) else said


def is_day(cell: Cell) -> bool:
    """Whether something happens on it, and not in it."""
    return bool(cell.period.order[8:] if cell.period else _whole_name(cell.text, WEEKDAYS))


def _whole_name(text: str, names: Sequence[str]) -> str:
    short = text.capitalize().rstrip(".")
    return next((name for name in names if len(short) > 2 and name.startswith(short)), "")


def _by_name(texts: Sequence[str]) -> list[int]:
    """Names that run through at most one year or week stay in their order, since a year may start in any month."""
    numbered = [_NUMBERED.fullmatch(text) for text in texts]
    for cycle in (MONTHS, WEEKDAYS, _QUARTERS, ()):
        whole = [text.upper() if cycle is _QUARTERS else _whole_name(text, cycle) for text in texts]
        ranks = [cycle.index(n) for n in whole if n in cycle] if cycle else [int(m[2]) for m in numbered if m]
        if 1 < len(set(ranks)) == len(texts):
            in_order = sorted(range(len(texts)), key=ranks.__getitem__)
            from_first = [(rank - ranks[0]) % len(cycle) for rank in ranks] if cycle else ranks
            onward = from_first == sorted(from_first) and in_order[::-1] != [*range(len(texts))]
            return [*range(len(texts))] if onward else in_order
    return []
