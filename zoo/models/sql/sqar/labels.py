"""From a gold query to the pieces and columns that the grounder must point at."""

import re
from dataclasses import dataclass

from zoo.models.sql.sqar.filling import Filling, Slot, plan
from zoo.models.sql.sqar.reading import Question, Reading, covering, numbers_in
from zoo.sql.patterns import PATTERNS, Form
from zoo.sql.tree import Value
from zoo.text.words import split_words

_PATTERN_IDS = {pattern: index for index, pattern in enumerate(PATTERNS)}


@dataclass(frozen=True)
class Labelled:
    """A training question. A condition is [operator, first piece, last piece, column], and they are sorted so."""

    key: str
    reading: Reading
    pattern: int
    column: int
    conditions: list[list[int]]


def pattern_id(form: Form) -> int:
    """The position of a query's pattern among all."""
    return _PATTERN_IDS[form.pattern]


def locate(question: Question, form: Form) -> list[list[int]] | None:
    """The first and last piece of each condition's value, or None if the question does not spell one.

    Of several places, the first is taken that is whole words, is no other value, and names no header.
    """
    words = split_words(question.text)
    starts, ends = {word.start for word in words}, {word.end for word in words}
    named = [link[:2] for link in question.reading.mentions if link[3]]
    found: dict[int, list[int]] = {}

    def overlaps(span: list[int], others: list[list[int]]) -> bool:
        return any(span[0] <= last and first <= span[1] for first, last in others)

    for number, condition in sorted(enumerate(form.filters), key=lambda each: -len(spelling(each[1].value))):
        places = [m.span() for m in re.finditer(re.escape(spelling(condition.value)), question.text, re.IGNORECASE)]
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


def spelling(value: Value) -> str:
    """A gold value as its question should have it."""
    return value.typed or str(value.value)


def label(key: str, question: Question, form: Form) -> Labelled | None:
    """A question with its targets, or None if it does not spell its values."""
    spans, place = locate(question, form), question.columns.index
    if spans is None:
        return None
    conditions = [[each.operator, *span, place(each.column)] for each, span in zip(form.filters, spans, strict=True)]
    return Labelled(key, question.reading, pattern_id(form), place(form.column), sorted(conditions))


def gold_path(gold: Labelled, values_first: bool) -> tuple[list[Filling], list[list[int]]]:
    """The filling before each step under teacher forcing, and the nodes that are right at it.

    With `values_first`, the value of any later condition with the same operator is right too.
    """
    pattern, words = PATTERNS[gold.pattern], len(gold.reading.question)
    filling, path, right = Filling(gold.reading, pattern, plan(pattern, values_first)), [], []
    for step in filling.steps:
        nodes = [words + gold.column]
        if step.condition is not None:
            (operator, first, last, column), *later = gold.conditions[step.condition :]
            nodes = [{Slot.BEGIN: first, Slot.END: last, Slot.COLUMN: words + column}[step.slot]]
            if values_first and step.slot is Slot.BEGIN:
                nodes += [other[1] for other in later if other[0] == operator]
        path.append(filling)
        right.append(nodes)
        filling = filling.choose(nodes[0])
    return path, right
