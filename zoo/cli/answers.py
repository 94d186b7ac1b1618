"""Answers on standard output, for people and as JSON."""

import math
import re
from dataclasses import asdict
from typing import Any

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.syntax import Syntax
from rich.table import Table
from rich.text import Text

from zoo.cli.terminal import printable
from zoo.data.caption.examples import CaptionPrediction
from zoo.data.numeric.examples import Evidence, NumericPrediction
from zoo.programs.arithmetic import show_value
from zoo.serving.chat import Answer

ROWS_SHOWN = 20
RETRIEVED_SHOWN = 2
CELL_SHOWN = 200
COLUMN_WIDTH = 16
"""A column is shown if there is room for this much of it. The rest of a cell goes on further lines."""
NUMERIC_FIELDS = ("value", "spans", "scale", "program", "working", "evidence", "confidence", "doubt", "error")
CAPTION_FIELDS = ("text", "cells", "unsupported", "fallback")

_ASKS_FOR_SHARE = re.compile(r"(?<!\d)(?<!\d )(%|per ?cent)", re.IGNORECASE)
_NO_WHOLE = re.compile(r"const_(\d|10)|.*%")  # Dividing by one of these gives an average or an amount.


def as_json(answer: Answer | NumericPrediction | CaptionPrediction) -> dict[str, Any]:
    """The public fields."""
    fields = asdict(answer)
    if isinstance(answer, Answer):
        return fields | {"rows": [[_cell(value) for value in row] for row in answer.rows]}
    return {
        name: fields[name] for name in (NUMERIC_FIELDS if isinstance(answer, NumericPrediction) else CAPTION_FIELDS)
    }


def print_lines(*lines: str | None) -> None:
    """Those that are not empty, with their control characters spelled out."""
    for line in filter(None, lines):
        print(printable(line))


def _print_confidence(answer: Answer | NumericPrediction) -> None:
    if answer.error is None:
        share = f"{min(answer.confidence, 0.99):.0%}"  # Dev is too small to show certainty.
        line = f"Doubtful, with a confidence of {share}. {answer.doubt}" if answer.doubt else f"Confidence: {share}"
        Console().print(Text(printable(line), "yellow" if answer.doubt else "dim"), soft_wrap=True)


def print_number(answer: NumericPrediction, question: str) -> None:
    """The value, the working and where its numbers are from."""
    print_lines(_shown_answer(answer, question), answer.error, answer.program and f"Program: {answer.program}")
    print_lines(*(f"  {line}" for line in answer.working), "From:" if answer.evidence else None)
    print_lines(*dict.fromkeys(f"  {_source(evidence)}" for evidence in answer.evidence))
    _print_confidence(answer)


def _shown_answer(answer: NumericPrediction, question: str) -> str | None:
    value, quoted = answer.value, "; ".join(answer.spans)
    if not isinstance(value, float):
        return value or f"{quoted} {f'({answer.scale})' if answer.scale else ''}".strip()
    if answer.counts:
        return f"{value:g} ({quoted})"
    if answer.scale:
        return f"{value:,.15g} {answer.scale}"
    # A percentage is given as a fraction.
    if answer.steps:
        operation, _, divisor = answer.steps[-1]
        share = operation == "divide" and not _NO_WHOLE.fullmatch(divisor) and bool(_ASKS_FOR_SHARE.search(question))
    else:
        share = any(evidence.operand.endswith("%") for evidence in answer.evidence)
    return f"{show_value(value)} ({show_value(100 * value)}%)" if share else show_value(value)


def _source(evidence: Evidence) -> str:
    place = f" ({evidence.place})" if evidence.place else ""
    if evidence.table is None:
        return "the question" if evidence.fact == "question" else f'"{evidence.text}"{place}'
    names = [f'{kind} "{name}"' for kind, name in (("row", evidence.row), ("column", evidence.column)) if name]
    return f"{evidence.text} in {', '.join([f'table {evidence.table + 1}', *names])}{place}"


def print_rows(answer: Answer, has_rows: bool) -> None:
    """The SQL, how it was reached, and its rows. A database that is only a schema has none."""
    if answer.sql:
        highlighted = Syntax("", "sql", theme="ansi_dark").highlight(printable(answer.sql))
        highlighted.rstrip()
        Console().print(highlighted, soft_wrap=True)  # It stays one line, so that it can be copied.
    print_lines(answer.error, *(f'Took "{typed}" to mean "{cell}".' for typed, cell in answer.matched.items()))
    if answer.suggestions:
        cells = " or ".join(f'"{cell}"' for cell in answer.suggestions)
        print_lines(f"No cell has what you typed. Did you mean {cells}?")
    print_lines("The model saw only the likeliest part of the schema." if answer.pruned else None)
    print_lines(*(f"Pattern borrowed from: {borrowed}" for borrowed in answer.borrowed[:RETRIEVED_SHOWN]))
    if answer.error is None and has_rows:
        _print_table(answer)
    print_lines(answer.explanation)
    _print_confidence(answer)


def _print_table(answer: Answer) -> None:
    console, rows = Console(), answer.rows[:ROWS_SHOWN]
    table, room = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False), console.width + 3
    for place, name in enumerate(answer.columns):
        width = min(max(cell_len(_shown(value)) for value in (name, *(row[place] for row in rows))), COLUMN_WIDTH)
        if (room := room - width - 3) < 0 and place:
            break
        numbers = all(isinstance(row[place], int | float | None) for row in rows)
        table.add_column(Text(_shown(name)), overflow="fold", justify="right" if rows and numbers else "left")
    for row in rows:
        table.add_row(*(Text(_shown(value)) for value in row[: len(table.columns)]))
    console.print(table)
    if len(table.columns) < len(answer.columns):
        print(f"The first {len(table.columns)} of {len(answer.columns):,} columns. Name those you want, or use --json.")
    if len(answer.rows) > ROWS_SHOWN:
        print(f"The first {ROWS_SHOWN} of {'more than ' if answer.truncated else ''}{len(answer.rows):,} rows.")
    elif not answer.rows:
        print("No rows.")


def _shown(value: Any) -> str:
    text = "NULL" if value is None else f"{value:.15g}" if isinstance(value, float) else str(_cell(value))
    return printable(text[:CELL_SHOWN]) + ("..." if len(text) > CELL_SHOWN else "")


def _cell(value: Any) -> Any:
    """JSON has neither bytes nor infinity."""
    if isinstance(value, bytes):
        return f"x'{value.hex()}'"
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value
