"""Whether a table's numbers are thousands, millions or percentages, by the notes in it and above it."""

import re
from collections.abc import Iterator

from zoo.tables.captions import leading_sentences
from zoo.tables.page import Page

PERCENT = "percent"
SCALES = {"thousand": "thousand", "k": "thousand", "t": "thousand", "000": "thousand", "million": "million"}
SCALES |= {"m": "million", "mn": "million", "mil": "million", "billion": "billion", "bn": "billion"}

_CODES = "USD|EUR|GBP|CHF|SEK|NOK|DKK|JPY|CAD|AUD|RMB"
_IN_PROSE = re.compile(r"\b[Ii]n (?:\S+ )?(?i:(thousand|million|billion)s)\b(?! of (?!U\.?S|\w*(?:dollar|euro)))")
_IN_LABEL = re.compile(
    r"(?<!\d)(?<!\d )(?i:\b(thousand|million|billion)s?\b)"
    rf"|(?:[$€£'\u2018\u2019]|{_CODES}) ?(000|k|[mM](?:n|il)?|bn)s?\b"
    rf"|\((000)s?\)|\b([MTk])(?:{_CODES})\b|(?<![\d,.])(000)['\u2019]?s\b"
)
_FOR_ALL_TABLES = re.compile(r"\b(tabular|all (dollar )?amounts|unless otherwise)\b", re.IGNORECASE)
_UNSCALED = re.compile(
    r"(?<!\bas )\bper\b(?! (the|\w* ?(statement|balance)))|\b(eps|number of|headcount)\b"
    r"|\b((?<!-)price|ratio|(?<!statutory )rate|in years|employees)\W*$|\(years\)",
    re.IGNORECASE,
)
_IN_PERCENT = re.compile(
    r"((?<!\d)(?<!\d )|(?<=\b\d{4} ))%|\bpercent(age)?s?( (of|change|increase|decrease)\b|\W*$)", re.IGNORECASE
)
_SHARES = re.compile(r"(?<!per )(?<!per-)\bshares?\b(?!-)", re.IGNORECASE)
_MONEY = re.compile("[$€£¥]")
_OF_MONEY = re.compile(r"[$€£¥]|dollar|euro", re.IGNORECASE)
_PER_SHARE = re.compile(r"\bper[- ]", re.IGNORECASE)
_CENTS = re.compile(r"\D*\d{1,3}\.\d\d\D*")


def cell_scale(page: Page, table: int, row: int, column: str, cell: str) -> str | None:
    """The nearest note counts: in the name of the cell's `column`, in its row's, in the table, or above that."""
    name = page.tables[table].rows[row][0]
    in_column, in_row = _scales_in(column), _scales_in(" ".join(re.findall(r"\(.*?\)", name)))
    shares = "shares" in f"{name} {column}".lower() and not _MONEY.search(name + cell)
    # A column's name may hold the note of the whole table, which spans it.
    spanned = len(in_column) > 1 or "except" in column
    own_unit = _UNSCALED.search(name) or _IN_PERCENT.search(name)
    if in_row or (in_column and not spanned and (shares or not own_unit)):
        return (in_row or in_column)[0][1]
    headings = [cells[0] for cells in page.tables[table].rows[1:row] if not any(cells[1:])]
    # "Basic" under "Earnings per share:" is per share too.
    group = headings[-1] if headings and _CENTS.fullmatch(cell) and "except" not in headings[-1] else ""
    names = name, re.sub(r"\(.*except.*", "", column)
    if any(map(_IN_PERCENT.search, names)) and not _MONEY.search(cell):
        return PERCENT
    if not shares and any(map(_UNSCALED.search, (*names, group))):
        return None
    note = column if in_column else next(filter(_scales_in, _notes(page, table, row)), "")
    # "Dollars in millions, shares in thousands": a scale is about what is named since the one before it.
    scales = _scales_in(note)
    own = [scale for subject, scale in scales if bool(_SHARES.search(subject)) == shares]
    exceptions = note.partition("except")[2]
    if _PER_SHARE.search(exceptions) and _CENTS.fullmatch(cell):
        return None
    excepted = _SHARES.search(exceptions) or _OF_MONEY.search(note)
    return own[0] if own else scales[0][1] if shares and scales and not excepted else None


def _scales_in(text: str) -> list[tuple[str, str]]:
    """Each scale that a text gives, after the words that lead up to it. A sentence must say "in millions"."""
    bracketed = text.endswith(("):", ")", ").")) and "(" in text and _IN_LABEL.search(text, text.rfind("("))
    text = text[text.rfind("(") :] if bracketed else text
    found = list((_IN_PROSE if text.endswith((".", ":")) and text[0] != "(" else _IN_LABEL).finditer(text))
    starts = [0, *(match.end() for match in found)]
    return [
        (text[start : match.start()] * (len(found) > 1), SCALES[next(filter(None, match.groups())).lower()])
        for start, match in zip(starts, found, strict=False)
    ]


def _notes(page: Page, number: int, row: int) -> Iterator[str]:
    """The texts that may give the scale of a row, the nearest first."""
    table = page.tables[number]
    header, above = table.rows[0], table.rows[1:row]
    yield from (" ".join(cells).strip() for cells in above[::-1] if not any(map(str.isdigit, "".join(cells[1:]))))
    yield from (*header[:1], table.title, *leading_sentences(page, number))
    # A note that is centred above columns of years stands in only one of them.
    yield from (
        name for name in header[1:] if re.search(r"\(.*\bin\b.*\)", name, re.IGNORECASE) and _alike(header, name)
    )
    before, after = page.sentences[: table.after][::-1], page.sentences[table.after :]
    if len(page.tables) == 1:
        yield from (text for text in (*before, *after) if _IN_PROSE.search(text))
    yield from filter(_FOR_ALL_TABLES.search, before)


def _alike(header: tuple[str, ...], noted: str) -> bool:
    """Whether no other column has a unit of its own."""
    return not any(_scales_in(name) or _UNSCALED.search(name) for name in header[1:] if name != noted)
