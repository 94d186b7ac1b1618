"""A column's cells as figures, read loosely, to check whether one row follows from others."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from zoo.tables.grid import TOP_ROWS, Point
from zoo.text.numbers import MISSING, read_scaled, usual_numbers

_DURATION = re.compile(r"[0-9]{1,9}(:[0-5][0-9]){1,2}")
_WITH_UNIT = re.compile(r"(?:[A-Z]{3} )?(-?\d[\d.,]*)(?: ?[^\d\s.,]{1,8})?")


def read_figure(text: str, decimal: str = ".") -> float | None:
    """A number with any scale or unit, as in "10 kg" and "CAD 5", or a duration in its smallest unit."""
    if (number := read_scaled(text, decimal)) is not None:
        return number
    if _DURATION.fullmatch(text):
        return sum(60**place * int(part) for place, part in enumerate(reversed(text.split(":"))))
    return read_scaled(match[1], decimal) if (match := _WITH_UNIT.fullmatch(text)) else None


def figures_mark(cells: pa.Array, point: Point) -> str:
    """The decimal mark with which most of a column's first cells are figures. Empty if they are not."""
    sample = [text for text in cells[:TOP_ROWS].to_pylist() if text.lower() not in MISSING]
    read = {mark: sum(read_figure(text, mark) is not None for text in sample) for mark in ".,"}
    mark = max(",." if point == "open" else ".,", key=read.__getitem__)
    return mark if 2 * read[mark] > len(sample) else ""


@dataclass(frozen=True)
class Figures:
    """`values` has NaN for a cell that is no figure. `digit` is the worth of the last digit that they show."""

    values: np.ndarray
    digit: float

    @classmethod
    def of(cls, cells: pa.Array, decimal: str) -> "Figures":
        """Those of a column."""
        texts = cells.unique()
        texts = texts.filter(pc.match_substring_regex(texts, r"\d"))
        if (numbers := usual_numbers(texts, decimal)) is None:
            numbers = pa.array(
                [None if (n := read_figure(t, decimal)) is None else float(n) for t in texts.to_pylist()]
            )
        values = numbers.cast(pa.float64()).take(pc.index_in(cells, texts)).to_numpy(zero_copy_only=False)
        known = values[~np.isnan(values)][:TOP_ROWS]
        return cls(values, next((10.0**-n for n in range(7) if np.allclose(known, known.round(n), 0, 1e-9)), 0.0))

    @property
    def counts_rows(self) -> bool:
        """Whether they go up by one from row to row, as ids do. In those, 1 and 2 make 3 by chance."""
        return len(self.values) > 2 and bool((np.diff(self.values) == 1).all())

    @property
    def are_years(self) -> bool:
        """Whether they all could be."""
        known = self.values[~np.isnan(self.values)]
        return self.digit == 1 and bool(((known >= 1900) & (known <= 2100)).all())
