"""What every data set offers: examples by split, the names of its metrics, and its submission format."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar

from zoo.data.core.examples import check_ids
from zoo.errors import ConfigError, DataError
from zoo.files import data_folder, read_text


@contextmanager
def as_published(place: Path | str) -> Iterator[None]:
    """Report any fault in the shape of what is being read, with its place."""
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise DataError(f"{place} is not in its publisher's format ({error!r}). Get a fresh copy.") from error


@contextmanager
def published_records(path: Path) -> Iterator[list[dict[str, Any]]]:
    """The records of a JSON file, to be converted inside the block."""
    with as_published(path):
        if not (records := json.loads(read_text(path))):
            raise ValueError("it holds no records")
        yield records


class Reader(ABC):
    """Turns one data set's files into examples. It knows no model."""

    name: str
    task: ClassVar[str]
    metrics: ClassVar[tuple[str, ...]]
    """Registry names or class paths."""
    splits: tuple[str, ...] = ("train", "dev")
    reported_split: str | None = "dev"
    """The split that is scored by default. None if no examples are held out."""
    public: ClassVar[bool] = False
    """Whether its licence lets its text be passed on, and so be sent to W&B."""
    submission_suffix: ClassVar[str] = ".txt"

    def __init_subclass__(cls, **kwargs: Any) -> None:
        """Another package may extend a benchmark's reader for data of its own, which the licence does not cover."""
        super().__init_subclass__(**kwargs)
        if "public" not in vars(cls) and not cls.__module__.startswith("zoo."):
            cls.public = False

    @property
    def scored_split(self) -> str:
        """The split that is evaluated when none is named."""
        return self.reported_split or self.splits[0]

    def prepare(self) -> None:  # noqa: B027 - most readers have nothing to fetch
        """Make sure that the files are on disk, or raise DownloadError."""

    def check(self) -> None:  # noqa: B027 - a publisher's files are taken as they are
        """Raise DataError now for whatever would stop the held-out splits from being scored after training."""

    def read(self, split: str) -> Sequence[Any]:
        """The examples of a split, in the publisher's order."""
        if split not in self.splits:
            raise ConfigError(f"{self.name} has no split {split!r}. Choose from: {', '.join(self.splits)}.")
        self.prepare()
        examples = self.examples(split)
        if isinstance(examples, list | tuple):  # Any other sequence may stay on disk, and is checked if it is scored.
            check_ids(examples, f" in the {split} split of {self.name}", copies=split == "train")
        return examples

    def goals(self) -> Sequence[Any]:
        """Further training examples that stand in the training file beside the benchmark's own."""
        return []

    @abstractmethod
    def examples(self, split: str) -> Sequence[Any]:
        """Parse a split that exists."""

    @abstractmethod
    def format_submission(self, predictions: Sequence[Any], examples: Sequence[Any]) -> str:
        """One prediction per example, as the benchmark's own scorer reads them."""

    @abstractmethod
    def parse_submission(self, text: str, examples: Sequence[Any]) -> list[Any]:
        """One prediction per example, in a form that the metrics take. What is missing counts as wrong."""


class Benchmark(Reader):
    """A publisher's data set, by default reported on test. A subclass with another `name` reads the same folder."""

    splits: tuple[str, ...] = ("train", "dev", "test")
    reported_split = "test"
    folder_name: str

    @property
    def folder(self) -> Path:
        """Where the files are."""
        return data_folder() / self.folder_name
