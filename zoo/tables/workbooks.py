"""The sheets of Excel and OpenDocument workbooks."""

import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from xml.parsers.expat import ExpatError

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from zoo.errors import DataError
from zoo.progress import log
from zoo.tables import subjects
from zoo.tables.cells import cell_text
from zoo.tables.figures import read_figure
from zoo.tables.grid import CITED, Grid, from_values, listed
from zoo.tables.limits import MAX_COLUMNS, TO_QUERY, Limit
from zoo.tables.sheets import Survey, address, shown, survey
from zoo.text.numbers import MISSING

SPARSE_CELLS, SPARSENESS = 500_000, 200
"""A sheet is refused if it spans more than this many cells, and this many for each that is filled."""


@contextmanager
def _opened(path: Path) -> Iterator[CalamineWorkbook]:
    try:
        # Given a file and not its name, calamine goes by the content, which suits an .xlsx that was renamed.
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            yield book
    except (CalamineError, OSError) as error:
        raise DataError(f"{path} cannot be read as a workbook: {error}. Save it again, without a password.") from error


def list_sheets(path: Path, limit: Limit) -> tuple[dict[str, Callable[[], Grid]], set[str]]:
    """What reads each worksheet, by its name, and the names of the hidden ones."""
    limit.check_file(path)
    try:
        with zipfile.ZipFile(path) as archive:
            TO_QUERY.check_file(path, sum(member.file_size for member in archive.infolist()), " once unpacked")
    except (zipfile.BadZipFile, OSError):
        pass  # An .xls file is no archive, and opening the workbook reports a damaged one.
    with _opened(path) as book:
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    hidden = {sheet.name for sheet in sheets if sheet.visible != SheetVisibleEnum.Visible}
    return {sheet.name: partial(_read_sheet, path, sheet.name, limit) for sheet in sheets}, hidden


def _read_sheet(path: Path, name: str, limit: Limit) -> Grid:
    source = f"{path}, sheet {name!r}"
    found = _survey(path, name)
    _refuse_strays(source, found)
    with _opened(path) as book:
        sheet = book.get_sheet_by_name(name)
        limit.check_shape(source, 0, sheet.width)
        grid = from_values(source, _rows(sheet, found) if sheet.start else (), limit)
    if found.failed:
        cells = listed(list(map(address, found.failed[:CITED])), len(found.failed))
        doubt = f"The workbook has an error or no saved result for {cells}, which is read as empty."
        log.warning(f"{source}: {doubt} Open it, mend any error, and save it again.")
        return replace(grid, doubt=doubt)
    blank = (name for name, cells in zip(grid.header, grid.columns, strict=True) if cells.unique().to_pylist() == [""])
    if name := next(blank, ""):
        log.info(f"{source}: the column {name!r} is empty. If it has formulas, open the workbook and save it again.")
    return grid


def _survey(path: Path, name: str) -> Survey:
    if not zipfile.is_zipfile(path):
        return Survey()
    try:
        with zipfile.ZipFile(path) as archive:
            return survey(archive, name)
    except (zipfile.BadZipFile, zlib.error, ExpatError, SyntaxError, LookupError, ValueError) as error:
        raise DataError(f"{path} cannot be read as a workbook: {error}. Save it again.") from error


def _refuse_strays(source: str, found: Survey) -> None:
    """Calamine holds every cell up to the last, so one far from the table would take gigabytes."""
    if not found.rows:
        return
    height, width = max(found.rows) + 1, max(found.columns) - min(found.columns) + 1
    if height * width > max(SPARSE_CELLS, SPARSENESS * found.filled) or width > MAX_COLUMNS >= len(found.columns):
        stray = found.lowest if height / len(found.rows) > width / len(found.columns) else found.rightmost
        raise DataError(
            f"{source}: the cell {address(stray)} stands far from the others, and may hold only a space. Clear it."
        )


def _rows(sheet: CalamineSheet, found: Survey) -> Iterator[list[Any]]:
    """A label that is merged down a column holds for each of its rows. An amount stays in the first, to count once."""
    first = sheet.start[1] if sheet.start else 0
    merged: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or found.merged:
        if 0 <= left - first < sheet.width and (left == right or top > (sheet.start or (0, 0))[0]):
            merged.setdefault(top, []).append((left - first, bottom))
    running: dict[int, tuple[Any, int]] = {}
    above = dict.fromkeys((column for starts in merged.values() for column, _ in starts), "")
    formatted = {column for _, column in found.formats if 0 <= column - first < sheet.width}
    for number, values in enumerate(sheet.iter_rows()):
        row: list[Any] = list(values)
        for column in formatted:
            if (code := found.formats.get((number, column))) and type(row[column - first]) in (int, float):
                row[column - first] = shown(row[column - first], code)
        running = {column: held for column, held in running.items() if held[1] >= number}
        for column, bottom in merged.get(number, ()):
            if _is_label(cell_text(row[column]), above[column], leftmost=not column):
                running[column] = row[column], bottom
        for column, (value, _) in running.items():
            row[column] = value
        above |= {column: row[column] for column in above if _is_word(row[column])}
        yield row


def _is_word(value: Any) -> bool:
    return isinstance(value, str) and value.lower() not in MISSING and not _is_figure(value)


def _is_figure(text: str) -> bool:
    """1B is likelier a class than a billion."""
    return any(read_figure(text, mark) is not None for mark in ".,") and not re.fullmatch(r"\d+[A-Za-z]", text)


def _is_label(text: str, header: str, leftmost: bool) -> bool:
    """A whole number may name its rows, as that of an order or a year does. `header` is the last word above it."""
    if not _is_figure(text):
        return True
    naming = leftmost or any(subject(header) for subject in (subjects.CODE, subjects.PERIOD, subjects.GRADING))
    return text.isdecimal() and naming and not (subjects.AMOUNT(header) or subjects.RATE(header) or "/" in header)
