"""Conversations with SQL, made up for any SQLite database: a topic is opened, and each follow-up edits its query."""

from zoo.sql.synthesis.conversations import SyntheticTurn, synthesize

__all__ = ["SyntheticTurn", "synthesize"]
