"""Numbers that a column stores as text, or among words, compared and added up as numbers.

SQLite by itself puts "9" above "10" and any word above every number, adds "1,200" up as 1, and sorts NULL first.
`storage_of` examines a column, `runnable_sql` rewrites a query to suit it, and `doubts_about` says what is left open.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

from zoo.sql import tree
from zoo.sql.database import Database
from zoo.sql.execution import rows_or_none
from zoo.sql.printing import AsNumber, LastIfNull, OfMonths, to_sql
from zoo.sql.repeats import without_repeats
from zoo.sql.schema import quote
from zoo.sql.tree import ColumnRef, Comparison, Item, Operand, Ordering, Query, Value
from zoo.sql.values import parse_number
from zoo.tables import subjects
from zoo.tables.grid import CITED, listed
from zoo.text.dates import MONTHS, iso_dates, sample_iso_date
from zoo.text.numbers import MISSING, scale_of

SAMPLE_CELLS = 1_000
MAX_WORDS = 20
"""A query names each distinct word that it leaves out, and does so for at most this many."""

_NUMERAL = re.compile(
    r""" \ * [-+]? ([A-Z]{0,2}[$€£¥₹]\ ? | [A-Z]{3}\  | Rs\.?\ |)
    (?:0 | [1-9][0-9]{0,14} | [1-9][0-9]{0,2}(?:[,\ ][0-9]{3})+) (?:\.[0-9]+)?
    (\ ?(?:[%€°]|[^\W\d_]{2}|[a-z]|(?<=\ )[A-Z]) (?:[^\W\d_]|[/²³]){0,10} |) \ * """,
    re.VERBOSE,
)
_TIME_IN_WORDS = re.compile(rf"\d ?[ap]m\b|\b({'|'.join(month[:3] for month in MONTHS)})[a-z]*[-. ]+\d", re.IGNORECASE)
_OFFSET = re.compile(r"\d:\d\d(?:\.\d+)?(Z|[-+]\d\d:?\d\d)$")


@dataclass(frozen=True)
class Storage:
    """How a column holds its values. If it has numbers as text, `marks` go from each and `words` are left out.

    `doubt` says what may be wrong with an order by it, and `unsummable` what is with a sum.
    """

    numerals: bool = False
    marks: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    doubt: str = ""
    unsummable: str = ""


_KNOWN: WeakKeyDictionary[Database, dict[int, Storage]] = WeakKeyDictionary()


def _has_nulls(database: Database, column: int) -> bool:
    return bool(rows_or_none(database.run, f"SELECT 1 FROM {database.column_sql(column)} WHERE cell IS NULL LIMIT 1"))


def storage_of(database: Database, column: int) -> Storage:
    """How a column holds its values, which is worked out once for each database."""
    known = _KNOWN.setdefault(database, {})
    if column not in known:
        known[column] = _examined(database, column)
    return known[column]


def _examined(database: Database, column: int) -> Storage:
    texts, name = database.cells(column)[:SAMPLE_CELLS], database.schema.full_name(column)
    filled = [text for text in texts if text.strip().lower() not in MISSING]
    if not texts or not (filled or database.numbers(column)):
        return Storage()
    shapes = {text: match.groups() for text in filled if (match := _NUMERAL.fullmatch(text))}
    unit = Counter(shapes.values()).most_common(1)[0][0] if shapes else ("", "")
    stored = len(database.numbers(column))
    # A bare number may stand for "$5" or "5%". Beside "5 kg" or "5 million" it may be anything.
    fitting = (unit,) if re.search(r"\w", unit[1]) else (unit, ("", ""))
    unit, fitting = (("", ""), (("", ""),)) if stored > len(shapes) else (unit, fitting)
    odd = [text for text in filled if shapes.get(text) not in fitting]
    unsummable = f"It reckons with {name}, which holds text such as {odd[0][:40]!r}." if odd else ""
    if len(odd) > len(filled) - len(odd) + stored:
        return Storage(doubt=_misordered(name, filled), unsummable=unsummable)
    groups = (mark for mark in ", " if any(re.search(rf"\d{mark}\d", text) for text in shapes))
    marks = tuple(filter(None, (*unit, *groups)))
    bare = "cell"
    for mark in marks:
        bare = f"replace({bare}, '{mark}', '')"
    # The comparison gives the right side the affinity of the left, which makes a number only of a whole numeral.
    others = f"typeof(cell) = 'text' AND CAST({bare} AS NUMERIC) != {bare}"
    found = rows_or_none(database.run, f"SELECT DISTINCT cell FROM {database.column_sql(column, -1)} WHERE {others}")
    words = tuple(dict.fromkeys([*odd, *(cell for (cell,) in found or ())]))
    if found is None or len(words) > MAX_WORDS:
        doubt = f"It reckons with {name}, which holds numbers as text, or among texts."
        return Storage(doubt=doubt, unsummable=unsummable)
    doubt = _left_out(database, column, words)
    if scale_of(f"1{unit[1]}") and unit[1].strip().lower() not in ("m", "mm", "t"):
        doubt += f" The numbers of {name} are taken without their {unit[1].strip()!r}."
    if subjects.VERSION(database.schema.columns[column].name) and any("." in text for text in shapes):
        doubt += f" It takes the versions in {name} for numbers, by which 1.10 is 1.1."
    return Storage(True, marks, words, doubt.strip())


def _left_out(database: Database, column: int, words: tuple[str, ...]) -> str:
    """Each row is named by its first cell. A mark for a missing value leaves nothing out."""
    schema, table = database.schema, database.schema.columns[column].table
    first, name = (schema.columns[index].name for index in (schema.columns_of(table)[0], column))
    if not (lost := [word for word in words if word.strip().lower() not in MISSING]):
        return ""
    sql = f"SELECT {quote(first)}, {quote(name)}, COUNT(*) OVER () FROM {quote(schema.tables[table].name)}"
    rows = database.run(f"{sql} WHERE {quote(name)} IN ({', '.join('?' * len(lost))})", lost, max_rows=CITED).rows
    named = [f"{first} {str(key)[:40]!r} ({word[:40]!r})" if key != word else repr(word[:40]) for key, word, _ in rows]
    return f"It leaves out the rows where {name} has no number: {listed(named, rows[0][2])}." if rows else ""


def _misordered(name: str, texts: list[str]) -> str:
    """Why a column's texts do not sort as what they stand for."""
    if len({match[1] for text in texts if (match := _OFFSET.search(text))}) > 1:
        return f"It orders {name} as text, and its times are in several zones."
    figures = [text for text in texts if re.search(r"\d", text)]
    times = [text for text in figures if (_TIME_IN_WORDS.search(text) or iso_dates(text)) and not text[:4].isdigit()]
    if 2 * len(times) > len(texts):
        return f"It orders {name} as text, and its dates or times are written like {figures[0][:40]!r}."
    # Texts sort as their figures do if those are all of one length, as in a code, or are ISO dates.
    undated = (text for text in texts if not re.match(r"\d{4}-\d\d", text))
    shapes = {re.sub(r"\d", "0", re.sub(r"^[^\W\d]+", "a", text)) for text in undated}
    numbered = [text for text in figures if re.match(r"\W*(\w{1,3}\W{0,2})?\d", text)]
    if len(shapes) > 1 and 4 * len(numbered) >= len(texts):
        return f"It orders {name} as text, so {numbered[0][:40]!r} and the like are not compared as numbers."
    return ""


