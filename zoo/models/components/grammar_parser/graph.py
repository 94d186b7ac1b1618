"""A turn as a graph: the relation between each two nodes, and each node's features. Items come first, then words."""

from enum import IntEnum, auto

import numpy as np

from zoo.models.components.grammar_parser.features import (
    KINDS,
    MAX_UTTERANCES,
    SHAPES,
    STAR_KIND,
    TABLE_KIND,
    TurnFeatures,
)
from zoo.models.components.linking.schema import Link

_STAR, _TABLE, _COLUMN, _NEW_WORD, _OLD_WORD = range(5)
_TYPES = 5
_NEAR = 2


class Relation(IntEnum):
    """Numbers below these stand for two nodes with nothing in common but their types. Those above are links."""

    SELF = _TYPES * _TYPES
    SAME_TABLE = auto()
    COLUMN_OF = auto()
    HAS_COLUMN = auto()
    KEY_OF = auto()
    HAS_KEY = auto()
    REFERS_TO = auto()
    REFERRED_BY = auto()
    TABLE_REFERS_TO = auto()
    TABLE_REFERRED_BY = auto()
    EARLIER_TURN = auto()
    LATER_TURN = auto()
    FAR_BEFORE = auto()
    TWO_BEFORE = auto()
    ONE_BEFORE = auto()
    SAME_WORD = auto()
    ONE_AFTER = auto()
    TWO_AFTER = auto()
    FAR_AFTER = auto()


_FIRST_LINK = max(Relation) + 1
_LINKS = len(Link) * 2 * 2  # By kind, to a table or a column, from the newest or an earlier utterance.
RELATIONS = _FIRST_LINK + 2 * _LINKS
"""A featurizer's further relations are numbered from here."""
LINK_RELATIONS = {
    link: tuple(_FIRST_LINK + back + 4 * (link - 1) + variant for back in (0, _LINKS) for variant in range(4))
    for link in Link
}
"""The relations of each kind of link, in both directions."""

_FEATURE_SIZES = (len(KINDS) + MAX_UTTERANCES + 1, 4 + len(SHAPES), 2, 6, 6, 6, 6)
_FEATURE_OFFSETS = np.cumsum([0, *_FEATURE_SIZES[:-1]])
FEATURE_VALUES = sum(_FEATURE_SIZES)
FEATURES_PER_NODE = len(_FEATURE_SIZES)


class Graph:
    """The graph over some of a turn's items and all its words."""

    def __init__(self, turn: TurnFeatures, items: np.ndarray) -> None:
        self.turn = turn
        self.items = items
        self.size = len(items) + len(turn.words)
        self.pruned = len(items) < len(turn.names) - len(turn.hidden)
        self.node_of = np.full(len(turn.names), -1)
        """Each item's node, or -1 if it is pruned."""
        self.node_of[items] = np.arange(len(items))
        self.kinds = np.array(turn.kinds)[items]
        self.owners = self.node_of[np.array(turn.owners)[items]]
        self._ages = np.array(turn.ages, dtype=int)
        self._primary = np.isin(items, turn.primary)
        links = np.array(turn.links, dtype=int).reshape(-1, 3)
        words, linked, self._links = links[self.node_of[links[:, 1]] >= 0].T
        self._linked_words, self._linked_items = len(items) + words, self.node_of[linked]
        self._old = self._ages[words] > 0
        self._to_table = self.kinds[self._linked_items] == TABLE_KIND

    def relations(self) -> np.ndarray:
        """[N, N] relation numbers, from the node that attends to the node attended to."""
        count = len(self.items)
        item_types = np.select([self.kinds == STAR_KIND, self.kinds == TABLE_KIND], [_STAR, _TABLE], _COLUMN)
        types = np.concatenate([item_types, np.where(self._ages > 0, _OLD_WORD, _NEW_WORD)])
        relations = types[:, None] * _TYPES + types[None, :]

        columns = np.flatnonzero(item_types == _COLUMN)
        tables, primary = self.owners[columns], self._primary[columns]
        relations[np.ix_(columns, columns)] = np.where(
            tables[:, None] == tables[None, :], Relation.SAME_TABLE, _COLUMN * _TYPES + _COLUMN
        )
        relations[columns, tables] = np.where(primary, Relation.KEY_OF, Relation.COLUMN_OF)
        relations[tables, columns] = np.where(primary, Relation.HAS_KEY, Relation.HAS_COLUMN)
        keys = np.array(self.turn.foreign, dtype=int).reshape(-1, 2)
        for pairs, forward, back in (
            (self.node_of[keys], Relation.REFERS_TO, Relation.REFERRED_BY),
            (self.node_of[np.array(self.turn.owners)[keys]], Relation.TABLE_REFERS_TO, Relation.TABLE_REFERRED_BY),
        ):
            children, parents = pairs[(pairs >= 0).all(1)].T
            relations[parents, children] = back
            relations[children, parents] = forward

        positions = np.arange(len(self._ages))
        within = Relation.SAME_WORD + np.clip(positions[None, :] - positions[:, None], -_NEAR - 1, _NEAR + 1)
        older = self._ages[None, :] - self._ages[:, None]
        relations[count:, count:] = np.select(
            [older > 0, older < 0], [Relation.EARLIER_TURN, Relation.LATER_TURN], within
        )

        links = _FIRST_LINK + ((self._links - 1) * 2 + self._to_table) * 2 + self._old
        relations[self._linked_words, self._linked_items] = links
        relations[self._linked_items, self._linked_words] = links + _LINKS
        if self.turn.further_relations:
            further = np.array(self.turn.further_relations)
            nodes = np.concatenate([self.node_of, np.arange(count, self.size)])[further[:, :2]]
            kept = (nodes >= 0).all(1)
            relations[nodes[kept, 0], nodes[kept, 1]] = further[kept, 2]
        np.fill_diagonal(relations, Relation.SELF)
        return relations

    def node_features(self) -> np.ndarray:
        """[N, FEATURES_PER_NODE] rows of one table of feature embeddings.

        An item has its kind, its being a key, its use in the previous query, and its best link by name and by cell
        from the newest and from earlier utterances. A word has its age, its shape, and its best link to a table's
        name, a column's name and a cell.
        """
        count = len(self.items)
        features = np.zeros((self.size, FEATURES_PER_NODE), dtype=int)
        features[:, 0] = np.concatenate([self.kinds, len(KINDS) + self._ages])
        features[:count, 1] = self._primary + 2 * np.isin(self.items, [child for child, _ in self.turn.foreign])
        features[count:, 1] = 4 + np.array(self.turn.shapes, dtype=int)
        features[:count, 2] = np.isin(self.items, self.turn.previous)
        strength = 1 + (self._links >= Link.WHOLE_CELL)
        by_cell = np.isin(self._links, (Link.PART_OF_CELL, Link.WHOLE_CELL))
        np.maximum.at(features, (self._linked_items, 3 + 2 * by_cell + self._old), strength)
        np.maximum.at(features, (self._linked_words, 3 + np.where(by_cell, 2, self._to_table)), strength)
        features[count:, 3:] += 3
        return features + _FEATURE_OFFSETS
