"""The sample of conversations: invented databases, and synthetic conversations over them."""

import hashlib
import sqlite3
from contextlib import closing
from functools import cache
from pathlib import Path

from zoo.data.sql.examples import Conversation
from zoo.data.sql.submissions import ConversationReader
from zoo.data.sql.synthetic import synthetic_conversations
from zoo.files import atomic, cache_folder
from zoo.sql.database import Database

SCRIPTS = Path(__file__).parent / "sql"
CONVERSATIONS_PER_DATABASE = {"train": 60, "dev": 15}


def sample_file(name: str) -> Path:
    """One of the sample's databases, built in the cache folder on first use."""
    script = (SCRIPTS / f"{name}.sql").read_text(encoding="utf-8")
    path = cache_folder() / "sample" / hashlib.sha256(script.encode()).hexdigest()[:16] / f"{name}.sqlite"
    if not path.exists():
        with atomic(path) as draft, closing(sqlite3.connect(draft)) as connection:
            connection.executescript(script)
    return path


class ConversationSample(ConversationReader):
    """Dev is the first database by name, and train is the others."""

    name = "sample"
    public = True

    def examples(self, split: str) -> list[Conversation]:
        """The same conversations every time."""
        first, *others = sorted(path.stem for path in SCRIPTS.glob("*.sql"))
        paths = [sample_file(name) for name in (others if split == "train" else [first])]
        return [example for path in paths for example in _conversations(path, CONVERSATIONS_PER_DATABASE[split])]


@cache
def _conversations(path: Path, count: int) -> list[Conversation]:
    return synthetic_conversations(Database.open(path), count, seed=0)