def holds_iso_dates(database: Database, column: int) -> bool:
    """Whether SQLite's date functions can read a column. Without rows to tell, its declared type decides."""
    declared = database.schema.columns[column]
    if cells := database.cells(column):
        return sample_iso_date(cells) is not None
    return declared.kind == "time" and "year" not in declared.label and not database.numbers(column)


def is_date_difference(item: Item, database: Database) -> bool:
    """Whether an item takes one date from another, which gives days."""
    subtracts = item.arithmetic is not None and item.arithmetic[0] == "-"
    in_days = all(column.part in (None, "days") for column in item.columns)
    return subtracts and in_days and all(holds_iso_dates(database, column.id) for column in item.columns)


def is_span(item: Item, database: Database) -> bool:
    """Whether an item takes one extreme of dates from another, as MAX(sold) - MIN(sold) does."""
    dates = [t.column for t in item.terms if t.column and t.aggregate in ("min", "max") and not t.arithmetic]
    subtracts = item.then is not None and item.then[0] == "-" and len(dates) == 2
    return subtracts and all(date.part in (None, "days") and holds_iso_dates(database, date.id) for date in dates)


def runnable_sql(query: Query, database: Database) -> str:
    """The query as it is run and shown.

    Each column that it computes with is read as numbers if it holds them, or as days, and no join repeats its rows.
    """

    def column(old: ColumnRef) -> ColumnRef:
        storage = storage_of(database, old.id)
        return AsNumber(old.id, old.copy, None, storage.marks, storage.words) if storage.numerals else old

    def days(old: ColumnRef) -> ColumnRef:
        return replace(old, part="days")

    def period(old: ColumnRef) -> ColumnRef:
        of_months = old.part and len(sample_iso_date(database.cells(old.id)) or "") == len("2024-03")
        return OfMonths(old.id, old.copy, old.part) if of_months else old

    def item(old: Item, ordered: bool = False) -> Item:
        if is_span(old, database):
            later, earlier = (replace(term, column=days(term.columns[0])) for term in old.terms)
            return replace(later, then=("-", earlier))
        if old.then and len(old.terms) > 1:
            old = replace(old, then=(old.then[0], item(old.terms[1], True)))
        if old.column is None or not _needs_numbers(old, ordered):
            return old
        read = days if is_date_difference(old, database) else column
        second = old.arithmetic and (old.arithmetic[0], read(old.arithmetic[1]))
        return replace(old, column=read(old.column), arithmetic=second)

    def operand(old: Operand, numeric: bool) -> Operand:
        if isinstance(old, Value):
            return Value(number) if numeric and (number := parse_number(str(old.value))) is not None else old
        if isinstance(old, Query):
            return replace(old, select=tuple(item(selected, True) for selected in old.select))
        return column(old)

    def comparison(old: Comparison) -> Comparison:
        left = item(old.item, ordered := _orders(old) or _spelled_otherwise(old, database))
        operands = tuple(operand(right, isinstance(left.column, AsNumber)) for right in old.operands)
        return Comparison(left, old.operator, operands if ordered or left != old.item else old.operands)

    def ordering(old: Ordering) -> Ordering:
        key = item(old.item, True)
        rising = None if old.descending or key.aggregate == "count" else key.column
        gaps = rising and ((isinstance(rising, AsNumber) and rising.words) or _has_nulls(database, rising.id))
        return (LastIfNull if gaps else Ordering)(key, old.descending)

    def block(old: Query) -> Query:
        new = replace(old, select=tuple(map(item, old.select)), order_by=tuple(map(ordering, old.order_by)))
        return tree.map_columns(tree.map_comparisons(new, comparison), period)

    return to_sql(tree.map_blocks(without_repeats(query, database), block), database.schema)


