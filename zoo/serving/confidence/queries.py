"""The confidence features of a query: how much of its question it accounts for."""

from collections.abc import Iterable, Iterator

from zoo.data.core.examples import ConfidenceFeatures
from zoo.serving.confidence.calibration import log_odds
from zoo.serving.confidence.wording import Beyond, is_unrelated, keys_of, objection_to, share, subject_of
from zoo.sql import tree
from zoo.sql.database import Database
from zoo.sql.execution import Result
from zoo.sql.repeats import crossed_figures, repeated_figures
from zoo.sql.stored_numbers import doubts_about
from zoo.sql.tree import Query, Value
from zoo.sql.values import equalities, parse_number
from zoo.text.meaning import respellings
from zoo.text.words import split_words

OFF_TOPIC = "The question hardly names any table, column or cell."
DECLINED = "declined"
"""The sign that a model adds if it has learned which questions it has no query for: the chance that this is one."""
UNANSWERABLE = (
    "The question seems to be about something else than this data, or to need SQL that the model cannot write."
)


def query_features(
    question: str,
    query: Query,
    database: Database,
    limits: Iterable[Beyond],
    *,
    chances: tuple[float, float],
    result: Result | None,
) -> ConfidenceFeatures:
    """`chances` are the probabilities that the model gave this query and the one before it.

    A query that ran out of time has no `result`.
    """
    schema = database.schema
    names = keys_of(" ".join(item.label for item in schema.items))
    used = keys_of(" ".join(_used_labels(query, database)))
    literals = list(_literals(query, database))
    spelled = keys_of(" ".join(text for text, _ in literals))
    found = keys_of(" ".join(text for text, held in literals if held))
    unchecked = keys_of(" ".join(text for text, held in literals if held is None))
    subject = subject_of(question) - (unchecked - names)
    numbers = {parse_number(word.text) for word in split_words(question) if word.text[-1].isdigit()} - {None}
    taken = {parse_number(word.text) for text, _ in literals for word in split_words(text)}
    signs = {
        "earlier_doubt": max(-log_odds(chances[1]), 0.0),
        "unknown_words": share(subject - names - spelled, subject),
        "unused_names": share((subject & names) - used - spelled, subject),
        "unused_numbers": float(bool(numbers - taken - {block.limit for block in tree.blocks(query)})),
        "absent_value": float(any(held is False for _, held in literals)),
        "no_rows": float(result is not None and not (result.rows or result.truncated) and database.has_rows),
    }
    gaps = result is not None and any(None in row for row in result.rows)
    about_data = *doubts_about(query, database, gaps), *_other_spellings(query, database), *_repeats(query, database)
    objections = " ".join(filter(None, [objection_to(question, limits, names | found), *about_data]))
    objection = objections or (OFF_TOPIC if is_unrelated(subject, names | found) else None)
    return ConfidenceFeatures(chances[0], tuple(signs.items()), objection)


def _repeats(query: Query, database: Database) -> Iterator[str]:
    if any(crossed_figures(query, database)):
        yield "It counts the rows of a join that multiplies them."
    for column, prevented in repeated_figures(query, database):
        how = "once for each of its rows, however many partners" if prevented else "again for each partner"
        yield f"It takes {database.schema.full_name(column)} {how} a row has in the join."


def _other_spellings(query: Query, database: Database) -> Iterator[str]:
    for column, text in equalities(query):
        if others := [cell for cell in respellings(text, database.cells(column)) if cell != text]:
            yield f"{database.schema.full_name(column)} also has {others[0]!r}, which is not taken for {text!r}."


def _used_labels(query: Query, database: Database) -> Iterator[str]:
    for block in tree.blocks(query):
        yield from (database.schema.tables[source.table].label for source in block.tables)
        yield from (database.schema.columns[column.id].label for column in tree.columns(block))


def _literals(query: Query, database: Database) -> Iterator[tuple[str, bool | None]]:
    """Each literal as it was typed, and whether its column holds it. Only an equal text can be looked up."""
    for comparison in (test for block in tree.blocks(query) for test in tree.comparisons(block)):
        column = comparison.item.column
        for value in (operand for operand in comparison.operands if isinstance(operand, Value)):
            text, held = str(value.typed or value.value), None
            if column and database.has_rows and isinstance(value.value, str) and comparison.operator in ("=", "!="):
                held = value.value in database.cells(column.id) or bool(database.cells_like(column.id, value.value))
            yield text, held
