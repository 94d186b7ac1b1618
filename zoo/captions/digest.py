"""What matters in a chart, as named phrases: its extremes, its latest value, its change, and the series that leads.

A phrase such as "5.2 million in 2019" ties a value to its row, so that no sentence that uses it can part them.
"""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Literal, NamedTuple

from zoo.captions.amounts import PERCENT, amount_wordings
from zoo.captions.periods import read_period
from zoo.captions.sheet import Cell, Sheet
from zoo.captions.subjects import (
    LONGEST_TITLE,
    compared_columns,
    measure_of,
    row_label,
    series_name,
    subject_of,
    unit_of,
)
from zoo.captions.timeline import is_day, row_timeline, series_timeline, spelled_time
from zoo.text.english import series

Shape = Literal["time", "times", "ranking", "rankings", "rankings in time", "words"]
"""One series in time or several; one ranking, several, or one for each of some times; or a table without amounts."""

LARGEST_PERCENT = 1000
MOST_TIED = 4
_DEGREES = re.compile("°|celsius|fahrenheit|temperature", re.IGNORECASE)
_MOVES = {"rose": "fell", "increased": "decreased", "grew": "declined", "up from": "down from"}
_MOVES |= {"higher than": "lower than", "an increase": "a decrease", "a rise": "a fall"}


class Phrase(NamedTuple):
    """`shape` is the class of words that it stands for, and `cell` the one that it gives, if any."""

    text: str
    shape: str
    cell: Cell | None = None


Named = Iterator[tuple[str, Phrase]]


