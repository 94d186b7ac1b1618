"""Synthetic conversations as training examples."""

from collections import defaultdict
from collections.abc import Sequence

from zoo.data.core.cache import remembered
from zoo.data.sql.examples import Conversation, Turn
from zoo.progress import track
from zoo.sql.database import Database
from zoo.sql.synthesis import synthesize

Said = list[list[tuple[str, str]]]
"""Conversations as the utterance and the SQL of each turn."""


def synthetic_conversations(database: Database, count: int, seed: int) -> list[Conversation]:
    """Up to `count` conversations over one database."""
    return _conversations(database, _said(database, count, seed, ()))


def synthesize_like(training: Sequence[Conversation], count: int, seed: int) -> list[Conversation]:
    """Up to `count` conversations over each database of the training examples, and so over no other.

    The examples' first turns, which need no context, are offered as openings.
    """
    openings: dict[Database, list[tuple[str, str]]] = defaultdict(list)
    for example in training:
        openings[example.database].append((example.turns[0].utterance, example.turns[0].sql or ""))
    made = remembered(
        ascii(("synthetic", count, seed, [database.name for database in openings])),
        training,
        lambda: [_said(db, count, seed, openings[db]) for db in track(openings, "Synthesising conversations")],
    )
    return [conversation for pair in zip(openings, made, strict=True) for conversation in _conversations(*pair)]


def _said(database: Database, count: int, seed: int, openings: Sequence[tuple[str, str]]) -> Said:
    return [
        [(t.utterance, t.sql) for t in turns] for turns in synthesize(database, count, seed=seed, openings=openings)
    ]


def _conversations(database: Database, said: Said) -> list[Conversation]:
    return [
        Conversation(f"synthetic-{database.name}-{number}", database, tuple(Turn(*turn) for turn in turns))
        for number, turns in enumerate(said)
    ]
