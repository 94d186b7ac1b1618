"""What a database offers to talk about: the role of each column, sample values, and routes between tables."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from zoo.errors import QueryError
from zoo.sql.database import Database
from zoo.sql.schema import quote
from zoo.text.english import singular

SAMPLE_ROWS = 200
SECONDS = 0.5
MAX_VALUE_LENGTH = 40

Cell = str | int | float
Role = Literal["key", "number", "date", "category", "text", "other"]

_IDENTIFIER = re.compile(r"(.* )?id")
_CODE = re.compile(r"(.* )?(code|zip|postcode|phone|fax|ssn|isbn)|.+ (number|no|num)")
_YEAR = re.compile(r"(?!.* per )(.* )?(year|founded|opened|built)( .*)?")
_CATEGORY = re.compile(r"(.* )?(category|city|colou?r|country|gender|genre|kind|nationality|region|state|status|type)")


@dataclass(frozen=True)
class Link:
    """One step along a foreign key. `pairs` holds (column of the table left, column of `table`)."""

    table: int
    pairs: tuple[tuple[int, int], ...]
    to_many: bool

    @property
    def far_columns(self) -> list[int]:
        """The columns of `table` that the join matches, and which therefore say nothing new."""
        return [far for _, far in self.pairs]


Route = tuple[Link, ...]


class Profile:
    """A database's columns by role, from the first rows of each table."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self.schema = schema = database.schema
        self.values: dict[int, list[Cell]] = {}
        self.roles: dict[int, Role] = {}
        self.empty: set[int] = set()
        self._columns = [schema.columns_of(table) for table in range(len(schema.tables))]
        with database.connected():
            for table in range(len(schema.tables)):
                self._sample(table)
        usable = [t for t, table in enumerate(schema.tables) if self._columns[t] and not table.is_internal]
        self.tables = [table for table in usable if table not in self.empty] or usable
        self._links = self._find_links()

    def columns(self, table: int, *roles: Role) -> list[int]:
        """A table's columns that have one of the roles."""
        return [column for column in self._columns[table] if self.roles[column] in roles]

    def name_column(self, table: int) -> int | None:
        """The column by which people know a table's rows."""
        noun = re.escape(singular(self.schema.tables[table].label))
        for pattern in (f"({noun} )?(name|title)", noun, "(full|last) name|surname", ".*(name|title)"):
            for column in self.columns(table, "text", "category"):
                if re.fullmatch(pattern, self.schema.columns[column].label):
                    return column
        return None

    def links(self, table: int) -> list[Link]:
        """The steps to neighbouring tables."""
        return self._links[table]

    def routes(self, table: int) -> list[Route]:
        """The ways to other tables in one or two steps, less those that leave a choice of way or lead to a sibling."""
        near = {table} | {link.table for link in self.links(table)}
        far: dict[int, list[Route]] = defaultdict(list)
        for first in self.links(table):
            for second in self.links(first.table):
                if second.table not in near and not second.to_many:
                    far[second.table].append((first, second))
        return [(link,) for link in self.links(table)] + [ways[0] for ways in far.values() if len(ways) == 1]

    def rows(self, sql: str, count: int) -> list[tuple[Any, ...]] | None:
        """A query's first rows, or None if it fails or is slow."""
        try:
            return self.database.run(sql, seconds=SECONDS, max_rows=count).rows
        except QueryError:
            return None

    def _sample(self, table: int) -> None:
        columns = self._columns[table]
        names = [quote(self.schema.columns[column].name) for column in columns]
        short = ", ".join(f"CASE WHEN length({name}) <= {MAX_VALUE_LENGTH} THEN {name} END" for name in names)
        sql = f"SELECT {short} FROM {quote(self.schema.tables[table].name)}"
        rows = (self.rows(sql, SAMPLE_ROWS) if self.database.has_rows else None) or []
        if not rows:
            self.empty.add(table)
        for place, column in enumerate(columns):
            cells = [row[place] for row in rows if row[place] not in (None, "")]
            self.values[column] = sayable(cells)
            self.roles[column] = self._role(column, cells)

    def _role(self, column: int, cells: list[Any]) -> Role:
        declared = self.schema.columns[column]
        numeric = all(isinstance(cell, int | float) for cell in cells) and (bool(cells) or declared.kind == "number")
        distinct = set(cells)
        if _IDENTIFIER.fullmatch(declared.label) or (column in self.schema.keys and (numeric or not declared.primary)):
            return "key"
        if any(isinstance(cell, bytes) for cell in cells) or (declared.kind == "other" and not cells):
            return "other"
        if declared.kind == "time" or (numeric and _YEAR.fullmatch(declared.label)):
            return "date"
        if declared.kind == "boolean" or (len(cells) > 3 and distinct == {0, 1}):
            return "category"
        if numeric and not _CODE.fullmatch(declared.label):
            return "number"
        repeats = bool(cells) and len(distinct) <= 0.7 * len(cells) and not declared.label.endswith("name")
        return "category" if not declared.primary and (repeats or _CATEGORY.fullmatch(declared.label)) else "text"

    def _find_links(self) -> dict[int, list[Link]]:
        between: dict[tuple[int, int], list[Link]] = defaultdict(list)
        for key in dict.fromkeys(self.schema.foreign_keys):
            child, parent = (self.schema.columns[column].table for column in key.pairs[0])
            between[child, parent].append(Link(parent, key.pairs, to_many=False))
            between[parent, child].append(Link(child, tuple((b, a) for a, b in key.pairs), to_many=True))
        links: dict[int, list[Link]] = defaultdict(list)
        for (start, end), found in between.items():
            # With two keys between the same tables, naming a table would not say which join is meant.
            if len(found) == 1 and end in self.tables:
                links[start] += found
        return links


def sayable(cells: Iterable[Any]) -> list[Cell]:
    """The distinct cells that a person could type into a question, in their first order."""
    found: list[Cell] = []
    for cell in dict.fromkeys(cells):
        if isinstance(cell, str):
            tidy = cell == " ".join(cell.split()) and cell.isprintable() and '"' not in cell
            if tidy and len(cell) <= MAX_VALUE_LENGTH and any(letter.isalnum() for letter in cell):
                found.append(cell)
        elif isinstance(cell, int | float) and math.isfinite(cell) and abs(cell) < 1e12 and round(cell, 3) == cell:
            found.append(int(cell) if cell == int(cell) else cell)
    return found
