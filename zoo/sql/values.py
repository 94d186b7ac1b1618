"""From the words that a user typed to the literal that the database holds."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from zoo.sql.database import Database
from zoo.sql.schema import Kind
from zoo.sql.tree import (
    Comparison,
    Query,
    Value,
    all_comparisons,
    blocks,
    comparisons,
    map_blocks,
    map_comparisons,
    map_texts,
)
from zoo.text.dates import iso_dates, lacks_century, sample_iso_date
from zoo.text.meaning import closest_cell, resembling
from zoo.text.measures import MEASURE
from zoo.text.numbers import read_scaled
from zoo.text.words import NUMBERS

MAX_DIGITS = 30

_EQUALITIES = ("=", "!=", "in", "not in")
# Williams is no plural of William.
_PERSONAL = re.compile(
    r"""\b((first|last|given|family|middle|full|nick|user|sur|fore|f|l)\ ?name|(author|employee|person|customer|client
    |student|teacher|player|owner|driver|donor|patient|member|manager|developer|user|artist|director)(\ name)?)$""",
    re.VERBOSE,
)
_NUMBER_WORDS = NUMBERS | {"once": 1, "single": 1, "twice": 2, "dozen": 12}
_SCALES = {"hundred": 10**2, "thousand": 10**3, "k": 10**3, "million": 10**6, "billion": 10**9}
_NUMBER = re.compile(r"([-+]?)[$€£]?(\d{1,3}(?:,\d{3})+|\d*)(\.\d+)?(?:st|nd|rd|th|%)?", re.ASCII)
# A dash after a word or a number is no sign, as in "2019-20", "1 - 5" and "top-5", and nor is one before a year.
_SIGNED = re.compile(
    r"""((?<![\w.%)])(?<!\d\ )(?:[-\u2212\u2013]|minus\ )(?!(?:19|20)\d\d\b))? [$€£]?
    (\d+(?:,\d{3})*(?:\.\d+)?|\.\d+) ([kmb]\b|\ ?(?:thousand|[mb]illion))?""",
    re.IGNORECASE | re.VERBOSE,
)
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


def typed_amount(text: str) -> int | float | None:
    """The number that a user means for a column of numbers, also by "30kg" or "a million"."""
    return parse_number(MEASURE.sub(r"\1", re.sub("^a ", "one ", text.strip().lower())))


def literal(text: str, kind: Kind) -> Value:
    """The value that a text is when compared with a column of some kind. A number keeps its spelling."""
    number = parse_number(text) if kind == "number" else None
    return Value(text) if number is None else Value(number, None if str(number) == text else text)


def match_values(query: Query, database: Database) -> Query:
    """Replace each text compared for equality by the cell that means the same. Amounts are never changed.

    A date that is compared with a column of ISO dates is written as they are, and "30kg" with one of numbers is 30.
    """

    def matched(value: Value, test: Comparison) -> Value:
        if test.operator in ("like", "not like") or test.item.column is None or not test.item.is_column:
            return value
        text, column, equality = str(value.value), test.item.column.id, test.operator in _EQUALITIES
        meant: str | float | None = _dated(text, column, database) or (
            _cell(text, column, database) if equality else None
        )
        if meant is None and database.schema.columns[column].kind == "number" and parse_number(text) is None:
            meant = typed_amount(text)
        return value if meant in (None, text) else Value(meant, typed=text)

    def flag(old: Comparison) -> Comparison:
        """A model writes 1 and 0 for yes and no, however the column spells them."""
        column = old.item.column
        if column is None or not old.item.is_column or old.operands not in ((Value(0),), (Value(1),)):
            return old
        cells = database.cells(column.id) if old.operator in ("=", "!=") else ()
        spelled = cells and not database.numbers(column.id) and closest_cell("01"[old.operands == (Value(1),)], cells)
        return replace(old, operands=(Value(spelled),)) if spelled and not spelled.isdigit() else old

    return map_blocks(map_texts(query, matched), lambda block: map_comparisons(block, flag))


def _dated(text: str, column: int, database: Database) -> str | None:
    if not sample_iso_date(database.cells(column)):
        return None
    dates = iso_dates(text)
    if lacks_century(text):
        dates |= {f"{int(date[:4]) - 100}{date[4:]}" for date in dates} & {*database.cells(column)}
    dates = dates & {cell[:10] for cell in database.cells(column)} if len(dates) > 1 else dates
    return dates.pop() if len(dates) == 1 and text not in dates else None


def _cell(text: str, column: int, database: Database) -> str | None:
    cells = database.cells(column)
    if text not in cells:  # The cells in memory may be only the first of many.
        cells = database.cells_like(column, text) or cells
    label = database.schema.columns[column].label
    personal = _PERSONAL.search(label) or (label.endswith("name") and text[:1].isupper())
    return closest_cell(text, cells, plurals=not personal)


def equalities(query: Query) -> Iterator[tuple[int, str]]:
    """Each text that a query compares for equality, after the column that it is compared with."""
    for test in all_comparisons(query):
        if test.operator in _EQUALITIES and test.item.column and test.item.is_column:
            values = (operand.value for operand in test.operands if isinstance(operand, Value))
            yield from ((test.item.column.id, value) for value in values if isinstance(value, str))


def suggestions(query: Query, database: Database) -> list[str]:
    """The cells that resemble a query's texts which no cell holds."""
    absent = (
        (text, cells)
        for column, text in equalities(query)
        if text not in (cells := database.cells(column)) and not database.cells_like(column, text)
    )
    return list(dict.fromkeys(cell for text, cells in absent for cell in resembling(text, cells)))


