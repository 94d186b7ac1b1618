"""A table with typed columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Cell = str | int | float | None
Kind = Literal["text", "number", "time"]


@dataclass(frozen=True)
class Table:
    """Headers may be blank or repeated. A missing cell is None, and a time is ISO text.

    `units` has the currency or percent sign that each column's numbers were written with, or an empty text.
    """

    header: tuple[str, ...]
    kinds: tuple[Kind, ...]
    rows: Sequence[tuple[Cell, ...]]
    title: str = ""
    units: tuple[str, ...] = ()
