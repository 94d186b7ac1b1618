"""The sample of numeric questions: reports of invented organisations, and questions from templates."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, combinations, islice, permutations, zip_longest
from pathlib import Path
from random import Random
from typing import NamedTuple

from zoo.data.numeric.examples import PageQuestion
from zoo.data.numeric.submissions import ProgramReader
from zoo.programs.execution import execute
from zoo.programs.language import TABLE_OPERATIONS, parse_program
from zoo.tables.page import Page
from zoo.tables.reports import read_page
from zoo.text.numbers import read_number

# A program and its wordings. Of two amounts `a` and `b`, the first is the later one, or the part of a whole.
_CHANGE = "subtract({a.operand}, {b.operand})"
_PERCENT = f"{_CHANGE}, divide(#0, {{b.operand}})"
_SUM = "add({b.operand}, {a.operand})"
_SPAN, _BOTH = "from {b.column} to {a.column}", "in {b.column} and {a.column}"
_TEMPLATES = {
    "change": (
        _CHANGE,
        f"What was the change in {{name}} {_SPAN}?",
        f"By how much did {{name}} change {_SPAN}?",
        "What is the difference in {name} between {a.column} and {b.column}?",
    ),
    "undated change": (_CHANGE, "What was the change in {name}?", "By how much did {name} change?"),
    "percent": (
        _PERCENT,
        f"What was the percent change in {{name}} {_SPAN}?",
        f"By what percent did {{name}} change {_SPAN}?",
        "What was the percentage change in {name} between {b.column} and {a.column}?",
    ),
    "growth": (
        _PERCENT,
        f"By what percent did {{name}} grow {_SPAN}?",
        f"What was the growth rate of {{name}} {_SPAN}?",
        f"What was the percentage increase in {{name}} {_SPAN}?",
    ),
    "undated growth": (
        _PERCENT,
        "By what percent did {name} grow?",
        "By what percent did {name} increase?",
        "What was the growth rate of {name}?",
    ),
    "gap": (_CHANGE, "By how much did {name} in {a.column} exceed {name} in {b.column}?"),
    "sum": (_SUM, f"What is the sum of {{name}} {_BOTH}?", f"What do {{name}} {_BOTH} add up to?"),
    "average": (
        f"{_SUM}, divide(#0, const_2)",
        f"What was the average of {{name}} {_BOTH}?",
        "What is the mean of {name} for {b.column} and {a.column}?",
    ),
    "greater": (
        "greater({a.operand}, {b.operand})",
        "Was the figure for {name} higher in {a.column} than in {b.column}?",
        "Did {name} in {a.column} exceed {name} in {b.column}?",
    ),
    "share": (
        "divide({a.operand}, {b.operand})",
        "What share of {b.name} in {b.column} came from {a.name}?",
        "In {b.column}, what percentage of {b.name} came from {a.name}?",
        "What portion of {b.name} did {a.name} make up in {b.column}?",
    ),
    "parts": (_SUM, "What is the sum of {b.name} and {a.name} in {a.column}?"),
    "table_average": ("table_average({a.row}, none)", "What was the average of {name} across all {columns}?"),
    "table_sum": ("table_sum({a.row}, none)", "What is the sum of {name} over all {columns}?"),
    "table_max": ("table_max({a.row}, none)", "What was the highest figure for {name} among the {columns}?"),
    "table_min": ("table_min({a.row}, none)", "What was the lowest figure for {name} among the {columns}?"),
}

# The forms in which the sample's sentences state amounts.
_AMOUNT = r"(\$?\d[\d,.]*)(?: thousand| million)?"
_TWO_YEARS = re.compile(rf"(.+) (?:were|numbered|rose to|fell to) {_AMOUNT} in (\d{{4}})\D+? {_AMOUNT} in (\d{{4}})\.")
_EARLIER = re.compile(rf"In (\d{{4}}), (.+) came to {_AMOUNT}\.")
_PART = re.compile(rf"Of the (.+) in (\d{{4}}), {_AMOUNT} (?:came from|went to) (.+)\.")


class _Amount(NamedTuple):
    row: str
    column: str
    text: str
    fact: str

    @property
    def name(self) -> str:
        return self.row.lower()

    @property
    def value(self) -> float:
        return read_number(self.text) or 0

    @property
    def operand(self) -> str:
        return f"{self.value}%" if self.text.endswith("%") else f"{self.value}"

    @property
    def additive(self) -> bool:
        return self.value > 0 and not self.text.endswith("%")


_Draft = tuple[str, _Amount, _Amount]


def page_questions(page: Page, count: int, prefix: str, random: Random) -> list[PageQuestion]:
    """Questions that take each kind in turn, so that a few of them are already varied."""
    tables = list(_tables(page))
    rows = [row for table in tables for row in table]
    kinds: defaultdict[str, list[_Draft]] = defaultdict(list)
    for draft in chain(*map(_along, rows), *map(_down, tables)):
        kinds[draft[0]].append(draft)
    for draft in _in_sentences(page, rows):
        kinds["sentence" if draft[1].fact == draft[2].fact else "sentence and table"].append(draft)
    piles = [random.sample(pile, len(pile)) for pile in random.sample(list(kinds.values()), len(kinds))]
    numbers = {row[0].row: [amount.value for amount in row] for row in rows}
    questions = []
    for i, (kind, a, b) in enumerate(islice(filter(None, chain(*zip_longest(*piles))), count)):
        program, *wordings = _TEMPLATES[kind]
        name = random.choice((a.name, a.name.removeprefix("net ")))  # People seldom give a row's whole name.
        columns = "years" if a.column.isdigit() else "regions"
        text = random.choice(wordings).format(a=a, b=b, name=name, columns=columns)
        program = program.format(a=a, b=b)
        value = execute(parse_program(program), numbers)
        questions.append(PageQuestion(f"{prefix}-{i}", page, text, program, value, tuple(sorted({a.fact, b.fact}))))
    return questions


def _tables(page: Page) -> Iterator[list[list[_Amount]]]:
    start = 0
    for table in page.tables:
        (_, *columns), *body = table.rows
        yield [
            [_Amount(name, column, cell, f"table_{i}") for column, cell in zip(columns, cells, strict=True)]
            for i, (name, *cells) in enumerate(body, start + 1)
        ]
        start += len(table.rows)


def _along(row: Sequence[_Amount]) -> Iterator[_Draft]:
    """Questions about one subject in several years or regions."""
    for a, b in permutations(row, 2):
        yield "greater", a, b
        if a.column > b.column and a.additive and b.additive:
            yield from (("sum", a, b), ("average", a, b))
        if a.column.isdigit() and a.column > b.column:
            yield from _over_time(a, b, only_years=len(row) == 2)
        elif not a.column.isdigit() and a.value > b.value:
            yield "gap", a, b
    if all(amount.additive and "$" not in amount.text for amount in row):
        yield from ((operation, row[0], row[0]) for operation in TABLE_OPERATIONS)


def _over_time(new: _Amount, old: _Amount, *, only_years: bool) -> Iterator[_Draft]:
    """A question may leave the years out where the table has no others."""
    kinds = ["change"]
    if new.additive and old.additive:
        kinds += ["percent", "growth"] if new.value > old.value else ["percent"]
    if only_years:
        kinds += [f"undated {kind}" for kind in kinds if kind != "percent"]
    return ((kind, new, old) for kind in kinds)


def _down(table: Sequence[Sequence[_Amount]]) -> Iterator[_Draft]:
    """Questions about the parts of a total."""
    for *parts, total in zip(*table, strict=True):
        if total.row.startswith("Total"):
            yield from (("share", part, total) for part in parts)
            yield from (("parts", a, b) for b, a in combinations(parts, 2))


def _in_sentences(page: Page, rows: Sequence[Sequence[_Amount]]) -> Iterator[_Draft]:
    cells = list(chain(*rows))
    for k, sentence in enumerate(page.sentences):
        fact = f"text_{k}"
        if match := _TWO_YEARS.fullmatch(sentence):
            name, new, year, old, earlier = match.groups()
            yield from _over_time(_Amount(name, year, new, fact), _Amount(name, earlier, old, fact), only_years=True)
        elif match := _EARLIER.fullmatch(sentence):
            year, name, old = match.groups()
            first = min((cell for cell in cells if cell.name == name), key=lambda cell: cell.column)
            yield from _over_time(first, _Amount(name, year, old, fact), only_years=False)
        elif match := _PART.fullmatch(sentence):
            name, year, amount, part = match.groups()
            whole = next(cell for cell in cells if (cell.name, cell.column) == (name, year))
            yield "share", _Amount(part, year, amount, fact), whole


PAGES = {"train": ("bakery", "ferries", "museum", "orchards", "software", "water"), "dev": ("report", "wind")}
QUESTIONS_PER_PAGE = {"train": 42, "dev": 20}


def sample_page(name: str) -> Path:
    """The Markdown file of one of the sample's pages."""
    return Path(__file__).parent / "md" / f"{name}.md"


class PageSample(ProgramReader):
    """Dev asks about pages that train does not have."""

    name = "page-sample"
    public = True

    def examples(self, split: str) -> list[PageQuestion]:
        """The same questions every time."""
        examples = []
        for name in PAGES[split]:
            prefix = f"{self.name}-{name}"
            examples += page_questions(read_page(sample_page(name)), QUESTIONS_PER_PAGE[split], prefix, Random(prefix))
        return examples