def with_whole_cells(query: Query, database: Database, said: str) -> Query:
    """A model may copy only "Virginia" of a typed "West Virginia". If the column has the whole, that is the value."""

    def whole(old: Value, test: Comparison) -> Value:
        column, part = test.item.column, str(old.value).strip().casefold()
        if test.operator not in _EQUALITIES or column is None or not test.item.is_column or not part:
            return old
        longer = (cell.strip().rstrip("!?") for cell in database.cells(column.id) if _typed(part, cell))
        for cell in sorted((cell for cell in longer if len(cell) > len(part)), key=len, reverse=True):
            # The part must not also stand by itself, as in "Virginia or West Virginia".
            if (typed := _typed(cell, said)) and len(typed) * len(_typed(part, cell)) == len(_typed(part, said)):
                return Value(typed[-1])
        return old

    return map_texts(query, whole)


def _typed(phrase: str, text: str) -> list[str]:
    """Each place where a text has a phrase as whole words, in any letter case."""
    if phrase.casefold() not in text.casefold():
        return []
    return re.findall(rf"(?<!\w){re.escape(phrase)}(?!\w)", text, re.IGNORECASE)


def with_signs(query: Query, said: str) -> Query:
    """A model may copy only the letters of "O-", "C++" or ".NET", or the digits of -5. The signs are put back."""

    def signed(old: Value, _: Comparison) -> Value:
        if not (text := str(old.value).strip("%")):
            return old
        typed = re.findall(rf"(?:(?<!\S)[.#@])?(?<!\w){re.escape(text)}(?:[-+#*\u2212]+(?![-\w])|(?!\w))", said)
        return old if not typed or text in typed else replace(old, value=str(old.value).replace(text, typed[-1]))

    return _with_minus_signs(map_texts(query, signed), said)


def _with_minus_signs(query: Query, said: str) -> Query:
    """The literals of one size take the signs with which that number was typed, in order.

    Where their counts differ, the last sign holds: for those that are compared by size if any is, or else for all.
    """
    typed: dict[float | None, list[bool]] = defaultdict(list)
    for match in _SIGNED.finditer(said):
        for number in {parse_number(match[2]), read_scaled(match[2] + (match[3] or ""))}:
            typed[number].append(bool(match[1]))
    literals: dict[float, list[tuple[Comparison, int]]] = defaultdict(list)
    for block in blocks(query):
        if block.limit is not None and False in typed.get(block.limit, ()):
            typed[block.limit].remove(False)
        for test in (test for test in comparisons(block) if "like" not in test.operator):
            for place, operand in enumerate(test.operands):
                if isinstance(operand, Value) and (number := parse_number(str(operand.value).lstrip("-\u2212\u2013"))):
                    literals[number].append((test, place))
    negative: dict[tuple[Comparison, int], Value] = {}
    for number, found in literals.items():
        signs = typed.get(number, [False])
        if len(signs) != len(found):
            sizes = [test.operator not in _EQUALITIES for test, _ in found]
            signs = [bool(signs and signs[-1]) and (by_size or not any(sizes)) for by_size in sizes]
        negative |= {literal: Value(-number) for literal, sign in zip(found, signs, strict=True) if sign}

    def signed(old: Comparison) -> Comparison:
        return replace(old, operands=tuple(negative.get((old, at), operand) for at, operand in enumerate(old.operands)))

    return map_blocks(query, lambda block: map_comparisons(block, signed)) if negative else query
