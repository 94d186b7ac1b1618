"""One turn as numbers: its words, the schema with the previous state, the links between them, and its labels."""

from dataclasses import dataclass, field
from typing import get_args

from zoo.sql.schema import Kind

MAX_UTTERANCES = 5
KINDS = ("star", "table", *get_args(Kind))
STAR_KIND, TABLE_KIND = 0, 1
SHAPES = ("lower", "capital", "upper", "number", "year", "mark")
NONE_STATE, OTHER_STATE, NO_STATE = 0, 1, -100


@dataclass
class TurnFeatures:
    """Items are `*`, then the tables, then the columns. Words come with the newest utterance first."""

    names: list[list[int]]
    """The pieces of each item."""
    states: list[list[int]]
    """The pieces of each item's state in the previous query."""
    kinds: list[int]
    owners: list[int]
    """The item of each column's table. A table and `*` own themselves."""
    primary: list[int]
    foreign: list[list[int]]
    """(child, parent) items."""
    previous: list[int]
    """The items that the previous query used."""
    words: list[list[int]]
    ages: list[int]
    """How many turns ago each word was said."""
    shapes: list[int]
    links: list[list[int]]
    """(word, item, Link)."""
    used: list[int] = field(default_factory=list)
    """Label: the items that the query uses."""
    slots: list[int] = field(default_factory=list)
    """Label: the class of each item's state, NO_STATE for a table."""

    @property
    def history_length(self) -> int:
        """The pieces before the schema, and the separator after it."""
        return sum(map(len, self.words)) + len(set(self.ages)) + 2

    @property
    def schema_length(self) -> int:
        """The pieces of the whole schema with its states."""
        return sum(map(len, self.names)) + sum(map(len, self.states))
