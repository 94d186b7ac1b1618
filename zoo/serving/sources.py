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

_SCALES = {"thousand": "thousand", "k": "thousand", "t": "thousand", "000": "thousand", "million": "million"}
_SCALES |= {"m": "million", "mn": "million", "billion": "billion", "bn": "billion"}
_CODES = "USD|EUR|GBP|CHF|SEK|NOK|DKK|JPY|CAD|AUD"
_IN_PROSE = re.compile(r"\b[Ii]n (?:\S+ )?(?i:(thousand|million|billion)s)\b(?! of (?!U\.?S|\w*(?:dollar|euro)))")
_IN_LABEL = re.compile(
    rf"(?<!\d)(?<!\d )(?i:\b(thousand|million|billion)s?\b)|(?:[$€£'\u2019]|(?:{_CODES}) ?)(000|k|mn?|bn)s?\b"
    rf"|\((000)s?\)|\b([MTk])(?:{_CODES})\b"
)
_UNSCALED = re.compile(
    r"\b(per|eps|number of|headcount)\b|\b(price|rate|ratio|percent(age)?|years?|employees)\W*$|%", re.IGNORECASE
)
_SHARES = re.compile(r"(?<!per )(?<!per-)\bshares?\b(?!-)", re.IGNORECASE)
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
        scaled = following in _SCALES and (len(following) > 1 or word.money)  # 500 m is a length, and $500m is not.
        if meant and (word.literal.endswith("%") or scaled):
            return _PLAIN if word.literal.endswith("%") else _SCALES[following]
    if evidence.table is None:
        return None
    names = evidence.column or "", evidence.row or ""
    bracketed = " ".join(re.findall(r"\(.*?\)", names[1]))
    if noted := _scales_in(names[0]) or _scales_in(bracketed):
        return noted[0][1]
    shares = "shares" in " ".join(names).lower() and "$" not in names[1] + evidence.text
    if not shares and any(map(_UNSCALED.search, names)):
        return None
    note = next((text for text in _notes(page, evidence.table) if _scales_in(text)), "")
    # "Dollars in millions, shares in thousands": a scale is about what is named since the one before it.
    scales = _scales_in(note)
    own = [scale for subject, scale in scales if bool(_SHARES.search(subject)) == shares]
    excepted = shares and _SHARES.search(note.partition("except")[2])
    return own[0] if own else scales[0][1] if shares and scales and not excepted else None


def _scales_in(text: str) -> list[tuple[str, str]]:
    """Each scale that a text gives, after the words that lead up to it. A sentence must say "in millions"."""
    text = (
        text[text.rfind("(") :]
        if text.endswith(("):", ")", ").")) and _IN_LABEL.search(text, text.rfind("("))
        else text
    )
    found = list((_IN_PROSE if text.endswith((".", ":")) and text[0] != "(" else _IN_LABEL).finditer(text))
    starts = [0, *(match.end() for match in found)]
    return [
        (text[start : match.start()] * (len(found) > 1), _SCALES[next(filter(None, match.groups())).lower()])
        for start, match in zip(starts, found, strict=False)
    ]


def _notes(page: Page, number: int) -> list[str]:
    """The texts that may give a table's scale, the nearest first."""
    table = page.tables[number]
    start = max(table.after - LEADING_SENTENCES, page.tables[number - 1].after if number else 0)
    return [*table.rows[0][:1], table.title, *page.sentences[start : table.after][::-1]]
