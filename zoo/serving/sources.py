"""What a page says around the numbers of an answer: where they stand, and whether they are thousands or millions."""

from dataclasses import replace

from zoo.data.numeric.examples import Evidence, NumericPrediction
from zoo.programs.execution import literal_value
from zoo.programs.language import TABLE_OPERATIONS
from zoo.tables.page import Page
from zoo.tables.scales import SCALES, cell_scale
from zoo.text.mentions import read_mentions

LARGEST_COUNT = 100
"""A constant up to this counts something, as in an average. A larger one changes the scale."""

_PLAIN = ""
"""The scale of a count or a share, by which an amount can be multiplied and keep its own."""


def with_sources(answer: NumericPrediction, page: Page) -> NumericPrediction:
    """The answer with the place of each piece of evidence, and with its scale unless the model gave one."""
    evidence = tuple(replace(each, place=_place(each, page)) for each in answer.evidence)
    return replace(answer, evidence=evidence, scale=answer.scale or _result_scale(answer, page) or None)


def _place(evidence: Evidence, page: Page) -> str | None:
    if evidence.table is not None:
        return page.tables[evidence.table].place or None
    number = int(evidence.fact.removeprefix("text_")) if evidence.fact.startswith("text_") else len(page.places)
    return (page.places[number] or None) if number < len(page.places) else None


def _result_scale(answer: NumericPrediction, page: Page) -> str | None:
    """None where it is unknown, as for a sum of thousands and millions."""
    if answer.spans:
        quoted = {_quoted_scale(*pair, page) for pair in zip(answer.spans, answer.evidence, strict=False)}
        return quoted.pop() if len(quoted) == 1 and not answer.counts else None
    scales: dict[str, str | None] = {}
    for evidence in answer.evidence:
        own = _scale_of(evidence, page)
        scales[evidence.operand] = own if scales.get(evidence.operand, own) == own else None

    def of(operand: str) -> str | None:
        counts = operand.startswith("const_") and abs(literal_value(operand) or 0) < LARGEST_COUNT
        return scales.get(operand, _PLAIN if counts else None)

    result = None
    for number, (operation, *operands) in enumerate(answer.steps):
        first, second = map(of, operands)
        summed = operation in TABLE_OPERATIONS or (operation in ("add", "subtract") and first == second)
        if summed or (operation in ("multiply", "divide") and second == _PLAIN):
            result = first
        elif operation == "multiply" and first == _PLAIN:
            result = second
        else:
            result = _PLAIN if operation == "divide" and first and first == second else None
        scales[f"#{number}"] = result
    return result


def _quoted_scale(span: str, evidence: Evidence, page: Page) -> str | None:
    """Words have none, and neither has a year that names a row or a column."""
    if literal_value(evidence.operand) is None or evidence.text in (evidence.row, evidence.column):
        return None
    spelled = evidence.table is None and span[-1:].isalpha()
    return _scale_of(replace(evidence, text=span) if spelled else evidence, page)


def _scale_of(evidence: Evidence, page: Page) -> str | None:
    """The word after the number, or else that of its table's notes. None if a sentence has the number in two."""
    words, size = read_mentions(evidence.text, page.decimal), abs(literal_value(evidence.operand) or 0)
    found = set()
    for word, following in zip(words, [*(word.text for word in words[1:]), ""], strict=True):
        sizes = (float(word.bare), abs(literal_value(word.literal) or 0)) if word.literal else ()
        meant = sizes and (evidence.table is not None or size in sizes)
        scaled = following in SCALES and (len(following) > 1 or word.money)  # 500 m is a length, and $500m is not.
        if meant and (word.literal.endswith("%") or scaled):
            found.add(_PLAIN if word.literal.endswith("%") else SCALES[following])
    if found:
        return found.pop() if len(found) == 1 else None
    if evidence.table is None:
        return None
    row = page.row_of(evidence.table, evidence.fact)
    return cell_scale(page, evidence.table, row, evidence.column or "", evidence.text)
