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
from zoo.tables.decoding import open_text
from zoo.tables.grid import TOP_ROWS, Grid, from_rows
from zoo.tables.limits import Limit

# On a tie the earlier wins, since cells hold commas far more often than tabs.
SEPARATORS = "\t;|,"

_DECLARED = re.compile(r'"?sep=([^"\n])"?[^\w\n]*(?=\n)', re.IGNORECASE)
_QUOTED = re.compile(r'"([^"]|"")*"')
_SNIFFED_CHARACTERS = 1_000_000


def read_delimited(path: Path, limit: Limit, encoding: str | None = None) -> Grid:
    """The table in a text file, whatever its separator."""
    with open_text(path, limit, "CSV", encoding) as file:
        start = file.read(_SNIFFED_CHARACTERS) + file.readline()
        if declared := _DECLARED.match(start):
            separator, start = declared[1], start[declared.end() :]
        else:
            separator = max(SEPARATORS, key=lambda candidate: _evenness(start[:_SNIFFED_CHARACTERS], candidate))
        quoted = separator != "\t" or not _has_bare_quotes(start)
        rows = _rows(chain(io.StringIO(start), file), separator, quoted, path)
        # Spreadsheets write semicolons where the comma is the decimal mark.
        return from_rows(str(path), rows, limit, "open" if separator == ";" else "likely")


def _has_bare_quotes(text: str) -> bool:
    """Whether every line has all its tabs, and some cell only starts with a quote. Many programs quote no TSV."""
    lines = [line.split("\t") for line in text.split("\n") if line]
    bare = (cell for line in lines for cell in line if cell.startswith('"') and not _QUOTED.fullmatch(cell))
    return len(set(map(len, lines))) == 1 and any(bare)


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


def _split(lines: Iterable[str], separator: str, quoted: bool = True) -> Iterator[list[str]]:
    # Without `strict`, a quote that is never closed would swallow the rest of the file.
    return csv.reader(lines, delimiter=separator, quotechar='"' if quoted else None, skipinitialspace=True, strict=True)


def _rows(lines: Iterable[str], separator: str, quoted: bool, path: Path) -> Iterator[list[str]]:
    done = 0
    try:
        for row in _split(lines, separator, quoted):
            yield row
            done += 1
    except csv.Error as error:
        cause = "a quote is out of place"
        if "limit" in str(error):
            cause = f"a cell is over the limit of {csv.field_size_limit():,} characters, or a quote is not closed"
        raise DataError(f"{path}, row {done + 1}: {cause}. Quote whole cells, and double the quotes inside.") from error
