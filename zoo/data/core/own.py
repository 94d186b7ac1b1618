"""What users' own JSON Lines formats share. Lines are read one at a time, so that a bad one spoils no other."""

import io
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO, ClassVar

from zoo.data.core.reader import Reader
from zoo.data.core.records import Record
from zoo.errors import ConfigError, DataError, ProgramError, QueryError
from zoo.tables.cells import cell_text
from zoo.tables.grid import Grid, from_rows
from zoo.tables.limits import Limit

MAX_LINE_BYTES = 10_000_000

_UNDECODED = re.compile("[\udc80-\udcff]")
_KINDS: dict[type, str] = {str: "a text", list: "a list", dict: "an object"}


@dataclass(frozen=True)
class Line:
    """A line that is not blank. Its number counts from 1."""

    number: int
    content: str

    def record(self) -> dict[str, Any]:
        """The object on it."""
        if len(self.content) > MAX_LINE_BYTES:
            raise DataError(
                f"The line is over the limit of {MAX_LINE_BYTES // 10**6} MB. Give a file's path for its data."
            )
        if _UNDECODED.search(self.content):
            raise DataError("This is not UTF-8 text. Save the file as UTF-8, or give --encoding.")
        try:
            record = json.loads(self.content)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "too deep or too long")
            raise DataError(f"This is not JSON ({cause}). Write one whole object on each line.") from error
        if not isinstance(record, dict):
            raise DataError("This is not a JSON object. Write one object on each line, with no list around them.")
        return record


def open_lines(path: Path) -> BinaryIO:
    """The file, to be given to `read_lines`."""
    try:
        return path.open("rb")
    except OSError as error:
        raise DataError(f"{path} cannot be read: {error.strerror}. Give a JSON Lines file.") from error


def read_lines(file: BinaryIO, encoding: str | None = None) -> Iterator[Line]:
    """JSON is UTF-8 unless an encoding is given. No more than the limit is held of any line."""
    text, number = io.TextIOWrapper(file, encoding or "utf-8", "surrogateescape"), 0
    try:
        while content := text.readline(MAX_LINE_BYTES + 1):
            number, rest = number + 1, content
            while len(rest) > MAX_LINE_BYTES and not rest.endswith("\n"):
                rest = text.readline(MAX_LINE_BYTES + 1)
            if (content := content.removeprefix("\ufeff")).strip():
                yield Line(number, content)
    except UnicodeError as error:
        raise DataError(f"The examples are not in {encoding}: {error}. Give another --encoding.") from error
    finally:
        if not file.closed:  # It may be standard input, which the wrapper would close.
            text.detach()


def optional(record: dict[str, Any], key: str, *kinds: type) -> Any:
    """A field's value, or None where it is absent, null or empty. By default it must be a text."""
    kinds = kinds or (str,)
    value = record.get(key)
    if value is not None and not isinstance(value, kinds):
        raise DataError(f'"{key}" must be {" or ".join(_KINDS[kind] for kind in kinds)}.')
    return value if (value.strip() if isinstance(value, str) else value) else None


def required(record: dict[str, Any], key: str, *kinds: type) -> Any:
    """A field's value."""
    if (value := optional(record, key, *kinds)) is None:
        raise DataError(f'"{key}" is missing or empty.')
    return value


SPLITS = ("train", "dev", "test")


def split_files(path: Path) -> dict[str, Path]:
    """The file of each split. A lone file is all one."""
    if not path.is_dir():
        return {SPLITS[0]: path}
    files = {split: file for split in SPLITS if (file := path / f"{split}.jsonl").is_file()}
    if not files:
        raise DataError(f"{path} has no train.jsonl, dev.jsonl or test.jsonl. Give one of these, or a file.")
    return files


