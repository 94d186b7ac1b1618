"""Queries over one table as a pattern and what fills it.

WikiSQL's language has one column, an optional aggregate, and comparisons by =, > and <, joined by AND. The wide one
adds three operators, the count of rows, distinct values, an order with its limit, and groups.
"""

from dataclasses import dataclass, replace
from itertools import combinations_with_replacement, product
from typing import Literal, NamedTuple

from zoo.sql.schema import Schema
from zoo.sql.tree import Aggregate, ColumnRef, Comparison, Item, Operator, Ordering, Query, Source, Value

AGGREGATES: tuple[Aggregate | None, ...] = (None, "max", "min", "count", "sum", "avg")
OPERATORS: tuple[Operator, ...] = ("=", ">", "<")
"""Both in the order of WikiSQL's ids."""
WIDE_OPERATORS: tuple[Operator, ...] = (*OPERATORS, "!=", ">=", "<=")
NO_AGGREGATE, COUNT, EQUALS = 0, 3, 0
MAX_CONDITIONS = 4


class Head(NamedTuple):
    """What a query does with its rows. One that is `grouped` or has an `order` takes a second column, a key.

    Groups are sorted by their figure, and then only their key is shown.
    """

    aggregate: Aggregate | None = None
    star: bool = False
    distinct: bool = False
    grouped: bool = False
    order: Literal["highest", "lowest"] | None = None
    limit: Literal["one", "typed"] | None = None

    @property
    def keyed(self) -> bool:
        """Whether it has a key."""
        return self.grouped or self.order is not None

    def __str__(self) -> str:
        parts = (self.aggregate, "*" * self.star, "distinct" * self.distinct, "grouped" * self.grouped, *self[-2:])
        return " ".join(filter(None, parts)) or "none"


_FIGURES = (Head("count", star=True), Head("sum"), Head("avg"))
_ORDERS: tuple[Literal["highest", "lowest"], ...] = ("highest", "lowest")
_LIMITS: tuple[Literal["one", "typed"], ...] = ("one", "typed")
# Stored indexes and weights refer to heads, sets of operators and patterns by position.
HEADS = (
    *map(Head, AGGREGATES),
    *(Head("count", star=True), Head(star=True), Head(distinct=True), Head("count", distinct=True)),
    *(Head(order=order, limit=limit) for order, limit in product(_ORDERS, (None, *_LIMITS))),
    *(figure._replace(grouped=True) for figure in (*_FIGURES, Head("max"), Head("min"))),
    *(f._replace(grouped=True, order=order, limit=limit) for f, order, limit in product(_FIGURES, _ORDERS, _LIMITS)),
)


class Pattern(NamedTuple):
    """A query without its columns and values. The operators are sorted, so their order is no part of it."""

    head: int
    operators: tuple[int, ...]

    def __str__(self) -> str:
        return " ".join([str(HEADS[self.head]), *(WIDE_OPERATORS[operator] for operator in self.operators)])


def _sets(operators: int) -> tuple[tuple[int, ...], ...]:
    counts = range(MAX_CONDITIONS + 1)
    return tuple(chosen for count in counts for chosen in combinations_with_replacement(range(operators), count))


OPERATOR_SETS = _sets(len(OPERATORS))
WIDE_OPERATOR_SETS = tuple(dict.fromkeys((*OPERATOR_SETS, *_sets(len(WIDE_OPERATORS)))))
PATTERNS = tuple(Pattern(head, operators) for head in range(len(AGGREGATES)) for operators in OPERATOR_SETS)
"""WikiSQL's 210, with which the wide ones start."""
WIDE_PATTERNS = tuple(
    dict.fromkeys((*PATTERNS, *(Pattern(*parts) for parts in product(range(len(HEADS)), WIDE_OPERATOR_SETS))))
)


class Filter(NamedTuple):
    """One comparison in WHERE."""

    column: int
    operator: int
    value: Value


@dataclass(frozen=True)
class Form:
    """A query of these languages. Columns are ids of the schema. Under `*`, `column` is the table's first."""

    column: int
    head: int
    filters: tuple[Filter, ...]
    key: int | None = None
    limit: int | None = None

    @property
    def pattern(self) -> Pattern:
        """What is left without columns and values."""
        return Pattern(self.head, tuple(sorted(condition.operator for condition in self.filters)))

    def query(self, schema: Schema) -> Query:
        """The same as a tree."""
        head, source = HEADS[self.head], Source(schema.columns[self.column].table)
        tests = (Comparison(Item(ColumnRef(f.column)), WIDE_OPERATORS[f.operator], (f.value,)) for f in self.filters)
        counted = head.distinct and head.aggregate is not None
        item = Item(None if head.star else ColumnRef(self.column), head.aggregate, counted)
        query = Query((item,), (source,), where=(tuple(tests),) if self.filters else (), limit=self.limit)
        if self.key is None:
            return replace(query, distinct=head.distinct and not counted)
        key = Item(ColumnRef(self.key))
        order = (Ordering(item if head.grouped else key, head.order == "highest"),) if head.order else ()
        if not head.grouped:
            return replace(query, order_by=order)
        return replace(query, select=(key,) if order else (key, item), group_by=(ColumnRef(self.key),), order_by=order)


def form_of(query: Query | None, schema: Schema, wide: bool = False) -> Form | None:
    """The form of a query, or None if the language cannot express it."""
    if query is None or not query.tables:
        return None
    filters = []
    for comparison in query.where[0] if query.where else ():
        column, operands = comparison.item.column, comparison.operands
        if column is None or comparison.operator not in WIDE_OPERATORS or not isinstance(operands[0], Value):
            return None
        filters.append(Filter(column.id, WIDE_OPERATORS.index(comparison.operator), operands[0]))
    sorted_by = query.order_by[0] if query.order_by else None
    item = sorted_by.item if sorted_by and query.group_by else query.select[-1]
    key = query.group_by[0] if query.group_by else sorted_by and sorted_by.item.column
    head = Head(
        item.aggregate,
        star=item.column is None,
        distinct=item.distinct or query.distinct,
        grouped=bool(query.group_by),
        order=None if sorted_by is None else "highest" if sorted_by.descending else "lowest",
        limit=None if query.limit is None else "one" if query.limit == 1 else "typed",
    )
    if head not in HEADS or len(filters) > MAX_CONDITIONS:
        return None
    selected = item.column.id if item.column else schema.columns_of(query.tables[0].table)[0]
    form = Form(selected, HEADS.index(head), tuple(filters), key.id if key else None, query.limit)
    narrow = form.head < len(AGGREGATES) and all(condition.operator < len(OPERATORS) for condition in filters)
    return form if (wide or narrow) and form.query(schema) == query else None
