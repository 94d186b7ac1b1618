"""The text and the tables that an HTML file shows. Only its own markup is read: nothing is fetched or run."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from lxml import etree
from lxml.etree import _Element as Element

from zoo.errors import DataError
from zoo.tables.blocks import Block
from zoo.tables.filings.cells import FOOTNOTE_MARK, Cell, has_amounts, is_amount, with_signs
from zoo.tables.filings.layout import columns_of, parted, table_of
from zoo.tables.filings.prose import LINE_BREAK, prose_block, single_spaced
from zoo.tables.limits import Limit

_UNSEEN = {"head", "script", "style", "template", "noscript", "iframe", "object", "svg", "select", "nav"}
_UNSEEN |= {"del", "strike", "ix:header"}
_HEADINGS = {f"h{level}" for level in range(1, 7)}
_BREAKING = {"p", "div", "li", "ul", "ol", "dl", "dt", "dd", "table", "tr", "hr", "pre", "blockquote", "center"}
_BREAKING |= {"section", "article", "header", "footer", "main", "aside", "figure", "figcaption", "caption", *_HEADINGS}
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|line-through", re.IGNORECASE)
_RAISED = re.compile(r"vertical-align\s*:\s*super", re.IGNORECASE)
_SHIFTED = re.compile(
    r"(?<![\w-])(top\s*:\s*-|bottom\s*:\s*0*\.?[1-9])|vertical-align\s*:\s*(text-)?top", re.IGNORECASE
)
_STRESSED = re.compile(r"font(-weight|-style)?\s*:[^;]*\b(bold|[6-9]00|italic)\b", re.IGNORECASE)
_LEFT = re.compile(r"(?<![\w-])(?:(?:padding|margin)-left|text-indent|(padding|margin))\s*:([^;]*)", re.IGNORECASE)
_LENGTH = re.compile(r"(-?\d{0,5}\.?\d{1,5})\d*([a-z%]*)")
_POINTS = {"px": 0.75, "em": 10.0, "rem": 10.0, "in": 72.0, "cm": 28.0, "mm": 2.8, "%": 4.0}
_POINTS_PER_SPACE = 2.5


@dataclass(frozen=True)
class _Piece:
    """Some text, or a `table`, or with neither the end of a paragraph."""

    text: str = ""
    stressed: bool = False
    heading: bool = False
    table: Element | None = None


def html_blocks(text: str, name: str, limit: Limit) -> Iterator[Block]:
    """In reading order. A table that only arranges text is read as that text."""
    return _blocks(_parsed(text, name), name, limit)


def html_grid(text: str, name: str, limit: Limit) -> list[list[str]]:
    """The rows of one table as they stand, with a cell in each column that it spans."""
    lines = list(_lines(_parsed(text, name), name, limit))
    width = int(max((line[-1].right for line in lines if line), default=1))
    limit.check_shape(name, len(lines), width)
    return [[next((c.text for c in line if c.left <= at < c.right), "") for at in range(width)] for line in lines]


def _parsed(text: str, name: str) -> Element:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, no_network=True, huge_tree=True)
    root = etree.fromstring(text.encode(errors="replace"), parser)
    if fatal := parser.error_log.filter_from_fatals():  # The parser has then left out the rest.
        raise DataError(f"{name}, line {fatal[0].line}: {fatal[0].message.strip()}. Print it to a PDF.")
    return etree.Element("html") if root is None else root


def _blocks(root: Element, name: str, limit: Limit) -> Iterator[Block]:
    paragraph: list[_Piece] = []
    for piece in (*_pieces(root, tables=True), _Piece()):
        if piece.text:
            paragraph.append(piece)
            continue
        if text := single_spaced("".join(part.text for part in paragraph)):
            shown = [part for part in paragraph if part.text.strip()]
            yield prose_block(text, all(part.stressed for part in shown), shown[0].heading)
        paragraph = []
        if piece.table is not None:
            yield from _table_blocks(piece.table, f"{name}, line {piece.table.sourceline}", limit)


def _pieces(root: Element, tables: bool = False) -> Iterator[_Piece]:
    """What an element shows. With `tables`, each that holds no other is one piece."""
    walk, styles = etree.iterwalk(root, events=("start", "end")), [_Piece()]
    for event, element in walk:
        tag, style = element.tag, element.get("style", "")
        if event == "end":
            styles.pop()
            yield from [_Piece()] * (tag in _BREAKING) + [_Piece(LINE_BREAK)] * (tag in ("td", "th", "br"))
            if element.tail and element is not root:
                yield replace(styles[-1], text=element.tail)
            continue
        stressed = styles[-1].stressed or tag in ("b", "strong", "i", "em") or bool(_STRESSED.search(style))
        styles.append(_Piece("", stressed, styles[-1].heading or tag in _HEADINGS))
        if _is_unseen(element):
            walk.skip_subtree()
        elif tables and tag == "table" and element.find(".//table") is None and element.find(".//tr") is not None:
            walk.skip_subtree()
            yield _Piece(table=element)
        else:
            yield from [_Piece()] * (tag in _BREAKING) + [_Piece(" ")] * (tag == "sup" and "/" in (element.tail or ""))
            if element.text:
                yield replace(styles[-1], text=element.text)


def _is_unseen(element: Element) -> bool:
    """A style that shifts text up makes a footnote's mark only after other text. Old filings have <S> for a stub."""
    tag, style, parent = element.tag, element.get("style", ""), element.getparent()
    follows = tag in ("span", "font") and (element.getprevious() is not None or (parent.text or "").strip())
    if tag == "sup" or _RAISED.search(style) or (follows and _SHIFTED.search(style)):
        return bool(FOOTNOTE_MARK.fullmatch("".join(element.itertext()))) and not (element.tail or "").startswith("/")
    struck = tag == "s" and element.find(".//c") is None
    return struck or tag in _UNSEEN or element.get("hidden") is not None or bool(_HIDDEN.search(style))


