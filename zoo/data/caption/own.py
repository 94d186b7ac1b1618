"""Tables with captions as JSON Lines."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from zoo.captions.prose import tokenize
from zoo.data.caption.examples import Chart
from zoo.data.caption.files import LIMIT, as_chart, chart_of
from zoo.data.caption.submissions import CaptionReader
from zoo.data.core.own import Format, OwnData, inline_grid, optional, required
from zoo.data.core.records import Record, from_plain, to_plain
from zoo.errors import DataError
from zoo.tables.cells import cell_text


@dataclass(frozen=True)
class _StoredTable:
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]


class Charts(Format):
    """A chart is a file's path, or a list of rows."""

    key = "chart"
    shape = '{"chart": [["Year", "Sales"], [2023, 5], [2024, 7]], "title": "...", "caption": "..."}'
    example_type = Chart
    columns: ClassVar = {
        "id": str,
        "chart": _StoredTable,
        "title": str,
        "caption": str,
        "content": tuple[bool, ...],
        "familiar": bool,
    }

    def records(self, examples: Sequence[Chart]) -> Iterator[Record]:
        """The header and the rows are kept apart, so that no header has to be found."""
        for record in map(to_plain, examples):
            table = {name: record.pop(name) for name in ("header", "rows")}
            yield record | {self.key: table}

    def open(self, *fields: Any) -> Chart:
        """Those of `source`."""
        return as_chart(self.path(fields[0]), table=fields[1], encoding=fields[2])

    def example(self, key: str, record: dict[str, Any]) -> Chart:
        """The table and its title."""
        if self.is_stored(record):
            table = from_plain(_StoredTable, record[self.key], self.key)
            if not table.header or any(len(row) != len(table.header) for row in table.rows):
                raise DataError("The chart has a row with more or fewer cells than headers. Give each all its cells.")
            return Chart(key, optional(record, "title") or "", table.header, table.rows)
        source, title = required(record, self.key, str, list), cell_text(optional(record, "title")) or None
        if isinstance(source, list):
            return replace(chart_of(inline_grid(source, "The chart", LIMIT), "", title), id=key)
        return replace(as_chart(self.opened(*self.source(record)), title), id=key)

    def labelled(self, example: Chart, record: dict[str, Any]) -> Chart:
        """A caption is cut into tokens as the benchmarks' are, and as predictions are for the scores."""
        if self.is_stored(record):
            names = "caption", "content", "familiar"
            labels = {name: from_plain(self.columns[name] | None, record.get(name), name) for name in names}
            return replace(example, **labels)
        caption = cell_text(optional(record, "caption"))
        return replace(example, caption=" ".join(tokenize(caption))) if caption else example


class ChartFile(OwnData, CaptionReader):
    """It is scored like Chart2Text."""

    format = Charts
