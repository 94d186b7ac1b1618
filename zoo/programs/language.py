"""Programs such as `subtract(5829, 5735), divide(#0, 5735)`, as steps, text and tokens."""

import re
from typing import NamedTuple

from zoo.errors import ProgramError

ARITHMETIC = ("add", "subtract", "multiply", "divide", "exp", "greater")
TABLE_OPERATIONS = ("table_sum", "table_average", "table_max", "table_min")
OPERATIONS = ARITHMETIC + TABLE_OPERATIONS
CONSTANTS = {f"const_{n}": float(n) for n in (*range(1, 11), *(10**k for k in (2, 3, 4, 5, 6, 7, 9)))} | {
    "const_m1": -1.0
}
NONE, CLOSE, END = "none", ")", "EOF"
MAX_CHARACTERS = 10_000

_OPEN = re.compile(r"\s*(\w+)\(")
_OPERANDS = re.compile(r"([^()]+?),\s([^()]+)\)\s*(,|\Z)|([^(),]+),([^(),]+)\)\s*(,|\Z)")
_ROW = re.compile(rf"(.+?),\s*({NONE})\)\s*(,|\Z)", re.DOTALL)  # A row's name may hold commas and brackets.


class Step(NamedTuple):
    """One operation. Its operands stay as they are written, since programs are compared by their spelling."""

    operation: str
    first: str
    second: str


Program = tuple[Step, ...]


def parse_program(text: str) -> Program:
    """The steps in a program's text. Whether they run is for `execute` to find."""
    if len(text) > MAX_CHARACTERS:
        raise ProgramError(f"The program has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}.")
    steps: list[Step] = []
    place, more = 0, ","
    while more:
        opened = _OPEN.match(text, place)
        if opened and opened[1] not in OPERATIONS:
            raise ProgramError(f"There is no operation {opened[1]!r}. Choose from: {', '.join(OPERATIONS)}.")
        rest = opened and (_ROW if opened[1] in TABLE_OPERATIONS else _OPERANDS).match(text, opened.end())
        if not opened or not rest:
            raise ProgramError(f"Step {len(steps)} is not like `divide(5, #0)` or `table_sum(sales, none)`.")
        first, second, more = (group for group in rest.groups() if group is not None)
        steps.append(Step(opened[1], first.strip(), second.strip()))
        place = rest.end()
    return tuple(steps)


def print_program(program: Program) -> str:
    """The text that `parse_program` reads."""
    return ", ".join(f"{operation}({first}, {second})" for operation, first, second in program)


def program_tokens(program: Program) -> list[str]:
    """Four tokens a step and then the end, as a generator writes them and a submission holds them."""
    return [*(token for step in program for token in (f"{step.operation}(", step.first, step.second, CLOSE)), END]
