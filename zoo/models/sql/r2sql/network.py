"""R2SQL's explicit relations with their memory decay, and its reranker."""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from zoo.models.components.edit_decoder.batches import Turns
from zoo.models.components.edit_decoder.encoders import UtteranceTableEncoder
from zoo.models.layers.pretrained import PretrainedEncoder
from zoo.models.layers.tensors import masked
from zoo.models.sql.r2sql.features import MATCHES, Pairs
from zoo.models.sql.r2sql.settings import FLAGS, R2SQLParserSettings

HIDDEN = 128
"""The size of the hidden layer in the decay's gate and in the reranker's head."""


def relation_flags(turns: Turns) -> Tensor:
    """F [R, M + N, M + N, FLAGS] over the words and then the items. It is symmetric.

    Two items may share a table or a foreign key. The other flags are a word's matches with an item's table and column.
    """
    bits = torch.arange(2 * MATCHES, device=turns.flags.device)
    matched, words = pad((turns.flags[..., None] >> bits & 1).float(), (2, 0)), turns.flags.shape[1]
    items = pad(torch.stack([turns.same_table, turns.foreign | turns.foreign.mT], -1).float(), (0, 2 * MATCHES))
    return torch.cat([pad(matched, (0, 0, words, 0)), torch.cat([matched.transpose(1, 2), items], 2)], 1)


class MemoryDecay(nn.Module):
    """How much a word's relations count: rate^(age + 1), and with `gated` that times a gate of its own."""

    def __init__(self, width: int, rate: float, gated: bool) -> None:
        super().__init__()
        self.rate = rate
        self.gate = nn.Sequential(nn.Linear(width, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, 1)) if gated else None

    def forward(self, words: Tensor, ages: Tensor) -> Tensor:
        """Words [R, M, width] of some ages [R, M] give factors [R, M]."""
        factors = self.rate ** (ages + 1)
        return factors if self.gate is None else factors * self.gate(words)[..., 0].sigmoid()


class ExplicitRelations(nn.Module):
    """Self-attention in which F_ij * u is added to node j's key, and F_ij * v to its value. It has no residual."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.project = nn.Linear(width, 3 * width, bias=False)
        self.u, self.v = (nn.Parameter(torch.rand(width // FLAGS, FLAGS)) for _ in range(2))
        self.output = nn.Sequential(
            nn.Linear(width, width), nn.Linear(width, width), nn.GELU(), nn.Linear(width, width)
        )

    def forward(self, nodes: Tensor, flags: Tensor, mask: Tensor) -> Tensor:
        """Nodes [R, n, width] with flags [R, n, n, FLAGS]. No key or value is ever formed for each pair."""
        queries, keys, values = self.project(nodes).unflatten(-1, (3, -1, FLAGS)).unbind(2)
        scores = torch.einsum("rihd,rjhd->rihj", queries, keys) + (queries * self.u) @ flags.mT
        weights = masked(scores * FLAGS**-0.5, mask[:, None, None]).softmax(-1)
        attended = torch.einsum("rihj,rjhd->rihd", weights, values) + (weights @ flags) * self.v
        return self.output(attended.flatten(2))


class HybridRelationEncoder(UtteranceTableEncoder):
    """EditSQL's cross-attention gives the implicit relations. The explicit ones are computed beside it."""

    def __init__(self, inputs: int, settings: R2SQLParserSettings) -> None:
        super().__init__(inputs, settings.width, settings.context_width, further=settings.width)
        self.decay = MemoryDecay(settings.width, settings.decay, settings.decay_gate)
        self.explicit = ExplicitRelations(settings.width)

    def relate(self, words: Tensor, items: Tensor, turns: Turns) -> tuple[Tensor, Tensor]:
        """The explicit relations see the words without the embeddings of their ages."""
        ageless, count = words[..., : items.shape[-1]], words.shape[1]
        factors = pad(self.decay(ageless, turns.ages), (0, items.shape[1]), value=1.0)
        flags, mask = relation_flags(turns), torch.cat([turns.window_mask, turns.item_mask], 1)
        related = self.explicit(torch.cat([ageless, items], 1), flags * factors[:, None, :, None], mask)
        words, items = super().relate(words, items, turns)
        return torch.cat([words, related[:, :count]], -1), torch.cat([items, related[:, count:]], -1)


class Reranker(nn.Module):
    """Judges whether a query answers a conversation, from the first vector of a pretrained encoder."""

    def __init__(self, pretrained: PretrainedEncoder) -> None:
        super().__init__()
        self.pretrained = pretrained
        self.head = nn.Sequential(nn.Linear(pretrained.width, HIDDEN), nn.Tanh(), nn.Linear(HIDDEN, 1))

    def forward(self, pairs: Pairs) -> Tensor:
        """The logits [B]."""
        return self.head(self.pretrained(pairs.pieces, pairs.mask, segments=pairs.segments)[:, 0])[:, 0].float()
