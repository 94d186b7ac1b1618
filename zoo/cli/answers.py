"""Answers on standard output, for people and as JSON."""

from dataclasses import asdict
from typing import Any

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.syntax import Syntax
from rich.table import Table
from rich.text import Text

from zoo.data.caption.examples import CaptionPrediction
from zoo.data.numeric.examples import NumericPrediction
from zoo.serving.chat import Answer
from zoo.serving.wording import (
    ROWS_SHOWN,
    confidence_line,
    plain_cell,
    query_notes,
    rows_note,
    shown_answer,
    shown_cell,
    shown_source,
)
from zoo.text.printable import printable

COLUMN_WIDTH = 16
"""A column is shown if there is room for this much of it. The rest of a cell goes on further lines."""
NUMERIC_FIELDS = ("value", "spans", "scale", "program", "working", "evidence", "confidence", "doubt", "error")
CAPTION_FIELDS = ("text", "cells", "unsupported", "fallback")


def as_json(answer: Answer | NumericPrediction | CaptionPrediction) -> dict[str, Any]:
    """The public fields."""
    fields = asdict(answer)
    if isinstance(answer, Answer):
        return fields | {"rows": [[plain_cell(value) for value in row] for row in answer.rows]}
    return {
        name: fields[name] for name in (NUMERIC_FIELDS if isinstance(answer, NumericPrediction) else CAPTION_FIELDS)
    }


def print_lines(*lines: str | None) -> None:
    """Those that are not empty, with their control characters spelled out."""
    for line in filter(None, lines):
        print(printable(line))


def _print_confidence(answer: Answer | NumericPrediction) -> None:
    if answer.error is None:
        line = confidence_line(answer)
        Console().print(Text(printable(line), "yellow" if answer.doubt else "dim"), soft_wrap=True)


def print_number(answer: NumericPrediction, question: str) -> None:
    """The value, the working and where its numbers are from."""
    print_lines(shown_answer(answer, question), answer.error, answer.program and f"Program: {answer.program}")
    print_lines(*(f"  {line}" for line in answer.working), "From:" if answer.evidence else None)
    print_lines(*dict.fromkeys(f"  {shown_source(evidence)}" for evidence in answer.evidence))
    _print_confidence(answer)


def print_rows(answer: Answer, has_rows: bool) -> None:
    """The SQL, how it was reached, and its rows. A database that is only a schema has none."""
    if answer.sql:
        highlighted = Syntax("", "sql", theme="ansi_dark").highlight(printable(answer.sql))
        highlighted.rstrip()
        Console().print(highlighted, soft_wrap=True)  # It stays one line, so that it can be copied.
    print_lines(answer.error, *query_notes(answer))
    if answer.error is None and has_rows:
        _print_table(answer)
    print_lines(answer.explanation)
    _print_confidence(answer)


def _print_table(answer: Answer) -> None:
    console, rows = Console(), answer.rows[:ROWS_SHOWN]
    table, room = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False), console.width + 3
    for place, name in enumerate(answer.columns):
        width = min(max(cell_len(shown_cell(value)) for value in (name, *(row[place] for row in rows))), COLUMN_WIDTH)
        if (room := room - width - 3) < 0 and place:
            break
        numbers = all(isinstance(row[place], int | float | None) for row in rows)
        table.add_column(Text(shown_cell(name)), overflow="fold", justify="right" if rows and numbers else "left")
    for row in rows:
        table.add_row(*(Text(shown_cell(value)) for value in row[: len(table.columns)]))
    console.print(table)
    if len(table.columns) < len(answer.columns):
        print(f"The first {len(table.columns)} of {len(answer.columns):,} columns. Name those you want, or use --json.")
    print_lines(rows_note(answer))
