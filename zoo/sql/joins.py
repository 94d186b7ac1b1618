"""Which tables can be joined, on what, and through which others."""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from zoo.sql.schema import ForeignKey, Schema
from zoo.sql.tree import ColumnRef, Comparison, Query, Source, compared_columns, comparisons
from zoo.text.words import readable, stems

On = tuple[tuple[ColumnRef, ColumnRef], ...]


@dataclass(frozen=True)
class _Link:
    """A key seen from one of its tables: pairs of (that table's column, the other's), and the referring column."""

    pairs: tuple[tuple[int, int], ...]
    child: int


def place_of(column: ColumnRef, sources: Sequence[Source], schema: Schema) -> int:
    """The place in FROM of a column's table."""
    table = schema.columns[column.id].table
    return [place for place, source in enumerate(sources) if source.table == table][column.copy]


def partner_tests(query: Query, schema: Schema) -> dict[Comparison, int]:
    """The comparisons of WHERE that belong in an outer join's ON, each with that table's place in FROM.

    In WHERE they would drop the very rows that the join keeps. IS NULL stays there, since it asks for those rows.
    """
    if len(query.where) != 1 or not any(source.outer for source in query.tables):
        return {}
    tests = (test for test in query.where[0] if test.operator != "is null")
    last = {t: max((place_of(c, query.tables, schema) for c in compared_columns(t)), default=0) for t in tests}
    return {test: place for test, place in last.items() if query.tables[place].outer}


def asks_for_partnerless(query: Query, schema: Schema) -> bool:
    """Whether a SELECT tests a column of an outer table for NULL."""
    tested = (column for test in comparisons(query) if test.operator == "is null" for column in test.item.columns)
    return any(query.tables[place_of(column, query.tables, schema)].outer for column in tested)


class JoinGraph:
    """The declared foreign keys of a schema, and those that its names imply between tables that declare none."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self._links: dict[int, dict[int, list[_Link]]] = {t: defaultdict(list) for t in range(len(schema.tables))}
        for key in schema.foreign_keys:
            self._add(key)
        for key in self._implied_keys():
            self._add(key)

    def connect(self, tables: Sequence[int]) -> list[int]:
        """The tables in an order in which each joins an earlier one, with the fewest others between where none does.

        A table that no path reaches comes last.
        """
        placed, left = [tables[0]], list(tables[1:])
        while left:
            path = self._shortest_path(placed, left) or [left[0]]
            left.remove(path[-1])
            placed += path
        return placed

    def ways_to_join(self, placed: Sequence[Source], table: int) -> dict[int, On]:
        """The possible ON clauses for one more table, by their referring column. Keys not yet used come first."""
        copy = sum(source.table == table for source in placed)
        taken = {column for source in placed for pair in source.on for column in pair}
        fresh: dict[int, On] = {}
        reused: dict[int, On] = {}
        for place, source in enumerate(placed):
            near_copy = sum(earlier.table == source.table for earlier in placed[:place])
            for link in self._links[source.table].get(table, ()):
                on = tuple((ColumnRef(near, near_copy), ColumnRef(far, copy)) for near, far in link.pairs)
                spent = on[0][0].id == link.child and on[0][0] in taken
                (reused if spent else fresh).setdefault(link.child, on)
        return fresh or reused

    def _add(self, key: ForeignKey) -> None:
        child, parent = (self.schema.columns[column].table for column in key.pairs[0])
        self._links[child][parent].append(_Link(key.pairs, key.pairs[0][0]))
        self._links[parent][child].append(_Link(tuple((far, near) for near, far in key.pairs), key.pairs[0][0]))

    def _implied_keys(self) -> list[ForeignKey]:
        """A column refers to a table's sole primary key of its kind if it is named like that key or that table."""
        columns = self.schema.columns
        names = [stems(readable(column.name)) for column in columns]
        primary = map(self.schema.primary_key, range(len(self.schema.tables)))
        keys = []
        for (table, key_columns), (child, column) in product(enumerate(primary), enumerate(columns)):
            if len(key_columns) != 1 or column.table == table or table in self._links[column.table]:
                continue
            if {column.kind, columns[key_columns[0]].kind} == {"text", "number"}:
                continue
            title, key = stems(readable(self.schema.tables[table].name)), names[key_columns[0]]
            telling = key not in (("id",), ("cod",), ("nam",))
            if names[child] in (title, title + key, (*title, "id")) or (telling and names[child] == key):
                keys.append(ForeignKey(((child, key_columns[0]),)))
        return keys

    def _shortest_path(self, placed: Sequence[int], wanted: Sequence[int]) -> list[int]:
        """The tables after a placed one, up to and including a wanted one."""
        seen = set(placed)
        queue: deque[tuple[Sequence[int], list[int]]] = deque([(placed, [])])
        while queue:
            ends, path = queue.popleft()
            neighbours = dict.fromkeys(other for end in ends for other in self._links[end])
            if (found := next((table for table in wanted if table in neighbours), None)) is not None:
                return [*path, found]
            onward = (other for other in neighbours if other not in seen and not self.schema.tables[other].view)
            queue.extend(([other], [*path, other]) for other in onward)
            seen.update(neighbours)
        return []
