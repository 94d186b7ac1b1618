"""Conversations as JSON Lines, the format that `zoo synthesize` writes."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar

from zoo.data.core.examples import check_question
from zoo.data.core.own import Format, OwnData, optional, required
from zoo.data.core.records import Record, from_plain, to_plain
from zoo.data.sql.examples import NO_QUERY, Conversation, Paraphrase, Turn
from zoo.data.sql.paraphrases import ParaphraseReader
from zoo.data.sql.stored import StoredDatabase, StoredTurn, restore_database, restore_turn, store_database, store_turn
from zoo.data.sql.submissions import ShownSQLReader
from zoo.errors import DataError
from zoo.sql.database import Database
from zoo.sql.synthesis import SyntheticTurn

MAX_REPEATED_BYTES = 10**9
"""A limit on the rows that the records of one Dataset hold, since each repeats those of its database."""


class Conversations(Format):
    """A lone question may stand in the record itself, as `question` and `sql`."""

    key = "database"
    shape = '{"database": "shop.sqlite", "turns": [{"utterance": "...", "sql": "..."}]}'
    example_type = Conversation
    columns: ClassVar = {"id": str, "database": StoredDatabase, "turns": tuple[StoredTurn, ...]}

    def __init__(self, folder: Path, kept: int | None = None, encoding: str | None = None) -> None:
        super().__init__(folder, kept, encoding)
        self._restored = lru_cache(kept)(self._restore)
        self._stored: dict[Database, Record] = {}

    def _restore(self, text: str) -> Database:
        return restore_database(from_plain(StoredDatabase, json.loads(text), self.key), self.folder)

    def records(self, examples: Sequence[Conversation]) -> Iterator[Record]:
        """A SQLite file is named by its path. The rows of any other database stand in each of its records."""
        size = sum(len(self._store(example.database)["rows"] or "") for example in examples)
        if size > MAX_REPEATED_BYTES:
            raise DataError(
                f"Each record would repeat the rows of its database, {size / 10**9:,.1f} GB in all. "
                "Keep the examples as a list, or save their tables as a SQLite file and open that."
            )
        return map(self._record, examples)

    def saved(self, examples: Sequence[Conversation]) -> Iterator[Record]:
        """The rows of DataFrames and of tables' files are written once, as a SQLite file."""
        for example in examples:
            self._store(example.database, self.path(f"database-{len(self._stored)}.sqlite"))
            yield self._record(example)

    def _store(self, database: Database, spill: Path | None = None) -> Record:
        if database not in self._stored:
            self._stored[database] = to_plain(store_database(database, spill))
        return self._stored[database]

    def _record(self, example: Conversation) -> Record:
        turns = [to_plain(store_turn(turn)) for turn in example.turns]
        return {"id": example.id, "database": self._stored[example.database], "turns": turns}

    def open(self, *fields: Any) -> Database:
        """Those of `source`."""
        return Database.open(self.path(fields[0]), table=fields[1], encoding=fields[2])

    def example(self, key: str, record: dict[str, Any]) -> Conversation:
        """The utterances."""
        turns = tuple(Turn(required(turn, "utterance")) for turn in _turns(record))
        for turn in turns:
            check_question(turn.utterance, "database")
        if self.is_stored(record):
            return Conversation(key, self._restored(json.dumps(record[self.key], default=str)), turns)
        return Conversation(key, self.opened(*self.source(record)), turns)

    def labelled(self, example: Conversation, record: dict[str, Any]) -> Conversation:
        """SQLite compiles each query, without running it."""
        if self.is_stored(record):
            stored = from_plain(self.columns["turns"], _turns(record), "turns")
            return replace(example, turns=tuple(restore_turn(turn, example.database.schema) for turn in stored))
        queries = [optional(turn, "sql") for turn in _turns(record)]
        for sql in (sql for sql in queries if sql not in (None, NO_QUERY)):
            example.database.run(f"EXPLAIN {sql}", max_rows=0)
        return replace(
            example, turns=tuple(Turn(t.utterance, sql) for t, sql in zip(example.turns, queries, strict=True))
        )


def _turns(record: dict[str, Any]) -> list[dict[str, Any]]:
    if record.get("turns") is None and "question" in record:
        return [{"utterance": required(record, "question"), "sql": record.get("sql")}]
    if not all(isinstance(turn, dict) for turn in required(record, "turns", list)):
        raise DataError('"turns" must be a list of objects.')
    return list(record["turns"])


class ConversationFile(OwnData, ShownSQLReader):
    """It is scored like SParC, without the official scorer's limits on how SQL is spelled."""

    format = Conversations


class Paraphrases(Format):
    """Two wordings of one question."""

    key = "first"
    shape = '{"first": "...", "second": "..."}'
    example_type = Paraphrase
    columns: ClassVar = {"id": str, "first": str, "second": str}

    def records(self, examples: Sequence[Paraphrase]) -> Iterator[Record]:
        """A pair's own fields."""
        return map(to_plain, examples)

    def example(self, key: str, record: Record) -> Paraphrase:
        """The pair."""
        return from_plain(Paraphrase, record | {"id": key}, self.key)

    def labelled(self, example: Paraphrase, record: Record) -> Paraphrase:
        """A pair has no label."""
        return example


class ParaphraseFile(OwnData, ParaphraseReader):
    """Pairs for SQAR's first stage."""

    format = Paraphrases


def conversation_lines(
    folder: Path, database: Path, conversations: Iterable[Sequence[SyntheticTurn]], encoding: str | None = None
) -> str:
    """Conversations over one database, as ConversationFile reads them from a file in a folder."""
    source = {"database": Path(os.path.relpath(database.resolve(), folder.resolve())).as_posix()}
    source |= {"encoding": encoding} if encoding else {}
    return "".join(json.dumps(source | {"turns": list(map(asdict, turns))}) + "\n" for turns in conversations)
