"""MGCC: the generator, trained to tell supporting cells from distractors at four granularities."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import cosine_similarity

from zoo.artifacts.export import Export
from zoo.models.components.programs.generator import ProgramGenerator
from zoo.models.components.programs.losses import contrast_loss
from zoo.models.components.programs.reader import Inputs
from zoo.models.components.programs.retriever import MGCCRetriever
from zoo.models.layers.tensors import mean_over
from zoo.models.numeric.mgcc.features import ContrastBatch, ContrastFeaturizer
from zoo.models.numeric.mgcc.settings import GRAINS, MGCCSettings, Pooling


class MGCC(ProgramGenerator):
    """Numeric questions over a report, with multi-granularity cell contrast (Ju et al., 2025)."""

    settings: MGCCSettings
    other_modules = {"retriever": MGCCRetriever}
    loss_terms = (*ProgramGenerator.loss_terms, *GRAINS)
    citation = (
        "Ju, Mao, Wu, Chen, Dai and Chen (2025). 多粒度单元格对比的文本和表格数值问答模型 "
        "[Multi-granularity cell contrast for numerical question answering over text and tables]. "
        "Journal of Software 36(5), 2167-2187. doi:10.13328/j.cnki.jos.007206."
    )
    published = {
        "finqa/test": {
            "MGCC with BERT-base": {"execution": 51.3, "program": 49.4},
            "MGCC with RoBERTa-large": {"execution": 64.6, "program": 62.5},
        }
    }

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.featurizer = ContrastFeaturizer(self.settings)

    def ignored_settings(self) -> dict[str, str]:
        """Those of the contrast, if it is off."""
        contrast = ("pooling", "balance", "temperature", "most_positives", "most_negatives")
        ignored = () if self.settings.grains else contrast
        return super().ignored_settings() | dict.fromkeys(ignored, "sem, row, col and val are all off")

    def build(self, fresh: bool) -> None:
        """The baseline's network, and for each loss the maps f1 of the question and f2 of the cells."""
        super().build(fresh)
        width, grains = self.reader.width, self.settings.grains
        self.anchor_maps = nn.ModuleDict({grain: nn.Linear(width, width) for grain in grains})
        self.cell_maps = nn.ModuleDict({grain: nn.Linear(width, width) for grain in grains})

    def starting_weights(self, export: Export) -> dict[str, Tensor]:
        """The export may have had other losses switched on. A new loss's maps start at random."""
        maps, given = ("anchor_maps.", "cell_maps."), super().starting_weights(export)
        ours = {name: given.get(name, weight) for name, weight in self.state_dict().items() if name.startswith(maps)}
        return {name: weight for name, weight in given.items() if not name.startswith(maps)} | ours

    def added_losses(self, states: Tensor, batch: ContrastBatch) -> dict[str, Tensor]:
        """The question is the anchor, parts of supporting cells are positives, and those of distractors negatives."""
        settings, losses = self.settings, {}
        anchor, elements = pooled(states, batch.inputs, settings.pooling)
        for grain in settings.grains:
            question, cells = self.anchor_maps[grain](anchor), self.cell_maps[grain](elements[grain])
            scores = cosine_similarity(question.float(), cells.float(), dim=-1) / settings.temperature
            signs = batch.signs[..., GRAINS.index(grain)]
            positive = drawn(signs > 0, batch.draws, settings.most_positives)
            negative = drawn(signs < 0, batch.draws, settings.most_negatives)
            losses[grain] = contrast_loss(scores, positive, negative)
        return losses

    def total_loss(self, losses: dict[str, Tensor]) -> Tensor:
        """L = lambda L_g + (1 - lambda) (L_sem + L_row + L_col + L_val). With no contrast it is the baseline's L_g."""
        answering = super().total_loss(
            {name: loss for name, loss in losses.items() if name in ProgramGenerator.loss_terms}
        )
        contrasts = [loss for name, loss in losses.items() if name not in ProgramGenerator.loss_terms]
        balance = self.settings.balance
        return balance * answering + (1 - balance) * sum(contrasts) if contrasts else answering


def pooled(states: Tensor, inputs: Inputs, pooling: Pooling) -> tuple[Tensor, dict[str, Tensor]]:
    """The question's vector [B, 1, D], and each cell's [B, C, D] at each granularity."""
    sentence, row, column, value = (inputs.members(spans) for spans in inputs.cells.split(2, -1))
    question, sentence = inputs.question, sentence | row | column  # A compact cell stands apart from its names.
    if pooling == "separator":
        question, sentence = (
            inputs.members(torch.stack([at, at + 1], -1)) for at in (inputs.asked[:, None], inputs.cells[..., 1])
        )
    members = dict(zip(GRAINS, (sentence, row, column, value), strict=True))
    return mean_over(question, states), {grain: mean_over(pieces, states) for grain, pieces in members.items()}


def drawn(eligible: Tensor, draws: Tensor, most: int) -> Tensor:
    """Of the eligible cells [B, C], the `most` in each example that have the lowest draws."""
    return eligible & (torch.where(eligible, draws, 2).argsort(-1).argsort(-1) < most)
