"""From the paragraphs, headings and tables of a document, in any format, to its page."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from zoo.tables.headers import Row
from zoo.tables.page import Page, PageTable
from zoo.text.notation import grouped_digits
from zoo.text.sentences import split_sentences

MOST_BETWEEN = 80
"""In characters, the longest footer and running head."""


@dataclass(frozen=True)
class Block:
    """A `caption` says that it is one, and a `label` is a line that only serves as one just above a table.

    `place` is where a reader finds it. By default that is the heading that it stands under.
    """

    kind: Literal["text", "heading", "caption", "label", "table"]
    line: int
    text: str = ""
    rows: Sequence[Row] = ()
    place: str = ""


def assembled(blocks: Sequence[Block], decimal: str, commas: bool) -> Page:
    """`commas` says whether the document writes them between thousands."""
    sentences: list[str] = []
    places: list[str] = []
    tables: list[PageTable] = []
    heading = ""
    for number, block in enumerate(blocks):
        heading = block.text if block.kind == "heading" else heading
        place = block.place or (heading and f'section "{heading}"')
        if block.kind == "table":
            rows = tuple(tuple(map(grouped_digits, cells)) for _, cells in block.rows)
            tables.append(PageTable(rows, len(sentences), _caption(blocks, number) or heading, place))
        else:
            sentences += split_sentences(block.text) if block.kind == "text" else [block.text]
            places += [place] * (len(sentences) - len(places))
    return Page(tuple(grouped_digits(text, commas) for text in sentences), tuple(tables), decimal, tuple(places))


def with_headers_continued(blocks: Iterable[Block]) -> Iterator[Block]:
    """A table without a header goes on from one of its width, if no more than a page's footer stands between them."""
    header, between = None, 0
    for block in blocks:
        if not block.rows:
            between += len(block.text) + MOST_BETWEEN * (block.kind == "heading" or block.text.endswith((":", ".")))
        elif header and between < MOST_BETWEEN and len(header[1]) == len(own := block.rows[0][1]) and not any(own):
            block, between = replace(block, rows=[header, *block.rows[1:]]), 0
        else:
            header, between = block.rows[0], 0
        yield block


def _caption(blocks: Sequence[Block], place: int) -> str:
    """The line just above a table, or else a caption below it that stands above no other."""
    if place and blocks[place - 1].kind in ("caption", "label"):
        return blocks[place - 1].text
    below = [block.kind for block in blocks[place + 1 : place + 3]]
    return blocks[place + 1].text if below[:1] == ["caption"] and "table" not in below else ""
