"""The query tree: the part of SQL that the models read and write, with names resolved to schema ids."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

Aggregate = Literal["count", "sum", "avg", "min", "max"]
Arithmetic = Literal["+", "-", "*", "/"]
Operator = Literal[
    "=", "!=", "<", "<=", ">", ">=", "like", "not like", "in", "not in", "between", "is null", "is not null"
]
SetOperator = Literal["union", "intersect", "except"]


@dataclass(frozen=True)
class ColumnRef:
    """A column of the schema. `copy` says which occurrence of its table is meant, where FROM repeats it."""

    id: int
    copy: int = 0


@dataclass(frozen=True)
class Item:
    """`aggregate(DISTINCT column arithmetic)`, each part optional. No column means `*`."""

    column: ColumnRef | None = None
    aggregate: Aggregate | None = None
    distinct: bool = False
    arithmetic: tuple[Arithmetic, ColumnRef] | None = None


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
    """A table in FROM, with the equalities that join it: (column of an earlier table, column of this one)."""

    table: int
    on: tuple[tuple[ColumnRef, ColumnRef], ...] = ()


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


def comparisons(query: Query) -> Iterator[Comparison]:
    """The comparisons in one SELECT's WHERE and HAVING."""
    for alternative in query.where + query.having:
        yield from alternative


def blocks(query: Query) -> Iterator[Query]:
    """Every SELECT in a query, the outermost first."""
    yield query
    inner = [operand for test in comparisons(query) for operand in test.operands if isinstance(operand, Query)]
    for child in (query.subquery, *inner, query.compound[1] if query.compound else None):
        if child is not None:
            yield from blocks(child)


def map_comparisons(query: Query, change: Callable[[Comparison], Comparison]) -> Query:
    """A copy of one SELECT with each comparison of its WHERE and HAVING changed."""

    def condition(old: Condition) -> Condition:
        return tuple(tuple(change(comparison) for comparison in alternative) for alternative in old)

    return replace(query, where=condition(query.where), having=condition(query.having))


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
        return replace(old, column=column, arithmetic=old.arithmetic and (old.arithmetic[0], change(old.arithmetic[1])))

    def comparison(old: Comparison) -> Comparison:
        left = item(old.item)
        return Comparison(left, old.operator, tuple(change(o) if isinstance(o, ColumnRef) else o for o in old.operands))

    select = tuple(item(old) for old in query.select)
    query = map_comparisons(query, comparison)
    group_by = tuple(change(old) for old in query.group_by)
    order_by = tuple(replace(old, item=item(old.item)) for old in query.order_by)
    return replace(query, select=select, group_by=group_by, order_by=order_by)


def columns(query: Query) -> list[ColumnRef]:
    """The columns that one SELECT uses outside FROM, in the order of `map_columns`."""
    found: list[ColumnRef] = []

    def note(column: ColumnRef) -> ColumnRef:
        found.append(column)
        return column

    map_columns(query, note)
    return found


def values(query: Query) -> list[Value]:
    """The literals anywhere in a query."""
    operands = (operand for block in blocks(query) for test in comparisons(block) for operand in test.operands)
    return [operand for operand in operands if isinstance(operand, Value)]
