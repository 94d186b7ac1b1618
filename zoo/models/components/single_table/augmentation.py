"""Data augmentation: a question's wording, about other columns and values of its own table."""

import random
from dataclasses import replace
from functools import lru_cache, partial

from zoo.models.components.single_table.labels import locate_values
from zoo.models.components.single_table.linking import TableQuestion, overlaps
from zoo.sql.database import Database
from zoo.sql.patterns import EQUALS, HEADS, Filter, Form
from zoo.sql.values import literal

COLUMN_SHARE = 0.6
"""The share of named columns that are replaced."""
UNSEEN_SHARE = 0.25
"""The share of compared numbers that are moved off their cell. WikiSQL's are nearly all cells, but users' are not."""
MAX_VALUE_LENGTH = 40


def swap_columns_and_values(question: TableQuestion, form: Form, rng: random.Random) -> tuple[str, Form]:
    """A new question and its query. A column is replaced only where the question names it, and by one of its kind."""
    database, described = question.database, question.database.schema.columns
    spans = locate_values(question, form) or []
    used = [form.column] * (not HEADS[form.head].star) + ([] if form.key is None else [form.key])
    used += [condition.column for condition in form.filters]
    edits: list[tuple[list[int], str]] = []
    values = partial(_values, database)
    free = [(c, span) for c in dict.fromkeys(used) if (span := _named_once(question, c, spans, used))]
    free = [(c, span) for c, span in free if rng.random() < COLUMN_SHARE and values(c)]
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
    selected = form.column if HEADS[form.head].star else replacement.get(form.column, form.column)
    key = None if form.key is None else replacement.get(form.key, form.key)
    return text, replace(form, column=selected, filters=tuple(filters), key=key)


@lru_cache(maxsize=256)
def _values(database: Database, column: int) -> list[str]:
    cells = database.numbers(column) if database.schema.columns[column].kind == "number" else database.cells(column)
    return [text for cell in cells if (text := str(cell).strip()) and len(text) <= MAX_VALUE_LENGTH]


def _named_once(question: TableQuestion, column: int, values: list[list[int]], used: list[int]) -> list[int] | None:
    """The one place that names a column, if it is no part of a value or of another used column's name."""
    whole = [(question.columns[c], [first, last]) for first, last, c, flag in question.linked.mentions if flag]
    spans = [span for c, span in whole if c == column]
    others = [*values, *(span for c, span in whole if c != column and c in used)]
    return spans[0] if len(spans) == 1 and not overlaps(spans[0], others) else None
