"""What one visitor has open on one tab: a file, and the models' answers about it."""

import logging
import os
import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from functools import partial
from pathlib import Path
from tempfile import mkdtemp
from threading import get_ident
from typing import Any, ClassVar

from zoo.data.caption.files import as_chart
from zoo.data.numeric.examples import NumericPrediction
from zoo.data.sample.conversations import SCRIPTS, sample_file
from zoo.errors import DataError, ZooError
from zoo.progress import log
from zoo.serving.chat import Answer
from zoo.serving.demo import views
from zoo.sql.database import Database
from zoo.tables.decoding import check_encoding
from zoo.tables.reports import PAGE_SUFFIXES, read_page
from zoo.tables.sources import holds_tables

TURNS_SHOWN = 20
UPLOADS = "upload"
"""What several files together are called."""

_SQLITE_LOGS = ("-wal", "-shm", "-journal")
_SAMPLES = SCRIPTS.parent


@dataclass(frozen=True)
class Options:
    """The commands' flags of these names."""

    table: str | None = None
    encoding: str | None = None
    title: str | None = None

    def beyond(self, used: "Options") -> "Options":
        """Without those that were meant for the last file. Its title would make the next one's caption false."""
        return Options(*(None if new == old else new for new, old in zip(astuple(self), astuple(used), strict=True)))


class Visit(ABC):
    """`reading` and `turns` are HTML. Uploads stay in a folder of its own, to be read again with other options."""

    label: ClassVar[str]
    files: ClassVar[str]
    """What may be dropped in."""
    samples: ClassVar[dict[str, Callable[[], Path]]]

    def __init__(self, models: Mapping[str, Any], root: Path) -> None:
        self.models, self.root = models, root
        self.folder: Path | None = None
        self.paths: list[Path] = []
        self.source: Any = None
        self.options = self.used = Options()
        """Those that were last tried, and those with which a file was last read."""
        self.reading = ""
        self.turns: list[str] = []

    def take(self, uploads: Sequence[Path], options: Options) -> None:
        """Move some files into its own folder, and read them in the place of the last ones."""
        self.close()
        (folder := Path(mkdtemp(dir=self.root)) / UPLOADS).mkdir()
        self.folder = folder
        try:
            self.paths = [upload.replace(folder / upload.name) for upload in dict.fromkeys(uploads)]
        except FileNotFoundError:  # Uploads of one name and content share a path, so another visitor's may take it.
            self.paths, self.reading = [], views.problem("The upload was lost. Drop the file in again.")
        if len(set(self.paths)) < len(self.paths):
            self.close()
            self.reading = views.problem("Two of the files have the same name. Rename one.")
        self.read(options.beyond(self.used))

    def pick(self, sample: str, options: Options) -> None:
        """Read one of the bundled files."""
        self.close()
        self.paths = [self.samples[sample]()]
        self.read(options.beyond(self.used))

    def read(self, options: Options) -> None:
        """Read the present files, if there are any, and start over."""
        if not self.paths:
            return
        self.source, self.options, self.turns = None, options, []
        with _notices() as notices:
            try:
                if options.encoding:
                    check_encoding(options.encoding)
                shown, self.used = self.open(options), options
            except (ZooError, OSError) as error:
                self.source, shown = None, views.problem(self._without_folder(str(error)))
        names = [path.name for path in self.paths]
        self.reading = views.reading(names, list(map(self._without_folder, notices)), shown)

    @abstractmethod
    def open(self, options: Options) -> str:
        """Set `source` from the files, and show how they were read."""

    def close(self) -> None:
        """Forget all, and delete the uploads."""
        if self.folder:
            shutil.rmtree(self.folder.parent, ignore_errors=True)
        self.folder, self.paths, self.source, self.reading, self.turns = None, [], None, "", []

    def transcript(self) -> str:
        """The newest turn first."""
        return "".join(self.turns[::-1][:TURNS_SHOWN])

    @property
    def path(self) -> Path:
        """The one file, or the folder of several."""
        files = [path for path in self.paths if not path.name.endswith(_SQLITE_LOGS)]
        return files[0] if len(files) == 1 else self.paths[0].parent

    def _without_folder(self, message: str) -> str:
        folder = self.paths[0].parent
        return message.replace(f"{folder}{os.sep}", "").replace(str(folder), "The upload")

    def _answer(self, ask: Callable[[], Any], kind: type) -> Any:
        try:
            if self.source is None:
                raise DataError("No file is open. Drop one in, or pick a sample.")
            return ask()
        except ZooError as error:
            return kind(error=self._without_folder(str(error)) if self.paths else str(error))


