"""Data sets that only teach which questions are alike: their base, and Quora's question pairs."""

import csv
import io
from pathlib import Path
from typing import Any, NoReturn

from zoo.data.core.downloads import download
from zoo.data.core.reader import Reader
from zoo.data.sql.examples import Paraphrase
from zoo.errors import ConfigError, DataError
from zoo.files import data_folder, read_text


class ParaphraseReader(Reader):
    """Pairs of questions, for training only. Nothing is predicted of them, so there is nothing to submit or score."""

    task = "paraphrase"
    metrics = ()
    splits = ("train",)
    reported_split = None

    def format_submission(self, *_: Any, **__: Any) -> NoReturn:
        """Raise ConfigError."""
        raise ConfigError(f"{self.name} is for training only and has no submission format. Score on wikisql instead.")

    parse_submission = format_submission


COLUMNS = ("question1", "question2", "is_duplicate")


class Quora(ParaphraseReader):
    """The pairs that are labelled as duplicates."""

    name = "quora"
    url = "http://qim.fs.quoracdn.net/quora_duplicate_questions.tsv"

    @property
    def path(self) -> Path:
        """Where the file is."""
        return data_folder() / self.name / "quora_duplicate_questions.tsv"

    def prepare(self) -> None:
        """Fetch the file unless it is there."""
        download(self.url, self.path, _rows)

    def examples(self, split: str) -> list[Paraphrase]:
        """Pairs with a blank question are left out. An id ends in its row of the file, counted from 0."""
        try:
            rows = _rows(self.path)
        except ValueError as error:
            raise DataError(f"{self.path} cannot be read: {error}. Replace it with the file at {self.url}.") from error
        return [
            Paraphrase(f"{self.name}-{split}-{i}", first, second)
            for i, (first, second, label) in enumerate(rows)
            if label == "1" and first and second
        ]


def _rows(path: Path) -> list[list[str]]:
    table = csv.DictReader(io.StringIO(read_text(path)), delimiter="\t", restval="")
    rows = []
    try:
        if missing := [name for name in COLUMNS if name not in (table.fieldnames or ())]:
            raise ValueError(f"its first line does not name {', '.join(missing)}")
        for row in table:
            rows.append([row[name].strip() for name in COLUMNS])
            if rows[-1][-1] not in ("0", "1"):
                raise ValueError(f"line {table.line_num} has no 0 or 1 under is_duplicate")
    except csv.Error as error:
        raise ValueError(f"line {table.reader.line_num} is malformed ({error})") from error
    if not rows:
        raise ValueError("it holds no pairs")
    return rows
