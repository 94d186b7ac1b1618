"""From the words that a user typed to the literal that the database holds."""

import math
import re
from dataclasses import replace

from rapidfuzz.distance import OSA

from zoo.sql.database import Database
from zoo.sql.schema import Kind
from zoo.sql.tree import Comparison, Query, Value, map_blocks, map_comparisons
from zoo.sql.words import singular, stems
from zoo.tables.dates import iso_dates, read_date

MAX_DIGITS = 30
DATES_CHECKED = 20
FLAGS = {"1": 1, "t": 1, "true": 1, "y": 1, "yes": 1, "0": 0, "f": 0, "false": 0, "n": 0, "no": 0}

_ISO = re.compile(r"\d{4}-\d\d($|-\d\d)")
_NEGATIONS = {"no", "non", "not", "un"}
_ABBREVIATIONS = {("female", "f"), ("women", "f"), ("male", "m"), ("men", "m")}
_COUNTING = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
seventeen eighteen nineteen twenty"""
_TENS = "thirty forty fifty sixty seventy eighty ninety hundred"
_NUMBER_WORDS = {
    **{word: number for number, word in enumerate(_COUNTING.split())},
    **{word: 10 * number for number, word in enumerate(_TENS.split(), 3)},
    **{"once": 1, "single": 1, "twice": 2, "dozen": 12},
}
_SCALES = {"hundred": 10**2, "thousand": 10**3, "k": 10**3, "million": 10**6, "billion": 10**9}
_NUMBER = re.compile(r"([-+]?)[$€£]?(\d{1,3}(?:,\d{3})+|\d*)(\.\d+)?(?:st|nd|rd|th|%)?", re.ASCII)
_SCALED = re.compile(rf"(.+?) ?({'|'.join(_SCALES)})")


def parse_number(text: str) -> int | float | None:
    """The number that a text spells, as in "1,200", "$3.50", "three" or "2 million"; else None."""
    text = text.strip().lower()
    if text in _NUMBER_WORDS:
        return _NUMBER_WORDS[text]
    if len(text) > MAX_DIGITS:
        return None
    if text.isascii() and text.isdecimal():
        return int(text)
    if (scaled := _SCALED.fullmatch(text)) and (base := parse_number(scaled[1])) is not None:
        product = base * _SCALES[scaled[2]]
        return round(product) if math.isclose(product, round(product)) else product
    match = _NUMBER.fullmatch(text)
    if not match or not (match[2] or match[3]):
        return None
    digits = match[1] + match[2].replace(",", "")
    return float(digits + match[3]) if match[3] else int(digits)


def literal(text: str, kind: Kind) -> Value:
    """The value that a text is when compared with a column of some kind. A number keeps its spelling."""
    number = parse_number(text) if kind == "number" else None
    return Value(text) if number is None else Value(number, None if str(number) == text else text)


def match_values(query: Query, database: Database) -> Query:
    """Replace each text compared for equality by the cell that it most likely means. Numbers are never changed.

    A date that is compared with a column of ISO dates is written as they are.
    """

    def match(old: Comparison) -> Comparison:
        if old.operator in ("like", "not like") or old.item.column is None or old.item.aggregate:
            return old
        column, equality = old.item.column.id, old.operator in ("=", "!=", "in", "not in")

        def matched(value: Value) -> Value:
            return _dated(value, column, database) or (_matched(value, column, database) if equality else value)

        return replace(old, operands=tuple(matched(each) if isinstance(each, Value) else each for each in old.operands))

    return map_blocks(query, lambda block: map_comparisons(block, match))


def stored_date(database: Database, column: int) -> str | None:
    """The longest of the first cells in a column of ISO dates, whatever type it declares; else None."""
    first = [cell for cell in database.cells(column)[:DATES_CHECKED] if cell]
    return max(first, key=len) if first and all(_ISO.match(cell) and read_date(cell) for cell in first) else None


def _dated(value: Value, column: int, database: Database) -> Value | None:
    if not isinstance(value.value, str) or not stored_date(database, column):
        return None
    dates = iso_dates(value.value)
    dates = dates & {cell[:10] for cell in database.cells(column)} if len(dates) > 1 else dates
    if len(dates) != 1 or value.value in dates:
        return None
    return Value(dates.pop(), typed=value.value)


def _matched(value: Value, column: int, database: Database) -> Value:
    if not isinstance(value.value, str):
        return value
    cells = database.cells(column)
    if value.value not in cells:  # The cells in memory may be only the first of many.
        cells = database.cells_like(column, value.value) or cells
    cell = closest_cell(value.value, cells)
    return value if cell in (None, value.value) else Value(cell, typed=value.value)


def closest_cell(text: str, cells: tuple[str, ...]) -> str | None:
    """The cell that a text means, by the strictest rule that finds one.

    The rules: the same text; in another case or padded; the same truth, in a column of yes and no; its singular;
    the only cell that holds all its words and does not negate them; the place that an adjective such as "Asian" is
    from; a slip or two in spelling; F or M for a sex. A text with a digit stops after the third, since "A-12" is not a
    misspelling of "A-13".
    """
    if text in cells:
        return text
    folded = text.strip().casefold()
    if (cell := next((cell for cell in cells if cell.strip().casefold() == folded), None)) is not None:
        return cell
    if folded in FLAGS and all(cell.casefold() in FLAGS for cell in cells):
        return next((cell for cell in cells if FLAGS[cell.casefold()] == FLAGS[folded]), None)
    words = stems(text, singular)
    if not words or any(character.isdigit() for character in text):
        return None
    holding = [
        (cell, own)
        for cell in cells
        if set(words) <= set(own := stems(cell, singular)) and not _NEGATIONS & (set(own) - set(words))
    ]
    same = [cell for cell, own in holding if own == words]
    if same or len(holding) == 1:
        return same[0] if same else holding[0][0]
    return next((cell for cell in cells if _is_variant(folded, cell.strip().casefold())), None)


def _is_variant(text: str, cell: str) -> bool:
    """Looser likeness would take Austria for Australia, and inactive for active."""
    if (text.removesuffix("s"), cell) in _ABBREVIATIONS:
        return True
    if len(cell) >= 4 and text in (
        f"{cell}n",
        f"{cell}an",
        f"{cell}ian",
        f"{cell[:-1]}ian",
        f"{cell}ese",
        f"{cell[:-1]}ese",
    ):
        return True
    slips = min((min(len(text), len(cell)) - 1) // 4, 2)  # One from five letters on, and two from nine.
    return slips > 0 and text[0] == cell[0] and OSA.distance(text, cell, score_cutoff=slips) <= slips
