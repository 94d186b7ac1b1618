"""The part of a chart that a model sees, and the names of its rows."""

import re

from zoo.captions.periods import MONTHS
from zoo.captions.prose import tokenize
from zoo.captions.sheet import Cell, Sheet

TITLE_TOKENS = 40
HEADER_TOKENS = 10
FEWEST_ROWS = 3

_ORDINAL = re.compile(rf"\d|^({'|'.join(f'{month}|{month[:3]}' for month in MONTHS)})$")


class ChartView:
    """Whole rows, of at most `max_cells`. Extremes are found in the whole table, and their rows are kept first.

    With `sort`, periods run from the latest and other rows from the largest amount, as in most benchmark charts.
    Labels with an order of their own, such as months or age groups, keep it.
    """

    def __init__(self, sheet: Sheet, max_cells: int, sort: bool) -> None:
        self.sheet = sheet
        self.width = min(len(sheet.header), max_cells // FEWEST_ROWS)
        self.title = tokenize(sheet.title)[:TITLE_TOKENS]
        self.header = [tokenize(name)[:HEADER_TOKENS] for name in sheet.header[: self.width]]
        self.amounts = [column for column in sheet.amounts if column < self.width]
        self.ranked = {column: sheet.ranked(column) for column in (0, *self.amounts)}
        sort &= sheet.dated or 2 * sum(bool(_ORDINAL.search(row[0].text)) for row in sheet.rows) <= len(sheet.rows)
        key = 0 if sheet.dated or not self.amounts else self.amounts[0]
        self.order = list(dict.fromkeys([*(cell.row for cell in self.ranked[key] if sort), *range(len(sheet.rows))]))
        selectors = self._selectors()
        kept = set(list(dict.fromkeys(selectors.values()))[: max_cells // self.width])
        self.selectors = {name: row for name, row in selectors.items() if row in kept}
        """The row that each name, such as `max1` or `last`, selects. A row's preferred name comes first."""
        self.rows = [row for row in self.order if row in kept]

    def cells(self, row: int) -> tuple[Cell, ...]:
        """The cells of a row, by its number in the chart."""
        return self.sheet.rows[row][: self.width]

    def _selectors(self) -> dict[str, int]:
        def extremes(column: int) -> dict[str, int]:
            cells = self.ranked[column]
            return {f"max{column}": cells[0].row, f"min{column}": cells[-1].row} if cells else {}

        names = extremes(0)
        # Stars mark forecasts, and captions tend to quote the last period before them.
        known = (cell for cell in self.ranked[0] if any(value.text for value in self.cells(cell.row)[1:]))
        if actual := next((cell for cell in known if cell.period and not cell.starred), None):
            names["actual"] = actual.row
        names["first"] = self.order[0]
        for column in self.amounts:
            names |= extremes(column)
        return names | {"last": self.order[-1]} | {f"row{place}": row for place, row in enumerate(self.order)}
