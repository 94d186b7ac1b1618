"""A chart's table, with its numbers, periods and units read."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from zoo.captions.amounts import PERCENT, POWERS, SCALES, amount_wordings, distinct, stated_unit
from zoo.captions.periods import YEAR, Period, read_periods
from zoo.text.numbers import MISSING, read_number

_STATES_UNIT = re.compile(r"(?=(\bin \S+|\([^()]*\)))", re.IGNORECASE)
# Without a currency, "5 m" may be metres.
_SCALED = re.compile(rf"(?!-?[\d.,]+ ?[mb]$)(.*\d) ?({'|'.join(SCALES)})", re.IGNORECASE)
_REST = re.compile(r"(all )?others?( \w+)?|(grand )?total|all|overall|average|rest of .*", re.IGNORECASE)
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
        forms = {"written": self.text, "lower": self.text if self.text.isupper() else self.text.lower()}
        if period := self.period:
            first, *second = map(str, period.years)
            forms = {"written": self.text, "spelled": period.spelled, "year": first}
            for last in second:
                forms |= {"ending": last, "season": f"{first}/{last[2:]}", "long_season": f"{first}/{last}"}
        return distinct(forms)


class Sheet:
    """Column 0 labels the rows. `amounts` are the other columns that mostly hold numbers.

    If a chart has numbers first and its labels further on, those come first here. `sources` are the chart's columns.
    """

    def __init__(self, title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        self.title = _name(title)
        written = [[row[place] for row in rows] for place in range(len(header))]
        labels = (
            place for place, name in enumerate(header) if not _mostly_numbers(self._column(place, name, written[place]))
        )
        self.sources = list(dict.fromkeys([next(labels, 0), *range(len(header))]))
        self.header = [_name(header[source]) for source in self.sources]
        self.columns = [self._column(new, header[old], written[old]) for new, old in enumerate(self.sources)]
        self.rows = list(zip(*self.columns, strict=True))
        self.amounts = [place for place, cells in enumerate(self.columns) if place and _mostly_numbers(cells)]
        periods = [row[0].period for row in self.rows if row[0].period]
        self.dated = bool(periods)
        self.series = self.dated and len(set(periods)) == len(periods)
        """Whether each row is another period, so that the rows can be compared in time."""

    def _column(self, column: int, name: str, written: Sequence[str]) -> list[Cell]:
        texts = [" ".join(text.split()).rstrip("* ") for text in written]
        # As a label, "None" is an answer in a survey.
        texts = [text if text.lower() not in MISSING or (not column and text.isalpha()) else "" for text in texts]
        years = "year" in _name(name).lower().split()
        timed = not column or all(read_number(text) is None or (years and YEAR.fullmatch(text)) for text in texts)
        periods = read_periods(texts) if timed else [None] * len(texts)
        units = map(stated_unit, (_name(name), *(_STATES_UNIT.findall(self.title) if column else ())))
        unit = next(filter(None, units), "")
        return [
            Cell(row, column, text, "*" in raw, *((None, "") if period else _amount(text, unit)), period)
            for row, (raw, text, period) in enumerate(zip(written, texts, periods, strict=True))
        ]

    @cached_property
    def label_counts(self) -> Counter[str]:
        """How many rows have each label."""
        return Counter(cell.text for cell in self.columns[0])

    def ranked(self, column: int) -> list[Cell]:
        """A column's periods from the latest, or else its numbers from the largest. Ties keep their order.

        A row such as "Total" or "Other" has no rank, unless all are such.
        """
        cells = self.columns[column]
        if dated := [(cell.period.order, -cell.row) for cell in cells if cell.period]:
            return [cells[-row] for _, row in sorted(dated, reverse=True)]
        numbers = sorted((cell for cell in cells if cell.value is not None), key=lambda cell: -(cell.value or 0))
        return [cell for cell in numbers if not _REST.fullmatch(self.rows[cell.row][0].text)] or numbers


def _mostly_numbers(cells: Sequence[Cell]) -> bool:
    return 2 * sum(cell.value is not None for cell in cells) > sum(bool(cell.text) for cell in cells)


def _name(text: str) -> str:
    return " ".join(text.replace("_", " ").replace("*", " ").split())


def _amount(text: str, unit: str) -> tuple[Decimal | None, str]:
    """A cell's number and its unit. "$1.2M" is 1,200,000, whatever the header says."""
    scaled = _SCALED.fullmatch(text)
    number = read_number(scaled[1] if scaled else text)
    if number is None or (number and not 1 / _LARGEST < abs(number) < _LARGEST):
        return None, ""
    if scaled:
        return Decimal(str(number)).scaleb(POWERS[SCALES[scaled[2].lower()]]), ""
    return Decimal(str(number)), PERCENT if "%" in text else unit
