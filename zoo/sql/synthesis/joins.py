"""Adding joins to a query, and dropping those that it no longer needs."""

from dataclasses import replace

from zoo.sql.schema import Schema
from zoo.sql.synthesis.profile import Route
from zoo.sql.tree import ColumnRef, Item, Query, Source, columns, comparisons


def tables_of(query: Query) -> list[int]:
    """The tables in one SELECT's FROM."""
    return [source.table for source in query.tables]


def join(query: Query, route: Route) -> Query | None:
    """The query with the route's tables, or None where it has one of them already by another way."""
    for link in route:
        on = tuple((ColumnRef(near), ColumnRef(far)) for near, far in link.pairs)
        present = [pair for source in query.tables for pair in source.on]
        if link.table not in tables_of(query):
            query = replace(query, tables=(*query.tables, Source(link.table, on)))
        elif on[0] not in present and on[0][::-1] not in present:
            return None
    return query


def grain(query: Query, schema: Schema) -> int | None:
    """The table whose rows COUNT(*) counts: the only one that no other table of the join refers to."""
    pairs = [(left.id, right.id) for source in query.tables for left, right in source.on]
    parents = {schema.columns[b if (a, b) in schema.key_pairs else a].table for a, b in pairs}
    children = [table for table in tables_of(query) if table not in parents]
    return children[0] if len(children) == 1 else None


def prune(query: Query, schema: Schema) -> Query:
    """One SELECT without the tables that it neither reads, counts nor passes through."""
    if len(query.tables) < 2 or Item() in query.select:
        return query
    needed = {schema.columns[column.id].table for column in columns(query)}
    items = [*query.select, *(test.item for test in comparisons(query)), *(key.item for key in query.order_by)]
    if any(item.column is None for item in items):
        if (counted := grain(query, schema)) is None:
            return query
        needed.add(counted)

    def ends(pair: tuple[ColumnRef, ColumnRef]) -> set[int]:
        return {schema.columns[column.id].table for column in pair}

    for table in tables_of(query):
        touched = {end for source in query.tables for pair in source.on if table in ends(pair) for end in ends(pair)}
        if table not in needed and len(touched) <= 2:
            others = [source for source in query.tables if source.table != table]
            kept = tuple(replace(s, on=tuple(pair for pair in s.on if table not in ends(pair))) for s in others)
            return prune(replace(query, tables=kept), schema)
    return query
