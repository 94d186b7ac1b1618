"""Answers on standard output, for people and as JSON."""

import math
import re
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from zoo.cli.terminal import printable
from zoo.data.numeric import Evidence, NumericPrediction
from zoo.programs.working import show_value

if TYPE_CHECKING:
    from zoo.models.sql import Answer

ROWS_SHOWN = 20
BORROWED_SHOWN = 2
NUMERIC_FIELDS = ("value", "program", "working", "evidence", "confidence", "error")

_ASKS_FOR_SHARE = re.compile(r"(?<!\d)(?<!\d )(%|per ?cent)", re.IGNORECASE)
_NO_WHOLE = re.compile(r"const_(\d|10)|.*%")  # Dividing by one of these gives an average or an amount.


def as_json(answer: "Answer | NumericPrediction") -> dict[str, Any]:
    """The public fields."""
    fields = asdict(answer)
    if isinstance(answer, NumericPrediction):
        return {name: fields[name] for name in NUMERIC_FIELDS}
    return fields | {"rows": [[_cell(value) for value in row] for row in answer.rows]}


def print_answer(answer: "Answer | NumericPrediction", question: str, echo: bool) -> None:
    """The answer and how it was reached, after the question if it is to be echoed."""
    _print_lines(f"> {question}" * echo)
    if isinstance(answer, NumericPrediction):
        _print_number(answer, question)
    else:
        _print_rows(answer)
    print(flush=True)


def _print_lines(*lines: str | None) -> None:
    for line in filter(None, lines):
        print(printable(line))


def _print_number(answer: NumericPrediction, question: str) -> None:
    value = None if answer.value is None else show_value(answer.value)
    # FinQA's programs give a percentage as a fraction.
    if isinstance(answer.value, float) and _ASKS_FOR_SHARE.search(question):
        operation, _, divisor = answer.steps[-1]
        if operation == "divide" and not _NO_WHOLE.fullmatch(divisor):
            value = f"{value} ({show_value(100 * answer.value)}%)"
    _print_lines(value, answer.error, answer.program and f"Program: {answer.program}")
    _print_lines(*(f"  {line}" for line in answer.working), "From:" * bool(answer.evidence))
    _print_lines(*dict.fromkeys(f"  {_source(each)}" for each in answer.evidence))


def _source(evidence: Evidence) -> str:
    if evidence.table is None:
        return "the question" if evidence.fact == "question" else f'"{evidence.text}"'
    names = [f'{kind} "{name}"' for kind, name in (("row", evidence.row), ("column", evidence.column)) if name]
    return f"{evidence.text} in {', '.join([f'table {evidence.table + 1}', *names])}"


def _print_rows(answer: "Answer") -> None:
    _print_lines(answer.sql, answer.error)
    _print_lines(*(f'Took "{typed}" to mean "{cell}".' for typed, cell in answer.matched.items()))
    _print_lines("The model saw only the likeliest part of the schema." * answer.pruned)
    _print_lines(*(f"Pattern borrowed from: {borrowed}" for borrowed in answer.borrowed[:BORROWED_SHOWN]))
    if answer.error is None:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for column in answer.columns:
            table.add_column(Text(printable(column)), overflow="fold")
        for row in answer.rows[:ROWS_SHOWN]:
            table.add_row(*(Text("NULL" if value is None else printable(str(_cell(value)))) for value in row))
        Console().print(table)
        if len(answer.rows) > ROWS_SHOWN:
            print(f"The first {ROWS_SHOWN} of {'more than ' * answer.truncated}{len(answer.rows):,} rows.")
        elif not answer.rows:
            print("No rows.")


def _cell(value: Any) -> Any:
    """JSON has neither bytes nor infinity."""
    if isinstance(value, bytes):
        return f"x'{value.hex()}'"
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value
