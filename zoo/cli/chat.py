"""Questions one after another, with the commands that may stand between them."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from zoo.cli.answers import print_lines, print_number, print_rows
from zoo.cli.terminal import printable
from zoo.data.numeric.examples import NumericPrediction
from zoo.errors import DataError
from zoo.serving.chat import Answer, Chat
from zoo.sql.database import Database
from zoo.tables.page import Page

HELP = """\
/new     start over
/undo    forget the last question
/tables  list the tables
/quit    leave, as Ctrl-D does"""
LEAVING = ("/quit", "/exit", "quit", "exit")


class Session(ABC):
    """Asks one file."""

    answer_type: type

    @abstractmethod
    def ask(self, question: str) -> Any:
        """The model's answer."""

    @abstractmethod
    def print(self, answer: Any, question: str) -> None:
        """Print an answer for people."""

    @abstractmethod
    def tables(self) -> Iterator[str]:
        """A line about each table."""

    def forget(self, everything: bool) -> None:  # noqa: B027 - only a database's chat has a history
        """Drop the last turn, or all."""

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
        if (word := line.lower()) in ("/new", "/reset", "/undo"):
            self.forget(everything=word != "/undo")
            said = "Forgot the last question." if word == "/undo" else "Started over."
        else:
            said = "\n".join(map(printable, self.tables())) if word == "/tables" else HELP
        print(said, file=sys.stderr)
        return True


class DatabaseSession(Session):
    """A chat with a database."""

    answer_type = Answer

    def __init__(self, chat: Chat, database: Database) -> None:
        self.chat = chat
        self.database = database

    def ask(self, question: str) -> Answer:
        return self.chat.ask(question)

    def print(self, answer: Answer, question: str) -> None:
        print_rows(answer, self.database.has_rows)

    def tables(self) -> Iterator[str]:
        schema = self.database.schema
        for index, table in enumerate(schema.tables):
            yield f"{table.name}: {', '.join(schema.columns[column].name for column in schema.columns_of(index))}"

    def forget(self, everything: bool) -> None:
        (self.chat.reset if everything else self.chat.undo)()


class PageSession(Session):
    """Questions about a report, each by itself."""

    answer_type = NumericPrediction

    def __init__(self, ask: Callable[[str], NumericPrediction], page: Page) -> None:
        self._ask = ask
        self.page = page

    def ask(self, question: str) -> NumericPrediction:
        return self._ask(question)

    def print(self, answer: NumericPrediction, question: str) -> None:
        print_number(answer, question)

    def tables(self) -> Iterator[str]:
        for number, table in enumerate(self.page.tables, 1):
            header, *rows = table.rows
            yield f"Table {number}: {', '.join(row[0] for row in rows)} by {', '.join(header[1:])}"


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
