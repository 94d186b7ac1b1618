"""FinQA's metrics, with its official scorer's quirks. A malformed program is wrong."""

import math
import operator
from collections.abc import Callable, Collection, Iterable, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from zoo.data.numeric.examples import NumericPrediction, PageQuestion
from zoo.data.numeric.submissions import Prediction, submission_record, text_tokens
from zoo.errors import DataError, ProgramError
from zoo.metrics.base import Scores, TakesStrings, Verdict, ZooMetric, percent
from zoo.programs.equivalence import same_expression, symbols
from zoo.programs.execution import DECIMALS, OPERATORS, REDUCTIONS, Value, execute
from zoo.programs.language import CLOSE, OPERATIONS, TABLE_OPERATIONS, Program, Step, parse_program
from zoo.tables.page import Page

Rows = Sequence[Sequence[str]]
"""A table's cells as they are written, the header row included."""

EMPTY = "n/a"
"""The value of a program without a whole step, which is valid."""

_MALFORMED = (ArithmeticError, LookupError, TypeError, ValueError)
_MAX_LETTERS = 1000
_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = OPERATORS | {"exp": operator.pow}
"""A complex result fails only if it is compared, or is the last."""


class Judgement(NamedTuple):
    """All that the official scorer finds. `value` is None if the program is invalid, and may be nan or infinite."""

    invalid: bool
    value: Value | None
    execution: bool
    program: bool


def judge(predicted: Sequence[str], gold_program: str, gold_value: Value, rows: Rows) -> Judgement:
    """Values have no tolerance. Where the programs match and the values differ, the official script dies instead."""
    value = executed(predicted, rows)
    return Judgement(value is None, value, value == gold_value, program_match(gold_program, predicted))


def executed(tokens: Sequence[str], rows: Rows) -> Value | None:
    """The last step's value, rounded, or None if any step fails."""
    try:
        value = _run(_steps(tokens), rows)
        return value if value in ("yes", "no", EMPTY) else round(value, DECIMALS)
    except _MALFORMED:
        return None


def program_match(gold_program: str, predicted: Sequence[str]) -> bool:
    """Whether the last steps are the same expression, and not even an unused step has a symbol that the gold lacks."""
    try:
        wanted, found = _symbolic(text_tokens(gold_program)), _symbolic(predicted)
    except _MALFORMED:
        return False
    return symbols(found) <= symbols(wanted) and same_expression(wanted, found)


def _steps(tokens: Sequence[str]) -> list[tuple[Step, str]]:
    """Each whole step, and its raw text. The last token is dropped, be it the end or not."""
    body = tokens[:-1]
    if any(token.strip("(") not in OPERATIONS for token in body[::4]) or any(token != CLOSE for token in body[3::4]):
        raise ValueError("The tokens do not come in steps of four.")
    # The tokens are joined and cut up again, so a bracket or a bar within a row's name breaks its step.
    return [(_step(text), text) for text in "|".join(body).split(CLOSE)[:-1]]


def _step(text: str) -> Step:
    operation, operands = (part.strip("|").strip() for part in text.split("("))
    first, second, *_ = operands.split("|")
    return Step(operation, first.strip(), second.strip())


def _run(steps: Sequence[tuple[Step, str]], rows: Rows) -> Any:
    named = {row[0]: row[1:] for row in rows if row}  # Of two rows with one name, the last wins.
    values: list[Any] = []
    numbers = None
    for step, _ in steps:
        if step.operation in TABLE_OPERATIONS:
            if "#" not in step.first:
                numbers = [_number(cell.replace("$", "").partition("(")[0].strip()) for cell in named[step.first]]
            else:  # The reference has to exist, but what is reduced is the row that was named last.
                _operand(step.first, values)
            if numbers is None:
                raise LookupError("No row has been named.")
            value: Any = REDUCTIONS[step.operation](numbers)
        else:
            value = _ARITHMETIC[step.operation](_operand(step.first, values), _operand(step.second, values))
        # A yes or a no can be added to itself, and a few dozen such steps would fill the memory.
        values.append(value[:_MAX_LETTERS] if isinstance(value, str) else value)
    return values[-1] if values else EMPTY


def _operand(text: str, earlier: Sequence[Any]) -> Any:
    if "#" not in text:
        return _number(text)
    if (index := _reference(text)) < 0:
        raise IndexError("Steps are not counted from the end.")
    return earlier[index]


def _reference(text: str) -> int:
    return int(text.replace("#", ""))


def _number(text: str) -> float:
    """Whatever Python reads as a float counts, such as nan and 1e3, and so does any constant."""
    text = text.replace(",", "")
    if "%" in text:
        return float(text.replace("%", "")) / 100
    return -1.0 if text == "const_m1" else float(text.replace("const_", ""))


