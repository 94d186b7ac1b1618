"""Running a program. All arithmetic is on floats, so no step can take long."""

import math
import operator
import re
from collections.abc import Callable, Mapping, Sequence

from zoo.errors import ProgramError
from zoo.programs.language import CONSTANTS, TABLE_OPERATIONS, Program, Step

Value = float | str
"""A number, or the "yes" or "no" of a comparison."""
Rows = Mapping[str, Sequence[float]]
"""The numbers in each row that a table operation may name."""

DECIMALS = 5

_NUMBER = re.compile(r"(?:const_)?([-+]?(?:\d+(?:\.\d*)?|\.\d+))(%?)", re.ASCII)
_REFERENCE = re.compile(r"#(\d{1,4})", re.ASCII)
OPERATORS: dict[str, Callable[[float, float], Value]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "exp": math.pow,
    "greater": lambda first, second: "yes" if first > second else "no",
}
REDUCTIONS: dict[str, Callable[[Sequence[float]], float]] = {
    "table_sum": sum,
    "table_average": lambda numbers: sum(numbers) / len(numbers),
    "table_max": max,
    "table_min": min,
}


def literal_value(operand: str) -> float | None:
    """The value of a number or a constant. Commas are ignored, and a percent sign divides by 100."""
    if operand in CONSTANTS:
        return CONSTANTS[operand]
    match = _NUMBER.fullmatch(operand.replace(",", ""))
    return float(match[1]) / (100 if match[2] else 1) if match else None


def run_steps(program: Program, rows: Rows) -> list[Value]:
    """The value of each step, unrounded. Raises ProgramError for a program that is invalid."""
    values: list[Value] = []
    for number, step in enumerate(program):
        try:
            value = _run(step, values, rows)
        except ZeroDivisionError:
            raise ProgramError(f"Step {number} divides by zero.") from None
        except (OverflowError, ValueError):
            value = math.nan
        if not isinstance(value, str) and not math.isfinite(value):
            raise ProgramError(f"The result of step {number} is too large, or is no real number.")
        values.append(value)
    if not values:
        raise ProgramError("The program has no steps.")
    return values


def execute(program: Program, rows: Rows) -> Value:
    """The last step's value, rounded as FinQA's answers are."""
    return rounded(run_steps(program, rows)[-1])


def rounded(value: Value) -> Value:
    """To five decimals."""
    return value if isinstance(value, str) else round(value, DECIMALS) + 0.0  # The sum turns -0.0 into 0.0.


def _run(step: Step, earlier: Sequence[Value], rows: Rows) -> Value:
    if step.operation not in TABLE_OPERATIONS:
        return OPERATORS[step.operation](_operand(step.first, earlier), _operand(step.second, earlier))
    if not (numbers := rows.get(step.first)):
        raise ProgramError(f"There is no row of numbers named {step.first!r}.")
    return REDUCTIONS[step.operation](numbers)


def _operand(text: str, earlier: Sequence[Value]) -> float:
    if reference := _REFERENCE.fullmatch(text):
        if int(reference[1]) >= len(earlier):
            raise ProgramError(f"Step {len(earlier)} uses {text}, which does not come before it.")
        if isinstance(value := earlier[int(reference[1])], str):
            raise ProgramError(f"Step {len(earlier)} uses {text}, which is a yes or a no and not a number.")
        return value
    if (literal := literal_value(text)) is None or not math.isfinite(literal):
        raise ProgramError(f"Step {len(earlier)} uses {text[:40]!r}, which is not a number.")
    return literal
