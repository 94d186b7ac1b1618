"""TAT-QA's exact match and F1, with the official scorer's rules."""

import math
import re
import string
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np

from zoo.data.numeric.examples import PageQuestion
from zoo.data.numeric.tatqa import submission_entry
from zoo.errors import DataError
from zoo.metrics.base import Scores, Verdict, ZooMetric, percent

MOST_DIGITS = 200
"""The official scorer crashes on a number that no float holds."""

_SCALES = {"hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9, "percent": 0.01}
_SIGNS = str.maketrans("", "", "'\"\\$€£¥%(),[]")
_PUNCTUATION = str.maketrans("", "", string.punctuation)


def _factor(scale: str) -> float:
    return next((factor for word, factor in _SCALES.items() if word in scale.lower()), 1)


def _is_number(text: str) -> bool:
    """Words after the second are ignored."""
    first, *others = text.translate(_SIGNS).split() or [""]
    try:
        return not math.isnan(float(first)) and (not others or _factor(others[0]) != 1)
    except ValueError:
        return False


def _value(text: str) -> float | None:
    """Brackets make a minus only around digits and points, so `(1,234)` is positive."""
    numeral = re.search(r"([+-]?\d+(\.\d+)?)|[+-]?\.\d+", text.translate(_SIGNS))
    if not (numeral and numeral[1]) or len(numeral[1]) > MOST_DIGITS:
        return None
    value = float(numeral[1]) if numeral[2] else int(numeral[1])
    scale = re.search(r"[\d.]\s?([a-zA-Z]+)", text)
    sign, share = -1 if re.search(r"\([\d.\s]+\)", text) else 1, 0.01 if re.search(r"[\d.\s]%", text.strip()) else 1
    return round(value * _factor(scale[1] if scale else "") * sign * share, 4)


def _written(answers: Sequence[Any], scale: str) -> str:
    """All of one side's answers as one text, with the scale worked in."""

    def one(text: str) -> str:
        if not _is_number(text) or (value := _value(text)) is None:
            return f"{text} {scale}" if scale else text
        return f"{value if '%' in text else round(value, 2) * _factor(scale):.4f}"

    return " ".join(one(str(answer)) for answer in sorted(answers))


def without_articles(text: str) -> list[str]:
    """The words of a lower-case text, less a, an and the."""
    return re.sub(r"\b(a|an|the)\b", " ", text).split()


def _normalized(text: str) -> list[str]:
    words = (word if _is_number(word) else word.translate(_PUNCTUATION) for word in text.lower().split(" "))
    return without_articles(" ".join(str(_value(word)) if _is_number(word) else word for word in words))


def overlap(predicted: set[str], gold: set[str]) -> float:
    """The F1 of two sets of words. An empty set has a precision or a recall of 1."""
    precision, recall = (len(predicted & gold) / len(words) if words else 1.0 for words in (predicted, gold))
    return 2 * precision * recall / (precision + recall) if precision or recall else 0.0


def judge(predicted: Any, scale: str, gold: Sequence[str], gold_scale: str, kind: str) -> tuple[bool, float, bool]:
    """Exact match, F1 and whether the scale is right. An empty answer, and a bare 0, get none of them."""
    if not (predicted and gold):
        return False, 0.0, False
    answers = predicted if isinstance(predicted, list) else [predicted]
    texts, lone = [_written(answers, scale)], str(answers[0])
    if len(answers) == 1 and not scale and "%" not in lone and _is_number(lone) and (value := _value(lone)) is not None:
        texts.append(f"{value:.4f}")  # So 0.2342 is right for 23.42 percent.
    wanted = _normalized(_written(gold, gold_scale))
    found = map(_normalized, texts)
    exact, f1 = max((words == wanted, float(np.round(overlap(set(words), set(wanted)), 2))) for words in found)
    return exact, float(exact) if kind in ("arithmetic", "count") else f1, scale == gold_scale


class SpanAccuracy(ZooMetric):
    """The base of metrics whose verdicts have `exact_match`, `f1` and the `kind` of answer."""

    def summarize(self, verdicts: list[list[Verdict]]) -> Scores:
        """Both scores, also by the kind of answer."""

        def scores(questions: Sequence[Verdict]) -> Scores:
            f1 = 100 * fmean(question["f1"] for question in questions) if questions else None
            return {
                "exact_match": percent([q["exact_match"] for q in questions]),
                "f1": f1,
                "questions": len(questions),
            }

        questions = [question for (question,) in verdicts]
        kinds = sorted({question["kind"] for question in questions})
        return scores(questions) | {"by_kind": {k: scores([q for q in questions if q["kind"] == k]) for k in kinds}}

    def described(self, example: PageQuestion, predicted: Any) -> Verdict:
        """What a verdict says beside its scores."""
        if not example.kind:
            raise DataError(f"To be scored, {example.id} needs its publisher's answer.")
        gold = " ".join([" | ".join(example.answer), example.scale]).strip()
        return {"question": example.question, "gold": gold, "predicted": predicted, "kind": example.kind}


class TATQAAccuracy(SpanAccuracy):
    """The official exact match, F1 and accuracy of the scale."""

    def judge(self, prediction: Any, example: PageQuestion) -> list[Verdict]:
        """A prediction is judged as its submission would be."""
        answer, scale = submission_entry(prediction)
        shown = " | ".join(map(str, answer if isinstance(answer, list) else [answer or ""]))
        verdict = self.described(example, f"{shown} {scale}".strip())
        exact, f1, scaled = judge(answer, scale, example.answer, example.scale, example.kind)
        return [verdict | {"exact_match": exact, "f1": f1, "scale": scaled}]

    def summarize(self, verdicts: list[list[Verdict]]) -> Scores:
        """With the scale's accuracy."""
        return super().summarize(verdicts) | {"scale": percent([question["scale"] for (question,) in verdicts])}
