"""A table with typed columns."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import pyarrow as pa

from zoo.tables.grid import CELLS_PER_BATCH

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

    def rows(self) -> Iterator[tuple[Cell, ...]]:
        """The rows as Python's values. These take ten times the memory, so only a batch is made at a time."""
        step = CELLS_PER_BATCH // len(self.columns)
        for start in range(0, len(self.columns[0]), step):
            yield from zip(*(column.slice(start, step).to_pylist() for column in self.columns), strict=True)
