"""Tables with captions as JSON Lines."""

from dataclasses import replace
from typing import Any

from zoo.captions.prose import tokenize
from zoo.data.caption.examples import Chart
from zoo.data.caption.files import LIMIT, as_chart, chart_of
from zoo.data.caption.submissions import CaptionReader
from zoo.data.core.own import Format, OwnData, inline_grid, optional, required
from zoo.tables.cells import cell_text


class Charts(Format):
    """A chart is a file's path, or a list of rows."""

    key = "chart"
    shape = '{"chart": [["Year", "Sales"], [2023, 5], [2024, 7]], "title": "...", "caption": "..."}'

    def open(self, *fields: Any) -> Chart:
        """Those of `source`."""
        return as_chart(self.path(fields[0]), table=fields[1], encoding=fields[2])

    def example(self, key: str, record: dict[str, Any]) -> Chart:
        """The table and its title."""
        source, title = required(record, self.key, str, list), cell_text(optional(record, "title")) or None
        if isinstance(source, list):
            return replace(chart_of(inline_grid(source, "The chart", LIMIT), "", title), id=key)
        return replace(as_chart(self.opened(*self.source(record)), title), id=key)

    def labelled(self, example: Chart, record: dict[str, Any]) -> Chart:
        """A caption is cut into tokens as the benchmarks' are, and as predictions are for the scores."""
        caption = cell_text(optional(record, "caption"))
        return replace(example, caption=" ".join(tokenize(caption))) if caption else example


class ChartFile(OwnData, CaptionReader):
    """It is scored like Chart2Text."""

    format = Charts
