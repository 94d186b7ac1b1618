"""Tables, columns and keys. A table's or a column's id is its position in the schema."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

Kind = Literal["text", "number", "time", "boolean", "other"]

_PART = re.compile(r'"((?:[^"]|"")*)"|([^.]+)')


@dataclass(frozen=True)
class Table:
    """`name` is the identifier, and `label` the same in plain words. CREATE TABLE may put it in a `namespace`.

    `doubt` says why a figure over its rows may be wrong, where reading its file left that open.
    """

    name: str
    label: str
    namespace: str = field(default="", repr=False)
    doubt: str = field(default="", repr=False)
    view: bool = field(default=False, repr=False)

    @property
    def is_internal(self) -> bool:
        """Whether it is one of SQLite's own, which Spider's schemas list and which cannot be created."""
        return self.name.startswith("sqlite_")


@dataclass(frozen=True)
class Column:
    """`name` is the identifier, and `label` the same in plain words. `unit` is the sign that its file wrote.

    `doubt` says why computing with it may mislead, where reading its file left that open.
    """

    table: int
    name: str
    label: str
    kind: Kind
    primary: bool = False
    unit: str = field(default="", repr=False)
    doubt: str = field(default="", repr=False)


@dataclass(frozen=True)
class ForeignKey:
    """(child column, parent column) pairs between two tables; several for a composite key."""

    pairs: tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Schema:
    """What a database holds, without its rows. `unquoted` has the names that CREATE TABLE wrote without quotes."""

    tables: tuple[Table, ...]
    columns: tuple[Column, ...]
    foreign_keys: tuple[ForeignKey, ...] = ()
    unquoted: frozenset[str] = field(default=frozenset(), repr=False)

    def find_table(self, name: str) -> int | None:
        """The id of the table with this name, in any ASCII letter case."""
        return self._table_ids.get(_folded(name))

    def find_column(self, table: int, name: str) -> int | None:
        """The id of the table's column with this name, in any ASCII letter case."""
        return self._column_ids.get((table, _folded(name)))

    def columns_of(self, table: int) -> list[int]:
        """The ids of a table's columns."""
        return list(self._columns_of[table])

    def primary_key(self, table: int) -> list[int]:
        """The ids of the columns of a table's primary key."""
        return [column for column in self._columns_of[table] if self.columns[column].primary]

    def full_name(self, column: int) -> str:
        """A column's name after its table's, for a message."""
        return f"{self.tables[self.columns[column].table].name}.{self.columns[column].name}"

    def only(self, table: int) -> "Schema":
        """One table, with the keys by which it refers to itself."""
        new = {column: place for place, column in enumerate(self.columns_of(table))}
        inner = (key for key in self.foreign_keys if set(key.pairs[0]) <= new.keys())
        keys = tuple(ForeignKey(tuple((new[child], new[parent]) for child, parent in key.pairs)) for key in inner)
        return Schema((self.tables[table],), tuple(replace(self.columns[c], table=0) for c in new), keys, self.unquoted)

    @property
    def items(self) -> tuple[Table | Column, ...]:
        """The tables, then the columns."""
        return (*self.tables, *self.columns)

    @cached_property
    def key_pairs(self) -> tuple[tuple[int, int], ...]:
        """The (child column, parent column) pairs of all foreign keys, in declared order."""
        return tuple(pair for key in self.foreign_keys for pair in key.pairs)

    @cached_property
    def keys(self) -> frozenset[int]:
        """The columns that are in a primary key or refer to another column."""
        primary = {index for index, column in enumerate(self.columns) if column.primary}
        return frozenset(primary | {child for child, _ in self.key_pairs})

    @cached_property
    def _columns_of(self) -> list[list[int]]:
        by_table: list[list[int]] = [[] for _ in self.tables]
        for index, column in enumerate(self.columns):
            by_table[column.table].append(index)
        return by_table

    @cached_property
    def _table_ids(self) -> dict[bytes, int]:
        return {_folded(table.name): index for index, table in enumerate(self.tables)}

    @cached_property
    def _column_ids(self) -> dict[tuple[int, bytes], int]:
        return {(column.table, _folded(column.name)): index for index, column in enumerate(self.columns)}


def quote(identifier: str) -> str:
    """An identifier in SQL's double quotes."""
    return '"' + identifier.replace('"', '""') + '"'


def _folded(name: str) -> bytes:
    """SQLite ignores the case of ASCII letters only."""
    return name.encode(errors="replace").lower()


def own_name(table: Table) -> str:
    """A table's name in its own engine, without the namespace that tells it from others here."""
    return table.name.removeprefix(f"{table.namespace}.") if table.namespace else table.name


def qualifiers(table: Table) -> list[str]:
    """The parts of a table's namespace: its schema, after its database if a dump has several."""
    return [quoted.replace('""', '"') or bare for quoted, bare in _PART.findall(table.namespace)]
