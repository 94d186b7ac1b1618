"""Markdown text, as pages of sentences and tables."""

import re
from collections.abc import Iterator, Sequence
from textwrap import dedent
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

from zoo.errors import DataError
from zoo.tables.blocks import Block, assembled
from zoo.tables.headers import Row
from zoo.tables.page import Page
from zoo.tables.pipes import refuse_loose_rows, split_row, table_rows, table_rule, tidy
from zoo.text.markup import html_texts, inline_text
from zoo.text.notation import decimal_mark, groups_with_commas
from zoo.text.sentences import split_sentences

MAX_CELLS = 20_000
MAX_DEPTH = 40

# Inline markup is resolved later, so that a page past the limits is refused before the slow part.
_BLOCKS, _PLAIN_BLOCKS = (MarkdownIt("commonmark", {"maxNesting": MAX_DEPTH + 1}).disable("inline") for _ in range(2))
for _parser in (_BLOCKS, _PLAIN_BLOCKS):
    _parser.block.ruler.before("code", "pipes", table_rule, {"alt": ["paragraph", "reference", "blockquote"]})
_PLAIN_BLOCKS.disable("code")
_CODE = re.compile(r"[={}]|[a-z]\(.*\)|^ *([$>]+|#|//) ", re.MULTILINE)
_SPACES = str.maketrans("\xa0\u2007\u2009\u202f", "    ", "\ufeff\u200b\xad")
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(?:#.*\n)*[\w-]+:(?s:.*?)\n(?:---|\.\.\.)[ \t]*$", re.MULTILINE)
_FOOTNOTE = re.compile(r"^\[\^[\w-]+\]: *|\[\^[\w-]+\]", re.MULTILINE)
_UNDERLINE = re.compile(r"(\S *)\n *~{3,} *$", re.MULTILINE)
_YEAR_AS_MARKER = re.compile(r"^( *\d{4})([.)] )", re.MULTILINE)
# Numbers in columns, or on the lines of one cell, would run together once the spaces are made single.
_COLUMNS = re.compile(r"(?<=\d)( {2,}| *<br ?/?> *)(?=\d)")
_CAPTION = re.compile(r"(table|exhibit)( \w*\d[\w.]*)? ?([:.]|[-\u2013\u2014]) ", re.IGNORECASE)
_EMPHASISED = re.compile(r"(\*{1,3}|_{1,3})[^*_\n]*[^*_\n.]\1")


def parse_page(text: str, name: str = "the page", plain: bool = False) -> Page:
    """The page in Markdown text. Messages name it as `name`. In `plain` text, nothing is code for being indented."""
    blocks = list(_blocks(_cleaned(text, plain), name, _PLAIN_BLOCKS if plain else _BLOCKS))
    if not any(block.rows or split_sentences(block.text) for block in blocks):
        raise DataError(f"{name} is empty. Give a page with sentences or tables, outside code blocks and comments.")
    # The names of rows and columns are left out, since 1.1 or 31.12 is no amount there.
    cells = [(line, cell) for block in blocks for line, row in block.rows[1:] for cell in row[1:]]
    decimal = decimal_mark(cells, [(block.line, block.text) for block in blocks], name)
    return assembled(blocks, decimal, groups_with_commas(text, decimal))


def _cleaned(text: str, plain: bool) -> str:
    """What is taken out leaves its line ends, so that messages give the file's own line numbers."""
    text = dedent(re.sub(r"\r\n?", "\n", text).translate(_SPACES))
    text = _YEAR_AS_MARKER.sub(r"\1\\\2", _COLUMNS.sub("; ", _UNDERLINE.sub(r"\1\n", text) if plain else text))
    return _FOOTNOTE.sub("", _FRONT_MATTER.sub(lambda match: "\n" * match[0].count("\n"), text)) + "\n"


def _blocks(text: str, name: str, parser: MarkdownIt) -> Iterator[Block]:
    links: dict[str, Any] = {}
    tokens = parser.parse(text, links)
    grids = _grids(tokens, name)
    width = 0
    for place, token in enumerate(tokens):
        line = token.map[0] + 1 if token.map else 0
        _refuse_swallowing(token, where := f"{name}, line {line}")
        if token.type == "table":
            grid = [(n, [inline_text(c, links, f"{name}, line {n}") for c in cells]) for n, cells in grids[place]]
            titles, rows = tidy(grid, name)
            yield from (Block("label", line, title) for title in titles)
            if rows:
                yield Block("table", line, rows=rows)
        elif token.type == "html_block":
            for piece in html_texts(token.content, where):
                refuse_loose_rows(piece, line, name, 0)
                yield Block("text", line, piece)
        elif token.type == "code_block" and not _CODE.search(token.content):  # A paragraph that is only indented.
            yield from (
                Block("text", line, inline_text(paragraph, links, where)) for paragraph in token.content.split("\n\n")
            )
        elif token.type == "inline":
            source, heading = token.content, tokens[place - 1].type == "heading_open"
            title = _title_row(source) if place + 2 in grids else ""
            if not title:
                refuse_loose_rows(source, line, name, 0 if heading else width)
            if not (plain := inline_text(title or source, links, where)):
                continue
            if heading or _CAPTION.match(plain):
                yield Block("heading" if heading else "caption", line, plain)
            else:
                yield Block("label" if title or _EMPHASISED.fullmatch(source) else "text", line, plain)
        if token.type != "paragraph_open":
            width = max((len(cells) for _, cells in grids.get(place, ())), default=0)


def _grids(tokens: Sequence[Token], name: str) -> dict[int, list[Row]]:
    """The rows of each table, by the place of its token."""
    grids, count = {}, 0
    for place, token in enumerate(tokens):
        if token.type == "table":
            grids[place] = rows = table_rows(token.meta["lines"], name)
            count += len(rows) * max((len(cells) for _, cells in rows), default=0)
            if count > MAX_CELLS:
                raise DataError(
                    f"{name} has more than the limit of {MAX_CELLS:,} cells. Keep only the tables you need."
                )
    return grids


def _refuse_swallowing(token: Token, where: str) -> None:
    """In each of these cases markdown-it passes over the rest of the page without a word."""
    if token.type == "fence" and token.map and token.map[1] - token.map[0] < token.content.count("\n") + 2:
        raise DataError(f"{where}: a code block is never closed. End it with {token.markup}.")
    if token.type == "html_block" and token.content.rfind("<!--") > token.content.rfind("-->"):
        raise DataError(f"{where}: a comment is never closed. End it with -->.")
    if token.level >= MAX_DEPTH and token.nesting > 0:
        raise DataError(f"{where}: lists or quotes are nested too deeply. Flatten them.")


def _title_row(source: str) -> str:
    """The text of a row that has only one."""
    cells = [cell for cell in split_row(source) if cell] if source.startswith("|") and "\n" not in source else []
    return cells[0] if len(cells) == 1 else ""
