"""From columns of text to columns of numbers and dates. A column is converted whole, or stays as it was written."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from zoo.progress import log
from zoo.tables.dates import FIRST_SHORT_YEAR, lacks_century, read_date
from zoo.tables.numbers import read_number, units
from zoo.tables.table import Cell, Kind

MISSING = {"", "-", "--", "\u2013", "\u2014", ".", "..", "...", "?", "n/a", "n.a.", "na", "nan", "none", "null", r"\n"}
MISSING |= {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "$-", "$ -"}
SAMPLE_CELLS = 100


@dataclass(frozen=True)
class Convention:
    """One way to read a cell."""

    kind: Kind
    read: Callable[[str], Cell]


POINT, COMMA = (Convention("number", partial(read_number, decimal=mark)) for mark in ".,")
DAY_FIRST, MONTH_FIRST = (Convention("time", partial(read_date, day_first=first)) for first in (True, False))
CONVENTIONS = (POINT, COMMA, DAY_FIRST, MONTH_FIRST)

Readings = dict[Convention, dict[str, Cell]]


def type_columns(
    names: Sequence[str], columns: Sequence[Sequence[str]], rows: Sequence[int], *, assume_point: bool
) -> list[tuple[Kind, list[Cell]]]:
    """Each column's kind and cells. Notices name a column by `names`, and a row by its number in `rows`.

    A column that can be read in two ways follows those that can be read in only one. Failing that, `assume_point`
    takes 1,234 for a whole number and 1.234 for a fraction.
    """
    found = [_readings(column) for column in columns]
    shown = {convention for readings in found if len(readings) == 1 for convention in readings}
    if assume_point and COMMA not in shown:
        shown.add(POINT)
    return [_typed(*each, shown, rows) for each in zip(names, columns, found, strict=True)]


def _present(column: Sequence[str]) -> list[str]:
    return [text for text in dict.fromkeys(column) if text.lower() not in MISSING]


def _readings(column: Sequence[str]) -> Readings:
    """The value of each distinct cell, under each convention that fits them all."""
    texts = _present(column)
    readings: Readings = {}
    for convention in CONVENTIONS if texts else ():
        values: dict[str, Cell] = {}
        for text in texts:
            if (value := convention.read(text)) is None:
                break
            values[text] = value
        else:
            readings[convention] = values
    return readings


def _typed(
    name: str, column: Sequence[str], readings: Readings, shown: set[Convention], rows: Sequence[int]
) -> tuple[Kind, list[Cell]]:
    fitting = [convention for convention in readings if convention in shown] or list(readings)
    if doubt := _doubt([readings[each] for each in fitting]) if fitting else _exception(column):
        log.warning(f"{name} stays text: row {rows[column.index(doubt[0])]} has {doubt[0][:40]!r}, {doubt[1]}")
    if doubt or not fitting:
        return "text", [text or None for text in column]
    kind, values = fitting[0].kind, readings[fitting[0]]
    if kind == "time" and (short := next(filter(lacks_century, values), None)):
        years = f"{FIRST_SHORT_YEAR} to {FIRST_SHORT_YEAR + 99}"
        log.warning(f"{name}: took {short!r} for {values[short]}. Write years in full unless they lie in {years}.")
    return kind, [values.get(text) for text in column]


def _doubt(readings: Sequence[dict[str, Cell]]) -> tuple[str, str] | None:
    """A cell that forbids converting a column which could be converted, with the cause and the cure."""
    one, other = readings[0], readings[-1]
    for text, value in one.items():
        if value != other[text]:
            cure = "Write dates as 2024-12-31." if isinstance(value, str) else "Write no marks between thousands."
            return text, f"which may be {value} or {other[text]}. {cure}"
    if len(signs := sorted(units("|".join(one)))) > 1:
        return next(text for text in one if signs[1] in units(text)), f"but others are in {signs[0]}. Use one unit."
    return None


def _exception(column: Sequence[str]) -> tuple[str, str] | None:
    """The first cell of another sort in a column of mostly numbers or dates, with the cause and the cure."""
    texts = _present(column)
    sample = texts[:SAMPLE_CELLS]
    fits = {each: sum(each.read(text) is not None for text in sample) for each in CONVENTIONS}
    best = max(fits, key=fits.__getitem__)
    if 2 * fits[best] <= len(sample):
        return None
    odd = next(text for text in texts if best.read(text) is None)
    sort = "number" if best.kind == "number" else "date"
    return None if odd.isdigit() else (odd, f"which is not a {sort} like the others. Mend it or leave it blank.")
