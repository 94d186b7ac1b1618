"""Ask a database, a table or a report questions. With STAR, each may refer to the ones before it."""

import argparse
import io
import json
import sys
from collections.abc import Iterable
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING

from zoo.cli import flags
from zoo.errors import ConfigError, DataError, RunError

if TYPE_CHECKING:
    from zoo.cli.chat import Session


def configure(parser: argparse.ArgumentParser) -> None:
    flags.add_run(parser)
    parser.add_argument(
        "file",
        metavar="FILE",
        help="a SQLite file, CREATE TABLE statements as .sql, a table (CSV, TSV, xlsx, Parquet, JSON), a folder of "
        "tables, or a report in Markdown, HTML or PDF; it is only read",
    )
    parser.add_argument("questions", metavar="QUESTION", nargs="*", help="the turns; with none, a chat opens")
    flags.add(parser, "--table")
    parser.add_argument("--text", metavar="FILE", help="a report's text, to go with its table")
    parser.add_argument("--dialect", metavar="D", help="spell the SQL for postgres, mysql, duckdb or another engine")
    flags.add(parser, "--encoding", "--json")


def run(arguments: argparse.Namespace) -> None:
    from zoo.data.core.examples import check_question

    for question in arguments.questions:
        check_question(question, "data")
    session = _open(arguments)
    if not arguments.questions and isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    if not arguments.questions and sys.stdin.isatty() and not arguments.json:
        from zoo.cli.chat import converse

        converse(session)
    else:
        _answer_all(session, arguments.questions or filter(None, map(str.strip, sys.stdin)), arguments.json)


def _answer_all(session: "Session", questions: Iterable[str], to_json: bool) -> None:
    from zoo.cli.answers import as_json
    from zoo.cli.chat import LEAVING

    answers = []
    for question in takewhile(lambda line: line.lower() not in LEAVING, questions):
        if not session.command(question):
            answer = session.answer(question)
            if to_json:
                answers.append(as_json(answer))
            else:
                session.show(answer, question, echo=True)
    if to_json:
        print(json.dumps({"answers": answers}))


def _open(arguments: argparse.Namespace) -> "Session":
    """The file is read before the model is loaded, so that a fault in it shows before the slow import."""
    task = flags.find_export(arguments).task
    if task not in ("sql", "numeric"):
        raise RunError(f"{arguments.run} holds no model that answers questions. Give a run of star, sqar, mgcc or t5.")
    return _database(arguments) if task == "sql" else _page(arguments)


def _database(arguments: argparse.Namespace) -> "Session":
    from zoo.cli.chat import database_session
    from zoo.sql.database import Database
    from zoo.sql.dialects import dialect_name
    from zoo.tables.reports import PAGE_SUFFIXES

    if arguments.text or Path(arguments.file).suffix.lower() in PAGE_SUFFIXES:
        raise DataError(f"{arguments.run} writes SQL, and reads no report. Give a run of mgcc, or a table as .csv.")
    dialect = dialect_name(arguments.dialect or "sqlite")
    database = Database.open(arguments.file, table=arguments.table, encoding=arguments.encoding)
    return database_session(flags.load_run(arguments, "chat").chat(database, dialect=dialect), database)


def _page(arguments: argparse.Namespace) -> "Session":
    from zoo.cli.chat import page_session
    from zoo.tables.reports import read_page

    if arguments.dialect:
        raise ConfigError(f"{arguments.run} writes arithmetic and no SQL. Leave --dialect out, or give a run of star.")
    page = read_page(arguments.file, text=arguments.text, table=arguments.table, encoding=arguments.encoding)
    return page_session(partial(flags.load_run(arguments, "ask").ask, page), page)
