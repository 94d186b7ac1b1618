"""CSV and TSV files."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from zoo.errors import DataError
from zoo.tables.grid import TOP_ROWS, Grid, from_rows
from zoo.tables.limits import Limit
from zoo.tables.text import open_text

# On a tie the earlier wins, since cells hold commas far more often than tabs.
SEPARATORS = "\t;|,"

_DECLARED = re.compile(r'"?sep=([^"\n])"?[^\w\n]*(?=\n)', re.IGNORECASE)
_SNIFFED_CHARACTERS = 1_000_000


def read_delimited(path: Path, limit: Limit) -> Grid:
    """The table in a text file, whatever its separator and encoding."""
    with open_text(path, limit, "CSV") as file:
        start = file.read(_SNIFFED_CHARACTERS) + file.readline()
        if declared := _DECLARED.match(start):
            separator, start = declared[1], start[declared.end() :]
        else:
            separator = max(SEPARATORS, key=lambda each: _evenness(start[:_SNIFFED_CHARACTERS], each))
        rows = _rows(chain(io.StringIO(start), file), separator, path)
        # Spreadsheets write semicolons where the comma is the decimal mark.
        return from_rows(str(path), rows, limit, "open" if separator == ";" else "likely")


def _evenness(text: str, separator: str) -> tuple[int, int]:
    """How many of the first rows a separator splits, counting twice those of the commonest width; then that width.

    A file that nothing splits has one column, and counts as separated by commas.
    """
    widths: Counter[int] = Counter()
    with suppress(csv.Error):  # Reading the whole file reports it.
        rows = islice(filter(None, _split(io.StringIO(text), separator)), TOP_ROWS)
        widths.update(len(row) for row in rows if len(row) > 1)
    width, count = widths.most_common(1)[0] if widths else (int(separator == ","), 0)
    return widths.total() + count, width


def _split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    # Without `strict`, a quote that is never closed would swallow the rest of the file.
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)


def _rows(lines: Iterable[str], separator: str, path: Path) -> Iterator[list[str]]:
    done = 0
    try:
        for row in _split(lines, separator):
            yield row
            done += 1
    except csv.Error as error:
        cause = "a quote is out of place"
        if "limit" in str(error):
            cause = f"a cell is over the limit of {csv.field_size_limit():,} characters, or a quote is not closed"
        raise DataError(f"{path}, row {done + 1}: {cause}. Quote whole cells, and double the quotes inside.") from error
