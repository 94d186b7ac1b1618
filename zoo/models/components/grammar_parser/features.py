"""One turn as numbers: its words, the schema, the links between them, and its labels."""

from dataclasses import dataclass, field
from typing import get_args

from zoo.sql.grammar.actions import STAR_ACTION
from zoo.sql.schema import Kind

MAX_UTTERANCES = 5
KINDS = ("star", "table", *get_args(Kind))
STAR_KIND, TABLE_KIND = 0, 1
SHAPES = ("lower", "capital", "upper", "number", "year", "punctuation")
NO_LABEL = -100


@dataclass
class TurnFeatures:
    """Items are `*`, then the tables, then the columns. Words come with the newest utterance first."""

    names: list[list[int]]
    """The pieces of each item."""
    suffixes: list[list[int]]
    """The pieces that follow each item's name."""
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
    hidden: list[int] = field(default_factory=list)
    """The items of the views that the turn does not name."""
    further_relations: list[list[int]] = field(default_factory=list)
    """(node, node, relation). The nodes are all the items, and then the words."""
    used: list[int] = field(default_factory=list)
    """Label: the items that the query uses."""
    labels: list[int] = field(default_factory=list)
    """Label: a class or NO_LABEL for each item, if the featurizer has `item_labels`."""

    @property
    def history_length(self) -> int:
        """The pieces before the schema, and the separator after it."""
        return sum(map(len, self.words)) + len(set(self.ages)) + 2

    @property
    def schema_length(self) -> int:
        """The pieces of the schema with its suffixes, less the hidden items."""
        hidden = sum(len(self.names[item]) + len(self.suffixes[item]) for item in self.hidden)
        return sum(map(len, self.names)) + sum(map(len, self.suffixes)) - hidden


@dataclass
class ParserFeatures:
    """A turn, and for each step its place, its options, the right ones and the one taken."""

    turn: TurnFeatures
    places: list[list[int]]
    options: list[list[int]]
    right: list[list[int]]
    taken: list[int]

    @property
    def gold_items(self) -> set[int]:
        """The items that the query uses or that its actions point at."""
        nodes = {action - STAR_ACTION for action in self.taken}
        return {node for node in nodes if 0 <= node < len(self.turn.names)} | set(self.turn.used)
