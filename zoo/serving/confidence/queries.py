"""The confidence features of a query: how much of its question it accounts for."""

from collections.abc import Iterator, Sequence

from zoo.data.core.examples import ConfidenceFeatures
from zoo.data.sql.examples import SQLPrediction
from zoo.serving.chat import Context
from zoo.serving.confidence.calibration import DECLINED, EVEN, SCREENED, log_odds
from zoo.serving.confidence.screen import SURELY, Language, blanked, unanswerable
from zoo.sql import tree
from zoo.sql.database import Database
from zoo.sql.execution import Result
from zoo.sql.repeats import crossed_figures, repeated_figures
from zoo.sql.stored_numbers import doubts_about
from zoo.sql.tree import Query, Value
from zoo.sql.values import equalities, parse_number
from zoo.text.meaning import respellings
from zoo.text.measures import MEASURE, differs_from
from zoo.text.words import STOP_WORDS, keys_of, split_words, word_key

UNANSWERABLE = (
    "The question seems to be about something else than this data, or to need SQL that the model cannot write."
)


def seems_unanswerable(context: Context, language: Language, cells: Sequence[str] = ()) -> float:
    """From 0 to 1, by the latest question's words and the `cells` that it spells."""
    words = database_words(context.utterances[-1], context.database, cells)
    return unanswerable(words, context.previous is not None, language)


def database_words(question: str, database: Database, cells: Sequence[str]) -> list[str]:
    """The question as the screen reads it."""
    return blanked(question, keys_of(" ".join(item.label for item in database.schema.items)), keys_of(" ".join(cells)))


def query_features(
    answer: SQLPrediction, context: Context, language: Language, result: Result | None
) -> ConfidenceFeatures:
    """The answer's `confidence` and `grounds` are still the model's own. If it ran out of time it has no `result`."""
    query, database, question = answer.query, context.database, context.utterances[-1]
    assert query is not None
    literals = list(_literals(query, database))
    names = keys_of(" ".join(item.label for item in database.schema.items))
    used = keys_of(" ".join([*_used_labels(query, database), *(text for text, _ in literals)]))
    words = [word.text for word in split_words(question) if word.text.lower() not in STOP_WORDS]
    numbers = {parse_number(word) for word in words if word[-1].isdigit()} - {None}
    taken = {parse_number(word.text) for text, _ in literals for word in split_words(text)}
    screened = seems_unanswerable(context, language, [text for text, held in literals if held is not False])
    signs = {
        "earlier_doubt": max(-log_odds(context.chance), 0.0),
        "follows": float(context.previous is not None),
        "unchanged": float(query == context.previous),
        "conditions": float(sum(1 for _ in tree.all_comparisons(query))),
        SCREENED: screened,
        "names_left": float(min(len(set(map(word_key, words)) & names - used), 3)),
        "unused_numbers": float(bool(numbers - taken - {block.limit for block in tree.blocks(query)})),
        "absent_value": float(any(held is False for _, held in literals)),
        "no_rows": float(result is not None and not (result.rows or result.truncated) and database.has_rows),
    } | dict(answer.grounds.signs)
    gaps = result is not None and any(None in row for row in result.rows)
    about_data = *doubts_about(query, database, gaps), *_other_spellings(query, database), *_repeats(query, database)
    declined = signs[DECLINED] > EVEN if DECLINED in signs else screened > SURELY
    objections = [UNANSWERABLE] * declined + [*about_data, *_extreme_names(query, database)]
    objections += _other_units(question, query, database)
    return ConfidenceFeatures(answer.confidence, tuple(signs.items()), " ".join(objections) or None)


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


def _extreme_names(query: Query, database: Database) -> Iterator[str]:
    """A model that cannot sort answers "which is the tallest" so."""
    for item in (item for block in tree.blocks(query) for item in block.select):
        cells = database.cells(item.column.id) if item.column and item.aggregate in ("max", "min") else ()
        if item.column and cells and not any(map(str.isdigit, "".join(cells))) and not database.numbers(item.column.id):
            yield f"It picks from {database.schema.full_name(item.column.id)} by the alphabet."


def _other_units(question: str, query: Query, database: Database) -> Iterator[str]:
    for match in MEASURE.finditer(question):
        for test in tree.all_comparisons(query):
            values = [operand.value for operand in test.operands if isinstance(operand, Value)]
            if test.item.column and test.item.is_column and parse_number(match[1]) in values:
                column = database.schema.columns[test.item.column.id]
                if differs_from(match[2], column.label):
                    yield f"It compares {match[0]} with {column.name}, which has another unit. Give it in that one."


def _used_labels(query: Query, database: Database) -> Iterator[str]:
    for block in tree.blocks(query):
        yield from (database.schema.tables[source.table].label for source in block.tables)
        yield from (database.schema.columns[column.id].label for column in tree.columns(block))


def _literals(query: Query, database: Database) -> Iterator[tuple[str, bool | None]]:
    """Each literal as it was typed, and whether its column holds it. Only an equal text can be looked up."""
    for comparison in tree.all_comparisons(query):
        column = comparison.item.column
        for value in (operand for operand in comparison.operands if isinstance(operand, Value)):
            text, held = str(value.typed or value.value), None
            if column and database.has_rows and isinstance(value.value, str) and comparison.operator in ("=", "!="):
                held = value.value in database.cells(column.id) or bool(database.cells_like(column.id, value.value))
            yield text, held
