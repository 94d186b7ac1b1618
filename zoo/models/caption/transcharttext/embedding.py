"""From records to vectors."""

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag

from zoo.models.caption.transcharttext.inputs import Records
from zoo.models.caption.transcharttext.lexicon import PAD
from zoo.models.caption.transcharttext.records import INDICES, LEVELS, MARKS


def table(count: int, width: int) -> nn.Embedding:
    """Vectors of about unit length, so that they can also score an output."""
    embedding = nn.Embedding(count, width)
    nn.init.normal_(embedding.weight, std=width**-0.5)
    return embedding


def sinusoids(positions: Tensor, width: int) -> Tensor:
    """Positions [...] as vectors [..., width]."""
    angles = positions[..., None] * 10_000 ** -torch.linspace(0, 1, width // 2, device=positions.device)
    return torch.cat([angles.sin(), angles.cos()], -1)


class RecordEmbedding(nn.Module):
    """The four fields side by side, each a quarter of the width. A heading or a value is the mean of its words.

    Without `words` of its own, it is given the decoder's, and the fields are added at the full width.
    """

    def __init__(self, width: int, words: int | None, marks: bool) -> None:
        super().__init__()
        part = width if words is None else width // 4
        self.words = None if words is None else table(words, part)
        self.heading = nn.Linear(width, width, bias=False) if words is None else None
        self.position, self.line = table(INDICES, part), table(2, part)
        self.marks = table(MARKS * LEVELS, width) if marks else None

    def forward(self, records: Records, words: nn.Embedding | None = None) -> Tensor:
        """[B, L, width]."""
        own = self.words or words
        assert own is not None
        heading, value = _mean(records.heading, own), _mean(records.value, own)
        position, line = self.position(records.position), self.line(records.line)
        if self.heading is None:
            vectors = torch.cat([heading, value, position, line], -1)
        else:
            vectors = value + (self.heading(heading) + position + line) / 2
        if self.marks is not None:
            marks = records.marks + LEVELS * torch.arange(MARKS, device=vectors.device)
            vectors = vectors + _mean(marks, self.marks, None) * MARKS**0.5
        return vectors * own.embedding_dim**0.5


def _mean(bags: Tensor, words: nn.Embedding, padding: int | None = PAD) -> Tensor:
    return embedding_bag(bags.flatten(0, 1), words.weight, padding_idx=padding).unflatten(0, bags.shape[:2])
