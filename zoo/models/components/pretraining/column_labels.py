"""Labelling each column with the SQL keywords that a query applies to it. Together they are its schema state."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import get_args

import torch
from torch import Tensor
from torch.nn import functional

from zoo.data.sql.examples import Conversation
from zoo.models.components.grammar_parser.features import NO_LABEL
from zoo.progress import track
from zoo.sql.schema import Schema
from zoo.sql.tree import Aggregate, Comparison, Condition, Item, Operator, Query, SetOperator

STAR_SLOT = -1
NONE_STATE, OTHER_STATE = 0, 1
KEYWORDS = (
    "select where group by having order ascending descending limit nested not null is",
    *(*get_args(Aggregate), *get_args(Operator), *get_args(SetOperator), "or"),
)

State = dict[int, tuple[str, ...]]
"""Keywords by column id, with STAR_SLOT for `*`. A column that the query does not use is absent."""


def schema_state(query: Query) -> State:
    """The state of a query. Literals, DISTINCT, join columns and the limit's number leave no trace in it."""
    state: dict[int, list[str]] = defaultdict(list)
    for item, keywords in _uses(query, ()):
        for term in item.terms:
            for column in term.columns or (None,):
                period = (column.part,) if column and column.part and column.part != "days" else ()
                state[column.id if column else STAR_SLOT] += keywords + period
    return {slot: tuple(keywords) for slot, keywords in state.items()}


def state_texts(query: Query | None, schema: Schema) -> list[str]:
    """The keywords of `*`, the tables and the columns, in that order. A table has none."""
    state = schema_state(query) if query else {}
    star, *columns = (" ".join(state.get(slot, ())) for slot in (STAR_SLOT, *range(len(schema.columns))))
    return [star, *("" for _ in schema.tables), *columns]


def state_classes(examples: Sequence[Conversation], frequent: int) -> list[str]:
    """The texts of NONE_STATE and OTHER_STATE, and then those of so many of the most frequent states."""
    counts = Counter(
        " ".join(keywords)
        for example in track(examples, "Listing schema states")
        for turn in example.turns
        if (query := turn.gold(example.database.schema))
        for keywords in schema_state(query).values()
    )
    return ["", "other", *(state for state, _ in counts.most_common(frequent))]


def column_labels(query: Query, schema: Schema, classes: Mapping[str, int]) -> list[int]:
    """The class of each of the `state_texts`, and NO_LABEL for a table."""
    labels = [classes.get(text, OTHER_STATE) for text in state_texts(query, schema)]
    labels[1 : 1 + len(schema.tables)] = [NO_LABEL] * len(schema.tables)
    return labels


def column_label_loss(logits: Tensor, labels: Tensor, none_weight: float) -> Tensor:
    """sum_i w(y_i) * -log p_i(y_i) / sum_i w(y_i), with w(NONE_STATE) = `none_weight` and w = 1 otherwise.

    logits: [B, M, classes]. labels: [B, M] classes, or NO_LABEL.
    """
    weight = torch.ones(logits.shape[-1], device=logits.device)
    weight[NONE_STATE] = none_weight
    return functional.cross_entropy(logits.float().flatten(0, 1), labels.flatten(), weight, ignore_index=NO_LABEL)


def _uses(query: Query, prefix: tuple[str, ...]) -> Iterator[tuple[Item, tuple[str, ...]]]:
    for item in query.select:
        yield item, (*prefix, "select", *_aggregate(item))
        yield from _filters(item.share or (), "share", prefix)
    if query.subquery:
        yield from _uses(query.subquery, (*prefix, "nested"))
    yield from _filters(query.where, "where", prefix)
    for column in query.group_by:
        yield Item(column), (*prefix, "group by")
    yield from _filters(query.having, "having", prefix)
    for key in query.order_by:
        direction = "descending" if key.descending else "ascending"
        limit = () if query.limit is None else ("limit",)
        yield key.item, (*prefix, "order by", *_aggregate(key.item), direction, *limit)
    if query.compound:
        yield from _uses(query.compound[1], (*prefix, query.compound[0]))


def _filters(condition: Condition, clause: str, prefix: tuple[str, ...]) -> Iterator[tuple[Item, tuple[str, ...]]]:
    for number, alternative in enumerate(condition):
        for place, comparison in enumerate(map(_as_predicted, alternative)):
            beside_or = (number > 0 and place == 0) or (number < len(condition) - 1 and place == len(alternative) - 1)
            opening = (clause, "or") if beside_or else (clause,)
            yield comparison.item, (*prefix, *opening, *_aggregate(comparison.item), *comparison.operator.split())
            for operand in comparison.operands:
                if isinstance(operand, Query):
                    yield from _uses(operand, (*prefix, "nested"))


def _as_predicted(test: Comparison) -> Comparison:
    """Where gold SQL compares a date's year or month, a model's own query has that period's ends."""
    if not (column := test.item.column) or column.part in (None, "days") or test.operator in ("in", "not in"):
        return test
    item = replace(test.item, column=replace(column, part=None))
    return Comparison(item, "between" if test.operator == "=" else test.operator, test.operands)


def _aggregate(item: Item) -> tuple[str, ...]:
    further = {"share": item.share is not None, "percent": item.percent, "round": item.digits is not None}
    return tuple(filter(None, (item.aggregate, item.then and item.then[0], *(k for k, on in further.items() if on))))
