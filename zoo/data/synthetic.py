"""Synthetic conversations as training examples."""

from collections import defaultdict
from collections.abc import Sequence

from zoo.data.examples import Conversation, Turn
from zoo.progress import track
from zoo.sql.database import Database
from zoo.sql.synthesis import synthesize


def synthetic_conversations(
    database: Database, count: int, seed: int, openings: Sequence[tuple[str, str]] = ()
) -> list[Conversation]:
    """Up to `count` conversations over one database."""
    return [
        Conversation(f"synthetic-{database.name}-{number}", database, tuple(Turn(t.utterance, t.sql) for t in turns))
        for number, turns in enumerate(synthesize(database, count, seed=seed, openings=openings))
    ]


def synthesize_like(training: Sequence[Conversation], count: int, seed: int) -> list[Conversation]:
    """Up to `count` conversations over each database of the training examples, and so over no other.

    The examples' first turns, which need no context, are offered as openings.
    """
    openings: dict[Database, list[tuple[str, str]]] = defaultdict(list)
    for example in training:
        openings[example.database].append((example.turns[0].utterance, example.turns[0].sql or ""))
    return [
        conversation
        for database, pairs in track(openings.items(), "Synthesising conversations")
        for conversation in synthetic_conversations(database, count, seed, pairs)
    ]
