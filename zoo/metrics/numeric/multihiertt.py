"""MultiHiertt's exact match and F1, with the official scorer's rules."""

import math
import operator
import re
import string
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from zoo.data.numeric.examples import PageQuestion
from zoo.data.numeric.multihiertt import submission_record
from zoo.data.numeric.submissions import text_tokens
from zoo.metrics.base import Verdict
from zoo.metrics.numeric.tatqa import SpanAccuracy, overlap, without_articles

INVALID = "n/a"

_OPERATIONS: dict[str, Callable[[float, float], float]] = {
    "add(": operator.add,
    "subtract(": operator.sub,
    "multiply(": operator.mul,
    "divide(": operator.truediv,
    "exp(": operator.pow,
}
_PUNCTUATION = str.maketrans("", "", string.punctuation)


def _float(text: str) -> float | None:
    with suppress(ValueError):
        return float(text)
    return None


def _number(text: Any) -> float | None:
    """A minus and a percent sign are dropped, like a dollar sign."""
    text = re.sub("[$,%-]", "", str(text))
    return -1.0 if text == "const_m1" else _float(text.replace("const_", ""))


def executed(tokens: Sequence[str]) -> float | str:
    """A step that fails leaves the value of the one before it, which after an error is not even rounded."""
    steps = [list(tokens[:-1][start : start + 4]) for start in range(0, len(tokens) - 1, 4)]
    if any(step[0] not in _OPERATIONS or step[3:] not in ([], [")"]) for step in steps):
        return INVALID
    values: list[float] = []
    for operation, *operands, _ in (step for step in steps if len(step) == 4):
        try:
            numbers = [_earlier(values, text) if "#" in text else _number(text) for text in operands]
            if numbers[0] is None or numbers[1] is None:
                break
            values.append(_OPERATIONS[operation](numbers[0], numbers[1]))
        except (ArithmeticError, LookupError, ValueError):
            return values[-1] if values else INVALID
    return INVALID if not values else str(values[-1]) if isinstance(values[-1], complex) else round(values[-1], 5)


def _earlier(values: Sequence[float], reference: str) -> float:
    return dict(enumerate(values))[int(reference.replace("#", ""))]


def _words(text: str) -> list[str]:
    words = (w if _float(w) is not None else w.translate(_PUNCTUATION) for w in re.split(" |-", text.lower()))
    return without_articles(" ".join(word if (number := _float(word)) is None else str(number) for word in words))


def compare_spans(predicted: Any, gold: Any) -> tuple[bool, float]:
    """DROP's rules. Of several spans, each is paired with one of the other side, for the best F1."""
    ours, theirs = (
        [_words(str(span)) for span in (side if isinstance(side, list) else [side])] for side in (predicted, gold)
    )

    def f1(found: list[str], wanted: list[str]) -> float:
        numbers = {word for word in wanted if _float(word) is not None}
        return overlap(set(found), set(wanted)) if not numbers or numbers & set(found) else 0.0

    best = {frozenset[int](): 0.0}  # By the gold spans that are taken.
    for found in ours:
        for taken, total in list(best.items()):
            for place in set(range(len(theirs))) - taken:
                best[taken | {place}] = max(best.get(taken | {place}, 0.0), total + f1(found, theirs[place]))
    exact = set(map(tuple, ours)) == set(map(tuple, theirs)) and len(ours) == len(theirs)
    return exact, float(np.round(max(best.values()) / max(len(ours), len(theirs)), 2))


def judge(answer: Any, tokens: Sequence[str], gold: Any, program: str | None) -> tuple[bool, float]:
    """Exact match and F1. Where the official scorer would crash on a text for a number, the answer is wrong."""
    if tokens and program:
        same = executed(tokens) == executed(text_tokens(program))
        return same, float(same)
    if not (tokens or program):
        return compare_spans(answer, gold)
    span, value = (gold, answer) if tokens else (answer, gold)
    if (number := _number(span)) is None:
        return compare_spans(span, str(value))
    value = value if isinstance(value, str) else float(str(value))  # Too large a whole number becomes infinite.
    close = not isinstance(value, str) and math.isclose(value, number, abs_tol=min(abs(min(value, number)) / 1000, 0.1))
    return close, float(close)


class MultiHierttAccuracy(SpanAccuracy):
    """The official exact match and F1."""

    def judge(self, prediction: Any, example: PageQuestion) -> list[Verdict]:
        """A prediction is judged as its submission would be."""
        record = submission_record(prediction, example)
        verdict = self.described(example, str(record["predicted_ans"]))
        gold = example.value if example.program else example.answer[0]
        exact, f1 = judge(record["predicted_ans"], record["predicted_program"], gold, example.program)
        return [verdict | {"exact_match": exact, "f1": f1}]
