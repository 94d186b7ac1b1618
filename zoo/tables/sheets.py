"""What a workbook's XML says of a sheet and calamine does not: number formats, missing results and stray cells."""

import posixpath
import re
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from typing import IO
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

from zoo.tables.cells import Shown, cell_text

PERCENT = "0%"

_BUILT_IN = {"9": PERCENT, "10": PERCENT}
_LITERAL = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]|[_*].')
_DIGITS = "0123456789"

Place = tuple[int, int]
"""A row and a column, counted from 0."""


@dataclass
class Survey:
    """`formats` has the cells whose number format changes their meaning. `failed` are formulas without a result.

    `rows` and `columns` are those of the `filled` cells. `lowest` and `rightmost` are the outermost ones.
    `merged` has the corners of merged cells in OpenDocument, the one format in which calamine does not give them.
    """

    formats: dict[Place, str] = field(default_factory=dict)
    failed: list[Place] = field(default_factory=list)
    merged: list[tuple[Place, Place]] = field(default_factory=list)
    filled: int = 0
    rows: set[int] = field(default_factory=set)
    columns: set[int] = field(default_factory=set)
    lowest: Place = (0, 0)
    rightmost: Place = (0, 0)

    def fill(self, row: int, column: int) -> None:
        """Note a cell that holds something."""
        self.filled += 1
        self.rows.add(row)
        self.columns.add(column)
        if row > self.lowest[0]:
            self.lowest = row, column
        if column > self.rightmost[1]:
            self.rightmost = row, column


def address(place: Place) -> str:
    """A cell's name, such as C7."""
    row, column, letters = place[0], place[1] + 1, ""
    while column:
        column, letter = divmod(column - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return f"{letters}{row + 1}"


def shown(number: float, code: str) -> Shown:
    """A number under one of a survey's formats: as a percentage, or padded with zeros as a postcode is."""
    if code == PERCENT:
        return Shown(f"{Decimal(cell_text(number)).scaleb(2).normalize():f}%")
    return Shown(cell_text(number).zfill(len(code)) if number >= 0 else cell_text(number))


def survey(archive: ZipFile, sheet: str) -> Survey:
    """That of a sheet in an Office Open XML or an OpenDocument file. A binary workbook's is empty."""
    found, names = Survey(), archive.namelist()
    if "content.xml" in names:
        with archive.open("content.xml") as file:
            _OpenDocument(found, sheet).parse(file)
    elif "xl/workbook.xml" in names:
        with archive.open(_part_of(archive, sheet)) as file:
            _Excel(found, _formats(archive) if "xl/styles.xml" in names else {}).parse(file)
    return found


def _part_of(archive: ZipFile, sheet: str) -> str:
    entries = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet")
    (attributes,) = (entry.attrib for entry in entries if entry.get("name") == sheet)
    (key,) = (value for name, value in attributes.items() if name.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = {link.get("Id"): link.get("Target", "") for link in links}[key]
    return posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")


def _formats(archive: ZipFile) -> dict[str, str]:
    """The formats that matter, by the number of each style that has one."""
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes = dict(_BUILT_IN)
    for entry in styles.iterfind("{*}numFmts/{*}numFmt"):
        code = _LITERAL.sub("", written := entry.get("formatCode", ""))
        codes[entry.get("numFmtId", "")] = PERCENT if "%" in code else code if re.fullmatch("00+", written) else ""
    used = (codes.get(style.get("numFmtId", "")) for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(number): code for number, code in enumerate(used) if code}


@lru_cache(maxsize=20_000)
def _column(letters: str) -> int:
    return sum(26**power * (ord(letter) - ord("A") + 1) for power, letter in enumerate(reversed(letters.upper()))) - 1


class _Scanner:
    """Goes through the XML without building it, since a sheet may have millions of cells."""

    def __init__(self, found: Survey) -> None:
        self.found = found
        self.row = self.column = -1
        self.parser = expat.ParserCreate()

    def parse(self, file: IO[bytes]) -> None:
        self.parser.StartElementHandler = self.start
        self.parser.ParseFile(file)

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        raise NotImplementedError


class _Excel(_Scanner):
    def __init__(self, found: Survey, formats: dict[str, str]) -> None:
        super().__init__(found)
        self.formats = formats
        self.cell: dict[str, str] = {}
        self.formula: dict[str, str] | None = None

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2] if ":" in tag else tag
        if tag == "c":
            self.cell = attributes
            self.column = _column(attributes["r"].rstrip(_DIGITS)) if "r" in attributes else self.column + 1
            if attributes.get("t") == "e":
                self.found.failed.append((self.row, self.column))
        elif tag in ("v", "is"):
            self.found.fill(self.row, self.column)
            if code := self.formats.get(self.cell.get("s", "0")):
                self.found.formats[self.row, self.column] = code
            if self.formula is self.cell:
                self.parser.CharacterDataHandler, self.parser.EndElementHandler = self._has_result, self._end_result
        elif tag == "f" and self.cell.get("t") not in ("e", "str"):  # A formula may rightly give an empty text.
            self.formula = self.cell
            self.found.failed.append((self.row, self.column))
        elif tag == "row":
            self.row, self.column = int(attributes.get("r", self.row + 2)) - 1, -1

    def _has_result(self, text: str) -> None:
        if text.strip():
            self.found.failed.pop()
            self._end_result("")

    def _end_result(self, _: str) -> None:
        self.parser.CharacterDataHandler = self.parser.EndElementHandler = None


class _OpenDocument(_Scanner):
    """Like cells and rows are written once, with a count."""

    def __init__(self, found: Survey, sheet: str) -> None:
        super().__init__(found)
        self.sheet, self.inside = sheet, False
        self.rows, self.columns = range(0), range(0)

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self.inside = attributes.get("table:name") == self.sheet
        elif self.inside and tag == "table:table-row":
            self.rows = range(self.rows.stop, self.rows.stop + int(attributes.get("table:number-rows-repeated", 1)))
            self.columns = range(0)
        elif self.inside and tag in ("table:table-cell", "table:covered-table-cell"):
            count = int(attributes.get("table:number-columns-repeated", 1))
            self.columns = range(self.columns.stop, self.columns.stop + count)
            if (height := int(attributes.get("table:number-rows-spanned", 1))) > 1:
                (top, left), width = (
                    (self.rows.start, self.columns.start),
                    attributes.get("table:number-columns-spanned", 1),
                )
                self.found.merged.append(((top, left), (top + height - 1, left + int(width) - 1)))
            kind = attributes.get("office:value-type")
            if attributes.get("calcext:value-type") == "error" or ("table:formula" in attributes and kind is None):
                self.found.failed.append((self.rows.start, self.columns.start))
            elif kind == "percentage":
                self.found.formats |= {(row, column): PERCENT for row in self.rows for column in self.columns}
