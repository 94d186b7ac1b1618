"""The one-hop edges of some turns, and their line graph, whose nodes are those edges."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from zoo.models.sql.star.graph import LINK_RELATIONS, Relation

_LINKS = [relation for relations in LINK_RELATIONS.values() for relation in relations]
_ONE_HOP = [
    *(Relation.ONE_BEFORE, Relation.ONE_AFTER, Relation.REFERS_TO, Relation.REFERRED_BY),
    *(Relation.COLUMN_OF, Relation.HAS_COLUMN, Relation.KEY_OF, Relation.HAS_KEY, *_LINKS),
]


@dataclass
class LineGraph:
    """E edges, each of which brings its source to its target. Nodes are numbered through a batch of [B, N]."""

    sources: Tensor
    """[E]"""
    targets: Tensor
    """[E]"""
    relations: Tensor
    """[E]"""
    earlier: Tensor
    """[P] an edge that ends where the `later` one starts."""
    later: Tensor
    """[P]"""


def line_graph(relations: Sequence[np.ndarray]) -> LineGraph:
    """From each turn's [N, N] relations. As in LGESQL, no edge leads to its own reverse, and no link to a link."""
    size, parts, count = max(map(len, relations)), [], 0
    for number, own in enumerate(relations):
        targets, sources = np.nonzero(np.isin(own, _ONE_HOP))
        kinds = own[targets, sources]
        link = np.isin(kinds, _LINKS)
        meet = (targets[:, None] == sources) & (sources[:, None] != targets) & ~(link[:, None] & link)
        earlier, later = np.nonzero(meet)
        parts.append((number * size + sources, number * size + targets, kinds, count + earlier, count + later))
        count += len(kinds)
    return LineGraph(*(torch.from_numpy(np.concatenate(each)) for each in zip(*parts, strict=True)))
