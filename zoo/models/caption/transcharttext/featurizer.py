"""From charts to features, for TransChartText and all its baselines."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from zoo.captions.sheet import Sheet
from zoo.data.caption.examples import Chart
from zoo.data.core.cache import remembered
from zoo.models.caption.transcharttext.choices import Choices
from zoo.models.caption.transcharttext.inputs import Batch, Borrowings, Input, Inputs, Labelled, Variables, packed
from zoo.models.caption.transcharttext.lexicon import END, PAD, START, UNKNOWN, Lexicon, Tally
from zoo.models.caption.transcharttext.neighbours import Neighbours, remember, stored_caption
from zoo.models.caption.transcharttext.records import BAG, Recorder
from zoo.models.caption.transcharttext.variables import Variable, chart_variables, fill, substitute
from zoo.models.caption.transcharttext.view import View
from zoo.models.layers.tensors import pad
from zoo.progress import track
from zoo.source_code import running_digest

FITTED_CHARTS = 20_000
"""The vocabulary and the neighbours come from at most so many training charts, evenly spread."""
MAX_WORDS = 20_000


@dataclass(frozen=True)
class Settings:
    """The module's settings that shape its features. `offers` says which variables its decoder can write."""

    offers: Literal["all", "records", "none"]
    title: bool
    whole_cells: bool
    sort_rows: bool
    max_records: int
    max_length: int
    min_count: int
    neighbours: int = 0

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> Self:
        """From all the module's settings."""
        return cls(**{each.name: settings[each.name] for each in fields(cls) if each.name in settings})


class Reading:
    """A chart as one model reads it. `variables` are all the chart's, and `offered` those that its decoder has."""

    def __init__(self, sheet: Sheet, settings: Settings) -> None:
        self.sheet = sheet
        self.view = View(sheet, settings.max_records, settings.sort_rows)
        self.records = dict(Recorder(self.view, settings.title, settings.whole_cells, settings.offers != "all"))
        self.numbers = {place: number for number, place in enumerate(self.records)}
        self.variables = chart_variables(self.view)
        self.offered = self.variables if settings.offers == "all" else []
        if settings.offers == "records":
            self.offered = [each for each in self.variables if each.whole and each.place in self.records]


class ChartFeaturizer:
    """Records for the encoder, and the caption as words and variables."""

    features: type = Labelled

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.vocabulary: dict[str, Any] | None = None

    @property
    def fitted(self) -> dict[str, Any]:
        """The vocabulary, once there is one."""
        assert self.vocabulary is not None
        return self.vocabulary

    @cached_property
    def lexicon(self) -> Lexicon:
        """The vocabulary's ids."""
        return Lexicon(self.fitted["symbols"])

    @cached_property
    def _neighbours(self) -> Neighbours:
        return Neighbours(self.fitted["neighbours"])

    def fit(self, examples: Sequence[Chart]) -> None:
        """Count the symbols, and store the captions if they are to be borrowed from."""
        own: type = type(self)
        charts, recipe = spread(examples), running_digest(own) + self.fingerprint()
        self.vocabulary = remembered(recipe, charts, lambda: self._counted(charts))

    def _counted(self, charts: Sequence[Chart]) -> dict[str, Any]:
        tally, stored = Tally(), []
        for chart in track(charts, "Counting words"):
            reading, pieces = self._substituted(chart)
            tally.add(reading.records.values(), pieces)
            stored += [remember(reading.sheet, pieces)] if self.settings.neighbours else []
        return {"symbols": tally.vocabulary(self.settings.min_count, MAX_WORDS), "neighbours": stored}

    def fingerprint(self) -> str:
        """The settings that shape features."""
        return f"{type(self).__name__}{self.settings}"

    def topic(self, sheet: Sheet) -> int:
        """Only HDTag has topics."""
        return 0

    def read(self, sheet: Sheet) -> tuple[Input, Choices]:
        """The input for a chart that is to be captioned, and what its options stand for."""
        return self._input(Reading(sheet, self.settings), None)

    def encode(self, example: Chart) -> list[Labelled]:
        """A record counts as mentioned if substitution used it, even where the decoder has no variables."""
        reading, pieces = self._substituted(example)
        features, choices = self._input(reading, stored_caption(pieces))
        used = pieces if reading.offered else substitute(example.caption or "", reading.variables)
        mentions = dict.fromkeys(reading.numbers.get(each.place) for each in used if isinstance(each, Variable))
        return [Labelled(features, [*map(choices.option, fill(pieces)), END], list(filter(None, mentions)))]

    def _substituted(self, example: Chart) -> tuple[Reading, list[Variable | str]]:
        reading = Reading(Sheet(example.title, example.header, example.rows), self.settings)
        return reading, substitute(example.caption or "", reading.offered)[: self.settings.max_length]

    def _input(self, reading: Reading, own: str | None) -> tuple[Input, Choices]:
        lexicon, choices = self.lexicon, Choices(self.lexicon, reading.offered)
        rows = {row: place for place, row in enumerate(reading.view.rows, 1)}

        def bag(words: Sequence[str]) -> list[int]:
            return [*map(lexicon.reading, words), *[PAD] * (BAG - len(words))]

        def described(each: Variable) -> tuple[int, ...]:
            word, place, option = lexicon.writing(each.text), each.place, choices.option(each.text)
            names = lexicon.slots.get(each.slot, 0), lexicon.forms.get(each.form, 0), lexicon.reading(each.shape)
            source = reading.numbers.get(place, 0), rows.get(place.row, 0), place.column
            return option, word * (word != UNKNOWN), *names, *source

        records = ((*bag(r.heading), *bag(r.value), *r.marks, r.position, r.line) for r in reading.records.values())
        variables = [[0] * len(fields(Variables)), *map(described, choices.variables)]
        count = self.settings.neighbours
        borrowed = [
            [0] * len(fields(Borrowings)),
            *(self._neighbours.borrow(reading.sheet, choices, count, own) if count else ()),
        ]
        return Input(packed(records), packed(variables), packed(borrowed), self.topic(reading.sheet)), choices

    def left_out(self, example: Chart, encoded: Sequence[Labelled]) -> int:
        """Every caption can be written, up to its unknown words."""
        return 0

    def bucket(self, features: Labelled) -> int:
        """The rough size of the input, and then the caption's length."""
        return len(features.input.records).bit_length() * 10_000 + len(features.target)

    def collate(self, features: Sequence[Labelled], rng: np.random.Generator) -> Batch:
        """Pad."""
        return Batch(
            Inputs.of([each.input for each in features], len(self.lexicon.written)),
            pad([np.array([START, *each.target[:-1]]) for each in features]),
            pad([np.array(each.target) for each in features]),
            pad([np.array([*each.mentions, 0]) for each in features]),
        )


def spread(examples: Sequence[Chart]) -> Sequence[Chart]:
    """The charts that a vocabulary is fitted on."""
    return examples[:: -(-len(examples) // FITTED_CHARTS) or 1]
