"""The schema state of a query: for each column, the SQL keywords that apply to it."""

from collections import defaultdict
from collections.abc import Iterator

from zoo.sql import tree
from zoo.sql.tree import Condition, Item, Query

STAR_SLOT = -1

State = dict[int, tuple[str, ...]]
"""Keywords by column id, with STAR_SLOT for `*`. A column that the query does not use is absent."""


def schema_state(query: Query) -> State:
    """The state of a query. Literals, DISTINCT, join columns and the limit's number leave no trace in it."""
    state: dict[int, list[str]] = defaultdict(list)
    for item, keywords in _uses(query, ()):
        for column in (item.column, *(item.arithmetic or ())[1:]):
            state[column.id if column else STAR_SLOT] += keywords
    return {slot: tuple(keywords) for slot, keywords in state.items()}


def used_tables(query: Query) -> set[int]:
    """The tables in any FROM of a query."""
    return {source.table for block in tree.blocks(query) for source in block.tables}


def _uses(query: Query, prefix: tuple[str, ...]) -> Iterator[tuple[Item, tuple[str, ...]]]:
    for item in query.select:
        yield item, (*prefix, "select", *_aggregate(item))
    if query.subquery:
        yield from _uses(query.subquery, (*prefix, "nested"))
    yield from _filters(query.where, "where", prefix)
    for column in query.group_by:
        yield Item(column), (*prefix, "group by")
    yield from _filters(query.having, "having", prefix)
    for key in query.order_by:
        direction = "descending" if key.descending else "ascending"
        yield key.item, (*prefix, "order by", *_aggregate(key.item), direction, *("limit",) * (query.limit is not None))
    if query.compound:
        yield from _uses(query.compound[1], (*prefix, query.compound[0]))


def _filters(condition: Condition, clause: str, prefix: tuple[str, ...]) -> Iterator[tuple[Item, tuple[str, ...]]]:
    for number, alternative in enumerate(condition):
        for place, comparison in enumerate(alternative):
            beside_or = (number > 0 and place == 0) or (number < len(condition) - 1 and place == len(alternative) - 1)
            keywords = (clause, *("or",) * beside_or, *_aggregate(comparison.item), *comparison.operator.split())
            yield comparison.item, (*prefix, *keywords)
            for operand in comparison.operands:
                if isinstance(operand, Query):
                    yield from _uses(operand, (*prefix, "nested"))


def _aggregate(item: Item) -> tuple[str, ...]:
    return (item.aggregate,) if item.aggregate else ()
