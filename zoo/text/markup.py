"""The words that a reader sees in inline Markdown or in HTML."""

import re
from collections import Counter
from html.parser import HTMLParser
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.common.html_blocks import block_names

from zoo.errors import DataError

_INLINE = MarkdownIt("commonmark").enable("strikethrough")
_MARKUP = re.compile(r"[\\`*_~\[<&]")
# CommonMark lets a star inside a word open emphasis, which would make 34 of 3*4.
_TIMES = re.compile(r"(?<=[\d)%])(?:\*\*(?=\d)|\*(?=[\w($€£]))|(?<=[^\W_])\*(?=[\d(])")
_STAR = "\ue000"
# A struck figure has been withdrawn, and would run into the one that replaces it.
_HIDDEN = ("script", "style", "pre", "s", "del", "strike")
# A footnote's mark must not become the last digit of the number before it.
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def inline_text(markdown: str, links: dict[str, Any], place: str) -> str:
    """One line of plain text. `links` is markdown-it's record of the page's link definitions."""
    if _MARKUP.search(markdown):
        markdown = _TIMES.sub(lambda match: _STAR * len(match[0]), markdown)
        markdown = " ".join(html_texts(_INLINE.renderInline(markdown, links), place)).replace(_STAR, "*")
    return " ".join(markdown.split())


def html_texts(html: str, place: str) -> list[str]:
    """The text of each block, with its line ends. Messages name the HTML as `place`."""
    parser = _Texts(place)
    try:
        parser.feed(html)
        parser.close()
    except AssertionError as error:  # How html.parser reports a malformed <![ section.
        raise DataError(f"{place}: the HTML cannot be read. Remove it, or write < as &lt;.") from error
    return [text for pieces in parser.blocks if (text := "".join(pieces)).strip()]


class _Texts(HTMLParser):
    def __init__(self, place: str) -> None:
        super().__init__()
        self.place = place
        self.blocks: list[list[str]] = [[]]
        self.inside: Counter[str] = Counter()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "table":
            raise DataError(f"{self.place}: HTML tables are not read in Markdown. Use | and ---, or an .html file.")
        self._cross(tag, 1)

    def handle_endtag(self, tag: str) -> None:
        self._cross(tag, -1)

    def handle_data(self, data: str) -> None:
        if not any(self.inside[tag] for tag in _HIDDEN):
            self.blocks[-1].append(data.translate(_RAISED) if self.inside["sup"] else data)

    def _cross(self, tag: str, step: int) -> None:
        self.inside[tag] = max(0, self.inside[tag] + step)
        if tag in block_names:
            self.blocks.append([])
        elif tag == "br":
            self.blocks[-1].append(" ")
