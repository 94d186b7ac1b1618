"""Stage one: which of a page's facts does the question need?"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from zoo.data.core.batching import ExampleBatch
from zoo.data.numeric.examples import PageQuestion
from zoo.metrics.base import gathered
from zoo.metrics.numeric.finqa import recall
from zoo.models.components.linking.facts import Fact, keys_of
from zoo.models.components.linking.overlap import Query
from zoo.models.components.programs.labels import Labels
from zoo.models.components.programs.layout import Input, Reading
from zoo.models.components.programs.losses import contrast_loss, pair_loss
from zoo.models.components.programs.reader import Inputs, PageFeaturizer, PageStage
from zoo.models.components.programs.settings import RetrieverSettings
from zoo.models.layers.tensors import AttentionPooling, mean_over, pad

MOST_PAIRS = 500
MOST_PACKED = {"rows": 24, "cells": 96}
WRONG, UNSURE, CONTEXT, GOLD = range(4)
"""A fact's label. An `UNSURE` one is not gold but holds an operand, and a `CONTEXT` one is gold but holds none."""


@dataclass
class Candidates:
    """One question's inputs, and a label for each fact in each."""

    inputs: list[Input]
    labels: list[list[int]]


@dataclass
class RetrievalBatch:
    """`positive` has the weight of each gold fact, and `negative` is true of the wrong ones. Both are [B, F]."""

    inputs: Inputs
    positive: Tensor
    negative: Tensor


class CandidateFeaturizer(PageFeaturizer):
    """The retriever's featurizer."""

    features: type = Candidates
    settings: RetrieverSettings

    def readings(self, query: Query, gold: Sequence[Fact] = ()) -> list[Reading]:
        """An input for each fact, or one for the whole shortlist. What does not fit is left unread."""
        if self.settings.packed:
            tabular = [fact for fact in query.ranked if fact.row][: MOST_PACKED[self.settings.unit]]
            sentences = [fact for fact in query.ranked if not fact.row][: self.settings.shortlist]
            groups = [list(dict.fromkeys([*gold, *sentences[:2], *tabular, *sentences]))]
        else:
            groups = [[fact] for fact in dict.fromkeys([*gold, *query.ranked[:MOST_PAIRS]])]
        return [reading for facts in groups if (reading := self.layout.read(query, facts)).facts]

    def encode(self, example: PageQuestion) -> list[Candidates]:
        """The question with its candidates, if a gold fact is among them."""
        labels = Labels(example, query := self.query(example))
        readings = self.readings(query, labels.facts)
        found = [[2 * (f in labels.facts) + labels.holds_operand(f) for f in reading.facts] for reading in readings]
        learnable = any(label >= CONTEXT for row in found for label in row)
        return [Candidates([reading.input for reading in readings], found)] if learnable else []

    def bucket(self, features: Candidates) -> int:
        """The length of the longest input."""
        return max(len(candidate.pieces) for candidate in features.inputs)

    def collate(self, features: Sequence[Candidates], rng: np.random.Generator) -> RetrievalBatch:
        """Each input with a gold fact, and for each of those some without, drawn afresh."""
        chosen = []
        for example in features:
            gold = [place for place, row in enumerate(example.labels) if max(row) >= CONTEXT]
            wrong = [place for place in rng.permutation(len(example.labels)) if place not in gold]
            drawn = gold + wrong[: self.settings.negatives * len(gold)]
            chosen += [(example.inputs[place], example.labels[place]) for place in drawn]
        labels = pad([np.array(row) for _, row in chosen], -1)
        positive = (labels == GOLD) + self.settings.context_weight * (labels == CONTEXT)
        negative = (labels == WRONG) | ((labels == UNSURE) & (not self.settings.packed))
        return RetrievalBatch(Inputs.of([candidate for candidate, _ in chosen], self.pieces.pad), positive, negative)


class MGCCRetriever(PageStage):
    """Ranks a page's sentences, and its rows or cells, for a question (Chen et al., 2021; Zhao et al., 2022)."""

    settings: RetrieverSettings
    featurizer: CandidateFeaturizer
    loss_terms = ("retrieval",)

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.featurizer = CandidateFeaturizer(self.settings)

    def ignored_settings(self) -> dict[str, str]:
        """Each form of input has a setting of its own."""
        unused = {"negatives": "packed is on"} if self.settings.packed else {"shortlist": "packed is off"}
        return super().ignored_settings() | unused

    def build(self, fresh: bool) -> None:
        """The encoder, and a score from its first state or from each fact's states."""
        self.build_reader(fresh)
        width = self.reader.width
        if self.settings.packed:
            self.pooling = AttentionPooling(width)
            self.head: nn.Module = nn.Sequential(nn.Linear(3 * width, width), nn.GELU(), nn.Linear(width, 1, False))
        else:
            self.head = nn.Linear(width, 1)

    def fact_scores(self, inputs: Inputs) -> Tensor:
        """The score [B, F] of each fact."""
        states = self.reader(inputs)
        if not self.settings.packed:
            return self.head(states[:, 0])
        members = inputs.members(inputs.facts[..., :2]) | inputs.members(inputs.facts[..., 2:])
        question = mean_over(inputs.question, states).expand(-1, members.shape[1], -1)
        return self.head(torch.cat([self.pooling(states, members), mean_over(members, states), question], -1))[..., 0]

    def losses(self, batch: RetrievalBatch) -> dict[str, Tensor]:
        """Gold facts against wrong ones."""
        loss = contrast_loss if self.settings.packed else pair_loss
        return {"retrieval": loss(self.fact_scores(batch.inputs), batch.positive, batch.negative)}

    def rank(self, queries: Sequence[Query]) -> list[list[Fact]]:
        """All of each page's facts, the best first. Those left unread come last, in their order by word overlap."""
        readings = [(place, read) for place, query in enumerate(queries) for read in self.featurizer.readings(query)]
        scores: list[dict[Fact, float]] = [{} for _ in queries]
        with self.predicting():
            for places, inputs in self.batched([reading.input for _, reading in readings]):
                for place, row in zip(places, self.fact_scores(inputs).tolist(), strict=True):
                    owner, reading = readings[place]
                    scores[owner] |= zip(reading.facts, row, strict=False)
        return [
            sorted(query.ranked, key=lambda fact: -scored.get(fact, -torch.inf))
            for query, scored in zip(queries, scores, strict=True)
        ]

    def validation_step(self, batch: ExampleBatch, batch_idx: int, dataloader_idx: int = 0) -> None:
        """Log the recall at 3 of the examples that have gold facts."""
        examples = [example for example in batch.examples if example.facts]
        rankings = self.rank([self.featurizer.query(example) for example in examples])
        recalls = [recall(e.facts, keys_of(ranked)) for e, ranked in zip(examples, rankings, strict=True)]
        if found := [share for part in gathered(recalls) for share in part]:
            self.log("val/recall_at_3", 100 * sum(found) / len(found), batch_size=len(found))