class Format(ABC):
    """Makes examples of one task's records. The paths in them are relative to `folder`.

    Each file that they name is opened once, and the last `kept` stay open. Text files are in the record's
    own "encoding", or else in `encoding`, or else in the one that is detected.

    A record is `stored` if it holds its data in the form that `records` writes. Its id, its cells and its labels are
    then taken as they stand, since cleaning or checking them again would change a benchmark's examples.
    """

    key: ClassVar[str]
    """The field that names a record's data, and so tells the formats apart."""
    shape: ClassVar[str]
    """A short line, for messages."""
    example_type: ClassVar[type]
    columns: ClassVar[Mapping[str, Any]]
    """The type of each field of a stored record."""

    def __init__(self, folder: Path, kept: int | None = None, encoding: str | None = None) -> None:
        self.folder = folder
        self.encoding = encoding
        self.opened: Callable[..., Any] = lru_cache(kept)(self.open)

    def path(self, written: str) -> Path:
        """The file that a record names."""
        return self.folder / written

    def files(self, line: Line) -> list[Path]:
        """The files that a line names. A bad line names none."""
        try:
            record = line.record()
        except DataError:
            return []
        source = record.get(self.key)
        names = source.get("path") if isinstance(source, dict) else source, record.get("text")
        return [self.path(name) for name in names if isinstance(name, str) and name]

    def source(self, record: dict[str, Any]) -> tuple[str, str | None, str | None]:
        """A record's path, the name of its table, and its encoding."""
        return required(record, self.key), optional(record, "table"), optional(record, "encoding") or self.encoding

    def read(self, key: str, record: Record, place: str) -> Any:
        """A record's example with its labels. An error names the record's `place`."""
        try:
            if self.is_stored(record):
                key = cell_text(record.get("id")) or key
            return self.labelled(self.example(key, record), record)
        except (ConfigError, DataError, QueryError, ProgramError) as error:
            like = f"\nEach line should be like {self.shape}" if str(error).startswith('"') else ""
            raise DataError(f"{place}: {error}{like}") from error

    def completed(self, example: Any) -> Any:
        """An example that was given as an object, with any labels that follow from those that it has."""
        return example

    def is_stored(self, record: Record) -> bool:
        """Whether a record is one that `records` wrote."""
        return isinstance(record.get(self.key), dict)

    @abstractmethod
    def records(self, examples: Sequence[Any]) -> Iterator[Record]:
        """The stored record of each example."""

    def saved(self, examples: Sequence[Any]) -> Iterator[Record]:
        """The records for a file in `folder`. What is too large to repeat on each line may be written beside it."""
        return self.records(examples)

    def open(self, *fields: Any) -> Any:
        """The data that some fields name, in a format whose records name files."""
        raise NotImplementedError

    @abstractmethod
    def example(self, key: str, record: dict[str, Any]) -> Any:
        """A record's example, without labels."""

    @abstractmethod
    def labelled(self, example: Any, record: dict[str, Any]) -> Any:
        """The example with whatever labels its record has, once they are checked."""


def inline_grid(rows: Any, name: str, limit: Limit) -> Grid:
    """A table that a record holds itself."""
    if not isinstance(rows, list) or not all(isinstance(row, list) for row in rows):
        raise DataError(f"{name} must be a list of rows, the header first, and each row a list of cells.")
    return from_rows(name, (list(map(cell_text, row)) for row in rows), limit, "likely")


class OwnData(Reader):
    """A JSON Lines file, or a folder with one for each split. The last split after train is the reported one."""

    format: ClassVar[type[Format]]

    def __init__(self, path: Path, encoding: str | None = None) -> None:
        self.name = path.resolve().name
        self.files = split_files(path)
        self._set_splits(self.files)
        self._format = self.format(self.files[self.splits[0]].parent, encoding=encoding)

    def _set_splits(self, splits: Iterable[str]) -> None:
        self.splits = tuple(splits)
        self.reported_split = self.splits[-1] if self.splits != SPLITS[:1] else None

    def inputs(self) -> Iterator[Path]:
        """The files of all splits, and those that their lines name."""
        for path in self.files.values():
            yield path
            with open_lines(path) as file:
                lines = read_lines(file, self._format.encoding)
                yield from {named for line in lines for named in self._format.files(line)}

    def check(self) -> None:
        """A split without any labels gives a submission. One that lacks only some has a slip in it."""
        for split in self.splits[1:]:
            examples = self.read(split)
            unlabelled = [example.id for example in examples if not example.labelled]
            if 0 < len(unlabelled) < len(examples):
                raise DataError(f"{unlabelled[0]} has no label, though other lines have. Label it or remove it.")

    def examples(self, split: str) -> list[Any]:
        """An example's id names its line, unless the line is a stored record."""
        path, examples = self.files[split], []
        with open_lines(path) as file:
            for line in read_lines(file, self._format.encoding):
                place = f"{path}, line {line.number}"
                try:
                    record = line.record()
                except DataError as error:
                    raise DataError(f"{place}: {error}") from error
                examples.append(self._format.read(f"{path.name} line {line.number}", record, place))
        if not examples:
            raise DataError(f"{path} is empty. Each line should be like {self.format.shape}")
        return examples
