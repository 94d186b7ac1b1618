"""Random parts of queries that suit the data: columns to show, things to measure, and conditions that rows meet."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from zoo.sql.printing import to_sql
from zoo.sql.synthesis.joins import join
from zoo.sql.synthesis.profile import Cell, Link, sayable
from zoo.sql.synthesis.rules import COUNT
from zoo.sql.synthesis.wording import Speaker, item
from zoo.sql.tree import Aggregate, ColumnRef, Comparison, Operator, Query, Source, Value, columns
from zoo.text.words import STOP_WORDS

PROBE_ROWS = 40
ONE = Value(1)

T = TypeVar("T")

_UNSUMMED = re.compile(r"\b(age|average|avg|height|lat\w*|level|long\w*|percent\w*|rank\w*|rate|rating)\b")


class NotApplicableError(Exception):
    """The query or the database lacks what an opening or an edit needs."""


def require(condition: object) -> None:
    """Give up on the current opening or edit unless the condition holds."""
    if not condition:
        raise NotApplicableError


def pick(speaker: Speaker, options: Sequence[T]) -> T:
    """One of the options, of which there must be some."""
    require(options)
    return speaker.rng.choice(options)


def select(table: int, shown: Sequence[int]) -> Query:
    """Columns of one table."""
    return Query(tuple(item(column) for column in shown), (Source(table),))


def other_columns(speaker: Speaker, table: int, taken: Sequence[int] = (), most: int = 3) -> list[int]:
    """Up to `most` columns worth showing. Keys are seldom asked for."""
    options = [c for c in speaker.profile.columns(table, "text", "category", "number", "date") if c not in taken]
    if not options or speaker.chance(0.15):
        options += [column for column in speaker.profile.columns(table, "key") if column not in taken]
    require(options)
    return speaker.rng.sample(options, min(len(options), most, speaker.rng.choice([1, 1, 1, 2, 2, 3])))


def first_columns(speaker: Speaker, table: int, taken: Sequence[int] = (), most: int = 3) -> list[int]:
    """Columns for a first look at a table, usually led by the one that names its rows."""
    shown, name = other_columns(speaker, table, taken, most), speaker.profile.name_column(table)
    if name is not None and name not in taken and speaker.chance(0.75):
        return [name, *(column for column in shown[1:] if column != name)]
    return shown


def fixed_columns(query: Query) -> list[int]:
    """The columns that the query holds to a single value, about which there is nothing left to ask."""
    tests = query.where[0] if len(query.where) == 1 else ()
    return [test.item.column.id for test in tests if test.operator == "=" and test.item.column]


def free_column(speaker: Speaker, query: Query, options: Sequence[int]) -> int:
    """One of the columns that the query does not already hold to a single value."""
    fixed = fixed_columns(query)
    return pick(speaker, [column for column in options if column not in fixed])


def aggregates(speaker: Speaker, column: int) -> list[Aggregate]:
    """The aggregates that make sense of a column, the likelier ones repeated."""
    if speaker.profile.roles[column] != "number":
        return ["min", "max"]
    summed = not _UNSUMMED.search(speaker.schema.columns[column].label)
    return ["avg", "avg", "min", "max", "sum", "sum"] if summed else ["avg", "avg", "min", "max"]


def child_link(speaker: Speaker, table: int) -> Link:
    """A step to a table whose rows refer to this one's by a single column."""
    return pick(speaker, [link for link in speaker.profile.links(table) if link.to_many and len(link.pairs) == 1])


def per_parent(query: Query, link: Link) -> Query:
    """The query joined with the rows that refer to its own, and grouped by its key."""
    return replace(joined(query, (link,)), group_by=(ColumnRef(link.pairs[0][0]),))


def joined(query: Query, route: Sequence[Link]) -> Query:
    """The query with the route's tables."""
    if (result := join(query, tuple(route))) is None:
        raise NotApplicableError
    return result


def membership(link: Link, operator: Operator) -> Comparison:
    """Whether a row's key is among those that the linked table refers to."""
    return Comparison(item(link.pairs[0][0]), operator, (select(link.table, [link.pairs[0][1]]),))


