"""From a gold query to the pieces and columns that a model must point at."""

import re
from dataclasses import dataclass, replace

from zoo.data.sql.examples import Conversation
from zoo.models.components.single_table.linking import LinkedInput, TableQuestion, covering, numbers_in, overlaps
from zoo.sql.patterns import PATTERNS, Form, form_of
from zoo.sql.tree import ColumnRef, Item, Value
from zoo.text.words import split_words

PATTERN_IDS = {pattern: index for index, pattern in enumerate(PATTERNS)}


@dataclass(frozen=True)
class LabelledQuestion:
    """A training question. A condition is [operator, first piece, last piece, column], and they are sorted so."""

    key: str
    linked: LinkedInput
    pattern: int
    column: int
    conditions: list[list[int]]


def gold_form(example: Conversation) -> Form | None:
    """The first turn's query, if the language has it. COUNT(*) is taken as the count of the table's first column."""
    schema = example.database.schema
    query = example.turns[0].gold(schema)
    if query and query.tables and query.select == (Item(None, "count"),):
        query = replace(query, select=(Item(ColumnRef(schema.columns_of(query.tables[0].table)[0]), "count"),))
    form = form_of(query, schema)
    return form if form and len({condition.column for condition in form.filters}) == len(form.filters) else None


def locate_values(question: TableQuestion, form: Form) -> list[list[int]] | None:
    """The first and last piece of each condition's value, or None if the question does not spell one.

    Of several places, the first is taken that is whole words, is no other value, and names no header.
    """
    words = split_words(question.text)
    starts, ends = {word.start for word in words}, {word.end for word in words}
    named = [link[:2] for link in question.linked.mentions if link[3]]
    found: dict[int, list[int]] = {}
    for number, condition in sorted(enumerate(form.filters), key=lambda pair: -len(_spelling(pair[1].value))):
        places = [m.span() for m in re.finditer(re.escape(_spelling(condition.value)), question.text, re.IGNORECASE)]
        places += [place for place, value in numbers_in(question.text) if value == condition.value.value]
        ranked = [
            (start not in starts or end not in ends, overlaps(span, list(found.values())), overlaps(span, named), span)
            for start, end in places
            if (span := covering(question.offsets, start, end))
        ]
        if not ranked:
            return None
        found[number] = min(ranked)[-1]
    return [found[number] for number in range(len(form.filters))]


def _spelling(value: Value) -> str:
    """A gold value as its question should have it."""
    return value.typed or str(value.value)


def label(key: str, question: TableQuestion, form: Form) -> LabelledQuestion | None:
    """A question with its targets, or None if it does not spell its values."""
    spans, place = locate_values(question, form), question.columns.index
    if spans is None:
        return None
    conditions = [[f.operator, *span, place(f.column)] for f, span in zip(form.filters, spans, strict=True)]
    return LabelledQuestion(key, question.linked, PATTERN_IDS[form.pattern], place(form.column), sorted(conditions))
