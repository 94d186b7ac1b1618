"""What the retriever and the generator share: batches of inputs, their encoder, and the bases of both stages."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import torch
from lightning.fabric.utilities import move_data_to_device
from torch import Tensor, nn

from zoo.data.numeric.examples import PageQuestion
from zoo.models.components.encoder import EncoderFeaturizer, EncoderModule
from zoo.models.components.linking.overlap import Query
from zoo.models.components.programs.feature_embeddings import LEVELS, WORD_FEATURES
from zoo.models.components.programs.layout import GLUE, Input, Layout
from zoo.models.components.programs.settings import PageSettings
from zoo.models.components.programs.standings import STANDINGS
from zoo.models.layers.pretrained import PretrainedEncoder
from zoo.models.layers.tensors import by_length, pad

INPUTS_PER_BATCH = 16


@dataclass
class Inputs:
    """`Input`s side by side: `pieces` and `mask` [B, L], `asked` [B], and `word_features` [B, L, WORD_FEATURES].

    `openings` is [B, L] too. The facts, cells, standings and pointers are [B, N, .], with N at least 1,
    and are padded with rows of zeros.
    """

    pieces: Tensor
    mask: Tensor
    asked: Tensor
    word_features: Tensor
    facts: Tensor
    cells: Tensor
    pointers: Tensor
    openings: Tensor
    standings: Tensor

    @classmethod
    def of(cls, inputs: Sequence[Input], padding: int) -> Self:
        """Pad some inputs to the same sizes."""

        def rows(name: str, width: int) -> Tensor:
            return pad([np.array(getattr(item, name) or [[0] * width], dtype=np.int64) for item in inputs])

        return cls(
            pad([np.array(item.pieces, dtype=np.int64) for item in inputs], padding),
            pad([np.ones(len(item.pieces), dtype=bool) for item in inputs]),
            torch.tensor([item.asked for item in inputs]),
            pad([np.frombuffer(item.word_features, dtype=np.uint8).reshape(-1, WORD_FEATURES) for item in inputs]),
            rows("facts", 4),
            rows("cells", 8),
            rows("pointers", 12),
            pad([np.frombuffer(item.openings, dtype=np.uint8) for item in inputs]),
            rows("standings", 2 + STANDINGS),
        )

    def take(self, rows: Tensor) -> Self:
        """The inputs at these positions."""
        return type(self)(*(tensor[rows] for tensor in vars(self).values()))

    def members(self, spans: Tensor) -> Tensor:
        """Starts and ends [B, N, 2] as a boolean membership [B, N, L]."""
        places = torch.arange(self.pieces.shape[1], device=spans.device)
        return (spans[..., :1] <= places) & (places < spans[..., 1:])

    @property
    def question(self) -> Tensor:
        """The membership [B, 1, L] of the question's pieces."""
        return self.members(torch.stack([torch.ones_like(self.asked), self.asked], -1)[:, None])


class PageEncoder(nn.Module):
    """H = dropout(W encoder(pieces)). With `marks`, feature embeddings are added before and after the encoder."""

    def __init__(self, encoder: PretrainedEncoder, marks: bool, dropout: float) -> None:
        super().__init__()
        self.encoder = encoder
        self.width = encoder.width
        self.projection = nn.Linear(self.width, self.width)
        self.dropout = nn.Dropout(dropout)
        self.marks = nn.Parameter(torch.zeros(WORD_FEATURES * LEVELS, self.width)) if marks else None
        self.late_marks = nn.Parameter(0.1 * torch.randn(WORD_FEATURES * LEVELS, self.width)) if marks else None

    def forward(self, inputs: Inputs) -> Tensor:
        """The states [B, L, width]."""
        early = late = None
        if self.marks is not None and self.late_marks is not None:
            # Level 0 says nothing. A product with these zeros and ones is faster than looking up and summing.
            levels = torch.arange(LEVELS, device=inputs.pieces.device)
            present = ((inputs.word_features[..., None] == levels) & (levels > 0)).flatten(2).to(self.marks.dtype)
            early, late = present @ self.marks, present @ self.late_marks
        segments = torch.arange(inputs.pieces.shape[1], device=inputs.asked.device) > inputs.asked[:, None]
        states = self.projection(self.encoder(inputs.pieces, inputs.mask, early, segments.long()))
        return self.dropout(states if late is None else states + late)


class PageFeaturizer(EncoderFeaturizer):
    """What the featurizers of both stages share."""

    settings: PageSettings

    def fit(self, examples: Sequence[PageQuestion]) -> None:
        """Fetch the tokenizer."""
        self.vocabulary = self.describe(_texts(examples))

    def query(self, example: PageQuestion) -> Query:
        """The question beside its page's facts."""
        return Query(example, self.settings.unit, self.settings.captions, self.settings.synonyms)

    @cached_property
    def layout(self) -> Layout:
        """The form of the input."""
        return Layout(self.pieces, self.settings.compact, self.settings.marks, self.settings.max_length)


class PageStage(EncoderModule):
    """A module that reads a question with facts from its page."""

    task = "numeric"
    sample = "page-sample"
    settings: PageSettings
    featurizer: Any

    def build_reader(self, fresh: bool) -> None:
        """Create `reader`."""
        self.reader = PageEncoder(self.pretrained_encoder(fresh), self.settings.marks, self.settings.dropout)

    def batched(self, inputs: Sequence[Input]) -> Iterator[tuple[list[int], Inputs]]:
        """Inputs of like length as batches on the module's device, each with its members' positions."""
        for places in by_length({place: len(item.pieces) for place, item in enumerate(inputs)}, INPUTS_PER_BATCH):
            batch = Inputs.of([inputs[place] for place in places], self.featurizer.pieces.pad)
            yield places, move_data_to_device(batch, self.device)


def _texts(examples: Sequence[PageQuestion]) -> Iterator[str]:
    yield from (phrase.text for phrase in GLUE)
    yield from (example.question for example in examples)
    for page in dict.fromkeys(example.page for example in examples):
        yield from page.sentences
        yield from (" ".join(row) for table in page.tables for row in table.rows)
