"""CSV and TSV files."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from zoo.errors import DataError
from zoo.tables.grid import TOP_ROWS, from_grid
from zoo.tables.table import Table
from zoo.tables.text import decoded

SUFFIXES = (".csv", ".tsv")
MAX_BYTES = 100_000_000
# On a tie the earlier wins, since cells hold commas far more often than tabs.
SEPARATORS = "\t;|,"

_DECLARED = re.compile(r'"?sep=([^"\r\n])"?[^\w\r\n]*(?=[\r\n])', re.IGNORECASE)
_SNIFFED_CHARACTERS = 1_000_000


def read_delimited(path: Path, most_bytes: int | None = None, smaller: str = "Import it into a SQLite file.") -> Table:
    """The table in a text file, whatever its separator and encoding. `smaller` is the cure for too large a file."""
    text = decoded(path, most_bytes or MAX_BYTES, "CSV", smaller)
    if declared := _DECLARED.match(text):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = max(SEPARATORS, key=lambda each: _evenness(text[:_SNIFFED_CHARACTERS], each))
    # Spreadsheets write semicolons where the comma is the decimal mark.
    return from_grid(_rows(text, separator, path), str(path), assume_point=separator != ";")


def _evenness(text: str, separator: str) -> tuple[int, int]:
    """How many of the first rows a separator splits, counting twice those of the commonest width; then that width.

    A file that nothing splits has one column, and counts as separated by commas.
    """
    widths: Counter[int] = Counter()
    with suppress(csv.Error):  # Reading the whole file reports it.
        widths.update(len(row) for row in islice(filter(None, _split(text, separator)), TOP_ROWS) if len(row) > 1)
    width, count = widths.most_common(1)[0] if widths else (int(separator == ","), 0)
    return widths.total() + count, width


def _split(text: str, separator: str) -> Iterator[list[str]]:
    # Without `strict`, a quote that is never closed would swallow the rest of the file.
    return csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=True)


def _rows(text: str, separator: str, path: Path) -> Iterator[list[str]]:
    done = 0
    try:
        for row in _split(text, separator):
            yield row
            done += 1
    except csv.Error as error:
        cause = "a quote is out of place"
        if "limit" in str(error):
            cause = f"a cell is over the limit of {csv.field_size_limit():,} characters, or a quote is not closed"
        raise DataError(f"{path}, row {done + 1}: {cause}. Quote whole cells, and double the quotes inside.") from error
