"""The confidence features of an answer from a page: how much of its question the cited facts account for."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from zoo.data.core.examples import ConfidenceFeatures
from zoo.data.numeric.examples import NumericPrediction, PageQuestion
from zoo.serving.confidence.calibration import DECLINED, EVEN, SCREENED
from zoo.serving.confidence.screen import SURELY, blanked, unanswerable
from zoo.tables.captions import lead_in
from zoo.tables.page import Page, PageTable
from zoo.text.mentions import read_mentions
from zoo.text.synonyms import meant_words
from zoo.text.words import STOP_WORDS, keys_of

UNANSWERABLE = "The question seems to ask for something that the page lacks, or that the model cannot work out."
NEAREST_SENTENCES = 3

_SHORT_YEAR = re.compile(r"(?:\b20\d\d[-/]|'|\b[A-Z][a-z]{2}-)(\d\d)\b(?![-/])")
_NO_YEAR = re.compile(r"\b(than|exceed\w*) \d{4}\b(?= [a-z]{4})|\b\d{4} (\w+ )?(plan|notes|program)\b", re.IGNORECASE)
"""As in "more than 2000 staff" and "the 2015 Plan"."""
_IDLE = keys_of(" ".join(STOP_WORDS))


def page_words(example: PageQuestion) -> list[str]:
    """The question as the screen reads it. A long report has nearly every word, so only the nearest sentences count."""
    (names, sentences, _), asked = _contents(example.page), _keys(example.question)
    nearest = sorted(sentences, key=lambda keys: -len(keys & asked))[:NEAREST_SENTENCES]
    return blanked(example.question, names, set().union(*nearest))


def program_features(example: PageQuestion, answer: NumericPrediction) -> ConfidenceFeatures:
    """The answer's `confidence` and `grounds` are still the model's own."""
    page, question = example.page, example.question
    used = [each for each in answer.evidence if each.fact != "question"]
    tables, rows = {each.table for each in used if each.table is not None}, {each.row for each in used if each.row}
    cited = " ".join(f"{each.text} {each.row or ''} {each.column or ''}" for each in used)
    captions = " ".join(f"{page.tables[table].title} {lead_in(page, table)}" for table in tables)
    (names, _, on_page), asked, years = _contents(page), _keys(question), _years([_NO_YEAR.sub("", question)])
    meant = asked | _keys(" ".join(meant_words(question, rows)))
    screened = unanswerable(page_words(example), False, "spans" if answer.spans else "programs")
    signs = {
        SCREENED: screened,
        "names_left": float(min(len(asked & names - _keys(f"{cited} {captions}")), 3)),
        "row_unasked": max((_share(_keys(row) - meant, _keys(row)) for row in rows), default=0.0),
        "from_text": float(any(each.table is None for each in used)),
        "uncited_years": _share(years - _years([cited]), years),
        "absent_year": float(bool(years - on_page)),
        "steps": float(len(answer.steps)),
        "in_words": float(answer.value is None),
    } | dict(answer.grounds.signs)
    declined = signs[DECLINED] > EVEN if DECLINED in signs else screened > SURELY
    missing = _missing_years(years - _years([cited, captions]), on_page, [page.tables[table] for table in tables])
    return ConfidenceFeatures(
        answer.confidence, tuple(signs.items()), next(missing, UNANSWERABLE if declined else None)
    )


def _missing_years(years: set[int], on_page: set[int], tables: list[PageTable]) -> Iterator[str]:
    """Why a year that is asked for and not cited casts doubt. A long report mentions most years somewhere."""
    dated = [found for table in tables if len(found := _years(_dates(table))) > 1]
    for year in sorted(years):
        if on_page and year not in on_page:
            yield f"The page does not mention {year}."
        elif dated and not any(min(found) <= year <= max(found) for found in dated):
            yield f"The table that it uses has no figures for {year}."


@lru_cache(maxsize=2)
def _contents(page: Page) -> tuple[set[str], list[set[str]], set[int]]:
    """The keys of all the tables' names, those of each sentence, and every year."""
    names = [name for table in page.tables for name in _names(table)]
    cells = (cell for table in page.tables for row in table.rows for cell in row)
    return _keys(" ".join(names)), list(map(_keys, page.sentences)), _years([*names, *cells, *page.sentences])


def _names(table: PageTable) -> list[str]:
    return [table.title, *(name for number, row in enumerate(table.rows) for name in row[: 1 if number else None])]


def _dates(table: PageTable) -> list[str]:
    """Its columns' names, and those of its rows that are years and no more, unlike "Notes due 2027"."""
    return [*table.rows[0], *(row[0] for row in table.rows if row and row[0].isdigit())]


def _keys(text: str) -> set[str]:
    return {key for key in keys_of(text) if key.isalpha()} - _IDLE


def _years(texts: Iterable[str]) -> set[int]:
    text = " ; ".join(texts)
    short = {2000 + int(digits) for digits in _SHORT_YEAR.findall(text)}
    return short | {word.year for word in read_mentions(text) if word.year}


def _share(part: set, whole: set) -> float:
    return len(part) / len(whole) if whole else 0.0
