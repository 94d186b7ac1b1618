"""An answer in words, as the terminal and the demo both show it."""

import math
import re
from collections.abc import Iterator
from typing import Any

from zoo.data.numeric.examples import Evidence, NumericPrediction
from zoo.programs.arithmetic import show_value
from zoo.serving.chat import Answer
from zoo.text.printable import printable

ROWS_SHOWN = 20
RETRIEVED_SHOWN = 2
CELL_SHOWN = 200
FALLBACK = "The model stated no fact that the table supports. These are the table's main facts, not the model's words:"

_ASKS_FOR_SHARE = re.compile(r"(?<!\d)(?<!\d )(%|per ?cent)", re.IGNORECASE)
_NO_WHOLE = re.compile(r"const_(\d|10)|.*%")  # Dividing by one of these gives an average or an amount.


def confidence_line(answer: Answer | NumericPrediction) -> str:
    """With the doubt, if there is one."""
    share = f"{min(answer.confidence, 0.99):.0%}"  # Dev is too small to show certainty.
    return f"Doubtful, with a confidence of {share}. {answer.doubt}" if answer.doubt else f"Confidence: {share}"


def shown_answer(answer: NumericPrediction, question: str) -> str | None:
    """The value with its scale, or the words that are quoted."""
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


def shown_source(evidence: Evidence) -> str:
    """Where a reader finds an operand."""
    place = f" ({evidence.place})" if evidence.place else ""
    if evidence.table is None:
        return "the question" if evidence.fact == "question" else f'"{evidence.text}"{place}'
    names = [f'{kind} "{name}"' for kind, name in (("row", evidence.row), ("column", evidence.column)) if name]
    return f"{evidence.text} in {', '.join([f'table {evidence.table + 1}', *names])}{place}"


def query_notes(answer: Answer) -> Iterator[str]:
    """How the SQL was reached."""
    yield from (f'Took "{typed}" to mean "{cell}".' for typed, cell in answer.matched.items())
    if answer.suggestions:
        cells = " or ".join(f'"{cell}"' for cell in answer.suggestions)
        yield f"No cell has what you typed. Did you mean {cells}?"
    if answer.pruned:
        yield "The model saw only the likeliest part of the schema."
    yield from (f"Pattern borrowed from: {borrowed}" for borrowed in answer.borrowed[:RETRIEVED_SHOWN])


def rows_note(answer: Answer) -> str | None:
    """That there are more rows than are shown, or none."""
    if len(answer.rows) > ROWS_SHOWN:
        return f"The first {ROWS_SHOWN} of {'more than ' if answer.truncated else ''}{len(answer.rows):,} rows."
    return None if answer.rows else "No rows."


def shown_cell(value: Any) -> str:
    """A long one is cut."""
    text = "NULL" if value is None else f"{value:.15g}" if isinstance(value, float) else str(plain_cell(value))
    return printable(text[:CELL_SHOWN]) + ("..." if len(text) > CELL_SHOWN else "")


def plain_cell(value: Any) -> Any:
    """JSON has neither bytes nor infinity."""
    if isinstance(value, bytes):
        return f"x'{value.hex()}'"
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value
