"""The query tree: the part of SQL that the models read and write, with names resolved to schema ids."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

Aggregate = Literal["count", "sum", "avg", "min", "max"]
Arithmetic = Literal["+", "-", "*", "/"]
Operator = Literal[
    "=", "!=", "<", "<=", ">", ">=", "like", "not like", "in", "not in", "between", "is null", "is not null"
]
INEQUALITIES = ("<", "<=", ">", ">=", "between")
SetOperator = Literal["union", "intersect", "except"]
Period = Literal["year", "month", "day"]
Part = Literal[Period, "days"]
"""The period that a date falls in, or the date as a number of days, from which another can be taken."""


@dataclass(frozen=True)
class ColumnRef:
    """A column of the schema. `copy` says which occurrence of its table is meant, where FROM repeats it."""

    id: int
    copy: int = 0
    part: Part | None = None


@dataclass(frozen=True)
class Item:
    """`aggregate(DISTINCT column arithmetic)`, each part optional. No column means `*`.

    The further fields then apply in their order. `share` gives the part of that figure which comes from the rows that
    meet a condition or, if the condition is empty, its part of all the result's rows. `then` computes on with a number
    or a simple item, `percent` multiplies by 100, and `digits` rounds.
    """

    column: ColumnRef | None = None
    aggregate: Aggregate | None = None
    distinct: bool = False
    arithmetic: tuple[Arithmetic, ColumnRef] | None = None
    share: "Condition | None" = None
    then: "tuple[Arithmetic, Value | Item] | None" = None
    percent: bool = False
    digits: int | None = None

    @property
    def base(self) -> "Item":
        """The item before its further fields apply. One that equals its base is simple."""
        return Item(self.column, self.aggregate, self.distinct, self.arithmetic)

    @property
    def terms(self) -> "tuple[Item, ...]":
        """Itself, and the item with which it computes on."""
        return (self, self.then[1]) if self.then and isinstance(self.then[1], Item) else (self,)

    @property
    def columns(self) -> tuple[ColumnRef, ...]:
        """Those of its base."""
        return () if self.column is None else (self.column, self.arithmetic[1]) if self.arithmetic else (self.column,)

    @property
    def computes(self) -> bool:
        """Whether it does more than to show, count or choose among cells."""
        return self.aggregate in ("sum", "avg") or bool(self.arithmetic) or self != self.base

    @property
    def is_column(self) -> bool:
        """Whether it is a column's cells as they are stored."""
        return self.column is not None and self.column.part is None and self == Item(self.column)


@dataclass(frozen=True)
class Value:
    """A literal. `typed` keeps the question's own spelling where that differs, as a cell's or a number's may."""

    value: str | int | float
    typed: str | None = None


@dataclass(frozen=True)
class Comparison:
    """BETWEEN has two operands, IS NULL none, IN one query or several values, and the other operators one."""

    item: Item
    operator: Operator
    operands: "tuple[Operand, ...]" = ()


Condition = tuple[tuple[Comparison, ...], ...]
"""Alternatives joined by OR, each of comparisons joined by AND. Empty when there is no condition."""


@dataclass(frozen=True)
class Source:
    """A table in FROM, with the equalities that join it: (column of an earlier table, column of this one).

    An `outer` one keeps the earlier rows that have no partner in it. A comparison in WHERE that is about such a table
    chooses among the partners, as `partner_tests` says, and a sum over none is 0.
    """

    table: int
    on: tuple[tuple[ColumnRef, ColumnRef], ...] = ()
    outer: bool = False


@dataclass(frozen=True)
class Ordering:
    """One key of ORDER BY."""

    item: Item
    descending: bool = False


@dataclass(frozen=True)
class Query:
    """One SELECT, over `tables` or over `subquery`. `compound` chains the next SELECT of a set operation."""

    select: tuple[Item, ...]
    tables: tuple[Source, ...] = ()
    subquery: "Query | None" = None
    distinct: bool = False
    where: Condition = ()
    group_by: tuple[ColumnRef, ...] = ()
    having: Condition = ()
    order_by: tuple[Ordering, ...] = ()
    limit: int | None = None
    compound: "tuple[SetOperator, Query] | None" = None


Operand = Value | ColumnRef | Query


def _results(query: Query) -> tuple[Item, ...]:
    return (*query.select, *(key.item for key in query.order_by))


def comparisons(query: Query) -> Iterator[Comparison]:
    """The comparisons in one SELECT's WHERE and HAVING, and in its shares."""
    filters = [test for alternative in query.where + query.having for test in alternative]
    yield from filters
    for item in (*_results(query), *(test.item for test in filters)):
        yield from (test for alternative in item.share or () for test in alternative)


def items(query: Query) -> list[Item]:
    """All the items of one SELECT, with those that stand inside another."""
    return [term for item in (*_results(query), *(test.item for test in comparisons(query))) for term in item.terms]


