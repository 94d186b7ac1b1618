"""Joins that repeat rows. A customer is joined once for each order, so she is listed twice and her credit doubles.

`without_repeats` removes the cause where the repeating tables only filter. `repeated_figures` finds what is left.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from zoo.sql import tree
from zoo.sql.database import Database
from zoo.sql.execution import rows_or_none
from zoo.sql.joins import On, place_of
from zoo.sql.printing import to_sql
from zoo.sql.schema import Schema
from zoo.sql.tree import ColumnRef, Comparison, Item, Query, Source, Value

CHECK_SECONDS = 0.1


@dataclass(frozen=True)
class _Step:
    """From one place in FROM to another, by pairs of (a column of the near table, a column of the far one)."""

    near: int
    far: int
    pairs: On
    to_many: bool


class _Joins:
    """The joins of one SELECT as a tree over the places in its FROM. It is empty if they form none."""

    def __init__(self, query: Query, schema: Schema) -> None:
        self.query, self.schema = query, schema
        self.steps: list[_Step] = []
        for far, source in enumerate(query.tables[1:], 1):
            nears = self.places([near for near, _ in source.on])
            if len(nears) != 1 or far in nears:
                self.steps = []
                break
            back = tuple((b, a) for a, b in source.on)
            self.steps.append(_Step(near := min(nears), far, source.on, self._to_many(source.on)))
            self.steps.append(_Step(far, near, back, self._to_many(back)))

    def places(self, columns: Collection[ColumnRef]) -> set[int]:
        return {place_of(column, self.query.tables, self.schema) for column in columns}

    def primary_key(self, place: int) -> tuple[ColumnRef, ...]:
        table = self.query.tables[place].table
        copy = sum(source.table == table for source in self.query.tables[:place])
        return tuple(ColumnRef(c, copy) for c in self.schema.columns_of(table) if self.schema.columns[c].primary)

    def _to_many(self, pairs: On) -> bool:
        near, far = (column.id for column in pairs[0])
        if (near, far) in self.schema.key_pairs or (far, near) in self.schema.key_pairs:
            return (near, far) not in self.schema.key_pairs
        columns = self.schema.columns
        primary = {column for column in self.schema.columns_of(columns[far].table) if columns[column].primary}
        return not (primary and primary <= {column.id for _, column in pairs})

    def away_from(self, place: int, came_from: int | None = None) -> Iterator[_Step]:
        for step in self.steps:
            if step.near == place and step.far != came_from:
                yield step
                yield from self.away_from(step.far, place)

    def branch(self, step: _Step) -> list[_Step]:
        """A step, and all those that lie beyond it."""
        return [step, *self.away_from(step.far, step.near)]

    def repeats(self, place: int) -> bool:
        return any(step.to_many for step in self.away_from(place))


def finest_table(query: Query, schema: Schema) -> int:
    """The table of which each joined row is one row, and which COUNT(*) therefore counts. Failing that, the first."""
    joins = _Joins(query, schema)
    return query.tables[next((place for place in range(len(query.tables)) if not joins.repeats(place)), 0)].table


def without_repeats(query: Query, schema: Schema) -> Query:
    """A query whose tables that only filter stand in a subquery, wherever joining them would repeat the others' rows.

    COUNT(*) and `*` do not say which table they are about, so a SELECT with either stays as it is.
    """
    return tree.map_blocks(query, lambda block: _without_repeats(block, schema))


def _without_repeats(query: Query, schema: Schema) -> Query:
    results = replace(query, where=(), compound=None)
    figures = [item for item in tree.items(results) if item.aggregate]
    harmless = query.distinct or query.compound or (tree.is_aggregated(query) and not any(map(_counts_twice, figures)))
    starred = any(item.column is None for item in tree.items(results))
    if len(query.tables) < 2 or harmless or starred or any(source.outer for source in query.tables):
        return query
    joins = _Joins(query, schema)
    shown = joins.places(tree.columns(results))
    for step in joins.away_from(min(shown)):
        branch = joins.branch(step)
        repeating = not shown & {s.far for s in branch} and any(s.to_many for s in branch)
        if repeating and (moved := _as_subquery(joins, branch)):
            return _without_repeats(moved, schema)
        if repeating and not tree.is_aggregated(query) and all(map(joins.primary_key, shown)):
            return replace(query, group_by=tuple(key for place in sorted(shown) for key in joins.primary_key(place)))
    return query


def _counts_twice(item: Item) -> bool:
    return item.aggregate in ("count", "sum", "avg") and not item.distinct


def _as_subquery(joins: _Joins, branch: list[_Step]) -> Query | None:
    """None if the branch cannot be parted from the rest: by a composite key, a twin, or a test that spans both."""
    query, moved = joins.query, {step.far for step in branch}
    tables = [source.table for source in query.tables]
    if len(branch[0].pairs) > 1 or any(tables.count(tables[place]) > 1 for place in moved):
        return None
    places = {test: joins.places(tree.compared_columns(test)) for tests in query.where for test in tests}
    inner = tuple(tuple(test for test in tests if places[test] <= moved) for tests in query.where)
    outer = tuple(tuple(test for test in tests if not places[test] & moved) for tests in query.where)
    spanning = any(found & moved and found - moved for found in places.values())
    # Alternatives can be parted only if they all agree on one side.
    if spanning or (len(set(inner)) > 1 and len(set(outer)) > 1):
        return None
    ((near, far),) = branch[0].pairs
    sources = (Source(tables[branch[0].far]), *(Source(tables[step.far], step.pairs) for step in branch[1:]))
    partners = Query((Item(far),), sources, where=tuple(dict.fromkeys(inner)) if all(inner) else ())
    kept = [step for step in joins.away_from(branch[0].near) if step.far not in moved]
    if tables.count(tables[branch[0].near]) > 1 or any(tables.count(tables[step.far]) > 1 for step in kept):
        return None
    sources = (Source(tables[branch[0].near]), *(Source(tables[step.far], step.pairs) for step in kept))
    test = Comparison(Item(near), "in", (partners,))
    return replace(query, tables=sources, where=tuple((*tests, test) for tests in dict.fromkeys(outer) or ((),)))


@dataclass(frozen=True)
class Repeated:
    """A column of which a sum or an average takes some row several times in one group.

    That is right for a product's price, once for each order, and wrong for an order's total, once for each product. The
    keys cannot tell which. But a `crossed` join pairs every row of one branch with every row of another, for no reason.
    """

    column: int
    crossed: bool


def repeated_figures(query: Query, database: Database) -> Iterator[Repeated]:
    """The keys say whether rows can repeat, and the rows whether they do. A check that takes too long finds nothing."""
    schema = database.schema
    for block in tree.blocks(without_repeats(query, schema)):
        joins = _Joins(block, schema)
        for item in tree.items(block):
            places = joins.places(item.columns) if item.aggregate in ("sum", "avg") and not item.distinct else set()
            if places and all(map(joins.repeats, places)):
                keys = tuple(key for place in places for key in joins.primary_key(place))
                twice = Comparison(Item(None, "count"), ">", (Value(1),))
                check = Query((twice.item,), block.tables, where=block.where, group_by=(*block.group_by, *keys))
                sql = to_sql(replace(check, having=((twice,),), limit=1), schema)
                if keys and rows_or_none(database.run, sql, seconds=CHECK_SECONDS):
                    yield Repeated(item.columns[0].id, all(map(joins.repeats, range(len(block.tables)))))
