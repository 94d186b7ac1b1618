"""The sheets of Excel and OpenDocument workbooks."""

import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from zoo.errors import DataError
from zoo.progress import log
from zoo.tables.cells import cell_text
from zoo.tables.grid import Grid, from_rows
from zoo.tables.limits import TO_QUERY, Limit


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
    with _opened(path) as book:
        sheet, source = book.get_sheet_by_name(name), f"{path}, sheet {name!r}"
        limit.check_shape(source, 0, sheet.width)
        grid = from_rows(source, _rows(sheet) if sheet.start else (), limit, "sure")
    blank = (name for name, cells in zip(grid.header, grid.columns, strict=True) if cells.unique().to_pylist() == [""])
    if name := next(blank, ""):
        log.info(f"{source}: the column {name!r} is empty. If it has formulas, open the workbook and save it again.")
    return grid


def _rows(sheet: CalamineSheet) -> Iterator[list[str]]:
    """A cell that is merged down a column holds for each of its rows."""
    first = sheet.start[1] if sheet.start else 0
    merged: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        if left == right and 0 <= left - first < sheet.width:
            merged.setdefault(top, []).append((left - first, bottom))
    running: dict[int, tuple[str, int]] = {}
    for number, values in enumerate(sheet.iter_rows()):
        row = list(map(cell_text, values))
        running = {column: held for column, held in running.items() if held[1] >= number}
        running |= {column: (row[column], bottom) for column, bottom in merged.get(number, ())}
        for column, (text, _) in running.items():
            row[column] = text
        yield row
