"""From charts to features: records for the encoder, and the caption as words and variables."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache
from random import Random
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from torch import Tensor

from zoo.captions.composing import supported_caption
from zoo.captions.records import BAG_SIZE, FEATURES, Record, RecordBuilder
from zoo.captions.sheet import Sheet
from zoo.captions.variables import ChartView, Piece, Place, Variable, chart_variables, fill, substitute
from zoo.data.caption.examples import Chart
from zoo.data.core.cache import remembered
from zoo.models.base import ZooFeaturizer
from zoo.models.components.records.lexicon import END, PAD, START, UNKNOWN, ExtendedLexicon, Lexicon, SymbolCounter
from zoo.models.components.records.settings import RecordSettings
from zoo.models.layers.tensors import pad
from zoo.progress import track
from zoo.source_code import running_digest

FITTED_CHARTS = 20_000
MAX_WORDS = 20_000


def _packed(rows: Iterable[Sequence[int]]) -> bytes:
    """A table of whole numbers. As bytes it is read from the cache many times faster than as lists."""
    return np.array(list(rows), dtype="<i4").tobytes()


def _unpacked(tables: Iterable[bytes], width: int) -> Tensor:
    return pad([np.frombuffer(table, "<i4").reshape(-1, width).astype(np.int64) for table in tables])


@dataclass
class Input:
    """The packed rows of `Records` and `Variables`, and those of the featurizer's `extra`."""

    records: bytes
    variables: bytes
    extra: bytes


@dataclass
class Features:
    """An input, its caption as options up to the end, and the records that the caption mentions, in order."""

    input: Input
    target: list[int]
    mentions: list[int]


@dataclass
class Records:
    """`heading` and `value` are [B, L, BAG_SIZE], `features` [B, L, FEATURES], and the others [B, L]."""

    heading: Tensor
    value: Tensor
    features: Tensor
    position: Tensor
    line: Tensor
    mask: Tensor


@dataclass
class Variables:
    """Each is [B, V], and number 0 is the blank. All are 0 where there is nothing to name.

    `option` is that by which the variable's text is written, and `word` the vocabulary's word of the same text.
    `record` is its source. `row` counts the cells' rows from 1, and `column` is that of an amount or its header.
    """

    option: Tensor
    word: Tensor
    slot: Tensor
    form: Tensor
    shape: Tensor
    record: Tensor
    row: Tensor
    column: Tensor


@dataclass
class Inputs:
    """A batch of charts. `extra` is [B, rows, columns], and `words` is the number of options that are words."""

    records: Records
    variables: Variables
    extra: Tensor
    words: int

    def of_variable(self, field: Tensor, options: Tensor) -> Tensor:
        """A field of `variables` for options [B, ...]. A word gets the blank's."""
        return field.gather(1, (options - self.words).clamp(min=0).flatten(1)).view_as(options)

    def shapes(self, options: Tensor) -> Tensor:
        """The ids of the words that options [B, ...] are read as."""
        return torch.where(options < self.words, options, self.of_variable(self.variables.shape, options))


@dataclass
class Batch:
    """`history` [B, T] is `target` a step behind. `mentions` [B, M] ends in at least one 0."""

    inputs: Inputs
    history: Tensor
    target: Tensor
    mentions: Tensor


class ParsedChart(NamedTuple):
    """A chart's records and their numbers, and all its variables, whether or not the decoder can write them.

    A training chart may be marked as `unfamiliar`, and is then to be learned as if no other were like it.
    """

    view: ChartView
    records: dict[Place, Record]
    numbers: dict[Place, int]
    variables: list[Variable]
    unfamiliar: bool = False


