"""MGCC: the generator, trained to tell supporting cells from distractors at four granularities."""

from typing import Any, Literal

import torch
from torch import Tensor, nn
from torch.nn.functional import cosine_similarity

from zoo.artifacts.export import Export
from zoo.errors import ConfigError
from zoo.models.components.programs.retriever import MGCCRetriever
from zoo.models.numeric.finqanet.model import FinQANet
from zoo.models.numeric.mgcc.inputs import Inputs, mean_over
from zoo.models.numeric.mgcc.losses import contrast_loss
from zoo.models.numeric.mgcc.targets import GRAINS, Batch

Pooling = Literal["mean", "separator"]


class MGCC(FinQANet):
    """Numeric questions over a report, with multi-granularity cell contrast (Ju et al., 2025).

    Args:
        sem: Contrast whole cell sentences.
        row: Contrast the names of rows.
        col: Contrast the names of columns.
        val: Contrast the cells' values.
        pooling: Whether the question and a cell sentence are the `mean` of their pieces, or the `separator` after.
        balance: The program loss's share of the total, which is the paper's lambda.
        temperature: The paper's tau, by which similarities are divided.
        most_positives: How many supporting cells of an example are drawn at most.
        most_negatives: How many distractors are drawn at most.
    """

    other_modules = {"retriever": MGCCRetriever}

    def __init__(
        self,
        *,
        sem: bool = True,
        row: bool = True,
        col: bool = True,
        val: bool = True,
        pooling: Pooling = "mean",
        balance: float = 0.9,
        temperature: float = 0.1,
        most_positives: int = 20,
        most_negatives: int = 10,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if not 0 < balance <= 1 or temperature <= 0 or min(most_positives, most_negatives) < 1:
            raise ConfigError("balance must be a share above 0, temperature above 0, and the draws at least 1.")
        if pooling not in (("mean",) if self.hparams["compact"] else ("mean", "separator")):
            raise ConfigError("pooling must be mean, or separator with --model.compact false, which gives cells one.")
        self.save_hyperparameters()

    def ignored_settings(self) -> dict[str, str]:
        """Those of the contrast, if it is off."""
        contrast = ("pooling", "balance", "temperature", "most_positives", "most_negatives")
        ignored = () if any(self.hparams[grain] for grain in GRAINS) else contrast
        return super().ignored_settings() | dict.fromkeys(ignored, "sem, row, col and val are all off")

    def build(self, fresh: bool) -> None:
        """The baseline's network, and for each loss the maps f1 of the question and f2 of the cells."""
        super().build(fresh)
        width, grains = self.reader.width, [grain for grain in GRAINS if self.hparams[grain]]
        self.anchor_maps, self.cell_maps = (nn.ModuleDict({g: nn.Linear(width, width) for g in grains}) for _ in "12")

    def starting_weights(self, export: Export) -> dict[str, Tensor]:
        """The export may have had other losses switched on. A new loss's maps start at random."""
        maps, given = ("anchor_maps.", "cell_maps."), super().starting_weights(export)
        own = {name: given.get(name, weight) for name, weight in self.state_dict().items() if name.startswith(maps)}
        return {name: weight for name, weight in given.items() if not name.startswith(maps)} | own

    def added_losses(self, states: Tensor, batch: Batch) -> dict[str, Tensor]:
        """The question is the anchor, parts of supporting cells are positives, and those of distractors negatives."""
        settings, losses = self.hparams, {}
        anchor, elements = pooled(states, batch.inputs, settings["pooling"])
        for grain, signs in zip(GRAINS, batch.signs.unbind(-1), strict=True):
            if settings[grain]:
                question, cells = self.anchor_maps[grain](anchor), self.cell_maps[grain](elements[grain])
                scores = cosine_similarity(question.float(), cells.float(), dim=-1) / settings["temperature"]
                positive = drawn(signs > 0, batch.draws, settings["most_positives"])
                losses[grain] = contrast_loss(
                    scores, positive, drawn(signs < 0, batch.draws, settings["most_negatives"])
                )
        return losses

    def total_loss(self, losses: dict[str, Tensor]) -> Tensor:
        """L = lambda L_g + (1 - lambda) (L_sem + L_row + L_col + L_val). With no contrast it is the baseline's L_g."""
        contrasts, balance = [loss for name, loss in losses.items() if name != "program"], self.hparams["balance"]
        return balance * losses["program"] + (1 - balance) * sum(contrasts) if contrasts else losses["program"]


def pooled(states: Tensor, inputs: Inputs, pooling: Pooling) -> tuple[Tensor, dict[str, Tensor]]:
    """The question's vector [B, 1, D], and each cell's [B, C, D] at each granularity."""
    sentence, row, column, value = (inputs.members(spans) for spans in inputs.cells.split(2, -1))
    question, sentence = inputs.question, sentence | row | column  # A compact cell stands apart from its names.
    if pooling == "separator":
        question, sentence = (
            inputs.members(torch.stack([at, at + 1], -1)) for at in (inputs.asked[:, None], inputs.cells[..., 1])
        )
    members = dict(zip(GRAINS, (sentence, row, column, value), strict=True))
    return mean_over(question, states), {grain: mean_over(own, states) for grain, own in members.items()}


def drawn(eligible: Tensor, draws: Tensor, most: int) -> Tensor:
    """Of the eligible cells [B, C], the `most` in each example that have the lowest draws."""
    return eligible & (torch.where(eligible, draws, 2).argsort(-1).argsort(-1) < most)
