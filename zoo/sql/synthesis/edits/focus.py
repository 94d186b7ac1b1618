"""What a query is about, as a follow-up needs to know it."""

from dataclasses import dataclass

from zoo.sql.schema import Schema
from zoo.sql.synthesis.joins import grain, tables_of
from zoo.sql.tree import Query


@dataclass(frozen=True)
class Focus:
    """A query, the table that "they" refers to, and the table whose rows its aggregates run over."""

    query: Query
    subject: int
    grain: int | None

    @property
    def shown(self) -> list[int]:
        """The columns selected without an aggregate."""
        return [item.column.id for item in self.query.select if item.column and not item.aggregate]

    @property
    def simple(self) -> bool:
        """Whether the query is one SELECT over tables that do not repeat."""
        tables = tables_of(self.query)
        return not self.query.compound and 0 < len(tables) == len(set(tables))

    @property
    def lists_rows(self) -> bool:
        """Whether the answer is rows of the subject, rather than figures about them."""
        return self.simple and not self.query.group_by and not any(item.aggregate for item in self.query.select)

    @property
    def summarises(self) -> bool:
        """Whether the answer is one row of aggregates."""
        query = self.query
        return self.simple and not (query.group_by or query.order_by) and all(item.aggregate for item in query.select)

    @property
    def has_groups(self) -> bool:
        """Whether the answer is a row for each value of one column."""
        return self.simple and len(self.query.group_by) == 1 and self.grain is not None

    @property
    def countable(self) -> bool:
        """Whether aggregates would see each row that was asked about, and see it once."""
        whole = self.query.limit is None and not self.query.distinct
        return (self.lists_rows or self.summarises) and whole and self.grain == self.subject


def focus_on(query: Query, schema: Schema) -> Focus:
    """The subject is the table of the first selected column, or else the table that is counted."""
    if query.subquery:
        return Focus(query, focus_on(query.subquery, schema).subject, None)
    counted, first = grain(query, schema), query.select[0].column
    if first:
        return Focus(query, schema.columns[first.id].table, counted)
    return Focus(query, query.tables[0].table if counted is None else counted, counted)
