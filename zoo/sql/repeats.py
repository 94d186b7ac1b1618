"""Joins that repeat rows. A customer is joined once for each order, so she is listed twice and her credit doubles.

`without_repeats` removes the cause where the repeating tables only filter. The other functions find what is left.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

from zoo.sql import tree
from zoo.sql.database import Database
from zoo.sql.execution import MAX_SCANNED_ROWS, rows_or_none
from zoo.sql.joins import On, place_of
from zoo.sql.printing import to_sql
from zoo.sql.schema import quote
from zoo.sql.tree import ColumnRef, Comparison, Item, Query, Source, Value

CHECK_SECONDS = 0.1

_UNIQUE: WeakKeyDictionary[Database, dict[frozenset[int], bool]] = WeakKeyDictionary()


def _identify_rows(database: Database, columns: frozenset[int]) -> bool:
    """Whether no two rows of a table agree in these columns of it. Without rows, they must have its primary key."""
    schema, known = database.schema, _UNIQUE.setdefault(database, {})
    table = schema.columns[min(columns)].table
    if not database.has_rows:
        primary = set(schema.primary_key(table))
        return bool(primary) and primary <= columns
    if columns not in known:
        names = [quote(schema.columns[column].name) for column in columns]
        listed, filled = ", ".join(names), " AND ".join(f"{name} NOT NULL" for name in names)
        rows = f"SELECT {listed} FROM {quote(schema.tables[table].name)} WHERE {filled} LIMIT {MAX_SCANNED_ROWS}"
        twins = f"SELECT 1 FROM ({rows}) GROUP BY {listed} HAVING COUNT(*) > 1 LIMIT 1"
        known[columns] = rows_or_none(database.run, twins) == []
    return known[columns]


@dataclass(frozen=True)
class _Step:
    """From one place in FROM to another, by pairs of (a column of the near table, a column of the far one)."""

    near: int
    far: int
    pairs: On
    to_many: bool


class _Joins:
    """The joins of one SELECT as a tree over the places in its FROM. It is empty if they form none."""

    def __init__(self, query: Query, database: Database) -> None:
        self.query, self.database, self.schema = query, database, database.schema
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
        return tuple(ColumnRef(c, copy) for c in self.schema.primary_key(table))

    def _to_many(self, pairs: On) -> bool:
        near, far = (column.id for column in pairs[0])
        if (near, far) in self.schema.key_pairs or (far, near) in self.schema.key_pairs:
            return (near, far) not in self.schema.key_pairs
        return not self._one_partner(pairs)

    def _one_partner(self, pairs: On) -> bool:
        return _identify_rows(self.database, frozenset(far.id for _, far in pairs))

    def away_from(self, place: int, came_from: int | None = None) -> Iterator[_Step]:
        for step in self.steps:
            if step.near == place and step.far != came_from:
                yield step
                yield from self.away_from(step.far, place)

    def branch(self, step: _Step) -> list[_Step]:
        """A step, and all those that lie beyond it."""
        return [step, *self.away_from(step.far, step.near)]

    def may_repeat(self, place: int) -> bool:
        return any(step.to_many for step in self.away_from(place))

    def has_repeats(self, place: int) -> bool:
        return any(step.to_many and not self._one_partner(step.pairs) for step in self.away_from(place))

    def groups_single_rows(self, place: int) -> bool:
        """Whether a group holds one row of a table, so that a sum of its column can only be over its partners."""
        keys = frozenset(key.id for key in self.query.group_by if self.places([key]) == {place} and not key.part)
        return bool(keys) and _identify_rows(self.database, keys)


def finest_table(query: Query, database: Database) -> int | None:
    """The table of which each joined row is one row, and which COUNT(*) therefore counts, if there is one."""
    joins, places = _Joins(query, database), range(len(query.tables))
    found = [place for repeats in (joins.may_repeat, joins.has_repeats) for place in places if not repeats(place)]
    return query.tables[found[0]].table if found else None


def without_repeats(query: Query, database: Database) -> Query:
    """A query whose tables that only filter stand in a subquery, wherever joining them would repeat the others' rows.

    A SELECT stays as it is if it has `*`, or a count that may be meant for the joined rows: COUNT(*), or any by group.
    """
    return tree.map_blocks(query, lambda block: _without_repeats(block, database))


def _without_repeats(query: Query, database: Database) -> Query:
    results = replace(query, where=(), compound=None)
    figures = [item for item in tree.items(results) if item.aggregate]
    harmless = query.distinct or query.compound or (tree.is_aggregated(query) and not any(map(_counts_twice, figures)))
    counts = query.group_by and any(item.aggregate == "count" and not item.distinct for item in figures)
    starred = any(item.column is None for item in tree.items(results))
    if len(query.tables) < 2 or harmless or counts or starred or any(source.outer for source in query.tables):
        return query
    joins = _Joins(query, database)
    shown = joins.places(tree.columns(results))
    if len(shown) == 1 and joins.groups_single_rows(min(shown)):
        return query
    for step in joins.away_from(min(shown)):
        branch = joins.branch(step)
        repeating = not shown & {s.far for s in branch} and any(s.to_many for s in branch)
        if repeating and (moved := _as_subquery(joins, branch)):
            return _without_repeats(moved, database)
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


def crossed_figures(query: Query, database: Database) -> Iterator[Item]:
    """The counts, sums and averages over a join that pairs every row of one branch with every row of another."""
    for block in tree.blocks(without_repeats(query, database)):
        joins = _Joins(block, database)
        if joins.steps and all(map(joins.has_repeats, range(len(block.tables)))):
            yield from filter(_counts_twice, tree.items(block))


def repeated_figures(query: Query, database: Database) -> Iterator[tuple[int, bool]]:
    """Each column whose sum or average a join would take several times for some row, and whether that is prevented.

    To take it for each joined row is right for a product's price, over its orders, and wrong for an order's total, over
    its products. The keys cannot tell which it is. Where the rows cannot be checked in time, they are taken to repeat.
    """
    for block in tree.blocks(query):
        joins, after = _Joins(block, database), _Joins(_without_repeats(block, database), database)
        for item in tree.items(block):
            places = joins.places(item.columns) if item.aggregate in ("sum", "avg") and not item.distinct else set()
            if places and all(map(joins.has_repeats, places)) and _repeat_in_a_group(joins, places):
                yield item.columns[0].id, not all(map(after.has_repeats, after.places(item.columns)))


def _repeat_in_a_group(joins: _Joins, places: set[int]) -> bool:
    if not (joins.database.has_rows and all(map(joins.primary_key, places))):
        return True
    query, twice = joins.query, Comparison(Item(None, "count"), ">", (Value(1),))
    keys = (*query.group_by, *(key for place in places for key in joins.primary_key(place)))
    check = Query((twice.item,), query.tables, where=query.where, group_by=keys, having=((twice,),), limit=1)
    return rows_or_none(joins.database.run, to_sql(check, joins.schema), seconds=CHECK_SECONDS) != []