class DatabaseVisit(Visit):
    """Each model has a chat of its own."""

    label = "Chat with a database"
    files = "SQLite, CREATE TABLE statements as .sql, or tables: CSV, TSV, xlsx, Parquet or JSON"
    samples = {
        "A shop's database": partial(sample_file, "shop"),
        "Football players": lambda: _SAMPLES / "csv/players.csv",
    }

    def open(self, options: Options) -> str:
        """Several files are the tables of one database."""
        if self.path.suffix.lower() in PAGE_SUFFIXES:
            raise DataError(f"{self.path} is a report, and this model writes SQL. Give a table, such as a .csv file.")
        self.source = Database.open(self.path, table=options.table, encoding=options.encoding)
        self.chats = {name: model.chat(self.source) for name, model in self.models.items()}
        self.answered: list[list[str]] = []
        """For each turn, the models whose history it is in."""
        return views.database(self.source)

    def ask(self, question: str) -> None:
        """The next turn."""
        answers = {name: self._answer(partial(self._reply, name, question), Answer) for name in self.models}
        self.turns.append(views.query_turn(question, answers, bool(self.source and self.source.has_rows)))
        if self.source:
            self.answered.append([name for name, answer in answers.items() if answer.error is None])

    def _reply(self, name: str, question: str) -> Answer:
        return self.chats[name].ask(question)

    def undo(self) -> None:
        """Take the last turn back. A model that failed it has nothing to forget."""
        del self.turns[-1:]
        for name in self.answered.pop() if self.source and self.answered else ():
            self.chats[name].undo()

    def reset(self) -> None:
        """A new topic."""
        self.turns, self.answered = [], []
        for chat in self.chats.values() if self.source else ():
            chat.reset()


class PageVisit(Visit):
    """Each question stands by itself."""

    label = "Ask a report"
    files = "Markdown, HTML or PDF, or tables with at most one such text beside them"
    samples = {
        "An annual report": lambda: _SAMPLES / "md/report.md",
        "A museum's year": lambda: _SAMPLES / "md/museum.md",
    }

    def open(self, options: Options) -> str:
        """Of several files, the one that is no table is the tables' text."""
        texts = [path for path in self.paths if not holds_tables(path)] if len(self.paths) > 1 else []
        if len(texts) > 1:
            raise DataError("Only one report is read at a time. Drop in one, or tables with one text.")
        tables = [path for path in self.paths if path not in texts]
        source = tables[0] if len(tables) == 1 else self.path
        self.source = read_page(source, text=next(iter(texts), None), table=options.table, encoding=options.encoding)
        return views.page(self.source)

    def ask(self, question: str) -> None:
        """One more question."""
        answers = {
            name: self._answer(partial(model.ask, self.source, question), NumericPrediction)
            for name, model in self.models.items()
        }
        self.turns.append(views.number_turn(question, answers, self.source))


class ChartVisit(Visit):
    """A table is captioned as soon as it is read."""

    label = "Caption a table"
    files = "CSV, TSV, xlsx, Parquet or JSON, whose first column labels the rows"
    samples = {"Exports by year": lambda: _SAMPLES / "csv/exports.csv"}

    def open(self, options: Options) -> str:
        """The captions are checked."""
        self.source = as_chart(self.path, options.title, options.table, options.encoding)
        captions = {name: model.caption(self.source) for name, model in self.models.items()}
        self.turns = [views.captions(self.source, captions)]
        return views.chart(self.source)


VISITS: dict[str, type[Visit]] = {"sql": DatabaseVisit, "numeric": PageVisit, "caption": ChartVisit}


class _Notices(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.thread = get_ident()
        self.messages: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self.thread:
            self.messages.append(record.getMessage())


@contextmanager
def _notices() -> Iterator[list[str]]:
    """What the readers say in this thread, and so about this visitor's file."""
    log.addHandler(handler := _Notices())
    try:
        yield handler.messages
    finally:
        log.removeHandler(handler)
