"""The base of the models that read a chart as records, and their search for a caption."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import torch
from torch import Tensor

from zoo.captions.sheet import Sheet
from zoo.captions.variables import fill
from zoo.models.components.records.features import Inputs, RecordFeaturizer
from zoo.models.components.records.lexicon import END, PAD, START, STOP, ExtendedLexicon
from zoo.models.components.records.losses import Scores
from zoo.models.components.records.settings import RecordSettings
from zoo.models.components.search.tensors import Search, State
from zoo.models.layers.tensors import by_length
from zoo.models.tasks.caption import CaptionModel, Draft, Limits, tokens_of
from zoo.progress import track

CHARTS_AT_ONCE = 32
REJECTED = 30.0
"""What a rejected sentence costs in log-probability. It is finite, so that a beam of such sentences still goes on."""


@dataclass
class _Context:
    inputs: Inputs
    encoded: Any
    banned: Tensor
    charts: Tensor


class RecordModel(CaptionModel):
    """An encoder over records and a decoder over words and variables. A subclass writes `encode` and `step`."""

    settings: RecordSettings
    featurizer_class: ClassVar[type[RecordFeaturizer]] = RecordFeaturizer
    featurizer: RecordFeaturizer

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.featurizer = self.featurizer_class(self.settings)

    def ignored_settings(self) -> dict[str, str]:
        """Those of a search that has nothing to choose between, and of a vocabulary that is kept."""
        ignored = super().ignored_settings()
        if min(self.settings.beam, self.settings.groups) == 1:
            ignored["diversity"] = "the beam has one group"
        if self.settings.beam == 1:
            ignored["length_penalty"] = "beam is 1"
        if self._start is not None:
            ignored["min_count"] = "it keeps the vocabulary of the model that it starts from"
        return ignored

    @abstractmethod
    def encode(self, inputs: Inputs) -> Any:
        """What the decoder needs of a batch of charts: a dataclass of tensors [B, ...]."""

    @abstractmethod
    def step(self, inputs: Inputs, encoded: Any, state: State, history: Tensor) -> tuple[Scores, State]:
        """The scores after each hypothesis [B, beam, T], and the state for the next step. The first state is empty."""

    def drafts(self, sheets: Sequence[Sheet], limits: Sequence[Limits]) -> list[list[Draft]]:
        """Charts of a like size are searched together."""
        sizes = {number: len(sheet.rows) * len(sheet.header) for number, sheet in enumerate(sheets)}
        found: dict[int, list[Draft]] = {}
        for batch in track(by_length(sizes, CHARTS_AT_ONCE), "Writing captions"):
            searched = self._search([sheets[number] for number in batch], [limits[number] for number in batch])
            found.update(zip(batch, searched, strict=True))
        return [found[number] for number in range(len(sheets))]

    def _banned_words(self, limits: Limits) -> list[int]:
        lexicon, support, banned = self.featurizer.lexicon, limits.support, list(range(END))
        if limits.strict:
            banned += [word for word in lexicon.numerals if not support.allows(lexicon.written[word])]
        if limits.own_names:
            banned += [word for word in lexicon.names if not support.has(lexicon.written[word])]
        return banned

    def _search(self, sheets: Sequence[Sheet], limits: Sequence[Limits]) -> list[list[Draft]]:
        settings = self.settings
        charts, lexicons = zip(*map(self.featurizer.read, sheets), strict=True)
        inputs = self.transfer_batch_to_device(self.featurizer.inputs(charts), self.device, 0)
        mask = torch.zeros(len(charts), inputs.words + inputs.variables.option.shape[1], dtype=torch.bool)
        for row, words in zip(mask, map(self._banned_words, limits), strict=True):
            row[words] = True
        context = _Context(
            inputs, self.encode(inputs), mask.to(self.device), torch.arange(len(charts), device=self.device)
        )
        groups = min(settings.groups, settings.beam)
        search = Search(settings.beam, groups, settings.diversity, settings.max_length, END)
        start = torch.full((len(sheets),), START, device=self.device)
        drafts: list[list[Draft]] = []
        step = partial(self._next, partial(_fails, lexicons, limits))
        for lexicon, found in zip(lexicons, search(step, context, [], start), strict=True):
            found.sort(key=lambda hypothesis: hypothesis.cost(settings.length_penalty))
            drafts.append([fill([*map(lexicon.piece, hypothesis.tokens)]) for hypothesis in found] or [[]])
        return drafts

    def _next(
        self, fails: Callable[[int, list[int]], bool], context: _Context, state: State, history: Tensor
    ) -> tuple[Tensor, State]:
        scores, state = self.step(context.inputs, context.encoded, state, history)
        log_probs = scores.log_probs(context.inputs).masked_fill(context.banned[:, None], -torch.inf)
        log_probs[..., END] -= self.settings.stop_penalty if history.shape[-1] > 1 else torch.inf
        if 0 < (size := self.settings.no_repeat) <= history.shape[-1]:
            ngrams = history.unfold(2, size, 1)
            repeats = (ngrams[..., :-1] == ngrams[:, :, -1:, 1:]).all(-1)
            log_probs.scatter_(2, ngrams[..., -1].masked_fill(~repeats, PAD), -torch.inf)
        for row, beam in (history[..., -1] == STOP).nonzero().tolist():
            if fails(int(context.charts[row]), history[row, beam, 1:].tolist()):
                log_probs[row, beam] -= REJECTED
        return log_probs, state


def _fails(lexicons: Sequence[ExtendedLexicon], limits: Sequence[Limits], chart: int, options: list[int]) -> bool:
    """Whether a chart's checker rejects the sentence that has just ended."""
    checker = limits[chart].checker
    return bool(checker and checker(tokens_of(fill([*map(lexicons[chart].piece, options)])))[-1].faults)
