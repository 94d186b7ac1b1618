"""Whether two programs are the same expression, and one spelling for those that only add or multiply in another order.

To compare, each operand gets a pseudo-random value modulo a large prime, and both programs are evaluated there. Equal
rational functions agree at every point, and unequal ones almost nowhere. No number grows, so every step is quick.
"""

from collections.abc import Callable
from hashlib import blake2b
from typing import NamedTuple

from zoo.errors import ProgramError
from zoo.programs.language import TABLE_OPERATIONS, Program, Step

_PRIME = 2**127 - 2721
"""A safe prime. Modulo a Mersenne prime, doubling or squaring 127 times would lead back to where it began."""

_Point = int | tuple[int] | None
"""A number, a yes or no (known by the difference between its sides), or None for a step that has no meaning."""


def same_expression(first: Program, second: Program) -> bool:
    """Whether the last steps are equal whatever the symbols stand for. A program with no meaning equals none.

    Powers are equal if their bases and exponents are, and comparisons if the differences between their sides are.
    Further laws, such as `a^b * a^c = a^(b + c)`, are not applied.
    """
    return (point := _evaluate(first)) is not None and point == _evaluate(second)


def symbols(program: Program) -> set[str | Step]:
    """The table steps, and the other steps' operands that are no references. Unused steps count too."""
    tables = {step for step in program if step.operation in TABLE_OPERATIONS}
    operands = {operand for step in program if step not in tables for operand in (step.first, step.second)}
    return tables | {operand for operand in operands if not operand.startswith("#")}


def _evaluate(program: Program) -> _Point:
    earlier: dict[str, _Point] = {}
    point: _Point = None
    for number, step in enumerate(program):
        if step.operation in TABLE_OPERATIONS:
            point = _draw(*step)
        else:
            first, second = (earlier.get(text) if text.startswith("#") else _draw(text) for text in step[1:])
            point = _apply(step.operation, first, second)
        earlier[f"#{number}"] = point
    return point


def _apply(operation: str, first: _Point, second: _Point) -> _Point:
    if not isinstance(first, int) or not isinstance(second, int):
        return None
    match operation:
        case "add":
            return (first + second) % _PRIME
        case "subtract":
            return (first - second) % _PRIME
        case "multiply":
            return first * second % _PRIME
        case "divide" if second:
            return first * pow(second, -1, _PRIME) % _PRIME
        case "exp" if first == 1 or second in (0, 1):
            return pow(first, second, _PRIME)
        case "exp":  # An exponent modulo the prime means nothing, so any other power is a new symbol.
            return _draw(first, second)
        case "greater":
            return ((first - second) % _PRIME,)
    return None


def _draw(*name: str | int) -> int:
    return int.from_bytes(blake2b(ascii(name).encode()).digest()) % _PRIME


COMMUTATIVE = ("add", "multiply")
MAX_STEPS = 16  # A step may be used twice, so the work doubles with each.


class _Call(NamedTuple):
    operation: str
    operands: tuple["_Call | str", ...]


def ordered(program: Program, place: Callable[[str], int]) -> Program:
    """The same expression without unused steps. Each sum and product takes results first, then literals by `place`."""
    if not 0 < len(program) <= MAX_STEPS:
        raise ProgramError(f"Only a program of 1 to {MAX_STEPS} steps can be put in order.")
    results: dict[str, _Call] = {}
    for number, (operation, *written) in enumerate(program):
        operands = [operand if operation in TABLE_OPERATIONS else results.get(operand, operand) for operand in written]
        if operation not in TABLE_OPERATIONS and any(isinstance(side, str) and "#" in side for side in operands):
            raise ProgramError(f"Step {number} uses a step that does not come before it.")
        if operation in COMMUTATIVE:
            operands = [term for operand in operands for term in _terms(operand, operation)]
            operands.sort(key=lambda operand: place(operand) if isinstance(operand, str) else -1)
        results[f"#{number}"] = last = _Call(operation, tuple(operands))
    steps: dict[Step, str] = {}
    _write(last, steps)
    return tuple(steps)


def _terms(operand: _Call | str, operation: str) -> tuple[_Call | str, ...]:
    return operand.operands if isinstance(operand, _Call) and operand.operation == operation else (operand,)


def _write(call: _Call | str, steps: dict[Step, str]) -> str:
    if isinstance(call, str):
        return call
    result, *others = [_write(operand, steps) for operand in call.operands]
    for other in others:
        result = steps.setdefault(Step(call.operation, result, other), f"#{len(steps)}")
    return result
