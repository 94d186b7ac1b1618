"""What TransChartText and its baselines share: their features, and the search for a caption."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from torch import Tensor

from zoo.captions.sheet import Sheet
from zoo.captions.support import Support
from zoo.errors import ConfigError
from zoo.models.caption.transcharttext.choices import Choices
from zoo.models.caption.transcharttext.featurizer import ChartFeaturizer, Settings
from zoo.models.caption.transcharttext.inputs import Input, Inputs
from zoo.models.caption.transcharttext.lexicon import END, START
from zoo.models.caption.transcharttext.scores import Scores
from zoo.models.caption.transcharttext.variables import fill
from zoo.models.components.search.tensors import Search, State
from zoo.models.tasks.caption import CaptionModel, Draft
from zoo.progress import track

CHARTS_AT_ONCE = 32


@dataclass
class _Context:
    inputs: Inputs
    encoded: Any
    barred: Tensor


class ChartModel(CaptionModel):
    """An encoder over records and a decoder over words and variables. A subclass writes `encode` and `step`.

    Args:
        width: The size of the vectors.
        dropout: The rate of dropout.
        smoothing: Label smoothing.
        title: Whether the encoder reads the title.
        whole_cells: Read each header and cell as one symbol, as Chart2Text does, and not as words or a magnitude.
        marks: Tell the encoder where each record stands: its rank, its year against the title's, its unit, and so on.
        sort_rows: Read periods from the latest, and other rows from the largest amount.
        max_records: The most cells that are read, in whole rows.
        max_length: The most words and variables in a caption.
        min_count: A symbol is learned if so many training charts have it.
        beam: How many hypotheses the search keeps.
        groups: Into how many equal groups they fall. With 1 it is ordinary beam search.
        diversity: What a token loses for each hypothesis of an earlier group that has just taken it.
        length_penalty: Finished hypotheses are ranked by log-probability over length to this power.
        stop_penalty: What ending the caption loses in log-probability.
        no_repeat: No run of so many tokens may come twice. 0 allows any.
    """

    decoding_settings = (
        "beam",
        "groups",
        "diversity",
        "length_penalty",
        "stop_penalty",
        "no_repeat",
        "strict",
        "own_names",
    )
    featurizer_class: ClassVar[type[ChartFeaturizer]] = ChartFeaturizer
    featurizer: ChartFeaturizer

    def __init__(
        self,
        *,
        width: int = 512,
        dropout: float = 0.1,
        smoothing: float = 0.05,
        title: bool = True,
        whole_cells: bool = False,
        marks: bool = False,
        sort_rows: bool = False,
        max_records: int = 256,
        max_length: int = 170,
        min_count: int = 2,
        beam: int = 4,
        groups: int = 1,
        diversity: float = 1.0,
        length_penalty: float = 1.0,
        stop_penalty: float = 0.0,
        no_repeat: int = 0,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.save_hyperparameters()
        if width < 4 or width % 4 or not (0 <= dropout < 1 and 0 <= smoothing < 1):
            raise ConfigError("width must be a multiple of 4, and dropout and smoothing at least 0 and below 1.")
        if max_records < 6 or min(max_length, min_count) < 1 or no_repeat < 0:
            raise ConfigError("max_records must be at least 6, max_length and min_count 1, and no_repeat 0.")
        if min(beam, groups) < 1 or (beam > 1 and beam % groups):
            raise ConfigError(f"A beam of {beam} cannot form {groups} equal groups. Set both beam and groups.")
        self.featurizer = self.featurizer_class(Settings.of({**self.hparams, "offers": self.offers()}))

    def ignored_settings(self) -> dict[str, str]:
        """Those of a search that has nothing to choose between, and of a vocabulary that is kept."""
        ignored = super().ignored_settings()
        if min(self.hparams["beam"], self.hparams["groups"]) == 1:
            ignored["diversity"] = "the beam has one group"
        if self.hparams["beam"] == 1:
            ignored["length_penalty"] = "beam is 1"
        if self._start is not None:
            ignored["min_count"] = "it keeps the vocabulary of the model that it starts from"
        return ignored

    def offers(self) -> str:
        """Which variables the decoder can write: `all`, `none`, or the values of `records`."""
        return "none"

    @abstractmethod
    def encode(self, inputs: Inputs) -> Any:
        """What the decoder needs of a batch of charts: a dataclass of tensors [B, ...]."""

    @abstractmethod
    def step(self, inputs: Inputs, encoded: Any, state: State, history: Tensor) -> tuple[Scores, State]:
        """The scores after each hypothesis [B, beam, T], and the state for the next step. The first state is empty."""

    def drafts(
        self, sheets: Sequence[Sheet], supports: Sequence[Support], strict: bool, own_names: bool
    ) -> list[list[Draft]]:
        """Charts of a like size are searched together."""
        order = sorted(range(len(sheets)), key=lambda number: len(sheets[number].rows) * len(sheets[number].header))
        found: dict[int, list[Draft]] = {}
        for start in track(range(0, len(order), CHARTS_AT_ONCE), "Writing captions"):
            some = order[start : start + CHARTS_AT_ONCE]
            own = [sheets[number] for number in some]
            barred = [self._barred(supports[number], strict, own_names) for number in some]
            found.update(zip(some, self._search(own, barred), strict=True))
        return [found[number] for number in range(len(sheets))]

    def _barred(self, support: Support, strict: bool, own_names: bool) -> list[int]:
        """The words that may not be written on one chart."""
        lexicon = self.featurizer.lexicon
        numerals = (word for word in lexicon.numerals * strict if not support.allows(lexicon.written[word]))
        names = (word for word in lexicon.names * own_names if not support.has(lexicon.written[word]))
        return [*range(END), *numerals, *names]

    def _search(self, sheets: Sequence[Sheet], barred: Sequence[list[int]]) -> list[list[Draft]]:
        settings = self.hparams
        features, choices = zip(*map(self.featurizer.read, sheets), strict=True)
        groups = min(settings["groups"], settings["beam"])
        search = Search(settings["beam"], groups, settings["diversity"], settings["max_length"], END)
        start = torch.full((len(sheets),), START, device=self.device)
        drafts = []
        for own, found in zip(choices, search(self._next, self._context(features, barred), [], start), strict=True):
            found.sort(key=lambda each: each.cost(settings["length_penalty"]))
            drafts.append([_draft(own, each.tokens) for each in found] or [[]])
        return drafts

    def _context(self, features: Sequence[Input], words: Sequence[list[int]]) -> _Context:
        inputs = Inputs.of(features, len(self.featurizer.lexicon.written))
        barred = torch.zeros(len(features), inputs.words + inputs.variables.option.shape[1], dtype=torch.bool)
        for row, own in zip(barred, words, strict=True):
            row[own] = True
        inputs = self.transfer_batch_to_device(inputs, self.device, 0)
        return _Context(inputs, self.encode(inputs), barred.to(self.device))

    def _next(self, context: _Context, state: State, history: Tensor) -> tuple[Tensor, State]:
        scores, state = self.step(context.inputs, context.encoded, state, history)
        chances = scores.chances(context.inputs).masked_fill(context.barred[:, None], -torch.inf)
        chances[..., END] -= self.hparams["stop_penalty"] if history.shape[-1] > 1 else torch.inf
        if 0 < (size := self.hparams["no_repeat"]) <= history.shape[-1]:
            runs = history.unfold(2, size, 1)
            repeats = (runs[..., :-1] == runs[:, :, -1:, 1:]).all(-1)
            chances.scatter_(2, runs[..., -1] * repeats, -torch.inf)
        return chances, state


def _draft(choices: Choices, options: Sequence[int]) -> Draft:
    return fill([choices.piece(option) for option in options])
