"""Conditions in the terms that a column stores: a year as its days, a percentage as a fraction, 2M in full."""

import math
import re
from calendar import monthrange
from dataclasses import replace
from statistics import median

from zoo.sql.database import Database
from zoo.sql.stored_numbers import holds_iso_dates
from zoo.sql.tree import Comparison, Period, Query, Value, map_blocks, map_comparisons
from zoo.sql.values import parse_number
from zoo.text.dates import MONTHS, iso_dates, read_date, sample_iso_date
from zoo.text.numbers import read_scaled
from zoo.text.words import split_words, stems

MAX_DATE_WORDS = 7
TEXTS_CHECKED = 1_000

_MONTH = re.compile(rf"\b({'|'.join(MONTHS)})\b", re.IGNORECASE)
_YEAR = re.compile(r"(1[5-9]|2[01])\d\d")
_PERCENTAGE = re.compile(r"(?<![\w.])(\d+(?:\.\d+)?) ?(?:%|per ?cent\b)", re.IGNORECASE)
_SCALED = re.compile(r"(?<![\w.,])(\d[\d,]*(?:\.\d+)?)(?:[kmb]| ?(?:bn|mn|thousand|[mb]illion))\b", re.IGNORECASE)
_DAY, _SECOND = len("2024-12-31"), len("2024-12-31 23:59:59")
_ANY_TIME = "2024-12-31 23:59:59"
"""Stands in for a cell where there are no rows."""
_PERIODS: dict[int, Period] = {len("2024"): "year", len("2024-12"): "month", _DAY: "day"}
_ENDS = {">": (1,), "<=": (1,), ">=": (0,), "<": (0,), "between": (0, 1)}
"""Which end of its period each operand means: "after 2020" is after that year's last day."""


def restate(query: Query, database: Database, said: str) -> Query:
    """`said` is the user's text, which shows whether a number was a percentage."""
    percentages = {float(number) for number in _PERCENTAGE.findall(said)}

    def restated(old: Comparison) -> Comparison:
        values = [operand for operand in old.operands if isinstance(operand, Value)]
        plain = values and len(values) == len(old.operands) and old.operator in ("=", "!=", *_ENDS)
        if (
            old.item.column is None
            or old.item.aggregate == "count"
            or old.item != old.item.base
            or old.item.column.part
        ):
            return old
        dated = not old.item.arithmetic and holds_iso_dates(database, old.item.column.id)
        if dated and values and old.operator in ("in", "not in"):
            return _among_periods(old, values)
        if not plain:
            return old
        if dated:
            sample = sample_iso_date(database.cells(old.item.column.id)) or _ANY_TIME
            values = _whole_dates(values, said)
            return _over_days(replace(old, operands=tuple(values)), values, sample)
        if scaled := _with_scales(values, said, database, old.item.column.id):
            return replace(old, operands=scaled)
        typed = [abs(v.value) for v in values if not isinstance(v.value, str) and abs(v.value) in percentages]
        if len(typed) == len(values) and _holds_fractions(database, old.item.column.id, max(typed)):
            return replace(old, operands=tuple(Value(round(float(v.value) / 100, 12), f"{v.value}%") for v in values))
        return old

    return map_blocks(query, lambda block: map_comparisons(block, restated))


def _whole_dates(values: list[Value], said: str) -> list[Value]:
    """A model may copy only the year of "1 June 2025". Where that leaves no choice, the date takes its place."""
    words, dates, start = split_words(said), [], 0
    while start < len(words):
        phrases = (said[words[start].start : word.end] for word in reversed(words[start : start + MAX_DATE_WORDS]))
        longest = next((text for text in phrases if iso_dates(text) or _YEAR.fullmatch(text)), "")
        dates += [longest] if longest else []
        start += len(split_words(longest)) or 1
    if len(_MONTH.findall(said)) > len(_MONTH.findall(" ".join(dates))):  # As in "from January to March 2024".
        return values
    holders = [[date for date in dict.fromkeys(dates) if set(stems(str(v.value))) <= set(stems(date))] for v in values]
    if len(values) == len(holders[0]) == 2 and holders[0] == holders[1]:  # From one date to another of the same year.
        holders = [[date] for date in holders[0]]
    meant = [
        iso_dates(texts[0]) if len(texts) == 1 and not value.typed else set()
        for value, texts in zip(values, holders, strict=True)
    ]
    return [
        Value(min(iso), texts[0]) if len(iso) == 1 and value.value not in iso else value
        for value, texts, iso in zip(values, holders, meant, strict=True)
    ]


