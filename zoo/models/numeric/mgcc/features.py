"""Which cells of an input are the positives and the negatives of each contrast."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from zoo.models.components.programs.labels import Labels
from zoo.models.components.programs.layout import Reading
from zoo.models.components.programs.targets import ProgramBatch, ProgramFeatures, ProgramFeaturizer
from zoo.models.layers.tensors import pad
from zoo.models.numeric.mgcc.settings import GRAINS


@dataclass
class ContrastFeatures(ProgramFeatures):
    """A cell has a sign for each of the `GRAINS`: 1 if it is a positive, -1 if it is a negative, and 0 if neither."""

    signs: list[list[int]]


@dataclass
class ContrastBatch(ProgramBatch):
    """`signs` is [B, C, 4], and `draws` [B, C] puts the cells in a random order."""

    signs: Tensor
    draws: Tensor


class ContrastFeaturizer(ProgramFeaturizer):
    """The generator's features, with the signs of the cells."""

    features: type = ContrastFeatures

    def labelled(self, features: ProgramFeatures, reading: Reading, labels: Labels) -> ContrastFeatures:
        """A distractor is no negative in a grain whose words it shares with a supporting cell."""
        cells = [
            (labels.supports(cell), (cell, row.cells[0].words, row.header[cell.column].words, cell.phrase.words))
            for cell in reading.cells
            if cell.fact and (row := cell.fact.row)
        ]
        positives = {pair for supports, elements in cells if supports for pair in enumerate(elements)}
        signs = [
            [
                0 if not words else 1 if supports else -((grain, words) not in positives)
                for grain, words in enumerate(elements)
            ]
            for supports, elements in cells
        ]
        return ContrastFeatures(**vars(features), signs=signs)

    def collate(self, features: Sequence[Any], rng: np.random.Generator) -> ContrastBatch:
        """Pad, and draw the order in which cells are taken into the contrast."""
        batch = super().collate(features, rng)
        signs = pad([np.array(example.signs or [[0] * len(GRAINS)]) for example in features])
        draws = torch.from_numpy(rng.random(signs.shape[:2], np.float32))
        return ContrastBatch(**vars(batch), signs=signs, draws=draws)
