"""A bias on the pointer's scores, straight from the graph. A short run would not learn it through the layers."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from zoo.models.components.grammar_parser.encoder import RELATION_GAIN
from zoo.models.components.grammar_parser.graph import LINK_RELATIONS, Relation
from zoo.models.components.linking.schema import Link

_LINK_START = {Link.PART_OF_CELL: 2.0, Link.PART_OF_NAME: 2.0, Link.WHOLE_CELL: 4.0, Link.WHOLE_NAME: 4.0}
_TIES = (
    (Relation.SELF,),
    (Relation.SAME_TABLE, Relation.COLUMN_OF, Relation.KEY_OF, Relation.HAS_COLUMN, Relation.HAS_KEY),
    (Relation.REFERS_TO, Relation.REFERRED_BY, Relation.TABLE_REFERS_TO, Relation.TABLE_REFERRED_BY),
    LINK_RELATIONS[Link.WHOLE_CELL] + LINK_RELATIONS[Link.PART_OF_CELL],
    LINK_RELATIONS[Link.WHOLE_NAME] + LINK_RELATIONS[Link.PART_OF_NAME],
)


@dataclass
class BiasMemory:
    """What the bias needs of B turns of N nodes."""

    keys: Tensor
    """[B, N, D]"""
    mask: Tensor
    """[B, N]"""
    hops: Tensor
    """[B, N, N] the score that a node in focus passes on to each other node."""
    ties: Tensor
    """[B, N, N * ties] whether two nodes are tied in each way."""


class PointerBias(nn.Module):
    """Two additions to each node's score.

    The step attends to some nodes, usually words, and each passes a learned score along its relations. And the step
    weighs how a node is tied to those already taken: it is one, shares a table or key with one, or is linked to one.
    """

    def __init__(self, width: int, relations: int) -> None:
        super().__init__()
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(width, width, bias=False)
        self.tie_weights = nn.Linear(width, len(_TIES))
        start, ties = torch.zeros(relations), torch.zeros(relations, len(_TIES))
        for link, score in _LINK_START.items():
            start[list(LINK_RELATIONS[link])] = score
        for tie, members in enumerate(_TIES):
            ties[list(members), tie] = 1
        self.hop = nn.Parameter(start / RELATION_GAIN)
        self.ties: Tensor
        self.register_buffer("ties", ties, persistent=False)

    def remember(self, nodes: Tensor, mask: Tensor, relations: Tensor) -> BiasMemory:
        """Look the relations [B, N, N] up once."""
        hops = (RELATION_GAIN * self.hop).index_select(0, relations.flatten()).view_as(relations)
        return BiasMemory(self.key(nodes), mask, hops, self.ties[relations].flatten(2))

    def forward(self, states: Tensor, memory: BiasMemory, taken: Tensor) -> Tensor:
        """Decoder states [B, T, D], and how often each node was taken before them [B, T, N], give [B, T, N]."""
        scores = self.query(states) @ memory.keys.transpose(1, 2) * states.shape[-1] ** -0.5
        focus = scores.masked_fill(~memory.mask[:, None], -torch.inf).softmax(-1)
        tied = (taken.float() @ memory.ties).clamp(max=1).unflatten(-1, (-1, len(_TIES)))
        return focus @ memory.hops + (tied * self.tie_weights(states)[:, :, None]).sum(-1)
