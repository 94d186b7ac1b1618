"""More questions from one: the same wording about other columns and values of its own table."""

import random
from functools import lru_cache, partial

from zoo.models.sql.sqar.labels import locate
from zoo.models.sql.sqar.reading import Question
from zoo.sql.database import Database
from zoo.sql.patterns import EQUALS, Filter, Form
from zoo.sql.values import literal

COLUMN_SHARE = 0.6
UNSEEN_SHARE = 0.25
"""The share of compared numbers that are moved off their cell. WikiSQL's are nearly all cells, but users' are not."""
MAX_VALUE = 40


def swapped(question: Question, form: Form, rng: random.Random) -> tuple[str, Form]:
    """A new question and its query. A column is replaced only where the question names it, and by one of its kind."""
    database, described = question.database, question.database.schema.columns
    spans = locate(question, form) or []
    used = [form.column, *(each.column for each in form.filters)]
    edits: list[tuple[list[int], str]] = []
    values = partial(_values, database)
    free = [(c, span) for c in dict.fromkeys(used) if (span := _named_once(question, c, spans, used))]
    free = [each for each in free if rng.random() < COLUMN_SHARE and values(each[0])]
    pool = [c for c in question.columns if (c not in used or c in dict(free)) and described[c].label and values(c)]
    rng.shuffle(pool)
    replacement = {}
    for column, span in free:
        new = replacement[column] = next(c for c in pool if described[c].kind == described[column].kind)
        pool.remove(new)
        name = described[new].label
        edits.append((span, name.title() if question.cut(*span)[0].isupper() else name))
    filters = []
    for old, span in zip(form.filters, spans, strict=True):
        column = replacement.get(old.column, old.column)
        kind, was = described[column].kind, question.cut(*span)
        text = rng.choice(values(column) or [was])
        if old.operator != EQUALS and text.isdecimal() and rng.random() < UNSEEN_SHARE:
            text = str(int(text) + rng.randint(1, 9))
        text = text.lower() if was.islower() else text
        edits.append((span, text))
        filters.append(Filter(column, old.operator, literal(text, kind)))
    text = question.text
    for (first, last), new_text in sorted(edits, reverse=True):
        text = text[: question.offsets[first][0]] + new_text + text[question.offsets[last][1] :]
    return text, Form(replacement.get(form.column, form.column), form.aggregate, tuple(filters))


@lru_cache(maxsize=256)
def _values(database: Database, column: int) -> list[str]:
    cells = database.numbers(column) if database.schema.columns[column].kind == "number" else database.cells(column)
    return [text for cell in cells if (text := str(cell).strip()) and len(text) <= MAX_VALUE]


def _named_once(question: Question, column: int, values: list[list[int]], used: list[int]) -> list[int] | None:
    """The one place that names a column, if it is no part of a value or of another used column's name."""
    whole = [(question.columns[c], [first, last]) for first, last, c, flag in question.reading.mentions if flag]
    own = [span for c, span in whole if c == column]
    others = [*values, *(span for c, span in whole if c != column and c in used)]
    return own[0] if len(own) == 1 and not any(own[0][0] <= b and a <= own[0][1] for a, b in others) else None
