"""What a page says around the numbers of an answer: where they stand, and whether they are thousands or millions."""

import re
from dataclasses import replace

from zoo.data.numeric.examples import Evidence, NumericPrediction
from zoo.programs.execution import literal_value
from zoo.programs.language import TABLE_OPERATIONS
from zoo.tables.page import Page
from zoo.text.mentions import read_mentions

LEADING_SENTENCES = 3
"""How far above a table its scale may be given."""
LARGEST_COUNT = 100
"""A constant up to this counts something, as in an average. A larger one changes the scale."""

_SCALES = {"thousand": "thousand", "k": "thousand", "000": "thousand", "million": "million", "m": "million"}
_SCALES |= {"mn": "million", "billion": "billion", "bn": "billion"}
_NOTE = re.compile(
    r"\b(?:in|of) (?:\S+ )?(thousand|million|billion)s\b|\((?:\S+ )?(thousand|million|billion)s?\b"
    r"|(?:[$€£'\u2019(]|\b(?:usd|eur|gbp) ?)(000|k|mn?|bn)s?\b",
    re.IGNORECASE,
)
_UNSCALED = re.compile(r"\bper\b|\b(price|rate|ratio|percent(age)?|eps|years?|employees)\W*$|%", re.IGNORECASE)
_SHARES = re.compile(r"\bshares\b", re.IGNORECASE)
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


def _scale_of(evidence: Evidence, page: Page) -> str | None:
    """The word after the number, or else the nearest note: in its column's name, its row's, or above its table."""
    words, size = read_mentions(evidence.text, page.decimal), abs(literal_value(evidence.operand) or 0)
    for word, following in zip(words, [*(word.text for word in words[1:]), ""], strict=True):
        meant = word.literal and (evidence.table is not None or size in (float(word.bare), float(word.bare) / 100))
        if meant and (word.literal.endswith("%") or following in _SCALES):
            return _PLAIN if word.literal.endswith("%") else _SCALES[following]
    if evidence.table is None:
        return None
    names = evidence.column or "", evidence.row or ""
    if noted := next(filter(None, map(_noted, names)), None):
        return noted
    counts_shares = bool(_SHARES.search(" ".join(names))) and "$" not in names[1] + evidence.text
    if not counts_shares and any(map(_UNSCALED.search, names)):
        return None
    note = next((text for text in _notes(page, evidence.table) if _noted(text)), "")
    if counts_shares and (apart := re.search(r"\b(except|and)\b.*?\bshares?\b(.*)", note, re.IGNORECASE)):
        return _noted(apart[2])
    return _noted(note)


def _noted(text: str) -> str | None:
    return _SCALES[next(filter(None, match.groups())).lower()] if (match := _NOTE.search(text)) else None


def _notes(page: Page, number: int) -> list[str]:
    """The texts that may give a table's scale, the nearest first."""
    table = page.tables[number]
    start = max(table.after - LEADING_SENTENCES, page.tables[number - 1].after if number else 0)
    return [*table.rows[0][:1], table.title, *page.sentences[start : table.after][::-1]]