class Digest:
    """`phrases` has only those that hold for this chart. A `peak`, for one, is never the first or the latest value."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.times, self.series_times = row_timeline(sheet), series_timeline(sheet)
        # Starred periods at the end are forecasts.
        actual = [row for row in self.times if not sheet.rows[row][0].starred]
        self._known = self.times[: self.times.index(actual[-1]) + 1] if actual[1:] else self.times
        self._columns = compared_columns(sheet)
        several = len(sheet.amounts) > 1
        self.shape: Shape = "words"
        if sheet.amounts and self.times[1:]:
            self.shape = "times" if several else "time"
        elif sheet.amounts:
            self.shape = "rankings in time" if self.series_times else "rankings" if several else "ranking"
        facts = self._in_time() if self.shape in ("time", "times") else self._ranking() if sheet.amounts else ()
        self.phrases = {name: phrase for name, phrase in (*self._topic(), *facts) if phrase.text}

    def _topic(self) -> Named:
        sheet, ends = self.sheet, [self._label(row) for row in self.times[:1] + self.times[-1:]]
        ends = ends or [self._series(column) for column in self.series_times[:1] + self.series_times[-1:]]
        span = f"from {ends[0]} to {ends[1]}" if ends else ""
        yield "subject", Phrase(subject := subject_of(sheet, span), "<subject>")
        if not subject and 0 < len(sheet.title) <= LONGEST_TITLE:
            yield "title", Phrase(f"\u201c{sheet.title}\u201d", "<title>")
        measure = measure_of(sheet, sheet.amounts[0]) if len(sheet.amounts) == 1 else ""
        yield "measure", Phrase(measure, "<measure>")
        if not sheet.title:
            yield "untitled", Phrase(f"the {measure or 'figures'} {span}".strip() * bool(measure or span), "<subject>")

    def _label(self, row: int) -> str:
        cell = self.sheet.rows[row][0]
        return spelled_time(cell.text, cell.period) if self.times else row_label(self.sheet, row)

    def _series(self, column: int) -> str:
        name = series_name(self.sheet, column)
        return spelled_time(name, read_period(name)) if self.series_times else name

    def _amount(self, value: Decimal | None, cell: Cell) -> str:
        """A large number is given in millions or billions, unless its column has a scale already."""
        wordings = amount_wordings(value or Decimal(0), cell.unit)
        long = not cell.unit and abs(value or Decimal(0)) >= 10**6
        forms = ("scaled2", "scaled1", "scaled0") if long else ()
        number = next((wordings[form] for form in forms if form in wordings), wordings["written"])
        return f"{number} {unit_of(self.sheet, cell.column)}".strip()

    def _value(self, name: str, cell: Cell, label: str = "") -> Named:
        """The two tied, and each by itself. `label` stands in for the row's."""
        amount, timed = self._amount(cell.value, cell), bool(self.times) and not label
        within = "on" if is_day(self.sheet.rows[cell.row][0]) else "in"
        if not (label := label or self._label(cell.row)):
            return
        period = Phrase(label, "<period>", self.sheet.rows[cell.row][0])
        if timed:
            yield name, Phrase(f"{amount} {within} {label}", "<dated>", cell)
            yield from ((f"{name}_name", period), (f"{name}_{within}", period))
        else:
            yield name, Phrase(f"{label} ({amount})", "<entry>", cell)
            yield f"{name}_name", Phrase(label, "<label>", cell)
        yield f"{name}_amount", Phrase(amount, "<quantity>", cell)

    def _change(self, name: str, old: Cell, new: Cell) -> Named:
        """In percent, unless the figures are percentages or temperatures, or pass zero."""
        assert old.value is not None
        assert new.value is not None
        if not (difference := abs(new.value - old.value)):
            yield f"{name}_level", Phrase("unchanged", "<unchanged>")
            return
        for rising, falling in _MOVES.items():
            word = rising if new.value > old.value else falling
            key = next(part for part in rising.split() if part not in ("a", "an"))
            yield f"{name}_{key}", Phrase(word, f"<{key}>")
        size = self._amount(difference, new)
        sized = old.value > 0 < new.value and not _DEGREES.search(f"{self.sheet.header[new.column]} {self.sheet.title}")
        if new.unit == PERCENT:
            size = f"{size.split()[0]} percentage point{'s' * (difference != 1)}"
        elif sized and Decimal("0.1") <= (percent := 100 * difference / old.value) < LARGEST_PERCENT:
            size = f"{percent:.{(percent < 1) + (percent < 10)}f} {PERCENT}"
        yield name, Phrase(size, "<change>")

    def _across(self, row: int) -> list[Cell]:
        """A row's amounts from the largest, if they have one unit."""
        cells = [cell for cell in map(self.sheet.rows[row].__getitem__, self._columns) if cell.value is not None]
        alike = len({unit_of(self.sheet, cell.column) for cell in cells}) == 1
        return sorted(cells, key=lambda cell: -(cell.value or 0)) if alike else []

    def _line(self, column: int) -> list[Cell]:
        return [cell for row in self._known if (cell := self.sheet.rows[row][column]).value is not None]

    def _in_time(self) -> Named:
        across = [] if self.series_times else self._across(self._known[-1])
        column = across[0].column if across else (self.series_times or self._columns[:1])[-1]
        if not (line := self._line(column)):
            return
        yield from self._value("latest", line[-1])
        if self.shape == "times":
            yield "series", Phrase(self._series(column), "<label>")
        if across[1:] and across[0].value != across[1].value:
            yield from self._value("leader", across[0], self._series(column))
            yield from self._value("trailer", across[-1], self._series(across[-1].column))
            lines = [own for cell in across[1:] if (own := self._line(cell.column))[1:]]
            if mover := max(
                lines, key=lambda own: abs(float(own[-1].value or 0) - float(own[0].value or 0)), default=None
            ):
                yield "mover", Phrase(self._series(mover[0].column), "<label>")
                yield from (*self._value("mover_first", mover[0]), *self._value("mover_latest", mover[-1]))
                yield from self._change("mover_change", mover[0], mover[-1])
        if line[1:]:
            yield from (*self._value("first", line[0]), *self._change("change", line[0], line[-1]))
        if line[2:]:
            yield from (*self._value("previous", line[-2]), *self._change("step", line[-2], line[-1]))
            ranked = self.sheet.ranked(column)
            for name, word, cell in (("peak", "highest", ranked[0]), ("low", "lowest", ranked[-1])):
                if cell.value == line[-1].value and ranked[0].value != ranked[-1].value:
                    yield "standing", Phrase(f"{word} level", "<standing>")
                elif cell.value not in (line[0].value, line[-1].value) and cell in line:
                    yield from self._value(name, cell)

    def _ranking(self) -> Named:
        sheet = self.sheet
        column = (self.series_times or self._columns[:1])[-1]
        if not (ranked := sheet.ranked(column)):
            return
        leaders = [cell for cell in ranked if cell.value == ranked[0].value]
        if leaders[1:]:
            names = [self._label(cell.row) for cell in leaders[:MOST_TIED]] + ["others"] * bool(leaders[MOST_TIED:])
            yield "equal", Phrase(f"{series(names)} ({self._amount(ranked[0].value, ranked[0])})", "<entry>", ranked[0])
        else:
            yield from self._value("top" if ranked[1:] else "only", ranked[0])
        if not leaders[1:] and ranked[2:] and ranked[1].value != ranked[2].value:
            yield from self._value("second", ranked[1])
        if ranked[1:] and ranked[-1].value != ranked[-2].value:
            yield from self._value("bottom", ranked[-1])
        if self.shape == "ranking":
            return
        yield "series", Phrase(self._series(column), "<period>" if self.series_times else "<label>")
        if (other := (self.series_times or self._columns[1:] or [column])[0]) == column:
            return
        yield "other_series", Phrase(self._series(other), "<period>" if self.series_times else "<label>")
        if self.series_times and (old := sheet.rows[ranked[0].row][other]).value is not None:
            yield from self._change("change", old, ranked[0])
        elif (rivals := sheet.ranked(other))[1:] and rivals[0].value != rivals[1].value:
            yield from self._value("other_top", rivals[0])
        lines = [self._across(row) for row in range(len(sheet.rows))]
        ahead = {line[0].column if line[1:] and line[0].value != line[1].value else 0 for line in lines}
        if not self.series_times and len(ahead) == 1 and (leader := ahead.pop()):
            yield "leader_name", Phrase(self._series(leader), "<label>")
