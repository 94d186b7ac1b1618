"""The reader of WikiSQL (Zhong et al., 2017)."""

import json
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from zoo.data.downloads import Archive
from zoo.data.examples import Conversation, Turn
from zoo.data.forms import FormReader
from zoo.data.published import as_published
from zoo.errors import DataError
from zoo.files import data_folder, read_text
from zoo.sql.memory import TableDatabase
from zoo.sql.patterns import Filter, Form
from zoo.sql.printing import to_sql
from zoo.sql.values import literal

T = TypeVar("T")

TABLE = "data"
"""The tables have no names, only ids."""


class WikiSQL(FormReader):
    """Single questions, each over one table from Wikipedia."""

    name = "wikisql"
    public = True
    splits = ("train", "dev", "test")
    reported_split = "test"
    url = "https://github.com/salesforce/WikiSQL/raw/master/data.tar.bz2"

    @property
    def folder(self) -> Path:
        """Where the files are."""
        return data_folder() / WikiSQL.name

    def prepare(self) -> None:
        """Fetch the archive unless its files are there."""
        layout = tuple(f"{split}{kind}.jsonl" for split in self.splits for kind in ("", ".tables"))
        Archive("wikisql.tar.bz2", self.url, layout).provide(self.folder)

    def examples(self, split: str) -> list[Conversation]:
        """Conversations of one turn. An id ends in its line of the file, counted from 0."""
        files = self.folder / f"{split}.tables.jsonl", self.folder / f"{split}.jsonl"
        questions = _questions(*files, *map(read_text, files))
        return [Conversation(f"{self.name}-{split}-{i}", table, (turn,)) for i, (table, turn) in enumerate(questions)]


@lru_cache(maxsize=1)
def _questions(tables_file: Path, file: Path, tables_text: str, text: str) -> list[tuple[TableDatabase, Turn]]:
    """The latest split is kept while its files are the same. A run reads it to check it, and at once again to train."""
    tables = {table.name: table for table in _parse(tables_file, tables_text, _table)}
    return _parse(file, text, lambda record: _question(record, tables))


def _parse(path: Path, text: str, convert: Callable[[dict[str, Any]], T]) -> list[T]:
    converted = []
    for number, line in enumerate(text.split("\n"), 1):
        with as_published(f"{path}, line {number}"):
            converted += [convert(json.loads(line))] if line.strip() else []
    if not converted:
        raise DataError(f"{path} is empty. Get a fresh copy.")
    return converted


def _table(record: dict[str, Any]) -> TableDatabase:
    header, rows = record["header"], record.get("rows")
    if any(len(row) != len(header) for row in rows or ()):
        raise ValueError("a row is not as long as the header")
    return TableDatabase(
        record["id"], TABLE, header, ["number" if kind == "real" else "text" for kind in record["types"]], rows
    )


def _question(record: dict[str, Any], tables: dict[str, TableDatabase]) -> tuple[TableDatabase, Turn]:
    table = tables[record["table_id"]]
    if (gold := record.get("sql")) is None:
        return table, Turn(record["question"])
    columns = table.schema.columns
    # Python would read a negative index from the end, and so give another query.
    if min([gold["sel"], gold["agg"], *(index for each in gold["conds"] for index in each[:2])]) < 0:
        raise ValueError("an index is negative")
    filters = (Filter(c, operator, literal(str(value), columns[c].kind)) for c, operator, value in gold["conds"])
    query = Form(gold["sel"], gold["agg"], tuple(filters)).query(table.schema)
    return table, Turn(record["question"], to_sql(query, table.schema), query)
