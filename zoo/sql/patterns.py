"""WikiSQL's language: one column of one table, an optional aggregate, and comparisons joined by AND."""

from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import NamedTuple

from zoo.sql.schema import Schema
from zoo.sql.tree import Aggregate, ColumnRef, Comparison, Item, Operator, Query, Source, Value

AGGREGATES: tuple[Aggregate | None, ...] = (None, "max", "min", "count", "sum", "avg")
OPERATORS: tuple[Operator, ...] = ("=", ">", "<")
"""Both in the order of WikiSQL's ids."""
NO_AGGREGATE, COUNT, EQUALS = 0, 3, 0
MAX_CONDITIONS = 4


class Pattern(NamedTuple):
    """A query without its columns and values. The operators are sorted, so their order is no part of it."""

    aggregate: int
    operators: tuple[int, ...]

    def __str__(self) -> str:
        return " ".join([AGGREGATES[self.aggregate] or "none", *(OPERATORS[operator] for operator in self.operators)])


OPERATOR_SETS = tuple(
    operators
    for count in range(MAX_CONDITIONS + 1)
    for operators in combinations_with_replacement(range(len(OPERATORS)), count)
)
PATTERNS = tuple(Pattern(aggregate, operators) for aggregate in range(len(AGGREGATES)) for operators in OPERATOR_SETS)
"""All 210. Saved indexes refer to them by position."""


class Filter(NamedTuple):
    """One comparison in WHERE."""

    column: int
    operator: int
    value: Value


@dataclass(frozen=True)
class Form:
    """A query of this language. Columns are ids of the schema."""

    column: int
    aggregate: int
    filters: tuple[Filter, ...]

    @property
    def pattern(self) -> Pattern:
        """What is left without columns and values."""
        return Pattern(self.aggregate, tuple(sorted(condition.operator for condition in self.filters)))

    def query(self, schema: Schema) -> Query:
        """The same as a tree."""
        where = tuple(Comparison(Item(ColumnRef(f.column)), OPERATORS[f.operator], (f.value,)) for f in self.filters)
        select = Item(ColumnRef(self.column), AGGREGATES[self.aggregate])
        return Query((select,), (Source(schema.columns[self.column].table),), where=(where,) if where else ())


def form_of(query: Query | None, schema: Schema) -> Form | None:
    """The form of a query, or None if the language cannot express it."""
    if query is None or (selected := query.select[0].column) is None:
        return None
    filters = []
    for comparison in query.where[0] if query.where else ():
        column, operands = comparison.item.column, comparison.operands
        if column is None or comparison.operator not in OPERATORS or not isinstance(operands[0], Value):
            return None
        filters.append(Filter(column.id, OPERATORS.index(comparison.operator), operands[0]))
    form = Form(selected.id, AGGREGATES.index(query.select[0].aggregate), tuple(filters))
    return form if len(filters) <= MAX_CONDITIONS and form.query(schema) == query else None