def is_aggregated(query: Query) -> bool:
    """Whether a SELECT gives a row for each group, or one for all its rows."""
    return bool(query.group_by) or any(term.aggregate for item in query.select for term in item.terms)


def blocks(query: Query) -> Iterator[Query]:
    """Every SELECT in a query, the outermost first."""
    yield query
    inner = [operand for test in comparisons(query) for operand in test.operands if isinstance(operand, Query)]
    for child in (query.subquery, *inner, query.compound[1] if query.compound else None):
        if child is not None:
            yield from blocks(child)


def map_comparisons(query: Query, change: Callable[[Comparison], Comparison]) -> Query:
    """A copy of one SELECT with each of its `comparisons` changed."""

    def item(old: Item) -> Item:
        return replace(old, share=condition(old.share)) if old.share else old

    def comparison(old: Comparison) -> Comparison:
        return change(replace(old, item=item(old.item)) if old.item.share else old)

    def condition(old: Condition) -> Condition:
        return tuple(tuple(map(comparison, alternative)) for alternative in old)

    return replace(map_results(query, item), where=condition(query.where), having=condition(query.having))


def map_results(query: Query, change: Callable[[Item], Item]) -> Query:
    """A copy of one SELECT with each item that it shows or sorts by changed."""
    select = tuple(map(change, query.select))
    return replace(query, select=select, order_by=tuple(replace(key, item=change(key.item)) for key in query.order_by))


def map_blocks(query: Query, change: Callable[[Query], Query]) -> Query:
    """A copy of a query with every SELECT in it changed, the innermost first."""

    def inside(old: Comparison) -> Comparison:
        return replace(old, operands=tuple(map_blocks(o, change) if isinstance(o, Query) else o for o in old.operands))

    subquery = query.subquery and map_blocks(query.subquery, change)
    compound = query.compound and (query.compound[0], map_blocks(query.compound[1], change))
    return change(replace(map_comparisons(query, inside), subquery=subquery, compound=compound))


def map_texts(query: Query, change: Callable[[Value, Comparison], Value]) -> Query:
    """A copy of a query with every text literal changed. `change` is also given the comparison that has it."""

    def comparison(old: Comparison) -> Comparison:
        operands = (change(o, old) if isinstance(o, Value) and isinstance(o.value, str) else o for o in old.operands)
        return replace(old, operands=tuple(operands))

    return map_blocks(query, lambda block: map_comparisons(block, comparison))


def map_columns(query: Query, change: Callable[[ColumnRef], ColumnRef]) -> Query:
    """A copy of one SELECT with each column outside FROM changed. They are visited in a fixed order."""

    def item(old: Item) -> Item:
        column = old.column and change(old.column)
        arithmetic = old.arithmetic and (old.arithmetic[0], change(old.arithmetic[1]))
        then = (old.then[0], item(old.terms[1])) if old.then and len(old.terms) > 1 else old.then
        return replace(old, column=column, arithmetic=arithmetic, then=then)

    def comparison(old: Comparison) -> Comparison:
        left = item(old.item)
        return Comparison(left, old.operator, tuple(change(o) if isinstance(o, ColumnRef) else o for o in old.operands))

    query = map_comparisons(replace(query, select=tuple(map(item, query.select))), comparison)
    group_by = tuple(change(old) for old in query.group_by)
    order_by = tuple(replace(old, item=item(old.item)) for old in query.order_by)
    return replace(query, group_by=group_by, order_by=order_by)


def columns(query: Query) -> list[ColumnRef]:
    """The columns that one SELECT uses outside FROM, in the order of `map_columns`."""
    found: list[ColumnRef] = []

    def note(column: ColumnRef) -> ColumnRef:
        found.append(column)
        return column

    map_columns(query, note)
    return found


def compared_columns(test: Comparison) -> list[ColumnRef]:
    """The columns on both sides of a comparison, less those of a subquery."""
    return columns(Query((), where=((test,),)))


def all_comparisons(query: Query) -> Iterator[Comparison]:
    """Those of every SELECT in a query."""
    return (test for block in blocks(query) for test in comparisons(block))


def values(query: Query) -> list[Value]:
    """The literals that a query compares with, anywhere in it."""
    operands = (operand for test in all_comparisons(query) for operand in test.operands)
    return [operand for operand in operands if isinstance(operand, Value)]


def narrowed(query: Query) -> Query:
    """A query without what Spider's SQL lacks: parts of dates, the further fields of items, and outer joins."""

    def block(old: Query) -> Query:
        new = map_comparisons(map_results(old, lambda item: item.base), lambda test: replace(test, item=test.item.base))
        new = replace(new, tables=tuple(Source(source.table, source.on) for source in new.tables))
        return map_columns(new, lambda column: ColumnRef(column.id, column.copy))

    return map_blocks(query, block)
