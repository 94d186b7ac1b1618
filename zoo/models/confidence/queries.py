"""The grounds for trusting a query: how much of its question it accounts for."""

from collections.abc import Iterable, Iterator

from zoo.data.grounds import Grounds
from zoo.models.confidence.calibration import log_odds
from zoo.models.confidence.wording import BEYOND_ALL, Beyond, keys_of, objection_to, share, subject_of
from zoo.sql import tree
from zoo.sql.database import Database
from zoo.sql.tree import Query, Value
from zoo.sql.values import parse_number
from zoo.sql.words import split_words

OFF_TOPIC = "No word of the question names a table, a column or a cell."

BEYOND_SQL = (
    *BEYOND_ALL,
    Beyond(
        r"^(please\ )?(delete|insert|update|truncate|erase|(create|drop)\ (\w+\ ){0,3}table)\b", "changes to the data"
    ),
    Beyond(
        r"""(?<!\d\ )\b(?P<word>percent(age)?|proportion|fraction|share|ratio)\ (of|change|increase|decrease)\b
        | \b(growth\ rate|year[-\ ]o(ver|n)[-\ ]year|month[-\ ]o(ver|n)[-\ ]month)\b""",
        "a ratio of two results",
    ),
    Beyond(r"\b(?P<word>cumulative|running(?=\ total)|(moving|rolling)(?=\ average))\b", "a running figure"),
    Beyond(
        r"\b(per|by|each|every|which|what)\ (?P<word>month|week|quarter|weekday|hour)\b",
        "a part of a date",
    ),
    Beyond(
        r"""\b(today|yesterday|tomorrow | (day|week|month|year)s?\ ago | (this|next)\ year
        | (this|next|past|(?<!the\ )last)\ (\d+\ )?(day|week|month|quarter)s? | (?<!the\ )last\ year)\b""",
        "a time from now",
    ),
    Beyond(r"\b(second|third|2nd|3rd)[-\ ](most|least|best|worst|\w+est)\b", "a place other than the first"),
)


def query_grounds(
    question: str,
    query: Query,
    database: Database,
    limits: Iterable[Beyond],
    *,
    chances: tuple[float, float],
    empty: bool,
) -> Grounds:
    """`chances` are the probabilities that the model gave this query and the one before it."""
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
        "no_rows": float(empty and database.has_rows),
    }
    unrelated = subject and not subject & (names | found)
    objection = objection_to(question, limits, names | found) or (OFF_TOPIC if unrelated else None)
    return Grounds(chances[0], tuple(signs.items()), objection)


def _used_labels(query: Query, database: Database) -> Iterator[str]:
    for block in tree.blocks(query):
        yield from (database.schema.tables[source.table].label for source in block.tables)
        yield from (database.schema.columns[column.id].label for column in tree.columns(block))


def _literals(query: Query, database: Database) -> Iterator[tuple[str, bool | None]]:
    """Each literal as it was typed, and whether its column holds it. Only an equal text can be looked up."""
    for comparison in (each for block in tree.blocks(query) for each in tree.comparisons(block)):
        column = comparison.item.column
        for value in (operand for operand in comparison.operands if isinstance(operand, Value)):
            text, held = str(value.typed or value.value), None
            if column and database.has_rows and isinstance(value.value, str) and comparison.operator in ("=", "!="):
                held = value.value in database.cells(column.id) or bool(database.cells_like(column.id, value.value))
            yield text, held
