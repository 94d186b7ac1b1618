"""Whether a table's numbers are thousands, millions or percentages, by the notes in it and above it."""

import re
from collections.abc import Iterator
from typing import Literal

from zoo.tables.captions import leading_sentences
from zoo.tables.page import Page

PERCENT = "percent"
SCALES = {"thousand": "thousand", "k": "thousand", "t": "thousand", "000": "thousand", "million": "million"}
SCALES |= {"m": "million", "mn": "million", "mil": "million", "billion": "billion", "bn": "billion"}
VAGUE_NAME = 4
"""A row's name of up to so many words, such as "Basic", takes its meaning from the heading above it."""

Measure = Literal["amount", "shares", "percent", "other"]
"""A table's note is about its amounts, and perhaps its shares. It is never about a price or a rate."""

_CODES = "USD|EUR|GBP|CHF|SEK|NOK|DKK|JPY|CAD|AUD|RMB"
_IN_PROSE = re.compile(r"\b[Ii]n (?:\S+ )?(?i:(thousand|million|billion)s)\b(?! of (?!U\.?S|\w*(?:dollar|euro)))")
_IN_LABEL = re.compile(
    r"(?<!\d)(?<!\d )(?<!one )(?i:\b(thousand|million|billion)s?\b(?! (?:shares )?authori))"
    rf"|(?:[$€£'\u2018\u2019]|{_CODES}) ?(000|k|[mM](?:n|il)?|bn)s?\b"
    rf"|\((000)s?\)|\b([MTk])(?:{_CODES})\b|(?<![\d,.])(000)['\u2019]?s\b"
)
_AS_A_NOTE = re.compile(rf"\bin (\S+ )?(thousand|[mb]illion)|[($€£]|\b({_CODES})\b", re.IGNORECASE)
_FOR_ALL_TABLES = re.compile(r"\b(tabular|all (dollar )?amounts|unless otherwise)\b", re.IGNORECASE)
_MEASURES = re.compile(
    r"""(?P<shares>\b(number\ of|average|diluted|outstanding)\b[^,(]*?\b(?<!per\ )(shares|options|rsus|units|awards)\b
        | ^(common\ |ordinary\ |stock\ )?(shares|options|rsus|units)\b(?!\ (exercise\ )?price)
        | \bshares\ (used|outstanding|issued)\b)
    | (?P<percent>(?:(?<!\d)(?<!\d\ )|(?<=\b\d{4}\ ))
        (?:%|\bpercent(?:age)?s?(?:\ (?:of(?!.completion)|change|increase|decrease)\b|\W*$)))
    | (?P<other>(?<!\bas\ )\bper\b(?!\ (the|\w*\ ?(statement|balance)))
        | \b(eps|number\ of|headcount|return\ on|days|grant.date\ fair|average\ price|contractual\ (term|life))\b
        | ^(average\ )?employees\b(?!') | \b((?<!-)price|ratio|(?<!statutory\ )rate|in\ years|employees)\W*$
        | \((in\ )?(years|pence|cents|bps|tonnes|fte)\))""",
    re.VERBOSE,
)
_FOOTNOTE = re.compile(r"(\s*\(\w{1,2}\))+$")
_OWN_UNIT = re.compile(r"[\d)] ?(x|p|c|bps|pts|years?|days)\b|^(19|20)\d\d$")
_OF_SHARES = re.compile(r"(?<!per )(?<!per-)\b(shares?|options|units)\b(?!-)")
_OF_MONEY = re.compile(r"[$€£¥]|dollar|euro|amounts|income")
_MONEY = re.compile("[$€£¥]")
_CENTS = re.compile(r"\D*\d{1,3}\.\d{2,4}\D*")


