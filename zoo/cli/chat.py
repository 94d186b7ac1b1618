"""Questions one after another, with the commands that may stand between them."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from zoo.cli.answers import print_lines, print_number, print_rows
from zoo.data.numeric.examples import NumericPrediction
from zoo.errors import DataError
from zoo.serving.chat import Answer, Chat
from zoo.sql.database import Database
from zoo.tables.page import Page
from zoo.text.printable import printable

HELP = """\
/new     start over
/undo    forget the last question
/tables  list the tables
/quit    leave, as Ctrl-D does"""
LEAVING = ("/quit", "/exit", "quit", "exit")


@dataclass(frozen=True)
class Session:
    """Asks one file. `tables` gives a line about each table. Only a `chat` has a history to forget."""

    ask: Callable[[str], Any]
    answer_type: type
    print: Callable[[Any, str], None]
    tables: Callable[[], Iterable[str]]
    chat: Chat | None = None

    def answer(self, question: str) -> Any:
        """A question that is refused gets an answer with the reason, so that the others go on."""
        try:
            return self.ask(question)
        except DataError as error:
            return self.answer_type(error=str(error))

    def show(self, answer: Any, question: str, echo: bool) -> None:
        """An answer, after its question if that was not typed just above."""
        print_lines(f"> {question}" if echo else None)
        self.print(answer, question)
        print(flush=True)

    def command(self, line: str) -> bool:
        """Carry out a line that is a command, and say whether it was one."""
        if not line.startswith("/"):
            return False
        if (word := line.lower()) in ("/new", "/undo"):
            if self.chat:
                (self.chat.undo if word == "/undo" else self.chat.reset)()
            said = "Forgot the last question." if word == "/undo" else "Started over."
        else:
            said = "\n".join(map(printable, self.tables())) if word == "/tables" else HELP
        print(said, file=sys.stderr)
        return True


def database_session(chat: Chat, database: Database) -> Session:
    """A chat with a database."""

    def tables() -> Iterator[str]:
        schema = database.schema
        for index, table in enumerate(schema.tables):
            yield f"{table.name}: {', '.join(schema.columns[column].name for column in schema.columns_of(index))}"

    return Session(chat.ask, Answer, lambda answer, _: print_rows(answer, database.has_rows), tables, chat)


def page_session(ask: Callable[[str], NumericPrediction], page: Page) -> Session:
    """Questions about a report, each by itself."""

    def tables() -> Iterator[str]:
        for number, table in enumerate(page.tables, 1):
            header, *rows = table.rows
            yield f"Table {number}: {', '.join(row[0] for row in rows)} by {', '.join(header[1:])}"

    return Session(ask, NumericPrediction, print_number, tables)


def converse(session: Session) -> None:
    """Read questions at a prompt until the user leaves. Ctrl-C drops the line or the turn, and the chat goes on."""
    with suppress(ImportError):  # Windows has none, and its console edits lines itself.
        import readline  # noqa: F401 - importing it gives `input` line editing and a history

    print("Ask a question. /new starts over, /help lists the commands, and Ctrl-D leaves.", file=sys.stderr)
    while True:
        try:
            line = input("> ").strip()
            if line.lower() in LEAVING:
                return
            if line and not session.command(line):
                session.show(session.answer(line), line, echo=False)
        except KeyboardInterrupt:
            print("\nStopped. Ctrl-D leaves.", file=sys.stderr)
        except EOFError:
            print(file=sys.stderr)
            return
