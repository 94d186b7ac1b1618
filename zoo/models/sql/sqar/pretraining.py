"""SQAR's optional first stage: learning from paraphrases which questions are alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor

from zoo.data.sql.examples import Paraphrase
from zoo.models.sql.sqar.featurizer import TextFeaturizer
from zoo.models.sql.sqar.inputs import ELEMENTS, Inputs
from zoo.models.sql.sqar.losses import sampled_loss
from zoo.models.sql.sqar.reading import Reading
from zoo.models.sql.sqar.stage import SQARStage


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


class PairFeaturizer(TextFeaturizer):
    """Questions without headers."""

    features: type = Pair

    def fit(self, examples: Sequence[Paraphrase]) -> None:
        """Fetch the tokenizer."""
        self.vocabulary = self.describe(chain(ELEMENTS, *((pair.first, pair.second) for pair in examples)))

    def fingerprint(self) -> str:
        """The settings that shape features."""
        return f"{type(self).__qualname__} {self.settings['elements']} {self.settings['max_length']}"

    def encode(self, example: Paraphrase) -> list[Pair]:
        """The pair, unless one of its questions is too long."""
        first, second = map(self.layout.pieces, (example.first, example.second))
        longest = self.layout.length(_alone(max(first, second, key=len)))
        return [Pair(first, second)] if longest <= self.settings["max_length"] else []

    def left_out(self, example: Paraphrase, encoded: Sequence[Pair]) -> int:
        """One for a pair that is too long."""
        return 1 - len(encoded)

    def bucket(self, features: Pair) -> int:
        """The longer question's length."""
        return max(len(features.first), len(features.second))

    def collate(self, features: Sequence[Pair], rng: np.random.Generator) -> PairBatch:
        """The negatives are random questions of the batch's other pairs, which are encoded anyway."""
        count = len(features)
        questions = [*(pair.first for pair in features), *(pair.second for pair in features)]
        strangers = ([row for row in rng.permutation(2 * count) if row % count != own] for own in range(count))
        others = [[count + own, *rows[: self.settings["negatives"]]] for own, rows in enumerate(strangers)]
        return PairBatch(self.layout.batch([_alone(question) for question in questions]), torch.tensor(others))


def _alone(question: list[int]) -> Reading:
    return Reading(question, word_starts=[], capitals=[], numbers=[], headers=[], numeric=[], mentions=[], cells=[])


class SQARParaphrasing(SQARStage):
    """Trains the encoder and q so that a question lies nearer to its paraphrase than to others (Hwang et al., 2020)."""

    task = "paraphrase"
    sample = "paraphrase-sample"

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.save_hyperparameters()
        self.featurizer = PairFeaturizer(self.hparams)

    def build(self, fresh: bool) -> None:
        """The abstractor alone."""
        self.build_abstractor(fresh, marks=False)

    def losses(self, batch: PairBatch) -> dict[str, Tensor]:
        """The retriever's contrast, with the paraphrase as the positive."""
        syntax = self.abstractor(batch.inputs).syntax
        present = torch.ones_like(batch.others, dtype=torch.bool)
        return {"retrieval": sampled_loss(syntax[: len(batch.others)], syntax[batch.others], present)}
