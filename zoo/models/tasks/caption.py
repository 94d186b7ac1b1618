"""What all models of the `caption` task share."""

from abc import abstractmethod
from collections.abc import Container, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from zoo.captions.citing import Citations
from zoo.captions.claims import Checker
from zoo.captions.digest import Digest
from zoo.captions.frames import plain_caption
from zoo.captions.prose import join_pieces, tokenize
from zoo.captions.sheet import Sheet
from zoo.captions.support import Support
from zoo.data.caption.examples import CaptionPrediction, Chart, CitedCell
from zoo.data.caption.files import as_chart
from zoo.models.predictor import ZooPredictor
from zoo.models.settings import Settings, setting

Draft = Sequence[str]
"""A caption as tokens, and phrases from the chart as they are written there."""


@dataclass(frozen=True, kw_only=True)
class CaptionSettings(Settings):
    """What a caption may say."""

    checked: bool = setting(False, "Whether `predict` keeps only supported sentences, as `caption` does.", "decoding")
    strict: bool = setting(False, "Whether the decoder avoids numbers that the chart does not have.", "decoding")
    own_names: bool = setting(False, "Whether the decoder avoids names that the chart does not have.", "decoding")


@dataclass(frozen=True)
class Limits:
    """What a decoder should keep to on one chart. With a `checker`, the sentences that it rejects will be dropped."""

    support: Support
    strict: bool
    own_names: bool
    checker: Checker | None


class CaptionModel(ZooPredictor):
    """A model that writes a caption for a table. A subclass writes `drafts`."""

    task = "caption"
    sample = "chart-sample"
    settings: CaptionSettings

    @abstractmethod
    def drafts(self, sheets: Sequence[Sheet], limits: Sequence[Limits]) -> list[list[Draft]]:
        """At least one caption for each chart, the best first."""

    def usual_words(self, sheet: Sheet) -> Container[str]:
        """The common words that a checked caption may have although its chart lacks them."""
        return ()

    def infer(self, examples: Sequence[Chart]) -> list[CaptionPrediction]:
        """A caption for each chart."""
        return self._captions(examples, self.settings.checked, barred=True)

    def caption(
        self,
        source: Any,
        title: str | None = None,
        *,
        table: str | None = None,
        strict: bool = True,
        encoding: str | None = None,
    ) -> CaptionPrediction:
        """Caption a table's file, a DataFrame or a `Chart`.

        `table` names one of a workbook's sheets. Unless `strict`, the caption is not checked, and may be false.
        The `encoding` of a text file is detected by default.
        """
        chart = as_chart(source, title, table, encoding)
        with self.predicting():
            return self._captions([chart], strict, barred=strict)[0]

    def _captions(self, charts: Sequence[Chart], checked: bool, barred: bool) -> list[CaptionPrediction]:
        sheets = [Sheet(chart.title, chart.header, chart.rows) for chart in charts]
        bars = barred and self.settings.strict, barred and self.settings.own_names
        limits = [
            Limits(Support(sheet), *bars, Checker(sheet, self.usual_words(sheet)) if checked else None)
            for sheet in sheets
        ]
        return [_finish(*parts) for parts in zip(charts, sheets, limits, self.drafts(sheets, limits), strict=True)]


def tokens_of(draft: Draft) -> list[str]:
    """As the benchmarks split it."""
    return [token for piece in draft for token in tokenize(piece)]


def _finish(chart: Chart, sheet: Sheet, limits: Limits, drafts: Sequence[Draft]) -> CaptionPrediction:
    support, checker = limits.support, limits.checker
    if checker:
        # A whole draft goes before one that has lost a sentence.
        kept = [(pieces, len(pieces) < len(draft)) for draft in drafts if (pieces := _supported(draft, checker))]
        draft = min(kept, key=lambda pair: pair[1])[0] if kept else plain_caption(Digest(sheet))
    else:
        draft = (
            min(drafts, key=lambda draft: len(support.unsupported(tokens_of(draft)))) if limits.strict else drafts[0]
        )
    tokens = tokens_of(draft)
    cells = tuple(
        CitedCell(row, column, chart.rows[row][sheet.sources[0]], chart.header[column], chart.rows[row][column])
        for row, column in ((cell.row, sheet.sources[cell.column]) for cell in Citations(sheet)(tokens))
    )
    unsupported = () if checker else support.unsupported(tokens)
    return CaptionPrediction(join_pieces(draft), " ".join(tokens), cells, unsupported, bool(checker and not kept))


def _supported(draft: Draft, checker: Checker) -> Draft:
    """The pieces of the sentences that hold. Nothing, unless one of those says more than what the chart is about."""
    verdicts = checker(tokens_of(draft))
    holds = [not verdict.faults for verdict in verdicts for _ in verdict.tokens]
    starts = accumulate((len(tokenize(piece)) for piece in draft), initial=0)
    telling = any(not verdict.faults and not verdict.introduces for verdict in verdicts)
    return [piece for piece, start in zip(draft, starts, strict=False) if telling and any(holds[start : start + 1])]
