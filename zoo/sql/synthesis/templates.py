"""Templates: queries with typed slots in the place of their tables, columns and literals."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from zoo.sql import tree
from zoo.sql.schema import Schema
from zoo.sql.synthesis.profile import Profile
from zoo.sql.tree import ColumnRef, Comparison, Item, Query, Source, Value

SlotRole = Literal["key", "number", "date", "text"]


@dataclass(frozen=True)
class ColumnSlot:
    """A column of a table slot. A key may have to `identify` that table's rows, or to refer to a `parent` slot's."""

    table: int
    role: SlotRole
    identify: bool = False
    parent: int | None = None


@dataclass(frozen=True)
class ValueSlot:
    """A cell of a column slot, or without one a count. For LIKE, `form` has the wildcards, around a word or letter."""

    column: int | None
    form: str = "{}"
    letter: bool = False


@dataclass(frozen=True)
class Template:
    """A question and its query over the same slots.

    `question` is a format, with fields such as `{t0}`, `{c1}` and `{v0}`, and `{c1s}` for a plural. In `query`, each
    table, column and literal is the number of its slot, and FROM has no ON. `references` are (child, parent) tables.
    """

    question: str
    query: Query
    tables: int
    columns: tuple[ColumnSlot, ...]
    values: tuple[ValueSlot, ...]
    references: tuple[tuple[int, int], ...]


class Slots:
    """The tables, columns and literals of some queries over one database, in the order of their first use."""

    def __init__(self, queries: Sequence[Query], profile: Profile) -> None:
        self.profile, self.schema = profile, profile.schema
        self.blocks = blocks = [block for query in queries for block in tree.blocks(query)]
        self.columns = list(dict.fromkeys(column.id for block in blocks for column in tree.columns(block)))
        self.tables = list(dict.fromkeys(source.table for block in blocks for source in block.tables))
        tests = (test for block in blocks for test in tree.comparisons(block))
        self.literals = {value.value: test for test in tests for value in test.operands if isinstance(value, Value)}
        """Each with a comparison that has it."""

    @property
    def beyond_templates(self) -> bool:
        """No template can hold a self-join, or what Spider's SQL lacks."""
        self_join = any(len({source.table for source in block.tables}) < len(block.tables) for block in self.blocks)
        return self_join or any(block != tree.narrowed(block) for block in self.blocks)

    def is_bridge(self, table: int) -> bool:
        """Whether a table only ever links two others, so that joining those would bring it back."""

        def joins(block: Query) -> int:
            keys = ({self.schema.columns[c.id].table for pair in source.on for c in pair} for source in block.tables)
            return sum(table in ends for ends in keys)

        if any(self.schema.columns[column].table == table for column in self.columns):
            return False
        return all(joins(block) > 1 for block in self.blocks if table in {source.table for source in block.tables})

    def template(self, query: Query, tables: list[int], question: str = "") -> Template:
        """That of one of the queries. Only `tables` get slots, and they must include those of all the columns."""
        schema, columns = self.schema, self.columns
        references = ((a, b) for a, b in table_references(schema) if {a, b} <= {*tables})
        return Template(
            question,
            _numbered(query, tables, columns, list(self.literals)),
            len(tables),
            tuple(_column_slot(column, _role(column, self.blocks, self.profile), tables, schema) for column in columns),
            tuple(_value_slot(literal, test, columns) for literal, test in self.literals.items()),
            tuple(sorted((tables.index(a), tables.index(b)) for a, b in references)),
        )


def table_references(schema: Schema) -> set[tuple[int, int]]:
    """The (child, parent) pairs of different tables that a key joins."""
    pairs = ((schema.columns[child].table, schema.columns[parent].table) for child, parent in schema.key_pairs)
    return {(child, parent) for child, parent in pairs if child != parent}


def parent_tables(column: int, schema: Schema) -> list[int]:
    """The tables that a column refers to."""
    return [schema.columns[parent].table for child, parent in schema.key_pairs if child == column]


def identifies(column: int, schema: Schema) -> bool:
    """Whether a column is its table's whole primary key."""
    return schema.primary_key(schema.columns[column].table) == [column]


def role_of(column: int, profile: Profile) -> SlotRole | None:
    """The role of the slots that a column can fill."""
    role = profile.roles[column]
    return None if role == "other" else "text" if role == "category" else role


def _column_slot(column: int, role: SlotRole, tables: list[int], schema: Schema) -> ColumnSlot:
    table = tables.index(schema.columns[column].table)
    if role != "key":
        return ColumnSlot(table, role)
    parents = (tables.index(parent) for parent in parent_tables(column, schema) if parent in tables)
    return ColumnSlot(table, role, identifies(column, schema), next(parents, None))


def _value_slot(literal: str | float, test: Comparison, columns: list[int]) -> ValueSlot:
    if test.item.column is None or test.item.aggregate == "count":
        return ValueSlot(None)
    column, text = columns.index(test.item.column.id), str(literal)
    if "like" not in test.operator:
        return ValueSlot(column)
    return ValueSlot(column, "%" * text.startswith("%") + "{}" + "%" * text.endswith("%"), len(text.strip("%")) == 1)


def _role(column: int, blocks: list[Query], profile: Profile) -> SlotRole:
    """Its own role, unless the query computes with it and it is stored as something else than a number."""

    def computed(block: Query) -> Iterator[Item]:
        tests = list(tree.comparisons(block))
        yield from (
            test.item for test in tests if test.operator in tree.INEQUALITIES and test.item.aggregate != "count"
        )
        items = (*block.select, *(test.item for test in tests), *(key.item for key in block.order_by))
        yield from (item for item in items if item.aggregate in ("sum", "avg") or item.arithmetic)

    role = role_of(column, profile) or "text"
    in_sums = any(item.column == ColumnRef(column) for block in blocks for item in computed(block))
    return "number" if in_sums and role != "date" else role


def _numbered(query: Query, tables: list[int], columns: list[int], literals: list[str | int | float]) -> Query:
    def comparison(old: Comparison) -> Comparison:
        operands = (Value(literals.index(o.value)) if isinstance(o, Value) else o for o in old.operands)
        return replace(old, operands=tuple(operands))

    def block(old: Query) -> Query:
        new = tree.map_comparisons(tree.map_columns(old, lambda c: ColumnRef(columns.index(c.id))), comparison)
        return replace(new, tables=tuple(Source(tables.index(s.table)) for s in old.tables if s.table in tables))

    return tree.map_blocks(query, block)
