"""From a gold query to the pieces and columns that a model must point at."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from zoo.data.sql.examples import Conversation
from zoo.models.components.single_table.linking import LinkedInput, Span, TableQuestion, covering, numbers_in, overlaps
from zoo.sql.grammar.derivation import MAX_LIMIT
from zoo.sql.patterns import HEADS, WIDE_PATTERNS, Form, form_of
from zoo.sql.tree import ColumnRef, Comparison, Item, Query, Value
from zoo.sql.values import parse_number, typed_amount
from zoo.text.dates import iso_dates
from zoo.text.meaning import closest_cell, kindred
from zoo.text.words import split_words

PATTERN_IDS = {pattern: index for index, pattern in enumerate(WIDE_PATTERNS)}
NO_PATTERN = -1
"""That of a question which the language cannot answer."""
MAX_VALUE_WORDS = 7


@dataclass(frozen=True)
class LabelledQuestion:
    """A training question. A condition is [operator, first piece, last piece, column], and they are sorted so."""

    key: str
    linked: LinkedInput
    pattern: int
    column: int
    conditions: list[list[int]]
    further: list[int] = field(default_factory=list)
    """The key's column and the limit's piece, if the pattern has them."""


def gold_form(example: Conversation, wide: bool = False) -> Form | None:
    """The first turn's query, if the language has it. WikiSQL's takes COUNT(*) as the count of the first column."""
    schema = example.database.schema
    query = example.turns[0].gold(schema)
    if wide:
        return form_of(query and _as_pointed(query), schema, wide)
    if query and query.tables and query.select == (Item(None, "count"),):
        query = replace(query, select=(Item(ColumnRef(schema.columns_of(query.tables[0].table)[0]), "count"),))
    form = form_of(query, schema)
    return form if form and len({condition.column for condition in form.filters}) == len(form.filters) else None


def _as_pointed(query: Query) -> Query:
    """BETWEEN is two comparisons, and a date that is compared with a period means that period."""

    def pointed(test: Comparison) -> Iterator[Comparison]:
        if test.item.column and test.item.column.part != "days":
            test = replace(test, item=replace(test.item, column=replace(test.item.column, part=None)))
        if test.operator == "between":
            yield from (Comparison(test.item, ">=", test.operands[:1]), Comparison(test.item, "<=", test.operands[1:]))
        else:
            yield test

    return replace(query, where=tuple(tuple(new for old in tests for new in pointed(old)) for tests in query.where))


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
        places = places or list(_meaning(condition.value, question.text))
        ranked = [
            (start not in starts or end not in ends, overlaps(span, list(found.values())), overlaps(span, named), span)
            for start, end in places
            if (span := covering(question.offsets, start, end))
        ]
        if not ranked:
            return None
        found[number] = min(ranked)[-1]
    return [found[number] for number in range(len(form.filters))]


def _meaning(value: Value, text: str) -> Iterator[Span]:
    """Where a text has a value in other words, as "March 2018", "10k" or "French"."""
    words, gold = split_words(text), str(value.value)
    for place, first in enumerate(words):
        for last in words[place : place + MAX_VALUE_WORDS]:
            phrase = text[first.start : last.end]
            same = typed_amount(phrase) == value.value or gold in iso_dates(phrase)
            if same or closest_cell(phrase, [gold]) or gold.lower() in kindred(phrase):
                yield first.start, last.end


def _spelling(value: Value) -> str:
    """A gold value as its question should have it."""
    return value.typed or str(value.value)


def label(key: str, question: TableQuestion, form: Form) -> LabelledQuestion | None:
    """A question with its targets, or None if it does not spell its values."""
    spans, place = locate_values(question, form), question.columns.index
    if spans is None:
        return None
    conditions = [[f.operator, *span, place(f.column)] for f, span in zip(form.filters, spans, strict=True)]
    further = [] if form.key is None else [place(form.key)]
    if HEADS[form.head].limit == "typed":
        if not (pieces := [piece for piece, number in limits_in(question).items() if number == form.limit]):
            return None
        further.append(pieces[0])
    selected = 0 if HEADS[form.head].star else place(form.column)
    return LabelledQuestion(key, question.linked, PATTERN_IDS[form.pattern], selected, sorted(conditions), further)


def limits_in(question: TableQuestion) -> dict[int, int]:
    """The first piece of each word that could be a LIMIT, with its number."""
    words = ((covering(question.offsets, w.start, w.end), parse_number(w.text)) for w in split_words(question.text))
    return {span[0]: number for span, number in words if span and isinstance(number, int) and 0 < number <= MAX_LIMIT}
