"""Whether two programs are the same expression, with their operands taken as opaque symbols.

Each symbol gets a pseudo-random value modulo a large prime, and both programs are evaluated there. Equal rational
functions agree at every point, and unequal ones almost nowhere. No number grows, so every step is quick.
"""

from hashlib import blake2b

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
