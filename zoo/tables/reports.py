"""The page in a user's files: Markdown, HTML, a PDF, or a table with some text beside it."""

from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from zoo.errors import DataError
from zoo.progress import log
from zoo.tables.blocks import Block, assembled, with_headers_continued
from zoo.tables.decoding import decoded
from zoo.tables.filings.html import html_blocks
from zoo.tables.grid import Grid
from zoo.tables.limits import Limit
from zoo.tables.markdown import MAX_CELLS, parse_page
from zoo.tables.notes import without_notes
from zoo.tables.page import Page, PageTable
from zoo.tables.signs import with_signs_joined
from zoo.tables.sources import FORMATS, holds_tables, name_of, read_grids
from zoo.text.notation import commonest_mark, decimal_mark, grouped_digits, groups_with_commas

HTML_SUFFIXES = (".html", ".htm", ".xhtml")
PAGE_SUFFIXES = (".md", ".markdown", ".txt", *HTML_SUFFIXES, ".pdf")
TEXT = Limit(10**6, MAX_CELLS, "Keep only the part that you ask about.")
TABLES = replace(TEXT, size=5 * 10**6)
FILING = replace(TEXT, size=50 * 10**6, cells=100_000)
MAX_FILING_CHARACTERS = 3 * 10**6


def read_page(
    source: Any, *, text: str | PathLike[str] | None = None, table: str | None = None, encoding: str | None = None
) -> Page:
    """The page in a Markdown, HTML or PDF file, or in a table's file or a DataFrame.

    Args:
        source: A path, or a DataFrame. Each sheet of a workbook is a table of the page.
        text: The path of such a document, or of a text file, that stands before the tables.
        table: The name of the one sheet to read.
        encoding: That of the text files. By default it is detected.
    """
    if holds_tables(source):
        prose = Page() if text is None else _read_document(Path(text), encoding)
        return page_of(prose, list(read_grids(source, TABLES, table, encoding)), name_of(source))
    if text is not None or table is not None:
        raise DataError(f"A text or a table's name goes with a file of {FORMATS}, and {source} is none. Leave it out.")
    return _read_document(Path(source), encoding)


def _read_document(path: Path, encoding: str | None) -> Page:
    if holds_tables(path) or path.suffix.lower() not in PAGE_SUFFIXES:
        raise DataError(
            f"{path} is no page, to judge by its name. Give a .md, .txt, .html or .pdf file, or a table of {FORMATS}."
        )
    if path.suffix.lower() == ".pdf":
        from zoo.tables.filings.pdf import pdf_blocks  # It loads PDFium, which nothing else needs.

        FILING.check_file(path)
        return _filing(pdf_blocks(path), str(path))
    if path.suffix.lower() in HTML_SUFFIXES:
        return _filing(html_blocks(decoded(path, FILING, "HTML", encoding), str(path), FILING), str(path))
    return parse_page(decoded(path, TEXT, "Markdown", encoding), str(path), plain=path.suffix.lower() == ".txt")


def _filing(found: Iterable[Block], name: str) -> Page:
    """The limits are checked while it is read."""
    blocks, texts, characters, cells = [], [], 0, 0
    for block in with_headers_continued(found):
        blocks.append(block)
        texts += (own := [block.text, *(cell for _, row in block.rows for cell in row)])
        characters, cells = characters + sum(map(len, own)), cells + len(own) - 1
        FILING.check_shape(name, cells, 1)
        if characters > MAX_FILING_CHARACTERS:
            raise DataError(f"{name} has more than the limit of {MAX_FILING_CHARACTERS:,} characters. {FILING.cure}")
    if not blocks and name.lower().endswith(".pdf"):
        raise DataError(f"{name} has no text. Give it a text layer with an OCR program.")
    if not blocks:
        raise DataError(f"{name} has no text. If a script writes it, print the page to a PDF: scripts are never run.")
    decimal = commonest_mark(texts)
    return assembled(blocks, decimal, groups_with_commas("\n".join(texts), decimal))


def page_of(prose: Page, grids: list[tuple[str, Grid]], name: str) -> Page:
    """A page with some tables after it. Their cells stay as written, and their totals stay too."""
    TABLES.check_shape(name, sum(len(grid.numbers) * len(grid.header) for _, grid in grids), 1)
    sentences, tables, cells = list(prose.sentences), list(prose.tables), []
    for table_name, whole in grids:
        grid, notes = without_notes(whole)
        header, *rows = with_signs_joined([grid.header, *map(grid.row, range(len(grid.numbers)))])
        cells += [
            (number, cell) for number, row in zip(grid.numbers.to_pylist(), rows, strict=True) for cell in row[1:]
        ]
        title = grid.title or (table_name if len(grids) > 1 else "")
        sentences += filter(None, [title])
        written = tuple(tuple(map(grouped_digits, row)) for row in (header, *rows))
        tables.append(PageTable(written, len(sentences), title))
        sentences += notes
    points = {grid.point for _, grid in grids}
    usual = "." if "sure" in points else "," if prose.decimal == "," else None if "open" in points else "."
    decimal = decimal_mark(cells, (), name, usual)
    if prose.decimal == "," != decimal:
        log.warning(f"{name} has decimal points and its text has decimal commas. Write the text's numbers with points.")
    return Page(tuple(sentences), tuple(tables), decimal, prose.places)
