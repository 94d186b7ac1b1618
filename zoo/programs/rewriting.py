"""One spelling for the programs that differ only in the order of what they add or multiply."""

from collections.abc import Callable
from typing import NamedTuple

from zoo.errors import ProgramError
from zoo.programs.language import TABLE_OPERATIONS, Program, Step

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
        operands = [each if operation in TABLE_OPERATIONS else results.get(each, each) for each in written]
        if operation not in TABLE_OPERATIONS and any(isinstance(each, str) and "#" in each for each in operands):
            raise ProgramError(f"Step {number} uses a step that does not come before it.")
        if operation in COMMUTATIVE:
            operands = [term for each in operands for term in _terms(each, operation)]
            operands.sort(key=lambda each: place(each) if isinstance(each, str) else -1)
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
