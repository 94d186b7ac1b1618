"""The verdicts of FinQA's official scorer on a program's tokens, with its quirks. A malformed program is wrong."""

import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from zoo.data.programs import text_tokens
from zoo.programs.comparison import same_expression, symbols
from zoo.programs.execution import DECIMALS, REDUCTIONS, Value
from zoo.programs.language import CLOSE, OPERATIONS, TABLE_OPERATIONS, Program, Step

Rows = Sequence[Sequence[str]]
"""A table's cells as they are written, the header row included."""

EMPTY = "n/a"
"""The value of a program without a whole step, which is valid."""

_MALFORMED = (ArithmeticError, LookupError, TypeError, ValueError)
_MAX_LETTERS = 1000
_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "exp": operator.pow,  # A complex result fails only if it is compared, or is the last.
    "greater": lambda first, second: "yes" if first > second else "no",
}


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
        wanted, own = _symbolic(text_tokens(gold_program)), _symbolic(predicted)
    except _MALFORMED:
        return False
    return symbols(own) <= symbols(wanted) and same_expression(wanted, own)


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