def doubts_about(query: Query, database: Database, gaps: bool) -> list[str]:
    """What the data leaves open about a query's result. `gaps` says that it has a NULL, which may be a lost cell."""
    return list(dict.fromkeys(filter(None, _doubts(query, database, gaps))))


def _doubts(query: Query, database: Database, gaps: bool) -> Iterator[str]:
    schema = database.schema
    for block in tree.blocks(query):
        items = [(selected, False) for selected in block.select] + [(key.item, True) for key in block.order_by]
        items += [(test.item, test.operator in tree.INEQUALITIES or _orders(test)) for test in tree.comparisons(block)]
        items += [(term, True) for item, _ in items for term in item.terms[1:]]
        numeric = [(item, item.column.id) for item, ordered in items if item.column and _needs_numbers(item, ordered)]
        for item, column in numeric:
            sums = item.computes and not (is_date_difference(item, database) or is_span(item, database))
            storage = storage_of(database, column)
            yield (sums and storage.unsummable) or storage.doubt
        used = [column for _, column in numeric]
        compared = (test.item.column.id for test in tree.comparisons(block) if test.item.column)
        shown = [column.id for column in tree.columns(block)] if gaps else []
        if gaps and Item() in block.select:
            shown += [column for source in block.tables for column in schema.columns_of(source.table)]
        used += [column for column in (*compared, *shown) if schema.columns[column].kind != "text"]
        yield from (schema.columns[column].doubt for column in used)
        if numeric or gaps or any(item.aggregate for item, _ in items):
            yield from (schema.tables[source.table].doubt for source in block.tables)


def _needs_numbers(item: Item, ordered: bool) -> bool:
    return item.aggregate != "count" and bool(ordered or item != Item(item.column))


def _spelled_otherwise(comparison: Comparison, database: Database) -> bool:
    """Whether it asks for a number that no cell spells so, as 100 is beside "100.00". 1.1 is not the version 1.10."""
    column, values = comparison.item.column, [operand for operand in comparison.operands if isinstance(operand, Value)]
    if column is None or column.part or comparison.operator not in ("=", "!=", "in", "not in") or not values:
        return False
    texts = [str(value.value) for value in values]
    numbers = all(parse_number(text) is not None for text in texts)
    unmatched = numbers and any(text not in database.cells(column.id) for text in texts)
    return unmatched and not (database.schema.columns[column.id].doubt or storage_of(database, column.id).doubt)


def _orders(comparison: Comparison) -> bool:
    """Whether it compares sizes: with a number, another column, or a figure that a query works out."""
    values = [operand for operand in comparison.operands if isinstance(operand, Value)]
    figures = any(
        isinstance(operand, Query) and _needs_numbers(operand.select[0], False) for operand in comparison.operands
    )
    numbers = all(not isinstance(value.value, str) or parse_number(value.value) is not None for value in values)
    return figures or (comparison.operator in tree.INEQUALITIES and numbers)
