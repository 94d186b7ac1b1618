"""SQAR's optional first stage, which learns from paraphrases which questions are alike, and the base of both stages."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor

from zoo.artifacts.export import Export
from zoo.data.sql.examples import Paraphrase
from zoo.models.components.encoder import EncoderModule
from zoo.models.components.single_table.featurizer import SpanFeaturizer
from zoo.models.components.single_table.inputs import InputLayout, Inputs
from zoo.models.components.single_table.linking import LinkedInput
from zoo.models.sql.sqar.decoding import ELEMENTS
from zoo.models.sql.sqar.losses import sampled_loss
from zoo.models.sql.sqar.network import Abstractor
from zoo.models.sql.sqar.settings import AbstractorSettings


@dataclass(frozen=True)
class Pair:
    """The word pieces of two wordings."""

    first: list[int]
    second: list[int]


@dataclass
class PairBatch:
    """B questions, then their B paraphrases."""

    inputs: Inputs
    others: Tensor  # [B, 1 + negatives]: rows of `inputs`, the paraphrase first


class PairFeaturizer(SpanFeaturizer):
    """Questions without headers."""

    features: type = Pair
    settings: AbstractorSettings

    @cached_property
    def layout(self) -> InputLayout:
        """The form of the input."""
        return InputLayout(self.pieces, ELEMENTS if self.settings.elements else (), packed=False)

    def fit(self, examples: Sequence[Paraphrase]) -> None:
        """Fetch the tokenizer."""
        self.vocabulary = self.describe(chain(ELEMENTS, *((pair.first, pair.second) for pair in examples)))

    def encode(self, example: Paraphrase) -> list[Pair]:
        """The pair, unless one of its questions is too long."""
        first, second = map(self.pieces, (example.first, example.second))
        longest = self.layout.length(_without_table(max(first, second, key=len)))
        return [Pair(first, second)] if longest <= self.settings.max_length else []

    def bucket(self, features: Pair) -> int:
        """The longer question's length."""
        return max(len(features.first), len(features.second))

    def collate(self, features: Sequence[Pair], rng: np.random.Generator) -> PairBatch:
        """The negatives are random questions of the batch's other pairs, which are encoded anyway."""
        count = len(features)
        questions = [*(pair.first for pair in features), *(pair.second for pair in features)]
        negatives = ([row for row in rng.permutation(2 * count) if row % count != pair] for pair in range(count))
        others = [[count + pair, *rows[: self.settings.negatives]] for pair, rows in enumerate(negatives)]
        return PairBatch(self.layout.batch([_without_table(question) for question in questions]), torch.tensor(others))


def _without_table(question: list[int]) -> LinkedInput:
    return LinkedInput(question, word_starts=[], capitals=[], numbers=[], headers=[], numeric=[], mentions=[], cells=[])


class SQARStage(EncoderModule):
    """A stage with an abstractor, which passes from one stage to the other."""

    settings: AbstractorSettings

    def inherited_parts(self, export: Export) -> tuple[str, ...] | None:
        """From the other stage, the abstractor."""
        return None if export.task == self.task else ("abstractor",)

    def starting_weights(self, export: Export) -> dict[str, Tensor]:
        """The paraphrase stage has no feature embeddings, so those do not pass between the stages."""
        weights, marks = super().starting_weights(export), "abstractor.marks"
        if export.task == self.task:
            return weights
        kept = {name: weight for name, weight in self.state_dict().items() if name == marks}
        return {name: weight for name, weight in weights.items() if name != marks} | kept

    def build_abstractor(self, fresh: bool, marks: bool) -> None:
        """Create `abstractor`."""
        encoder, settings = self.pretrained_encoder(fresh), self.settings
        self.abstractor = Abstractor(encoder, settings.syntax_size, 2 * settings.decoder_size, marks)


class SQARParaphrasing(SQARStage):
    """Trains the encoder and q so that a question lies nearer to its paraphrase than to others (Hwang et al., 2020)."""

    task = "paraphrase"
    sample = "paraphrase-sample"
    loss_terms = ("retrieval",)

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.featurizer = PairFeaturizer(self.settings)

    def build(self, fresh: bool) -> None:
        """The abstractor alone."""
        self.build_abstractor(fresh, marks=False)

    def losses(self, batch: PairBatch) -> dict[str, Tensor]:
        """The retriever's contrast, with the paraphrase as the positive."""
        syntax = self.abstractor(batch.inputs).syntax
        present = torch.ones_like(batch.others, dtype=torch.bool)
        return {"retrieval": sampled_loss(syntax[: len(batch.others)], syntax[batch.others], present)}
