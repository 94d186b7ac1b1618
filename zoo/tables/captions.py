"""What a page says that each of its tables is about."""

import re

from zoo.tables.page import Page

LEADING_SENTENCES = 3
"""How far above a table it may be introduced."""
LONGEST_HEADING = 80

_INTRODUCES = re.compile(r": ?\.?$|\b(following tables?|as follows|tables? below)\b", re.IGNORECASE)


def introduces_table(sentence: str) -> bool:
    """Whether it ends in a colon, or speaks of a table that follows."""
    return bool(_INTRODUCES.search(sentence))


def leading_sentences(page: Page, number: int) -> list[str]:
    """Those just above a table, the nearest first. Tables with nothing between them have the same."""
    after = page.tables[number].after
    earlier = max((table.after for table in page.tables[:number] if table.after < after), default=0)
    return list(page.sentences[max(after - LEADING_SENTENCES, earlier) : after][::-1])


def lead_in(page: Page, number: int) -> str:
    """The sentence that introduces a table, or else a line just above it that looks like a heading."""
    above = leading_sentences(page, number)
    headings = (line for line in above[:1] if len(line) <= LONGEST_HEADING and not line.endswith("."))
    return next(filter(introduces_table, above), next(headings, ""))
