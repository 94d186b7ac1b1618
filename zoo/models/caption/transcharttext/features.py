"""Which variables TransChartText can write, and the training captions that it retrieves and rewrites for a chart."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from hashlib import sha256
from itertools import islice
from typing import Generic, NamedTuple, TypeVar

from zoo.captions.sheet import Sheet
from zoo.captions.variables import Piece, Variable, fact_variables
from zoo.data.caption.titles import FAMILIAR, TitleIndex, chart_terms
from zoo.models.caption.transcharttext.settings import TransChartTextSettings
from zoo.models.components.records.features import ParsedChart, RecordFeaturizer
from zoo.models.components.records.lexicon import END, STOP, UNKNOWN, ExtendedLexicon

NEARNESS = 8
UNFAMILIAR = 0.35
"""The cosine below which the neighbours of a chart lie that is marked as unfamiliar."""
SOURCES = 5
WORD, NAME, SHARED, RENAMED, CELL = range(SOURCES)
"""What a token was: a plain or a capitalised word, or a variable with the same text here, another, or a cell's."""

_CHART_SPECIFIC = {"<year>", "<period>", "<number>", "<amount>", "<label>"}
_CHART_SPECIFIC |= {"<subject>", "<title>", "<quantity>", "<dated>", "<entry>", "<change>", "<standing>"}
T = TypeVar("T")


class Retrieved(NamedTuple, Generic[T]):
    """A token of a neighbour's caption, or a batch of them [B, N]. `nearness` is the level of the titles' cosine."""

    option: T
    shape: T
    nearness: T
    source: T
    place: T
    sentence: T


class VariableFeaturizer(RecordFeaturizer):
    """The decoder can write all of a chart's variables. The extra input is the retrieved tokens, after a blank."""

    settings: TransChartTextSettings
    extra_columns = len(Retrieved._fields)

    def __init__(self, settings: TransChartTextSettings) -> None:
        super().__init__(settings)
        self.reads_digits = not settings.variables

    def parse(self, sheet: Sheet) -> ParsedChart:
        """With `facts`, those variables come first."""
        chart = super().parse(sheet)
        return chart._replace(variables=[*fact_variables(sheet), *chart.variables]) if self.settings.facts else chart

    def usual_words(self, sheet: Sheet) -> set[str]:
        """The words that at least two familiar neighbours use."""
        nearest = islice(self._titles.nearest(chart_terms(sheet.title, sheet.header)), self.settings.neighbours)
        near = (number for number, cosine in nearest if cosine >= FAMILIAR)
        counts = Counter(line for number in near for line in set(self.fitted["neighbours"][number][2].split("\n")))
        return {word for word, count in counts.items() if count > 1}

    def writable(self, chart: ParsedChart) -> list[Variable]:
        """All of them, or none."""
        return chart.variables if self.settings.variables else []

    def stored(self, chart: ParsedChart, caption: Sequence[Piece]) -> list[list[str]]:
        """The chart's digest, its terms, and its caption."""
        sheet = chart.view.sheet
        terms = "\n".join(chart_terms(sheet.title, sheet.header))
        return (
            [[_digest(sheet), terms, _serialised(caption)]] if self.settings.neighbours and not chart.unfamiliar else []
        )

    def extra(
        self, chart: ParsedChart, options: ExtendedLexicon, caption: Sequence[Piece] | None
    ) -> list[Sequence[int]]:
        """A row for each retrieved token."""
        tokens = self._retrieve(chart, options, caption) if self.settings.neighbours else ()
        return [[0] * self.extra_columns, *tokens]

    @cached_property
    def _titles(self) -> TitleIndex:
        return TitleIndex(terms.split("\n") for _, terms, _ in self.fitted["neighbours"])

    def _retrieve(
        self, chart: ParsedChart, options: ExtendedLexicon, caption: Sequence[Piece] | None
    ) -> Iterator[Retrieved]:
        """The tokens of the captions with the nearest titles, other than this very chart's or any equal to it."""
        sheet, most = chart.view.sheet, UNFAMILIAR if chart.unfamiliar else math.inf
        stored, nearest = self.fitted["neighbours"], self._titles.nearest(chart_terms(sheet.title, sheet.header), most)
        digest, gold = _digest(sheet), None if caption is None else _serialised(caption)
        others = ((n, cosine) for n, cosine in nearest if stored[n][0] != digest and stored[n][2] != gold)
        for number, cosine in islice(others, self.settings.neighbours):
            nearness, sentence = min(int(cosine * NEARNESS), NEARNESS - 1), 0
            tokens = [_rewritten(line, options) for line in stored[number][2].split("\n")]
            for place, (option, shape, source) in enumerate([*tokens, (END, END, WORD)]):
                yield Retrieved(option, shape, nearness, source, place, sentence)
                sentence += option == STOP


def _serialised(caption: Sequence[Piece]) -> str:
    """A line for each word or variable."""
    return "\n".join(p if isinstance(p, str) else "\t".join((p.slot, p.form, p.shape, p.text)) for p in caption)


def _digest(sheet: Sheet) -> str:
    rows = sorted([cell.text for cell in row] for row in sheet.rows)
    return sha256(ascii((sheet.title, sheet.header, rows)).encode()).hexdigest()[:16]


def _rewritten(line: str, options: ExtendedLexicon) -> tuple[int, int, int]:
    """A cell or a date becomes this chart's variable of the same name. A word is kept if this chart has it too."""
    *name, text = line.split("\t")
    option, source = options.option(text), NAME if text[:1].isupper() or text[:1].isdigit() else WORD
    if name:
        slot, form, shape = name
        if shape not in _CHART_SPECIFIC and option >= options.first:
            source = SHARED
        elif variable := options.named.get((slot, form)) or options.named.get((slot, "written")):
            option, source = options.option(variable.text), CELL if shape in _CHART_SPECIFIC else RENAMED
        elif shape in _CHART_SPECIFIC:
            return UNKNOWN, options.lexicon.input_id(shape), CELL
    return option, options.shape(option), source