def _symbolic(tokens: Sequence[str]) -> Program:
    """A table step is known by its raw text, which starts with a bar in all steps but the first."""
    return tuple(
        Step(step.operation, text, "")
        if step.operation in TABLE_OPERATIONS
        else Step(step.operation, _symbol(step.first, number), _symbol(step.second, number))
        for number, (step, text) in enumerate(_steps(tokens))
    )


def _symbol(text: str, step: int) -> str:
    if "#" not in text:
        return text
    if (index := _reference(text)) >= step:
        raise IndexError("Even an unused step cannot refer to a later one.")
    return f"#{index}"


TOP = 3

_STEPS = ("0", "1", "2", "3+")
_EVIDENCE = ("table", "text", "both")


def recall(gold: Collection[str], retrieved: Sequence[str], top: int = TOP) -> float:
    """The share of the gold facts, from 0 to 1, that are among the first `top` retrieved. It is 0 if there are none."""
    return len(set(gold) & set(retrieved[:top])) / len(set(gold)) if gold else 0.0


class ProgramAccuracy(TakesStrings):
    """The official execution accuracy and program accuracy."""

    def example_of(self, key: str, reference: str) -> PageQuestion:
        """A gold program gives its own value, unless it reads a table."""
        try:
            return PageQuestion(key, Page(), "", reference, execute(parse_program(reference), {}))
        except ProgramError as error:
            raise DataError(f"The reference {reference[:80]!r} cannot be run by itself: {error}") from error

    def compared(self, tokens: Sequence[str], gold: str, value: Value, page: Page) -> Judgement:
        """Whether a program's tokens give the gold value, and are the gold program."""
        return judge(tokens, gold, value, [row for table in page.tables for row in table.rows])

    def judge(self, prediction: Prediction, example: PageQuestion) -> list[Verdict]:
        """A model's own value is not looked at, so that its submission file gets the same scores."""
        if example.program is None or example.value is None:
            raise DataError(f"To be scored, {example.id} needs a gold program and its value.")
        tokens = submission_record(prediction, example)["predicted"]
        invalid, value, execution, program = self.compared(tokens, example.program, example.value, example.page)
        verdict = {
            "question": example.question,
            "gold": example.program,
            "predicted": program_text(tokens),
            "gold_value": example.value,
            "value": str(value) if isinstance(value, float) and not math.isfinite(value) else value,  # JSON has no nan.
            "error": prediction.error if isinstance(prediction, NumericPrediction) else None,
            "steps": text_tokens(example.program).count(CLOSE),
            "evidence": evidence_kind(example.facts),
        }
        return [verdict | {"invalid": invalid, "execution": execution, "program": program}]

    def summarize(self, verdicts: list[list[Verdict]]) -> Scores:
        """Both scores, also by the gold program's number of steps and by where the gold facts stand."""
        questions = [question for (question,) in verdicts]
        steps = [
            str(question["steps"]) if question["steps"] < len(_STEPS) - 1 else _STEPS[-1] for question in questions
        ]
        return _accuracies(questions) | {
            "questions": len(questions),
            "by_steps": _breakdown(questions, steps, _STEPS),
            "by_evidence": _breakdown(questions, [question["evidence"] for question in questions], _EVIDENCE),
        }


class FactRecall(ZooMetric):
    """The retriever's recall among its first three facts, averaged over the questions that have gold facts."""

    def judge(self, prediction: Prediction, example: PageQuestion) -> list[Verdict]:
        """A prediction that names no facts has recalled none."""
        retrieved = submission_record(prediction, example).get("retrieved")
        share = recall(example.facts, retrieved or ()) if example.facts else None
        return [{"facts": list(example.facts), "retrieved": retrieved and retrieved[:TOP], "recall_at_3": share}]

    def summarize(self, verdicts: list[list[Verdict]]) -> Scores:
        """None, not zero, for a system that does not say what it retrieved."""
        shares = [question["recall_at_3"] for (question,) in verdicts if question["facts"]]
        retrieves = any(question["retrieved"] is not None for (question,) in verdicts)
        return {"recall_at_3": 100 * fmean(shares) if shares and retrieves else None}


def program_text(tokens: Sequence[str]) -> str:
    """Any tokens as a line, whether or not they are a program."""
    return ", ".join(tokens[:-1]).replace("(, ", "(").replace(", )", ")")


def evidence_kind(facts: Iterable[str]) -> str | None:
    """Whether the facts are in the table, the text, or both."""
    kinds = {fact.partition("_")[0] for fact in facts}
    return "both" if len(kinds) > 1 else next(iter(kinds), None)


def _accuracies(questions: Sequence[Verdict]) -> Scores:
    return {name: percent([q[name] for q in questions if q[name] is not None]) for name in ("execution", "program")}


def _breakdown(questions: Sequence[Verdict], labels: Sequence[str | None], keys: Iterable[str]) -> Scores:
    groups = {key: [asked for asked, label in zip(questions, labels, strict=True) if label == key] for key in keys}
    return {key: {"questions": len(some)} | _accuracies(some) for key, some in groups.items() if some}
