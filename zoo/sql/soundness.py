"""Queries that run, but that the data's types and keys rule out, such as a sum of names."""

import re
from collections.abc import Iterator

from zoo.errors import QueryError
from zoo.sql import tree
from zoo.sql.database import Database
from zoo.sql.repeats import crossed_figures
from zoo.sql.stored_numbers import holds_iso_dates, is_date_difference, is_span, storage_of
from zoo.sql.tree import Query
from zoo.text.dates import CELLS_CHECKED, iso_dates
from zoo.text.numbers import MISSING

_AMOUNT = re.compile(r"\W*([^\W\d]{1,3}\W{0,2})?\d")


def check_soundness(query: Query, database: Database) -> None:
    """Raise QueryError if a query's result cannot mean anything."""
    for fault in _faults(query, database):
        raise QueryError(fault)


def _faults(query: Query, database: Database) -> Iterator[str]:
    name = database.schema.full_name
    for block in tree.blocks(query):
        for column in tree.columns(block):
            if column.part and not holds_iso_dates(database, column.id):
                yield f"It takes {name(column.id)} for dates, but they are not written like 2024-03-31."
        computed = (item for item in tree.items(block) if item.computes and not is_span(item, database))
        for term in (term for item in computed for term in item.terms):
            if term.aggregate == "count" or is_date_difference(term, database):
                continue
            for column in term.columns:
                if content := _instead_of_amounts(database, column.id):
                    yield f"It would compute with {name(column.id)}, which holds {content}."
    for item in crossed_figures(query, database):
        if item.aggregate != "count":
            yield f"It would add up {name(item.columns[0].id)} several times over, since a join repeats its rows."


def _instead_of_amounts(database: Database, column: int) -> str | None:
    """What a column holds, if that is plainly no amounts. A declared type is not trusted where there are rows."""
    if holds_iso_dates(database, column):
        return "dates"
    cells = [cell for cell in database.cells(column)[:CELLS_CHECKED] if cell.strip().lower() not in MISSING]
    if not cells or storage_of(database, column).numerals or database.numbers(column):
        return None
    if all(map(iso_dates, cells)):
        return "dates that are not written like 2024-03-31"
    return (
        None if 2 * sum(bool(_AMOUNT.match(cell)) for cell in cells) >= len(cells) else f"text such as {cells[0]!r:.40}"
    )
