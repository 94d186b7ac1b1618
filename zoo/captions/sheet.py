"""A chart's table, with its numbers, periods and units read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from zoo.captions.amounts import PERCENT, amount_wordings, distinct, stated_unit
from zoo.captions.periods import YEAR, Period, read_periods
from zoo.tables.columns import MISSING
from zoo.tables.numbers import read_number

_STATES_UNIT = re.compile(r"(?:\bin\b|[(,]).*", re.IGNORECASE)
_LARGEST = 1e21


@dataclass(frozen=True)
class Cell:
    """`text` is without footnote stars, and empty where the cell is missing. A period has no `value`."""

    row: int
    column: int
    text: str
    starred: bool
    value: Decimal | None
    unit: str
    period: Period | None

    @cached_property
    def wordings(self) -> dict[str, str]:
        """What a caption may write for the whole cell, by the name of the form."""
        if self.value is not None:
            forms = amount_wordings(self.value, self.unit)
            return forms | {"written": self.text} if self.column == 0 and self.text.isdigit() else forms
        forms = {"written": self.text, "lower": self.text.lower()}
        if period := self.period:
            forms = {"written": self.text, "spelled": period.spelled, "year": str(period.years[0])}
            forms["ending"] = str(period.years[-1])
        return distinct(forms)


class Sheet:
    """The first column labels the rows. `amounts` are the other columns that mostly hold numbers."""

    def __init__(self, title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        self.title = _name(title)
        self.header = [_name(name) for name in header]
        self.columns = [self._column(place, [row[place] for row in rows]) for place in range(len(header))]
        self.rows = list(zip(*self.columns, strict=True))
        self.dated = any(row[0].period for row in self.rows)
        self.amounts = [
            place
            for place, cells in enumerate(self.columns)
            if place and 2 * sum(cell.value is not None for cell in cells) > sum(bool(cell.text) for cell in cells)
        ]

    def _column(self, column: int, written: Sequence[str]) -> list[Cell]:
        texts = [" ".join(text.split()).rstrip("* ") for text in written]
        # As a label, "None" is an answer in a survey.
        texts = [text * (text.lower() not in MISSING or (not column and text.isalpha())) for text in texts]
        names_years = "year" in self.header[column].lower().split()
        timed = not column or all(
            read_number(text) is None or (names_years and YEAR.fullmatch(text)) for text in texts if text
        )
        periods = read_periods(texts) if timed else [None] * len(texts)
        in_title = _STATES_UNIT.search(self.title)
        unit = stated_unit(self.header[column]) or (stated_unit(in_title[0]) if column and in_title else "")
        return [
            Cell(
                row, column, text, "*" in raw, None if period else _value(text), PERCENT if "%" in raw else unit, period
            )
            for row, (raw, text, period) in enumerate(zip(written, texts, periods, strict=True))
        ]

    def ranked(self, column: int) -> list[Cell]:
        """A column's periods from the latest, or else its numbers from the largest. Ties keep their order."""
        cells = self.columns[column]
        if dated := [(cell.period.order, -cell.row) for cell in cells if cell.period]:
            return [cells[-row] for _, row in sorted(dated, reverse=True)]
        return sorted((cell for cell in cells if cell.value is not None), key=lambda cell: -(cell.value or 0))


def _name(text: str) -> str:
    return " ".join(text.replace("_", " ").replace("*", " ").split())


def _value(text: str) -> Decimal | None:
    number = read_number(text)
    return None if number is None or not (1 / _LARGEST < abs(number) < _LARGEST or not number) else Decimal(str(number))
