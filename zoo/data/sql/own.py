"""Conversations as JSON Lines, the format that `zoo synthesize` writes."""

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from zoo.data.core.own import Format, OwnData, optional, required
from zoo.data.core.questions import check_question
from zoo.data.sql.examples import Conversation, Turn
from zoo.data.sql.submissions import ConversationReader
from zoo.errors import DataError
from zoo.sql.database import Database
from zoo.sql.synthesis import SyntheticTurn


class Conversations(Format):
    """A lone question may stand in the record itself, as `question` and `sql`."""

    key = "database"
    shape = '{"database": "shop.sqlite", "turns": [{"utterance": "...", "sql": "..."}]}'

    def open(self, *fields: Any) -> Database:
        """Those of `source`."""
        return Database.open(self.path(fields[0]), table=fields[1], encoding=fields[2])

    def example(self, key: str, record: dict[str, Any]) -> Conversation:
        """The utterances."""
        turns = tuple(Turn(required(turn, "utterance")) for turn in _turns(record))
        for turn in turns:
            check_question(turn.utterance, "database")
        return Conversation(key, self.opened(*self.source(record)), turns)

    def labelled(self, example: Conversation, record: dict[str, Any]) -> Conversation:
        """SQLite compiles each query, without running it."""
        queries = [optional(turn, "sql") for turn in _turns(record)]
        for sql in filter(None, queries):
            example.database.run(f"EXPLAIN {sql}", max_rows=0)
        return replace(
            example, turns=tuple(Turn(t.utterance, sql) for t, sql in zip(example.turns, queries, strict=True))
        )


def _turns(record: dict[str, Any]) -> list[dict[str, Any]]:
    if "turns" not in record and "question" in record:
        return [{"utterance": required(record, "question"), "sql": record.get("sql")}]
    if not all(isinstance(turn, dict) for turn in required(record, "turns", list)):
        raise DataError('"turns" must be a list of objects.')
    return list(record["turns"])


class ConversationFile(OwnData, ConversationReader):
    """It is scored like SParC, without the official scorer's limits on how SQL is spelled."""

    format = Conversations
    metrics = ("query_match", "same_rows")


def conversation_lines(
    folder: Path, database: Path, conversations: Iterable[Sequence[SyntheticTurn]], encoding: str | None = None
) -> str:
    """Conversations over one database, as ConversationFile reads them from a file in a folder."""
    source = {"database": Path(os.path.relpath(database.resolve(), folder.resolve())).as_posix()}
    source |= {"encoding": encoding} if encoding else {}
    return "".join(json.dumps(source | {"turns": list(map(asdict, turns))}) + "\n" for turns in conversations)
