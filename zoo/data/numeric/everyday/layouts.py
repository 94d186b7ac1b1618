"""The same question on a page that is laid out as other reports are. The benchmarks' pages are much alike."""

import re
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from zoo.data.numeric.examples import NO_ANSWER, PageQuestion
from zoo.tables.captions import lead_in
from zoo.tables.page import Page, PageTable
from zoo.text.dates import MONTHS
from zoo.text.mentions import read_cell, read_mentions
from zoo.text.synonyms import meant_words
from zoo.text.words import STOP_WORDS, stem, stems

Rows = tuple[tuple[str, ...], ...]

LATEST_YEARS = range(2019, 2028)
TABLES_TRIED = 12

_YEAR = re.compile(r"(?<![\d,.$])(?:19|20)\d\d(?![\d%]|[,.]\d)|(?:(?<=fy)|(?<=FY)|(?<=fy )|(?<=FY ))\d\d\b")
_SHORT_YEAR = re.compile(r"(?<![\d,.])(?<!fy)(?<!fy )[01]\d(?!\d)", re.IGNORECASE)
_IDLE = frozenset(map(stem, (*STOP_WORDS, "total", "net")))
_GENERIC = frozenset(
    stems(f"{' '.join(MONTHS)} year end fiscal period million thousand dollar change percent table amount our")
)


def latest_year(page: Page) -> int:
    """That of its table's names, or 0."""
    rows = page.tables[0].rows
    return max((word.year for name in (*rows[0], *(row[0] for row in rows)) for word in read_cell(name)), default=0)


def later(text: str, years: int) -> str:
    """The text with each year moved on, such as 2019 or FY19."""
    return _YEAR.sub(lambda year: str(int(year[0]) + years).zfill(2)[-len(year[0]) :], text)


def moved(page: Page, years: int) -> Page:
    """The page as if it were written some years later."""
    (table,) = page.tables
    header, *body = table.rows
    rows = (tuple(later(name, years) for name in header), *((later(row[0], years), *row[1:]) for row in body))
    return Page(tuple(later(sentence, years) for sentence in page.sentences), (replace(table, rows=rows),))


def brought_forward(example: PageQuestion, rng: Random) -> PageQuestion:
    """Reports are asked about when they are new, and the benchmarks' are old. A year in two digits cannot be moved."""
    header = " ".join(example.page.tables[0].rows[0])
    if not (year := latest_year(example.page)) or _SHORT_YEAR.search(f"{example.question} {header}"):
        return example
    years = rng.choice(LATEST_YEARS) - min(year, LATEST_YEARS[0])
    page, question = moved(example.page, years), later(example.question, years)
    before, after = (
        _years(f"{asked} ; {_about(own)}") for asked, own in ((example.question, example.page), (question, page))
    )
    return replace(example, page=page, question=question) if after == [year + years for year in before] else example


def _years(text: str) -> list[int]:
    return [word.year for word in read_mentions(text) if word.year]


def with_rows(example: PageQuestion, rows: Sequence[Sequence[str]]) -> PageQuestion:
    """The example with another table."""
    table = replace(example.page.tables[0], rows=tuple(map(tuple, rows)))
    return replace(example, page=replace(example.page, tables=(table,)))


def restyled(example: PageQuestion, rng: Random) -> PageQuestion:
    """Some tables get their years in the other order, a change between each two, or their groups' names on each row."""
    rows = example.page.tables[0].rows
    years = [next((word.year for word in read_cell(name) if word.year), 0) for name in rows[0][1:]]
    if all(years) and 1 < len(set(years)) == len(years) < 4 and len(set(map(len, rows))) == 1:
        if (draw := rng.random()) < 0.15:
            rows = tuple((row[0], *row[:0:-1]) for row in rows)
        elif draw < 0.35 and years[0] > years[1]:
            rows = _with_changes(rows, rng.choice(("Change", "% Change", "Percent change", "Growth")))
    names_quoted = example.answer and example.value is None
    return with_rows(example, _grouped(rows) if rng.random() < 0.4 and not names_quoted else rows)


def _with_changes(rows: Rows, name: str) -> Rows:
    def change(*cells: str) -> str:
        new, old = ("".join(word.literal for word in read_cell(cell)[:1]) for cell in cells)
        if not (new and old) or "%" in new + old or min(float(new), float(old)) <= 0:
            return ""
        percent = round(100 * (float(new) / float(old) - 1))
        return f"({-percent})%" if percent < 0 else f"{percent}%"

    return tuple(
        (
            row[0],
            *(c for at in range(1, len(row) - 1) for c in (row[at], change(*row[at : at + 2]) if n else name)),
            row[-1],
        )
        for n, row in enumerate(rows)
    )


def _grouped(rows: Rows) -> Rows:
    """As the readers of HTML and PDF name an indented row."""
    named, group = [rows[0]], ""
    for name, *cells in rows[1:]:
        ends = not any(cells) or name.lower().startswith(("total", "net "))
        named.append((f"{group}: {name}" if group and name and not ends else name, *cells))
        group = name.rstrip(": ") * (not any(cells) and name.endswith(":")) if ends else group
    return tuple(named)


def _keys(text: str) -> set[str]:
    return {key for key in stems(text) if key.isalpha()} - _IDLE


