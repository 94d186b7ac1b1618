"""What commands print: scores on standard output, progress and notices on standard error, safe for a terminal.

Answers are printed by `answers`, which imports too much to be loaded for every command.
"""

import json
import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

from zoo import progress
from zoo.text.printable import printable

FIRST_LINE_SECONDS = 5
LINE_SECONDS = 30


def print_scores(scores: dict[str, Any], data: str, split: str, as_json: bool = False) -> None:
    """One JSON object, or a table of one data set's scores and their breakdowns."""
    if as_json:
        print(json.dumps(scores))
        return
    rows = {"all": {key: value for key, value in scores.items() if not isinstance(value, dict)}}
    for breakdown, groups in scores.items():
        if isinstance(groups, dict):
            rows |= {f"{breakdown.removeprefix('by_')} {key}": group for key, group in groups.items()}
    shared = set.intersection(*map(set, rows.values()))  # A count is shown only if every row has it.
    columns = [key for key, value in rows["all"].items() if not isinstance(value, int) or key in shared]
    _print_columns(printable(f"{data} {split}"), rows, columns)


def _print_columns(corner: str, rows: dict[str, dict[str, Any]], columns: list[str]) -> None:
    """Those that do not fit the terminal go into a further table."""
    table, console = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True), Console()
    table.add_column(Text(corner))
    room = console.width - max(map(len, (corner, *rows)))
    cells = {column: [_number(row[column]) if column in row else "" for row in rows.values()] for column in columns}
    for column in columns:
        heading = column.replace("_at_", " at ").split("_")
        if (room := room - 2 - max(map(len, (*heading, *cells[column])))) < 0 and table.columns[1:]:
            break
        table.add_column(Text("\n".join(heading)), justify="right")
    shown = columns[: len(table.columns) - 1]
    for label, *numbers in zip(rows, *(cells[column] for column in shown), strict=True):
        table.add_row(Text(label), *numbers)
    console.print(table)
    if rest := columns[len(shown) :]:
        console.print()
        _print_columns(corner, rows, rest)


def _number(value: float | None) -> str:
    return "not available" if value is None else f"{value:,}" if isinstance(value, int) else f"{value:.1f}"


class _Bar(progress.Task):
    def __init__(self, bars: Progress, key: TaskID) -> None:
        self.bars = bars
        self.key = key

    def update(self, done: int, note: str = "", total: int | None = None) -> None:
        self.bars.update(self.key, completed=done, total=total, note=note)


class _Bars(progress.Display):
    """For a terminal: a bar for each step under way."""

    def __init__(self) -> None:
        self.bars = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TimeRemainingColumn(),
            TextColumn("{task.fields[note]}", markup=False),
            console=Console(file=sys.stderr),
            transient=True,
            refresh_per_second=2,
            speed_estimate_period=300,
            redirect_stdout=False,
        )

    @contextmanager
    def task(self, description: str, total: int | None, done: int = 0) -> Iterator[progress.Task]:
        self.bars.start()
        key = self.bars.add_task(printable(description), total=total, completed=done, note="")
        try:
            yield _Bar(self.bars, key)
        finally:
            self.bars.remove_task(key)
            if not self.bars.tasks:
                self.bars.stop()


class _Line(progress.Task):
    def __init__(self, description: str, total: int | None, done: int) -> None:
        self.description = description
        self.total = total
        self.first = done
        self.started = time.monotonic()
        self.due = self.started + FIRST_LINE_SECONDS

    def update(self, done: int, note: str = "", total: int | None = None) -> None:
        self.total, now = total or self.total, time.monotonic()
        if now >= self.due and done > self.first:
            self.due = now + LINE_SECONDS
            amount = f"{done:,}"
            if self.total:
                left = (now - self.started) * (self.total - done) / (done - self.first)
                amount += f" of {self.total:,}, {timedelta(seconds=round(left))} left"
            progress.log.info(", ".join(filter(None, [f"{self.description}: {amount}", note])))


class _Lines(progress.Display):
    """For a log file: a line now and then."""

    @contextmanager
    def task(self, description: str, total: int | None, done: int = 0) -> Iterator[progress.Task]:
        yield _Line(description, total, done)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(printable(record.getMessage(), lines=True), file=sys.stderr, flush=True)


@contextmanager
def showing_progress() -> Iterator[None]:
    """Show the library's long steps and notices for the length of the block."""
    handler, level = _Notices(), progress.log.level
    token = progress.display.set(_Bars() if sys.stderr.isatty() else _Lines())
    progress.log.addHandler(handler)
    progress.log.setLevel(logging.INFO)
    try:
        yield
    finally:
        progress.log.removeHandler(handler)
        progress.log.setLevel(level)
        progress.display.reset(token)
