"""Scores on standard output."""

import json
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from zoo.cli.terminal import printable


def print_scores(scores: dict[str, Any], data: str, split: str, as_json: bool = False) -> None:
    """One JSON object, or for each data set a table of its scores and their breakdowns."""
    if as_json:
        print(json.dumps(scores))
        return
    mixture = all(isinstance(value, dict) for value in scores.values())
    for name, part in (scores if mixture else {data: scores}).items():
        rows = {"all": {key: value for key, value in part.items() if not isinstance(value, dict)}}
        for breakdown, groups in part.items():
            if isinstance(groups, dict):
                rows |= {f"{breakdown.removeprefix('by_')} {key}": group for key, group in groups.items()}
        columns = [
            key for key in rows["all"] if not isinstance(rows["all"][key], int) or all(key in r for r in rows.values())
        ]
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        table.add_column(Text(printable(f"{name} {split}")))
        for column in columns:
            table.add_column(Text(column.replace("_at_", " at ").replace("_", "\n")), justify="right")
        for label, row in rows.items():
            table.add_row(Text(label), *(_number(row[column]) if column in row else "" for column in columns))
        Console().print(table)


def _number(value: float | None) -> str:
    return "not available" if value is None else f"{value:,}" if isinstance(value, int) else f"{value:.1f}"
