"""Utterance dependency tracking: its contrastive loss, and the two similarities of queries that weigh it."""

import math
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from zoo.models.components.pretraining.column_labels import State
from zoo.sql.tree import ColumnRef, Comparison, Condition, Item, Operand, Query, Value

SHARPNESS = 3.0
KERNEL_ROUNDS = 3
_FORBIDDEN = -1.0e9


def weighted_contrastive_loss(
    first: Tensor, second: Tensor | None, conversations: Tensor, similarity: Tensor, temperature: float
) -> Tensor:
    """mean_i of - sum over j in P(i) of w_ij * (l_ij - logsumexp over k in D(i) of l_ik).

    l_ij = cos(first_i, second_j) / temperature. P(i) holds the turns of i's conversation with similarity above 0,
    D(i) these and the turns of all other conversations, and w_i = softmax over P(i) of 3 * similarity.
    Without a second view, a turn is compared with `first` and not with itself; one with no positive is left out.

    first, second: [T, D]. conversations: [T] ids. similarity: [T, T].
    """
    with torch.autocast(first.device.type, enabled=False):
        other = first if second is None else second
        cosines = functional.normalize(first.float(), dim=-1) @ functional.normalize(other.float(), dim=-1).T
    logits = cosines / temperature
    same = conversations[:, None] == conversations[None, :]
    positive = same & (similarity > 0)
    if second is None:
        positive &= ~torch.eye(len(first), dtype=torch.bool, device=first.device)
    log_p = logits.masked_fill(same & ~positive, _FORBIDDEN).log_softmax(-1)
    weights = (SHARPNESS * similarity).masked_fill(~positive, _FORBIDDEN).softmax(-1) * positive
    return -(weights * log_p).sum() / positive.any(-1).sum().clamp(min=1)


def semantic_similarity(first: State, second: State) -> float:
    """The Jaccard similarity of each slot's keywords, averaged over the slots that either query uses."""
    pairs = [(set(first.get(slot, ())), set(second.get(slot, ()))) for slot in sorted(first.keys() | second.keys())]
    return sum(len(a & b) / len(a | b) for a, b in pairs) / len(pairs) if pairs else 1.0


def structural_similarity(first: Query, second: Query) -> float:
    """The normalised Weisfeiler-Lehman subtree kernel of two query trees, without their names and values."""
    labels: dict[Hashable, int] = {}
    a, b = (_subtree_counts(_query(query), labels) for query in (first, second))
    return _dot(a, b) / math.sqrt(_dot(a, a) * _dot(b, b))


@dataclass(frozen=True)
class _Node:
    label: str
    children: tuple["_Node", ...] = ()


def _dot(a: Counter[int], b: Counter[int]) -> int:
    return sum(count * b[label] for label, count in a.items())


def _subtree_counts(root: _Node, labels: dict[Hashable, int]) -> Counter[int]:
    """Count the labels of all rounds. In each, a node's label becomes its old one with its neighbours'."""
    nodes, neighbours = [root], [list[int]()]
    for index, node in enumerate(nodes):
        for child in node.children:
            neighbours[index].append(len(nodes))
            neighbours.append([index])
            nodes.append(child)
    current = [labels.setdefault(node.label, len(labels)) for node in nodes]
    counts = Counter(current)
    for _ in range(KERNEL_ROUNDS):
        keys = [(current[node], *sorted(current[other] for other in near)) for node, near in enumerate(neighbours)]
        current = [labels.setdefault(key, len(labels)) for key in keys]
        counts.update(current)
    return counts


def _query(query: Query) -> _Node:
    clauses = {
        "select": [_item(item) for item in query.select],
        "from": [_query(query.subquery)] if query.subquery else [_Node("table") for _ in query.tables],
        "where": _condition(query.where),
        "group by": [_Node("column") for _ in query.group_by],
        "having": _condition(query.having),
        "order by": [_Node("desc" if key.descending else "asc", (_item(key.item),)) for key in query.order_by],
        "limit": [] if query.limit is None else [_Node("value")],
    }
    if query.compound:
        clauses[query.compound[0]] = [_query(query.compound[1])]
    return _Node("query", tuple(_Node(name, tuple(children)) for name, children in clauses.items() if children))


def _item(item: Item) -> _Node:
    node = _Node(item.arithmetic[0], (_Node("column"),) * 2) if item.arithmetic else _Node("column")
    return _Node(item.aggregate, (node,)) if item.aggregate else node


def _condition(condition: Condition) -> list[_Node]:
    def joined(label: str, nodes: list[_Node]) -> _Node:
        return nodes[0] if len(nodes) == 1 else _Node(label, tuple(nodes))

    alternatives = [joined("and", list(map(_comparison, comparisons))) for comparisons in condition]
    return [joined("or", alternatives)] if condition else []


def _comparison(comparison: Comparison) -> _Node:
    return _Node(comparison.operator, (_item(comparison.item), *map(_operand, comparison.operands)))


def _operand(operand: Operand) -> _Node:
    if isinstance(operand, Value | ColumnRef):
        return _Node("value" if isinstance(operand, Value) else "column")
    return _query(operand)
