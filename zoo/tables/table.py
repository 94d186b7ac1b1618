"""A table with typed columns."""

from dataclasses import dataclass
from typing import Literal

import pyarrow as pa

Cell = str | int | float | None
Kind = Literal["text", "number", "time"]


@dataclass(frozen=True)
class Table:
    """Headers may be blank or repeated. A missing cell is null, and a time is ISO text.

    `units` has the currency or percent sign that each column's numbers were written with, or an empty text.
    """

    header: tuple[str, ...]
    kinds: tuple[Kind, ...]
    columns: tuple[pa.Array, ...]
    title: str = ""
    units: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.columns[0])

    def rows(self, start: int = 0, count: int | None = None) -> list[tuple[Cell, ...]]:
        """Some rows, or all, as Python's values. These take about ten times the memory."""
        return list(zip(*(column.slice(start, count).to_pylist() for column in self.columns), strict=True))
