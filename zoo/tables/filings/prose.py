"""Whether a paragraph of a filing is a heading. Few filings mark them as such."""

import re

from zoo.tables.blocks import Block
from zoo.tables.filings.cells import UNIT_NOTE

LONGEST_HEADING = 120
LINE_BREAK = "\u2028"

_STACKED = re.compile(rf"(?<=\d)[ \n]*{LINE_BREAK}\s*(?=\d{{3}}(?!\d))")
_UNSEEN = dict.fromkeys(map(ord, "\ufeff\u200b\xad"))


def single_spaced(text: str) -> str:
    """Without the marks that take no room. Numbers on two lines of one cell must not become one."""
    return " ".join(_STACKED.sub("; ", text.translate(_UNSEEN)).split())


def prose_block(text: str, stressed: bool, heading: bool = False) -> Block:
    """A short line all in bold, italics or capitals is a heading, unless it is a sentence or gives a table's unit."""
    short = len(text) <= LONGEST_HEADING and re.search(r"[^\W\d]{3}", text) and not text.endswith((".", ",", ";"))
    noting = text.startswith("(") and UNIT_NOTE.search(text)
    return Block("heading" if heading or (short and not noting and (stressed or text.isupper())) else "text", 0, text)
