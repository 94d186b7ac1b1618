"""Arithmetic as people write it, such as `(436 - 392) / 392`, as a program."""

import ast
import re

from zoo.errors import ProgramError
from zoo.programs.language import CONSTANTS, MAX_CHARACTERS, Program, Step

_OPERATIONS = {ast.Add: "add", ast.Sub: "subtract", ast.Mult: "multiply", ast.Div: "divide"}
_NUMBER = re.compile(r"(\d[\d,]*\.?\d*|\.\d+)( ?%)?")
_IGNORED = re.compile(r"[$€£]|\b(thousand|million|billion)s?\b|\s", re.IGNORECASE)


def from_infix(text: str, accounting: bool = False) -> Program:
    """With `accounting`, a number that stands alone in brackets is negative. Scale words and currencies are ignored."""
    text = _IGNORED.sub("", text[:MAX_CHARACTERS]).translate(str.maketrans("[]", "()"))
    text = re.sub(rf"\(({_NUMBER.pattern})\)", r"(-\1)", text) if accounting else text
    steps: list[Step] = []

    def operand(node: ast.expr) -> str:
        match node:
            case ast.Constant(value=str(number)):
                return constant if (constant := f"const_{number}") in CONSTANTS else number
            case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=str(number))):
                return f"-{number}"
            case ast.UnaryOp(op=ast.USub()):
                steps.append(Step("multiply", operand(node.operand), "const_m1"))
            case ast.UnaryOp(op=ast.UAdd()):
                return operand(node.operand)
            case ast.BinOp() if type(node.op) in _OPERATIONS:
                steps.append(Step(_OPERATIONS[type(node.op)], operand(node.left), operand(node.right)))
            case _:
                raise SyntaxError
        return f"#{len(steps) - 1}"

    try:
        if not re.fullmatch(r"[-+*/()\d.,%]+", text):
            raise SyntaxError
        operand(ast.parse(_NUMBER.sub(lambda number: repr(number[0].replace(",", "")), text), mode="eval").body)
    except (SyntaxError, RecursionError, MemoryError) as error:
        raise ProgramError(f"{text[:40]!r} is no arithmetic with + - * / and brackets.") from error
    return tuple(steps)