def _asked(question: str, page: Page) -> set[str]:
    return _keys(" ".join([question, *meant_words(question, (row[0] for row in page.tables[0].rows))]))


def _gold_rows(example: PageQuestion) -> list[tuple[str, ...]]:
    return [row for n, row in enumerate(example.page.tables[0].rows) if n and f"table_{n}" in example.facts]


def among_tables(example: PageQuestion, others: Sequence[Page], rng: Random) -> PageQuestion:
    """The page with one or two tables of other reports, which look alike and do not answer the question."""
    page, year = example.page, latest_year(example.page)
    drawn = rng.sample(others, min(TABLES_TRIED, len(others)))
    drawn.sort(key=lambda other: -len(_asked(example.question, other) & _keys(_about(other))))
    added = [
        _distractor(example, moved(other, year - latest_year(other) if year and latest_year(other) else 0), rng)
        for other in (drawn[0], drawn[-1])[: rng.choice((1, 1, 2))]
    ]
    pages = [page, *added]
    rng.shuffle(pages)
    sentences: list[str] = []
    tables: list[PageTable] = []
    for each in pages:
        if each is page:
            firsts = {"text": len(sentences), "table": sum(len(table.rows) for table in tables)}
        tables.append(replace(each.tables[0], after=len(sentences) + each.tables[0].after))
        sentences += each.sentences
    facts = tuple(f"{kind}_{firsts[kind] + int(n)}" for kind, n in (fact.split("_") for fact in example.facts))
    return replace(example, page=Page(tuple(sentences), tuple(tables)), facts=facts)


def _about(page: Page) -> str:
    return " ".join([lead_in(page, 0), *page.tables[0].rows[0], *(row[0] for row in page.tables[0].rows)])


def _distractor(example: PageQuestion, other: Page, rng: Random) -> Page:
    """Another table, less the rows that fit the question as well as a gold one does.

    If only the gold table speaks of something that is asked, the other may have rows of the same names instead.
    """
    asked, gold = _asked(example.question, example.page) | _asked(example.question, other), _gold_rows(example)
    header, *body = other.tables[0].rows
    fits = [(asked & _keys(row[0]), len(_keys(row[0]) - asked)) for row in gold] or [(set(), 99)]

    def rivals(name: str) -> bool:
        shared = asked & _keys(name)
        return any(shared and shared >= own and len(_keys(name) - asked) <= more for own, more in fits)

    body = [row for row in body if not rivals(row[0])]
    totals = (row[0] for row in example.page.tables[0].rows if row[0].lower().startswith("total"))
    subject = _keys(" ".join([lead_in(example.page, 0), *totals])) - _GENERIC
    elsewhere = _asked(" ".join([_about(other), *(row[0] for row in gold)]), other)
    telling = (_asked(example.question, example.page) & subject) - elsewhere
    filled = [place for place, row in enumerate(body) if any(row[1:])]
    if telling and lead_in(other, 0) and len(filled) > len(gold) and rng.random() < 0.7:
        for place, row in zip(sorted(rng.sample(filled, len(gold))), gold, strict=True):
            body[place] = (row[0], *body[place][1:])
    sentences = tuple(filter(None, [lead_in(other, 0)]))
    return restyled(PageQuestion("", Page(sentences, (PageTable((header, *body), len(sentences)),)), ""), rng).page


def unanswerable(example: PageQuestion, others: Sequence[Page], rng: Random) -> PageQuestion | None:
    """The question without a row that it needs, about an absent year, or on another page. None if in doubt."""
    page, question, gold = example.page, example.question, _gold_rows(example)
    if not gold or (example.answer and example.value is None):
        return None
    bare, row = PageQuestion(f"{example.id}-unanswerable", page, question, kind=NO_ANSWER), rng.choice(gold)
    if (draw := rng.random()) < 0.35:
        written = " ".join([_about(page), *page.sentences])
        years = [word.year for word in read_mentions(question) if word.year and word.text == str(word.year)]
        absent = [
            str(year + step) for year in years[:1] for step in (-4, -3, -2, -1, 1, 2) if str(year + step) not in written
        ]
        dated = str(years[0]) in _about(page) if years else False
        return replace(bare, question=question.replace(str(years[0]), rng.choice(absent))) if dated and absent else None
    needed = _asked(question, page) & _keys(row[0])
    if draw < 0.85:
        bare = with_rows(bare, [other for other in page.tables[0].rows if other is not row])
        bare = replace(bare, page=_without(bare.page, needed))
    else:
        other = rng.choice(others)
        bare = (
            replace(bare, page=_without(moved(other, latest_year(page) - latest_year(other)), needed))
            if latest_year(page) and latest_year(other)
            else bare
        )
    names = (_keys(other[0]) for other in bare.page.tables[0].rows)
    remains = any(needed <= name or (name and name <= _asked(question, bare.page) and len(gold) == 1) for name in names)
    return bare if needed and not remains and "total" not in row[0].lower() else None


def _without(page: Page, keys: set[str]) -> Page:
    """The page less the sentences that have all of some words."""
    kept = [not keys <= _keys(sentence) for sentence in page.sentences]
    sentences = tuple(sentence for sentence, stays in zip(page.sentences, kept, strict=True) if stays)
    return Page(sentences, (replace(page.tables[0], after=sum(kept[: page.tables[0].after])),))
