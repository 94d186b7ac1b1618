"""Readers for Spider-Syn and Spider-DK (Gan et al., 2021), which reword Spider's questions over its databases."""

from pathlib import Path
from typing import ClassVar

from zoo.data.core.downloads import download
from zoo.data.core.reader import published_records
from zoo.data.sql.examples import Conversation, Turn
from zoo.data.sql.spider import Spider, read_databases
from zoo.data.sql.submissions import ConversationReader
from zoo.files import data_folder
from zoo.sql.database import Database

_SQLITE = b"SQLite format 3\0"


class _Variant(ConversationReader):
    public = True
    separator = ""
    url: ClassVar[str]
    files: ClassVar[dict[str, str]]
    question: ClassVar[str]
    """The key of the question."""

    def __init__(self) -> None:
        self.spider = Spider()

    @property
    def folder(self) -> Path:
        return data_folder() / self.name

    @property
    def databases(self) -> dict[str, Database]:
        return self.spider.databases

    def prepare(self) -> None:
        self.spider.prepare()
        for file in self.files.values():
            download(f"{self.url}/{file}", self.folder / file, _check_records)

    def examples(self, split: str) -> list[Conversation]:
        databases = self.databases
        with published_records(self.folder / self.files[split]) as records:
            return [
                Conversation(f"{self.name}-{split}-{i}", databases[r["db_id"]], (Turn(r[self.question], r["query"]),))
                for i, r in enumerate(records)
            ]


def _check_records(path: Path) -> None:
    with published_records(path) as records:
        if not all("db_id" in record for record in records):
            raise ValueError("a record names no database")


class SpiderSyn(_Variant):
    """Spider's questions with synonyms for the words that name a table, a column or a value."""

    name = "spider-syn"
    url = "https://raw.githubusercontent.com/ygan/Spider-Syn/0b996a57b7e329c14c300a8fb13661da128a9ddc/Spider-Syn"
    files: ClassVar = {"train": "train_spider.json", "dev": "dev.json"}
    question = "SpiderSynQuestion"


class SpiderDK(_Variant):
    """Questions of Spider's dev split, many rewritten to need knowledge of the domain. It has nothing to train on."""

    name = "spider-dk"
    url = "https://raw.githubusercontent.com/ygan/Spider-DK/5e16fa1f8cdbb401f3b55d2afb5a7c7435360590"
    files: ClassVar = {"test": "Spider-DK.json"}
    question = "question"
    splits = ("test",)
    reported_split = "test"
    own_databases = ("new_concert_singer", "new_orchestra", "new_pets_1")

    def prepare(self) -> None:
        """Fetch Spider, and this set's questions, schemas and three databases."""
        super().prepare()
        download(f"{self.url}/tables.json", self.folder / "tables.json", _check_records)
        for name in self.own_databases:
            file = f"database/{name}/{name}.sqlite"
            download(f"{self.url}/{file}", self.folder / file, _check_database)

    @property
    def databases(self) -> dict[str, Database]:
        """Its own schemas. The rows of all but its own databases are Spider's."""
        paths = {name: database.path for name, database in self.spider.databases.items()}
        own = read_databases(self.folder).items()
        return {name: Database(name, found.schema, found.path or paths.get(name)) for name, found in own}


def _check_database(path: Path) -> None:
    with path.open("rb") as file:
        if file.read(len(_SQLITE)) != _SQLITE:
            raise ValueError("the server did not send a SQLite file")
