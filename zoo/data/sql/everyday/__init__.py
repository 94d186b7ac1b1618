"""Model-written questions in the words that people type, over Spider's databases and WikiSQL's tables."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, ClassVar

from zoo.data.sql.examples import Conversation, Turn
from zoo.data.sql.spider import Spider
from zoo.data.sql.submissions import ShownSQLReader
from zoo.data.sql.wikisql import WikiSQL
from zoo.errors import DataError
from zoo.files import read_text
from zoo.sql.database import Database
from zoo.text.words import readable

FOLDER = Path(__file__).parent


class Everyday(ShownSQLReader):
    """Conversations over whole databases, and single questions over one table. It is scored like a user's own data.

    The databases and tables of dev are those that the benchmarks hold out, and none of its phrasings is in train.
    """

    name = "everyday"
    public = True
    parts: ClassVar[dict[str, tuple[str, ...]]] = dict.fromkeys(("train", "dev"), ("databases", "tables"))

    def __init__(self) -> None:
        self._spider, self._wikisql = Spider(), WikiSQL()
        self._opened = cache(self._open)

    def prepare(self) -> None:
        """Fetch the benchmarks that have the databases and the tables."""
        self._spider.prepare()
        self._wikisql.prepare()

    def examples(self, split: str) -> list[Conversation]:
        """An id ends in its line of the file, counted from 0."""
        return [
            Conversation(
                f"everyday-{part}-{split}-{line}",
                self.database(record["database"], record.get("table")),
                tuple(Turn(turn["utterance"], turn["sql"]) for turn in record["turns"]),
            )
            for part in self.parts[split]
            for line, record in enumerate(_records(FOLDER / f"{part}-{split}.jsonl"))
        ]

    def database(self, name: str, table: str | None = None) -> Database:
        """One of Spider's databases, one table of it, one of WikiSQL's training tables, or an invented file."""
        return self._opened(name, table)

    def _open(self, name: str, table: str | None) -> Database:
        """Spider's labels were corrected by hand, which no user's are, so they give way to the names."""
        if name.endswith(".csv"):
            return Database.open(FOLDER / "files" / name)
        if (whole := self._spider.databases.get(name)) is None:
            if name not in self._tables:
                raise DataError(f"Neither Spider nor WikiSQL has {name}, which everyday asks about. Get fresh copies.")
            return self._tables[name]
        tables = tuple(replace(known, label=readable(known.name)) for known in whole.schema.tables)
        columns = tuple(replace(column, label=readable(column.name)) for column in whole.schema.columns)
        schema = replace(whole.schema, tables=tables, columns=columns)
        if table is None:
            return Database(name, schema, whole.path)
        return Database(f"{name}.{table}", schema.only(schema.find_table(table) or 0), whole.path)

    @cached_property
    def _tables(self) -> dict[str, Database]:
        return dict(self._wikisql.tables("train"))


class EverydayTables(Everyday):
    """The questions over one table alone, and for training further ones over invented CSV files."""

    name = "everyday-tables"
    parts: ClassVar[dict[str, tuple[str, ...]]] = {"train": ("tables", "files"), "dev": ("tables",)}


def _records(path: Path) -> Iterator[dict[str, Any]]:
    return map(json.loads, read_text(path).splitlines())
