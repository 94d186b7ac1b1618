"""Stored values as the text that a CSV file would hold, so that every format is read by the same rules."""

import json
from datetime import datetime, time
from typing import Any

import pyarrow as pa

from zoo.tables.grid import TEXT


def cell_text(value: Any) -> str:
    """A number keeps a spreadsheet's 15 digits, so 0.1 + 0.2 is 0.3. A time at midnight is a date."""
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()  # Arrow takes no lone surrogate.
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return "" if value != value else f"{value:.0f}" if value.is_integer() and abs(value) < 1e22 else f"{value:.15g}"
    if isinstance(value, datetime) and value.time() == time() and not value.utcoffset():
        return str(value.date())
    if isinstance(value, bytes):
        return f"x'{value.hex()}'"
    return cell_text(
        json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, list | dict) else str(value)
    )


def text_column(values: Any) -> pa.Array:
    """The texts of some values."""
    return pa.array(map(cell_text, values), TEXT)
