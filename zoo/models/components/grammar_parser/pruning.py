"""Choosing the part of a schema that fits the input."""

from collections.abc import Collection

import numpy as np

from zoo.models.components.grammar_parser.features import TABLE_KIND, TurnFeatures

PIECES_PER_TABLE = 11
PRUNED_PIECES, PRUNED_PIECES_PER_TABLE = 200, 25
"""Once a schema must be cut, a few whole tables do as well as a full input of many, and are faster."""
MOST_TABLES_KEPT = 10
_LINK_WEIGHT = np.array([0.0, 0.7, 1.0, 2.0, 2.0])
_EARLIER_TURN = 0.7
_KEY_WEIGHT = 0.5
_PREVIOUS_WEIGHT = 4.0
_NOISE = 0.7


def fitting_items(turn: TurnFeatures, room: int) -> np.ndarray:
    """What a prediction sees: the whole schema if it fits, or else its likeliest part with the last query's tables."""
    if turn.schema_length <= room:
        return np.delete(np.arange(len(turn.names)), turn.hidden)
    tables = [item for item in turn.previous if turn.kinds[item] == TABLE_KIND]
    return visible_items(turn, min(room, PRUNED_PIECES), tables[:MOST_TABLES_KEPT], per_table=PRUNED_PIECES_PER_TABLE)


def visible_items(
    turn: TurnFeatures,
    budget: int,
    required: Collection[int] = (),
    rng: np.random.Generator | None = None,
    per_table: int = PIECES_PER_TABLE,
) -> np.ndarray:
    """The items that fit in `budget` pieces, in schema order: the best tables, then their best columns.

    Items rank by their links, their use in the previous query and being a key, with noise if `rng` is given.
    The `required` ones come on top. They do not change the ranking, which would let a model spot them.
    """
    costs = np.array([len(name) + len(suffix) for name, suffix in zip(turn.names, turn.suffixes, strict=True)])
    hidden = [item for item in turn.hidden if item not in required]
    if costs.sum() - costs[hidden].sum() <= budget:
        return np.delete(np.arange(len(costs)), hidden)
    owners = np.array(turn.owners)
    is_table = np.array(turn.kinds) == TABLE_KIND
    scores = _relevance(turn, owners, is_table)
    if rng is not None:
        scores += _NOISE * rng.gumbel(size=len(scores))
    ranking = np.argsort(-scores, kind="stable")
    ranking = ranking[~np.isin(ranking, hidden)]
    kept = np.zeros(len(costs), dtype=bool)
    kept[[0, *required]] = True
    kept[owners[kept]] = True

    def keep(candidates: np.ndarray) -> None:
        room = budget - costs[kept].sum()
        for item in candidates:
            if costs[item] <= room:
                kept[item] = True
                room -= costs[item]

    more_tables = max(budget // per_table - kept[is_table].sum(), 1)
    keep(ranking[is_table[ranking] & ~kept[ranking]][:more_tables])
    keep(ranking[~kept[ranking] & kept[owners[ranking]]])
    return np.flatnonzero(kept)


def _relevance(turn: TurnFeatures, owners: np.ndarray, is_table: np.ndarray) -> np.ndarray:
    scores = np.zeros(len(owners))
    if turn.links:
        words, items, links = np.array(turn.links).T
        np.maximum.at(scores, items, _LINK_WEIGHT[links] * np.where(np.array(turn.ages)[words], _EARLIER_TURN, 1.0))
    scores[turn.previous] += _PREVIOUS_WEIGHT
    best_column = np.zeros(len(owners))
    np.maximum.at(best_column, owners[~is_table], scores[~is_table])
    scores[[*turn.primary, *(child for child, _ in turn.foreign)]] += _KEY_WEIGHT
    return scores + best_column * is_table