def against_average(speaker: Speaker, table: int, column: int) -> tuple[Comparison, str]:
    """A comparison of a column with its average over the whole table, and the words for its operator."""
    average = Query((item(column, "avg"),), (Source(table),))
    if speaker.chance(0.65):
        return Comparison(item(column), ">", (average,)), speaker.say("[above|higher than|greater than]")
    return Comparison(item(column), "<", (average,)), speaker.say("[below|lower than|less than]")


def count_bound(speaker: Speaker) -> Comparison:
    """COUNT(*) against a small constant."""
    options: list[tuple[Operator, int]] = [(">", 1), (">", 2), (">", 3), (">=", 2), (">=", 3), ("<", 3), ("=", 2)]
    operator, constant = speaker.rng.choice(options)
    return Comparison(COUNT, operator, (Value(constant),))


def present_values(speaker: Speaker, query: Query, column: int) -> list[Cell]:
    """A column's values among the rows that pass the query's joins and WHERE."""
    sample = speaker.profile.values[column]
    if not sample or (len(query.tables) == 1 and not query.where):
        return sample
    probe = to_sql(Query((item(column),), query.tables, where=query.where), speaker.schema)
    return sayable(cell for (cell,) in speaker.profile.rows(probe, PROBE_ROWS) or [])


def filter_column(speaker: Speaker, query: Query, table: int) -> int:
    """A column of the table that the query does not compare yet, categories and numbers before free text."""
    profile = speaker.profile
    compared = [column.id for column in columns(Query((), where=query.where))]
    options = 3 * profile.columns(table, "category") + 2 * profile.columns(table, "number", "date")
    if query.limit is None and not query.group_by and not any(selected.aggregate for selected in query.select):
        options += profile.columns(table, "text")  # Free text picks out a row or two: too few to rank or sum up.
    if (name := profile.name_column(table)) is not None and query.tables[0].table != table:
        options += 3 * [name]
    elif len(query.select) == 1:
        compared += [column.id for column in columns(Query(query.select))]
    return pick(speaker, [column for column in options if column not in compared and profile.values[column]])


def condition(speaker: Speaker, query: Query, column: int) -> Comparison:
    """A comparison on the column that some of the query's rows meet and others do not."""
    values, role = present_values(speaker, query, column), speaker.profile.roles[column]
    require(len(values) > 1)
    if role in ("number", "date"):
        return _range(speaker, column, values)
    value = speaker.rng.choice(values)
    words = [word for word in str(value).split() if word.isalpha() and len(word) > 2 and word.lower() not in STOP_WORDS]
    if role == "text" and words and speaker.chance(0.3):
        word = speaker.rng.choice(words)
        start = f"{speaker.rng.choice([word, word[0]])}%"
        pattern = start if str(value).startswith(word) and speaker.chance(0.4) else f"%{word}%"
        return Comparison(item(column), "like", (Value(pattern),))
    return Comparison(item(column), "!=" if role == "category" and speaker.chance(0.12) else "=", (Value(value),))


def narrowed(query: Query, comparison: Comparison) -> Query:
    """The query with one more comparison that all its rows must meet."""
    return replace(query, where=tuple((*alternative, comparison) for alternative in query.where or ((),)))


def _range(speaker: Speaker, column: int, cells: list[Cell]) -> Comparison:
    values = sorted(cells, key=lambda cell: (isinstance(cell, str), cell))
    operators: list[Operator] = [">", ">", ">", ">", "<", "<", "<", ">=", "<=", "=", "between"]
    if speaker.profile.roles[column] == "date":
        operators += ["=", "=", "=", "="]
    operator = speaker.rng.choice(operators)
    if operator == "between":
        ends = sorted(speaker.rng.sample(range(len(values)), 2))
        return Comparison(item(column), operator, tuple(Value(values[end]) for end in ends))
    value = speaker.rng.choice(values[:-1] if operator in (">", "<=") else values if operator == "=" else values[1:])
    if operator != "=" and speaker.profile.roles[column] == "number" and not isinstance(value, str) and value >= 20:
        rounded = int(float(f"{value:.2g}"))  # People ask for "over 4500" rather than "over 4517.25".
        numbers = [cell for cell in values if not isinstance(cell, str)]
        value = rounded if numbers[0] < rounded < numbers[-1] else value
    return Comparison(item(column), operator, (Value(value),))