class RecordFeaturizer(ZooFeaturizer):
    """For a decoder that writes only words. A subclass may override `writable`, `stored` and `extra`."""

    settings: RecordSettings
    features: type = Features
    extra_columns: ClassVar[int] = 1
    reads_digits = True
    """Whether records hold numbers as they are written, besides their magnitude."""

    def writable(self, chart: ParsedChart) -> list[Variable]:
        """The variables that the decoder can write."""
        return []

    def stored(self, chart: ParsedChart, caption: Sequence[Piece]) -> list[list[str]]:
        """What a training chart adds to the vocabulary's `neighbours`, for a model that retrieves them."""
        return []

    def extra(
        self, chart: ParsedChart, options: ExtendedLexicon, caption: Sequence[Piece] | None
    ) -> Sequence[Sequence[int]]:
        """A further input: one or more rows of `extra_columns` numbers. Only a training chart has a caption."""
        return [[0] * self.extra_columns]

    @cached_property
    def lexicon(self) -> Lexicon:
        """The vocabulary's ids."""
        return Lexicon(self.fitted["symbols"])

    def fit(self, examples: Sequence[Chart]) -> None:
        """Count the symbols."""
        cls: type = type(self)
        charts, recipe = subsample(examples), running_digest(cls) + self.fingerprint()
        self.vocabulary = remembered(recipe, charts, lambda: self._count(charts))

    def _count(self, examples: Sequence[Chart]) -> dict[str, Any]:
        counter, stored = SymbolCounter(), []
        for example in track(examples, "Counting words"):
            chart, caption = self._substituted(example)
            counter.add(chart.records.values(), caption)
            stored += self.stored(chart, caption)
        return {"symbols": counter.vocabulary(self.settings.min_count, MAX_WORDS), "neighbours": stored}

    def parse(self, sheet: Sheet) -> ParsedChart:
        """A chart's records and variables."""
        view = ChartView(sheet, self.settings.max_records, self.settings.sort_rows)
        records = dict(RecordBuilder(view, self.settings.title, self.settings.whole_cells, self.reads_digits))
        numbers = {place: number for number, place in enumerate(records)}
        return ParsedChart(view, records, numbers, chart_variables(view))

    def read(self, sheet: Sheet) -> tuple[Input, ExtendedLexicon]:
        """The input for a chart that is to be captioned, and what its options stand for."""
        return self._input(self.parse(sheet), None)

    def encode(self, example: Chart) -> list[Features]:
        """A record counts as mentioned if substitution used it, even where the decoder has no variables."""
        chart, caption = self._substituted(example)
        source, options = self._input(chart, caption)
        used = caption if options.variables else substitute(example.caption or "", chart.variables)
        mentions = dict.fromkeys(chart.numbers.get(piece.place) for piece in used if isinstance(piece, Variable))
        return [Features(source, [*map(options.option, fill(caption)), END], list(filter(None, mentions)))]

    def _substituted(self, example: Chart) -> tuple[ParsedChart, list[Piece]]:
        sheet = Sheet(example.title, example.header, example.rows)
        chart = self.parse(sheet)._replace(unfamiliar=example.familiar is False)
        caption = supported_label(example) if self.settings.supported_labels else example.caption or ""
        return chart, substitute(caption, self.writable(chart))[: self.settings.max_length]

    def _input(self, chart: ParsedChart, caption: Sequence[Piece] | None) -> tuple[Input, ExtendedLexicon]:
        lexicon, options = self.lexicon, ExtendedLexicon(self.lexicon, self.writable(chart))
        rows = {row: place for place, row in enumerate(chart.view.rows, 1)}

        def bag(words: Sequence[str]) -> list[int]:
            return [*map(lexicon.input_id, words), *[PAD] * (BAG_SIZE - len(words))]

        def variable_ids(variable: Variable) -> tuple[int, ...]:
            word, place = lexicon.output_id(variable.text), variable.place
            written = options.option(variable.text), PAD if word == UNKNOWN else word
            name = lexicon.slots.get(variable.slot, 0), lexicon.forms.get(variable.form, 0)
            source = chart.numbers.get(place, 0), rows.get(place.row, 0), place.column
            return *written, *name, lexicon.input_id(variable.shape), *source

        records = ((*bag(r.heading), *bag(r.value), *r.features, r.position, r.line) for r in chart.records.values())
        variables = [[0] * len(fields(Variables)), *map(variable_ids, options.variables)]
        extra = self.extra(chart, options, caption)
        return Input(_packed(records), _packed(variables), _packed(extra)), options

    def bucket(self, features: Features) -> int:
        """The rough size of the input, and then the caption's length."""
        return len(features.input.records).bit_length() * 10_000 + len(features.target)

    def inputs(self, charts: Sequence[Input]) -> Inputs:
        """A batch without captions."""
        table = _unpacked((chart.records for chart in charts), 2 * BAG_SIZE + FEATURES + 2)
        heading, value, features, rest = table.split([BAG_SIZE, BAG_SIZE, FEATURES, 2], -1)
        return Inputs(
            Records(heading, value, features, rest[..., 0], rest[..., 1], value[..., 0] != PAD),
            Variables(*_unpacked((chart.variables for chart in charts), len(fields(Variables))).unbind(-1)),
            _unpacked((chart.extra for chart in charts), self.extra_columns),
            len(self.lexicon.written),
        )

    def collate(self, features: Sequence[Features], rng: np.random.Generator) -> Batch:
        """Pad."""
        return Batch(
            self.inputs([chart.input for chart in features]),
            pad([np.array([START, *chart.target[:-1]]) for chart in features]),
            pad([np.array(chart.target) for chart in features]),
            pad([np.array([*chart.mentions, 0]) for chart in features]),
        )


class CopyFeaturizer(RecordFeaturizer):
    """For a decoder that can also copy a record's value as it stands."""

    def writable(self, chart: ParsedChart) -> list[Variable]:
        """Those that are the whole value of a record."""
        return [variable for variable in chart.variables if variable.whole and variable.place in chart.records]


def supported_label(example: Chart) -> str:
    """What `supported_labels` learns of a chart, whose table may have been given as lists."""
    table = tuple(map(tuple, (example.header, *example.rows)))
    return _supported(example.id, example.title, table, example.caption or "")


@lru_cache(FITTED_CHARTS)
def _supported(seed: str, title: str, table: tuple[tuple[str, ...], ...], caption: str) -> str:
    """Both the vocabulary and the features need it, and it takes many checks."""
    return supported_caption(Sheet(title, table[0], table[1:]), caption, Random(seed))


def subsample(examples: Sequence[Chart]) -> Sequence[Chart]:
    """The charts that a vocabulary is fitted on: at most `FITTED_CHARTS`, evenly spread."""
    return examples[:: -(-len(examples) // FITTED_CHARTS) or 1]
