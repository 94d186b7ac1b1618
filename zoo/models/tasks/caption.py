"""What all models of the `caption` task share."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from zoo.captions.citing import Citations
from zoo.captions.prose import join_pieces, tokenize
from zoo.captions.sheet import Sheet
from zoo.captions.support import Support
from zoo.data.caption.examples import CaptionPrediction, Chart, CitedCell
from zoo.data.caption.files import as_chart
from zoo.models.base import ZooPredictor
from zoo.models.settings import Settings, setting

Draft = Sequence[str]
"""A caption as tokens, and phrases from the chart as they are written there."""


@dataclass(frozen=True, kw_only=True)
class CaptionSettings(Settings):
    """What `predict` may write. `caption` takes its own argument for both."""

    strict: bool = setting(False, "Whether `predict` avoids numbers that the chart does not support.", "decoding")
    own_names: bool = setting(False, "Whether `predict` avoids names that the chart does not have.", "decoding")


class CaptionModel(ZooPredictor):
    """A model that writes a caption for a table. A subclass writes `drafts`."""

    task = "caption"
    sample = "chart-sample"
    settings: CaptionSettings

    @abstractmethod
    def drafts(
        self, sheets: Sequence[Sheet], supports: Sequence[Support], strict: bool, own_names: bool
    ) -> list[list[Draft]]:
        """At least one caption for each chart, the best first."""

    def infer(self, examples: Sequence[Chart]) -> list[CaptionPrediction]:
        """A caption for each chart."""
        return self._captions(examples, self.settings.strict, self.settings.own_names)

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

        `table` names one of a workbook's sheets. Unless `strict`, the caption may invent numbers and names.
        The `encoding` of a text file is detected by default.
        """
        chart = as_chart(source, title, table, encoding)
        with self.predicting():
            return self._captions([chart], strict, own_names=strict)[0]

    def _captions(self, charts: Sequence[Chart], strict: bool, own_names: bool) -> list[CaptionPrediction]:
        sheets = [Sheet(chart.title, chart.header, chart.rows) for chart in charts]
        supports = [Support(sheet) for sheet in sheets]
        drafts = self.drafts(sheets, supports, strict, own_names)
        return [_finish(*parts, strict) for parts in zip(charts, sheets, supports, drafts, strict=True)]


def _finish(chart: Chart, sheet: Sheet, support: Support, drafts: Sequence[Draft], strict: bool) -> CaptionPrediction:
    written = [(draft, [token for piece in draft for token in tokenize(piece)]) for draft in drafts]
    draft, tokens = min(written, key=lambda pair: len(support.unsupported(pair[1]))) if strict else written[0]
    cells = tuple(
        CitedCell(row, column, chart.rows[row][sheet.sources[0]], chart.header[column], chart.rows[row][column])
        for row, column in ((cell.row, sheet.sources[cell.column]) for cell in Citations(sheet)(tokens))
    )
    return CaptionPrediction(join_pieces(draft), " ".join(tokens), cells, support.unsupported(tokens))
