"""Conversations as JSON Lines, the format that `zoo synthesize` writes."""

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path

from zoo.data.examples import Conversation, Turn
from zoo.data.submissions import ConversationReader
from zoo.errors import DataError
from zoo.files import read_text, write_text
from zoo.sql.database import Database
from zoo.sql.synthesis import SyntheticTurn

_SHAPE = '{"database": "shop.sqlite", "turns": [{"utterance": "...", "sql": "..."}]}'


class ConversationFile(ConversationReader):
    """A file with one conversation a line. All of it is one split."""

    splits = ("train",)
    reported_split = None

    def __init__(self, path: Path) -> None:
        self.path = path
        self.name = path.name

    def examples(self, split: str) -> list[Conversation]:
        """The file's conversations. A database's path is relative to the file."""
        databases: dict[str, Database] = {}
        conversations = []
        for number, line in enumerate(read_text(self.path).split("\n"), 1):
            if not line.strip():
                continue
            try:
                database, turns = _parse(line)
                if database not in databases:
                    databases[database] = Database.open(self.path.parent / database)
            except DataError as error:
                raise DataError(f"{self.path}, line {number}: {error}") from error
            conversations.append(Conversation(f"{self.name}-{number}", databases[database], turns))
        if not conversations:
            raise DataError(f"{self.path} is empty. Each line should be like {_SHAPE}")
        return conversations


def _parse(line: str) -> tuple[str, tuple[Turn, ...]]:
    try:
        record = json.loads(line)
        database, turns = record["database"], tuple(Turn(t["utterance"], t.get("sql")) for t in record["turns"])
        texts = [database, *(turn.utterance for turn in turns), *(turn.sql for turn in turns if turn.sql is not None)]
        if turns and all(isinstance(text, str) and text.strip() for text in texts):
            return database, turns
    except (ValueError, LookupError, TypeError):
        pass
    raise DataError(f"this is not a conversation. Each line should be like {_SHAPE}")


def write_conversations(path: Path, database: Path, conversations: Iterable[Sequence[SyntheticTurn]]) -> None:
    """Write conversations over one database in the form that ConversationFile reads."""
    place = Path(os.path.relpath(database.resolve(), path.resolve().parent)).as_posix()
    records = ({"database": place, "turns": [asdict(turn) for turn in turns]} for turns in conversations)
    write_text(path, "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records))
