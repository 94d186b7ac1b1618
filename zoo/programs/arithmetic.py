"""A program as the arithmetic that a person would write."""

from collections.abc import Sequence

from zoo.programs.execution import Rows, Value, rounded
from zoo.programs.language import CONSTANTS, Program

_SIGNS = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/", "exp": "^", "greater": ">"}


def show_value(value: Value) -> str:
    """To five decimals, with no exponent and no trailing zeros."""
    return value if isinstance(value, str) else f"{rounded(value):.5f}".rstrip("0").rstrip(".")


def show_working(program: Program, values: Sequence[Value], rows: Rows) -> tuple[str, ...]:
    """A line for each step of a program that ran and gave `values`, such as `5829 - 5735 = 94`."""

    def shown(operand: str) -> str:
        if operand.startswith("#"):
            operand = show_value(values[int(operand[1:])])
        elif operand in CONSTANTS:
            operand = show_value(CONSTANTS[operand])
        return f"({operand})" if operand.startswith("-") else operand

    return tuple(
        f"{shown(first)} {_SIGNS[operation]} {shown(second)} = {show_value(value)}"
        if operation in _SIGNS
        else f"{operation.removeprefix('table_')}({', '.join(map(show_value, rows[first]))}) = {show_value(value)}"
        for (operation, first, second), value in zip(program, values, strict=True)
    )