def cell_scale(page: Page, table: int, row: int, column: str, cell: str) -> str | None:
    """The nearest note counts: in the row's name, in that of the cell's `column`, in the table, or above that."""
    rows = page.tables[table].rows
    if own := _scales_in(" ".join(re.findall(r"\(.*?\)", rows[row][0]))):
        return own[0][1]
    headings = [" ".join(cells).strip() for cells in rows[1:row] if _is_heading(cells)][::-1]
    measure = _measure(rows[row][0], column, headings[0] if headings else "", cell)
    if measure == "percent":
        return PERCENT
    in_column = _scales_in(column)
    if measure == "other":
        # A column such as "Number of stores (thousands)" has a scale of its own.
        return in_column[0][1] if in_column and re.match("number of", column, re.IGNORECASE) else None
    note = column if in_column else next(filter(_scales_in, _notes(page, table, headings)), "")
    scales, exceptions = _scales_in(note), note.lower().partition("except")[2]
    if "per" in exceptions and _CENTS.fullmatch(cell):
        return None
    # "Dollars in millions, shares in thousands": a scale is about what is named since the one before it.
    if measure == "shares":
        unnamed = [] if _OF_SHARES.search(exceptions) else [pair for pair in scales if not _OF_MONEY.search(pair[0])]
        fitting = [pair for pair in scales if _OF_SHARES.search(pair[0])] or unnamed
    else:
        fitting = [pair for pair in scales if _OF_MONEY.search(pair[0]) or not _OF_SHARES.search(pair[0])]
        of_shares = not fitting and not _MONEY.search(cell) and not _CENTS.fullmatch(cell)
        fitting = scales if of_shares else fitting
    return fitting[0][1] if fitting else None


def _is_heading(cells: tuple[str, ...]) -> bool:
    """A row of dashes holds data."""
    return any(cells) and all(not cell or _IN_LABEL.search(cell) for cell in cells[1:])


def _measure(name: str, column: str, heading: str, cell: str) -> Measure:
    """The first words that say so decide, as in "Shares used for earnings per share"."""
    if _OWN_UNIT.search(cell.lower()):
        return "other"
    for text in (name, column, heading * (len(name.split()) <= VAGUE_NAME and not name.lower().startswith("total"))):
        said = _FOOTNOTE.sub("", re.sub(r"\([^()]*(except|thousands|millions).*", "", text.lower()).strip())
        found = {match.lastgroup for match in _MEASURES.finditer(said)}
        if "percent" in found and not _MONEY.search(cell):
            return "percent"
        if (first := _MEASURES.search(said)) and first.lastgroup != "percent":
            return "other" if first.lastgroup == "other" else "amount" if _MONEY.search(cell) else "shares"
    return "amount"


def _scales_in(text: str) -> list[tuple[str, str]]:
    """Each scale that a text gives, after the words that lead up to it. A sentence must say "in millions"."""
    bracketed = text.endswith(("):", ")", ").")) and "(" in text and _IN_LABEL.search(text, text.rfind("("))
    text = text[text.rfind("(") :] if bracketed else text
    found = list((_IN_PROSE if text.endswith((".", ":")) and text[0] != "(" else _IN_LABEL).finditer(text))
    starts = [0, *(match.end() for match in found)]
    return [
        (text[start : match.end()].lower(), SCALES[next(filter(None, match.groups())).lower()])
        for start, match in zip(starts, found, strict=False)
    ]


def _notes(page: Page, number: int, headings: list[str]) -> Iterator[str]:
    """The texts that may give the scale of a row under some headings, the nearest first."""
    table = page.tables[number]
    header = table.rows[0]
    # A heading's note ends at the next heading, unless it is nothing but a note.
    yield from (*headings[:1], *filter(_AS_A_NOTE.match, headings), *header[:1])
    yield from filter(_AS_A_NOTE.search, (table.title, *leading_sentences(page, number)))
    # A note that is centred above columns of years stands in only one of them.
    noted = [name for name in header[1:] if _scales_in(name) or _measure("", name, "", "") in ("shares", "other")]
    yield from (name for name in noted if len(noted) == 1 and re.search(r"\(.*\bin\b.*\)", name, re.IGNORECASE))
    before, after = page.sentences[: table.after][::-1], page.sentences[table.after :]
    if len(page.tables) == 1:
        yield from filter(_IN_PROSE.search, (*before, *after))
    yield from filter(_FOR_ALL_TABLES.search, before)
