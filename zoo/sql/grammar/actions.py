"""The grammar's actions, and the input that they point into.

An action is a number. The rules come first; then one number per node: `*`, the tables, the columns, the words.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from zoo.sql.joins import JoinGraph
from zoo.text.words import Word

MAX_SPAN = 8
CONSTANTS = range(11)
PATTERNS = {"contains": "%{}%", "starts with": "{}%", "ends with": "%{}"}
FACTORS = (12, 24, 60, 100, 365, 1000, 1024, 3600, 60000, 1000000)
"""Between units. A question asks for minutes without typing the 60."""
Grammar = Literal["spider", "wide"]
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")  # SQL can hold neither.

# These tables number the rows of saved weights, so any change to them breaks every stored parser.
SPIDER_RULES: tuple[str, ...] = (
    *("start", "stop", "plain", "distinct", "count distinct", "subquery"),
    *("and", "or", "asc", "desc", "first", "second"),
    *("count", "sum", "avg", "min", "max", "+", "-", "*", "/"),
    *("=", "!=", "<", "<=", ">", ">=", "like", "not like", "in", "not in", "between", "is null", "is not null"),
    *("union", "intersect", "except", "contains", "starts with", "ends with"),
    *("0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "10"),
)
RULES: tuple[str, ...] = (
    *SPIDER_RULES,
    *("no query", "year", "month", "day", "round", "percent", "share", "then +", "then -", "then *", "then /"),
    *("one of", "none of", "outer", "12", "24", "60", "100", "365", "1000", "1024", "3600", "60000", "1000000"),
)
CLAUSES = ("select", "where", "group", "having", "order", "limit", "from", "end")
SLOTS = (
    *("first", "next", "form", "second", "operator", "operand", "span end", "pattern", "connector", "direction"),
    *("key", "near column", "far column", "copy", "distinct", "set operator"),
)
SCOPES = ("top", "operand", "source", "union", "intersect", "except")

RULE = {name: action for action, name in enumerate(RULES)}
STAR_ACTION = len(RULES)
"""The action that points at `*`."""


@dataclass(frozen=True)
class Choice:
    """A decision that the grammar asks for: where it stands, and which actions are allowed."""

    clause: str
    slot: str
    scope: str
    options: tuple[int, ...]
    parent: int
    """The step above it in the query's tree, or 0 for the root. Steps count from 1, and only those with options."""

    @property
    def place(self) -> list[int]:
        """The clause, slot and scope as rows of one embedding table, and then the parent."""
        rows = _PLACES["clause", self.clause], _PLACES["slot", self.slot], _PLACES["scope", self.scope]
        return [*rows, self.parent]


_KINDS = {"clause": CLAUSES, "slot": SLOTS, "scope": SCOPES}
_PLACES = {key: row for row, key in enumerate((kind, name) for kind, names in _KINDS.items() for name in names)}
PLACES = len(_PLACES)


@dataclass(frozen=True)
class Utterance:
    """A text that the model sees, cut into words."""

    text: str
    words: list[Word]


class ActionSpace:
    """The actions of one turn: its schema, and its utterances with the newest first.

    The `spider` grammar offers only the SPIDER_RULES.
    """

    def __init__(self, joins: JoinGraph, utterances: list[Utterance], grammar: Grammar = "spider") -> None:
        self.wide = grammar == "wide"
        self.joins = joins
        self.schema = joins.schema
        self.utterances = utterances
        self.words = [(age, word) for age, utterance in enumerate(utterances) for word in utterance.words]
        self.first_table = STAR_ACTION + 1
        self.first_column = self.first_table + len(self.schema.tables)
        self.first_word = self.first_column + len(self.schema.columns)

    @cached_property
    def all_columns(self) -> tuple[int, ...]:
        """The actions that point at a column."""
        return tuple(range(self.first_column, self.first_word))

    @cached_property
    def all_words(self) -> tuple[int, ...]:
        """The actions that point at a word."""
        return tuple(range(self.first_word, self.first_word + len(self.words)))

    def columns_of(self, tables: list[int]) -> tuple[int, ...]:
        """The actions that point at a column of these tables."""
        return tuple(a for a in self.all_columns if self.schema.columns[a - self.first_column].table in tables)

    def span_ends(self, start: int) -> tuple[int, ...]:
        """The words at which a value that starts at this one may end."""
        following = self.words[start - self.first_word :][:MAX_SPAN]
        return tuple(start + offset for offset, (age, _) in enumerate(following) if age == following[0][0])

    def text(self, start: int, end: int) -> str:
        """The user's own characters from one word to another."""
        (age, first), (_, last) = self.words[start - self.first_word], self.words[end - self.first_word]
        return _NOT_TEXT.sub("\ufffd", self.utterances[age].text[first.start : last.end])