def _text(element: Element) -> str:
    return "".join(piece.text or LINE_BREAK for piece in _pieces(element))


def _table_blocks(table: Element, where: str, limit: Limit) -> Iterator[Block]:
    for caption in table.iter("caption"):
        yield from [Block("caption", 0, text)] if (text := single_spaced(_text(caption))) else []
    lines = [line for line in map(with_signs, _lines(table, where, limit)) if line]
    wide = [line for line in lines if len(line) > 1 and not _is_bullet(line[0].text)]
    if len(lines) < 2 or not (any(map(has_amounts, wide)) or len(wide) > 1):
        for row in table.iter("tr"):
            yield from _blocks(row, where, limit)
        return
    for header, body in parted(lines):
        rows = table_of(header, body, columns_of(body, where))
        index = ["", *map(str, range(len(rows) - 1))]  # As pandas writes it.
        counted = len(rows[0]) > 2 and [row[0] for row in rows] == index
        yield Block("table", 0, rows=[(0, row[counted:]) for row in rows])


def _is_bullet(text: str) -> bool:
    """Lists and footnotes are often set as tables."""
    return bool(re.fullmatch(r"\W|\(\w\w?\)", text))


def _lines(table: Element, where: str, limit: Limit) -> Iterator[list[Cell]]:
    """A cell that spans rows is repeated in them, unless it is an amount."""
    above: list[tuple[Cell, int]] = []
    count = 0
    for row in table.iter("tr"):
        if _is_unseen(row) or _is_unseen(row.getparent()):
            continue
        own, left, taken = [], 0.0, {cell.left: cell.right for cell, _ in above}
        for element in (element for element in row.iter("td", "th") if not _is_removed(element)):
            while left in taken:
                left = taken[left]
            text, start, left = _text(element), left, left + _span(element, "colspan")
            own.append(
                (Cell(single_spaced(text), start, left, start + _indent(element, text)), _span(element, "rowspan"))
            )
        repeated = [cell for cell, _ in above if not is_amount(cell.text)]
        line = sorted((cell for cell in (*repeated, *(cell for cell, _ in own)) if cell.text), key=lambda c: c.left)
        limit.check_shape(where, count := count + len(line) + len(above), 1)
        yield line if any(cell.text for cell, _ in own) else []
        above = [(cell, rows - 1) for cell, rows in (*above, *own) if rows > 1]


def _is_removed(cell: Element) -> bool:
    """Any other cell that is not seen keeps its room."""
    return bool(re.search(r"display\s*:\s*none", cell.get("style", ""), re.IGNORECASE))


def _span(cell: Element, name: str) -> int:
    digits = re.match(r"\s*0*([1-9][0-9]{0,3})", cell.get(name, ""))
    return int(digits[1]) if digits else 1


def _indent(cell: Element, text: str) -> float:
    """In points: the spaces before its text, and the margins of the elements around its first line."""
    points, element = _POINTS_PER_SPACE * len(re.findall("[\xa0\u2002\u2003]", text[: -len(text.lstrip())])), cell
    while element is not None:
        for shorthand, value in _LEFT.findall(element.get("style", "")):
            if lengths := _LENGTH.findall(value.lower())[:4]:
                size, unit = lengths[(0, 1, 1, 3)[len(lengths) - 1] if shorthand else 0]
                points += float(size) * _POINTS.get(unit, 1.0)
        element = None if (element.text or "").strip() else next(iter(element), None)
    return round(points)
