"""Execution guidance: candidates that find nothing in the table go to the back."""

from zoo.data.sql.examples import SQLPrediction
from zoo.errors import QueryError
from zoo.sql.database import Database
from zoo.sql.patterns import EQUALS, HEADS, NO_AGGREGATE, Form, form_of
from zoo.sql.printing import to_sql
from zoo.sql.tree import values
from zoo.sql.values import match_values
from zoo.text.dates import iso_dates


def execution_guided(candidates: list[SQLPrediction], database: Database) -> list[SQLPrediction]:
    """The candidates, rotated to start at the first that passes. They stay as they are if none does."""
    if not database.has_rows:
        return candidates
    first = next((place for place, candidate in enumerate(candidates) if _passes(candidate, database)), 0)
    return candidates[first:] + candidates[:first]


def _passes(candidate: SQLPrediction, database: Database) -> bool:
    """The query must return a row. An aggregate always does, so each of its equalities must hold in some row."""
    form = form_of(candidate.query, database.schema, wide=True)
    if form is None or HEADS[form.head].aggregate is None:
        return form is not None and _finds_a_row(form, database)
    equalities = (condition for condition in form.filters if condition.operator == EQUALS)
    return all(_finds_a_row(Form(form.column, NO_AGGREGATE, (f,)), database) for f in equalities)


def _finds_a_row(form: Form, database: Database) -> bool:
    query = match_values(typed := form.query(database.schema), database)
    for before, after in zip(values(typed), values(query), strict=True):
        text = str(before.value)
        if text.casefold() != str(after.value).casefold() and not iso_dates(text):
            return False  # A text that is only like a cell is more often a wrong span than the user's slip.
    try:
        return bool(database.run(to_sql(query, database.schema), max_rows=1).rows)
    except QueryError:
        return False
