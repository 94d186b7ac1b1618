"""Readers for Spider (Yu et al., 2018), and for SParC and CoSQL (Yu et al., 2019), which share its databases."""

from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from zoo.data.core.downloads import Archive
from zoo.data.core.reader import published_records
from zoo.data.sql.examples import Conversation, Turn
from zoo.data.sql.submissions import ConversationReader
from zoo.files import data_folder
from zoo.sql.database import Database
from zoo.sql.schema import Column, ForeignKey, Schema, Table

_DRIVE = "https://drive.google.com/uc?export=download&id="


def read_databases(folder: Path) -> dict[str, Database]:
    """The databases that `tables.json` describes. One whose SQLite file is absent has no rows."""
    databases = {}
    with published_records(folder / "tables.json") as records:
        for record in records:
            name = record["db_id"]
            places = (parent / "database" / name / f"{name}.sqlite" for parent in (folder, folder.parent))
            databases[name] = Database(name, _schema(record), next((path for path in places if path.is_file()), None))
    return databases


def _schema(record: dict[str, Any]) -> Schema:
    """The file numbers `*` as column 0, so its ids are one above ours."""
    tables = tuple(map(Table, record["table_names_original"], record["table_names"]))
    primary = {column for key in record["primary_keys"] for column in (key if isinstance(key, list) else [key])}
    described = zip(record["column_names_original"], record["column_names"], record["column_types"], strict=True)
    columns = tuple(
        Column(table, name, label, "other" if kind == "others" else kind, index in primary)
        for index, ((table, name), (_, label), kind) in enumerate(described)
        if index > 0
    )
    keys = tuple(ForeignKey(((child - 1, parent - 1),)) for child, parent in record["foreign_keys"])
    return Schema(tables, columns, keys)


class _SpiderFamily(ConversationReader):
    public = True
    files: ClassVar[dict[str, str]]
    filename: ClassVar[str]
    url: ClassVar[str]

    @property
    def folder(self) -> Path:
        return data_folder() / self.name

    @cached_property
    def databases(self) -> dict[str, Database]:
        return read_databases(self.folder)

    def prepare(self) -> None:
        Archive(self.filename, self.url, ("tables.json", *self.files.values())).provide(self.folder)


class _Interactions(_SpiderFamily):
    def examples(self, split: str) -> list[Conversation]:
        with published_records(self.folder / self.files[split]) as records:
            return [
                self._conversation(f"{split}-{index}", record, record["interaction"])
                for index, record in enumerate(records)
                if record["interaction"]
            ]

    def goals(self) -> list[Conversation]:
        """The question that each training conversation was written to reach, as a conversation of one turn."""
        with published_records(self.folder / self.files["train"]) as records:
            return [self._conversation(f"goal-{i}", record, [record["final"]]) for i, record in enumerate(records)]

    def _conversation(self, key: str, record: dict[str, Any], turns: list[dict[str, str]]) -> Conversation:
        database = self.databases[record["database_id"]]
        return Conversation(f"{self.name}-{key}", database, tuple(Turn(t["utterance"], t.get("query")) for t in turns))


class SParC(_Interactions):
    """Sequences of related questions."""

    name = "sparc"
    files: ClassVar = {"train": "train.json", "dev": "dev.json"}
    filename = "sparc.zip"
    url = _DRIVE + "1Uu7NMHTR1tdQw1t7bAuM7OPU4LElVKfg"


class CoSQL(_Interactions):
    """The state-tracking task of CoSQL's dialogues."""

    name = "cosql"
    files: ClassVar = {"train": "sql_state_tracking/cosql_train.json", "dev": "sql_state_tracking/cosql_dev.json"}
    filename = "cosql_dataset.zip"
    url = _DRIVE + "1Y3ydpFiQQ3FC0bzdfy3groV95O_f1nXF"


class Spider(_SpiderFamily):
    """Single questions."""

    name = "spider"
    files: ClassVar = {"train": "train_spider.json", "dev": "dev.json"}
    filename = "spider_data.zip"
    url = _DRIVE + "1403EGqzIDoHMdQF4c9Bkyl7dZLZ5Wt6J"
    separator = ""

    def examples(self, split: str) -> list[Conversation]:
        with published_records(self.folder / self.files[split]) as records:
            return [
                Conversation(f"spider-{split}-{i}", self.databases[r["db_id"]], (Turn(r["question"], r.get("query")),))
                for i, r in enumerate(records)
            ]