def _with_scales(values: list[Value], said: str, database: Database, column: int) -> tuple[Value, ...]:
    """A model may copy only the digits of "$1.5M". They get their scale back, unless the column is in that scale."""
    found: dict[str | float, tuple[str, float, float]] = {}
    for match in _SCALED.finditer(said):
        if (digits := parse_number(match[1])) and (whole := read_scaled(match[0])):
            found |= dict.fromkeys((match[0].lower(), digits, int(digits)), (match[0], digits, whole))
    keys = [v.value.lower().lstrip("-$€£") if isinstance(v.value, str) else abs(v.value) for v in values]
    if not found.keys() & keys or not (sizes := [abs(number) for number in database.numbers(column) if number]):
        return ()
    restated = []
    for key, value in zip(keys, values, strict=True):
        if key in found:
            typed, digits, whole = found[key]
            size, minus = whole if median(sizes) > math.sqrt(digits * whole) else digits, str(value.value)[0] == "-"
            value = Value(-size, f"-{typed}") if minus else Value(size, typed)
        restated.append(value)
    return tuple(restated)


def _holds_fractions(database: Database, column: int, percentage: float) -> bool:
    """A database may store 12% as 0.12. Cells that were written with their sign are percentages still.

    A few may be over 1, as growth of 125% is. The typed `percentage` must then be far above them all.
    """
    texts = database.cells(column)[:TEXTS_CHECKED]
    if database.schema.columns[column].unit or any("%" in text for text in texts):
        return False
    numbers = [*database.numbers(column), *filter(None, map(parse_number, texts))]
    over = [abs(number) for number in numbers if abs(number) > 1]
    few = not over or (2 * len(over) <= len(numbers) and percentage > 2 * max(over))
    return few and any(0 < abs(number) < 1 for number in numbers)


def _among_periods(old: Comparison, values: list[Value]) -> Comparison:
    """A list of years, of months or of days is compared with that part of the dates."""
    texts = [str(value.value) if _YEAR.fullmatch(str(value.value)) else read_date(str(value.value)) for value in values]
    lengths = {len(text or "") for text in texts}
    if old.item.column is None or len(lengths) > 1 or not (period := _PERIODS.get(lengths.pop())):
        return old
    periods = (Value(str(text), value.typed) for text, value in zip(texts, values, strict=True))
    return Comparison(replace(old.item, column=replace(old.item.column, part=period)), old.operator, tuple(periods))


def _over_days(old: Comparison, values: list[Value], sample: str) -> Comparison:
    """`sample` is one of the column's dates, which may be months, days or times."""
    spelled = [str(value.typed or value.value) for value in values]
    if old.operator in ("=", "!=") and (month := read_date(f"{spelled[0]} 2000")) and spelled[0].isalpha():
        pattern = Value(f"%{month[4:]}{'-%' if len(sample) >= _DAY else ''}", spelled[0])
        return replace(old, operator="like" if old.operator == "=" else "not like", operands=(pattern,))
    periods = [period for value in values if (period := _period(str(value.value), sample))]
    if len(periods) < len(values):
        return old
    if old.operator == "=":
        return replace(old, operator="between", operands=tuple(Value(end, spelled[0]) for end in periods[0]))
    if old.operator == "!=":
        return replace(old, operator="not like", operands=(Value(f"{values[0].value}%", spelled[0]),))
    ends = zip(periods, _ENDS[old.operator], spelled, strict=True)
    return replace(old, operands=tuple(Value(period[end], text) for period, end, text in ends))


def _period(text: str, sample: str) -> tuple[str, str] | None:
    """The first and last date of a year, a month or a day, unless the column's dates are no finer than it."""
    if len(text) >= len(sample) or len(text) > _DAY or not (_YEAR.fullmatch(text) or read_date(text) == text):
        return None
    month = (text + "-12")[:7]
    last = text if len(text) == _DAY else f"{month}-{monthrange(int(month[:4]), int(month[5:]))[1]}"
    if len(sample) > _DAY:  # Dates are compared as texts, so the time follows the same letter as in the cells.
        return (text + "-01-01")[:_DAY], f"{last}{sample[_DAY]}23:59:59{'.999999' if len(sample) > _SECOND else ''}"
    return (text + "-01-01")[: len(sample)], last[: len(sample)]
