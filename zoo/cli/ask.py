"""Ask a SQLite or CSV file questions. With STAR, each may refer to the ones before it."""

import argparse
import json
import math
import sys
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from zoo.cli import flags
from zoo.cli.terminal import printable
from zoo.errors import DataError, RunError

if TYPE_CHECKING:
    from zoo.models.sql import Answer

ROWS_SHOWN = 20
BORROWED_SHOWN = 2


def configure(parser: argparse.ArgumentParser) -> None:
    flags.add_run(parser)
    parser.add_argument("file", metavar="FILE", help="a SQLite database or a CSV or TSV table, which is only read")
    parser.add_argument("questions", metavar="QUESTION", nargs="*", help="the turns; with none, one is read per line")
    flags.add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    from zoo.sql.database import Database

    database = Database.open(arguments.file)
    from zoo.models.sql import Answer, SQLModel

    model = flags.load_run(arguments)
    if not isinstance(model, SQLModel):
        raise RunError(f"{arguments.run} holds no model that writes SQL. Give the folder of a finished run.")
    chat, answers = model.chat(database), []
    typing = not arguments.questions and sys.stdin.isatty()
    for question in arguments.questions or _read_questions(typing):
        try:
            answer = chat.ask(question)
        except DataError as error:
            if arguments.questions:
                raise
            answer = Answer(error=str(error))
        if arguments.json:
            answers.append(asdict(answer) | {"rows": [[_cell(value) for value in row] for row in answer.rows]})
        else:
            _print(answer, None if typing else question)
    if arguments.json:
        print(json.dumps({"answers": answers}))


def _read_questions(typing: bool) -> Iterator[str]:
    if typing:
        print("Ask a question, or press Ctrl-D to leave.", file=sys.stderr)
    while True:
        print("> " * typing, end="", file=sys.stderr, flush=True)
        if not (line := sys.stdin.readline()):
            return
        if line.strip():
            yield line.strip()


def _cell(value: Any) -> Any:
    """JSON has neither bytes nor infinity."""
    if isinstance(value, bytes):
        return f"x'{value.hex()}'"
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _print(answer: "Answer", question: str | None) -> None:
    lines = [question and f"> {question}", answer.sql, answer.error]
    lines += [f'Took "{typed}" to mean "{cell}".' for typed, cell in answer.matched.items()]
    lines += ["The model saw only the likeliest part of the schema."] * answer.pruned
    lines += [f"Pattern borrowed from: {borrowed}" for borrowed in answer.borrowed[:BORROWED_SHOWN]]
    print(*(printable(line) for line in lines if line), sep="\n")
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
    print(flush=True)
