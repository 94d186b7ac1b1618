"""Ask a SQLite, CSV or Markdown file questions. With STAR, each may refer to the ones before it."""

import argparse
import json
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from zoo.cli import flags
from zoo.errors import DataError, RunError

PAGE_SUFFIXES = (".md", ".markdown", ".txt")

Asking = tuple[Callable[[str], Any], type]
"""What answers a question, and the class of its answers."""


def configure(parser: argparse.ArgumentParser) -> None:
    flags.add_run(parser)
    parser.add_argument("file", metavar="FILE", help="a SQLite, CSV or TSV file, or a Markdown page; it is only read")
    parser.add_argument("questions", metavar="QUESTION", nargs="*", help="the turns; with none, one is read per line")
    flags.add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    from zoo.cli.answers import as_json, print_answer

    ask, answer_type = (_page if Path(arguments.file).suffix.lower() in PAGE_SUFFIXES else _database)(arguments)
    typing, answers = not arguments.questions and sys.stdin.isatty(), []
    for question in arguments.questions or _read_questions(typing):
        try:
            answer = ask(question)
        except DataError as error:
            if arguments.questions:
                raise
            answer = answer_type(error=str(error))
        if arguments.json:
            answers.append(as_json(answer))
        else:
            print_answer(answer, question, echo=not typing)
    if arguments.json:
        print(json.dumps({"answers": answers}))


def _database(arguments: argparse.Namespace) -> Asking:
    from zoo.sql.database import Database

    database = Database.open(arguments.file)  # A fault in the file shows before the slow import.
    from zoo.models.sql import Answer, SQLModel

    if not isinstance(model := flags.load_run(arguments), SQLModel):
        raise RunError(f"{arguments.run} holds no model that writes SQL. Give a run of star or sqar, or a .md page.")
    return model.chat(database).ask, Answer


def _page(arguments: argparse.Namespace) -> Asking:
    from zoo.tables.markdown import read_page

    page = read_page(arguments.file)
    from zoo.data.numeric import NumericPrediction
    from zoo.models.numeric import NumericModel

    if not isinstance(model := flags.load_run(arguments), NumericModel):
        raise RunError(f"{arguments.run} holds no model that reads pages. Give a run of mgcc, or a SQLite or CSV file.")
    return partial(model.ask, page), NumericPrediction


def _read_questions(typing: bool) -> Iterator[str]:
    if typing:
        print("Ask a question, or press Ctrl-D to leave.", file=sys.stderr)
    while True:
        print("> " * typing, end="", file=sys.stderr, flush=True)
        if not (line := sys.stdin.readline()):
            return
        if line.strip():
            yield line.strip()
