"""The runs of text on a PDF's pages, with their places. PDFium is used without its forms, so it runs no script."""

import ctypes
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Lock

import pypdfium2 as pdfium
from pypdfium2 import raw

from zoo.errors import DataError
from zoo.tables.filings.cells import FOOTNOTE_MARK

MAX_PAGES = 1_000
MAX_PAGE_CHARACTERS = 50_000
GAP = 0.75
"""A space wider than this share of the letters' height parts two cells."""
THIN = 2.5
"""In points, the thickest line that may stand under a header."""

_PDFIUM = Lock()  # It may not be called from two threads at once, even for different files.
_BROKEN_WORD = "\ufffe\x02"  # PDFium's marks for a hyphen at the end of a line.


@dataclass(frozen=True)
class Run:
    """Words on one line with no wide gap between them. `top` and `bottom` grow down the page."""

    text: str
    left: float
    right: float
    top: float
    bottom: float
    stressed: bool = False

    @property
    def height(self) -> float:
        """About the size of its font."""
        return self.bottom - self.top

    def is_beside(self, other: "Run") -> bool:
        """Whether both are on one line."""
        return min(self.bottom, other.bottom) - max(self.top, other.top) > min(self.height, other.height) / 2


@dataclass(frozen=True)
class Sheet:
    """A page's runs in the order in which they are drawn, its level lines, and whether it has a picture."""

    runs: list[Run]
    rules: list[Run]
    pictured: bool


def read_sheets(path: Path) -> Iterator[Sheet]:
    """One page at a time."""
    try:
        with _PDFIUM:
            document = pdfium.PdfDocument(path.read_bytes())
            count = len(document)
        try:
            if count > MAX_PAGES:
                raise DataError(
                    f"{path} has {count:,} pages, and the limit is {MAX_PAGES:,}. Keep those you ask about."
                )
            for number in range(count):
                with _PDFIUM:
                    sheet = _sheet(document[number], f"{path}, page {number + 1}")
                yield sheet
        finally:
            with _PDFIUM:
                document.close()
    except pdfium.PdfiumError as error:
        locked = error.err_code == raw.FPDF_ERR_PASSWORD
        cause = "needs a password. Save a copy without one" if locked else "is damaged, or is no PDF. Get it again"
        raise DataError(f"{path} {cause}.") from error


def _sheet(page: pdfium.PdfPage, where: str) -> Sheet:
    text = page.get_textpage()
    try:
        if (count := text.count_chars()) > MAX_PAGE_CHARACTERS:
            raise DataError(f"{where} has more than the limit of {MAX_PAGE_CHARACTERS:,} characters. Leave it out.")
        angles = sorted(raw.FPDFText_GetCharAngle(text, index) for index in range(0, count, count // 25 + 1))
        turns = round(angles[len(angles) // 2] / (math.pi / 2)) % 4 if angles else 0
        drawn = [(each.type, _upright("", each.get_bounds(), turns)) for each in page.get_objects()]
        rules = [box for kind, box in drawn if kind == raw.FPDF_PAGEOBJ_PATH and box.height <= THIN]
        pictured = any(kind == raw.FPDF_PAGEOBJ_IMAGE for kind, _ in drawn)
        runs = list(joined_runs(_words(text, count, turns)))
        if turns:  # PDFium has ordered them as if the text were level.
            runs.sort(key=lambda run: (round(run.bottom), run.left))
        return Sheet(runs, rules, pictured)
    finally:
        text.close()
        page.close()


def _upright(text: str, box: tuple[float, float, float, float], turns: int) -> Run:
    """A box as a reader sees it, who turns the page until its text is level."""
    left, bottom, right, top = box
    for _ in range(turns):
        left, bottom, right, top = -top, left, -bottom, right
    return Run(text, left, right, -top, -bottom)


def _words(text: pdfium.PdfTextPage, count: int, turns: int) -> Iterator[tuple[bool, Run]]:
    """Each stretch of letters of one size, after whether a space precedes it."""
    word, spaced = None, False
    for index in range(count):
        code = raw.FPDFText_GetUnicode(text, index)
        if (letter := chr(code) if 0 < code < 0xD800 or 0xE000 <= code <= 0x10FFFF else "\ufffd").isspace():
            yield from [(spaced, word)] if word else []
            word, spaced = None, True
            continue
        box = _upright("\xad" if letter in _BROKEN_WORD else letter, text.get_charbox(index, loose=True), turns)
        if word and abs(box.bottom - word.bottom) < word.height / 5 and abs(box.left - word.right) < GAP * word.height:
            word = Run(
                word.text + box.text, word.left, max(word.right, box.right), word.top, word.bottom, word.stressed
            )
        else:
            yield from [(spaced, word)] if word else []
            word, spaced = replace(box, stressed=_is_stressed(text, index)), spaced and not word
    yield from [(spaced, word)] if word else []


def _is_stressed(text: pdfium.PdfTextPage, index: int) -> bool:
    raw.FPDFText_GetFontInfo(text, index, name := ctypes.create_string_buffer(128), len(name), None)
    return any(style in name.value.lower() for style in (b"bold", b"italic", b"oblique", b"black"))


def joined_runs(words: Iterable[tuple[bool, Run]]) -> Iterator[Run]:
    """Words, each after whether a space precedes it, joined where they are close.

    A footnote's raised mark is left out, and so are the dots that lead from a row's name to its figures.
    """
    run = None
    for spaced, word in words:
        near = run and run.is_beside(word) and -run.height < word.left - run.right < GAP * run.height
        if run and near and word.bottom < run.bottom - run.height / 5 and FOOTNOTE_MARK.fullmatch(word.text):
            run = replace(run, right=word.right)
            continue
        if word.text.endswith("...") or (word.text == "." and spaced):
            text = word.text.rstrip(".")
            word = replace(word, text=text, right=word.left + len(text) * word.height / 2)
        if run and near and word.text:
            stressed = run.stressed and word.stressed
            run = replace(run, text=run.text + " " * spaced + word.text, right=word.right, stressed=stressed)
        elif word.text:
            yield from [run] if run else []
            run = word
    yield from [run] if run else []
