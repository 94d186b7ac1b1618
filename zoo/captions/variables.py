"""Variables: names for the things that a caption takes from its chart. One list serves substitution and filling."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum
from itertools import groupby
from typing import NamedTuple

from zoo.captions.citing import longest_matches
from zoo.captions.digest import Digest
from zoo.captions.periods import MONTHS, YEAR
from zoo.captions.prose import Tokens, is_word, tokenize
from zoo.captions.sheet import Cell, Sheet

TITLE_TOKENS = 40
HEADER_TOKENS = 10
FEWEST_ROWS = 3
HEADER, TITLE = -1, -2
CELL_WORDS = 8
TRENDS = (
    *(("increase", "decrease"), ("increased", "decreased"), ("increasing", "decreasing"), ("growth", "decline")),
    *(("rise", "fall"), ("rose", "fell"), ("risen", "fallen"), ("grew", "declined")),
)
"""The words for a rise and a fall. The first is the name of the form."""

_INEXACT_FORMS = ("rounded", "scaled", "full", "word", "year", "ending")
_ORDINAL = re.compile(rf"\d|^({'|'.join(f'{month}|{month[:3]}' for month in MONTHS)})$")


class ChartView:
    """The rows that a model sees, and their names. Of at most `max_cells`, the rows with extremes are kept first.

    With `sort`, periods run from the latest and other rows from the largest amount, as in most benchmark charts.
    Labels with an order of their own, such as months or age groups, keep it.
    """

    def __init__(self, sheet: Sheet, max_cells: int, sort: bool) -> None:
        self.sheet = sheet
        self.width = min(len(sheet.header), max_cells // FEWEST_ROWS)
        self.title = tokenize(sheet.title)[:TITLE_TOKENS]
        self.header = [tokenize(name)[:HEADER_TOKENS] for name in sheet.header[: self.width]]
        self.amounts = [column for column in sheet.amounts if column < self.width]
        self.ranked = {column: sheet.ranked(column) for column in (0, *self.amounts)}
        sort &= sheet.dated or 2 * sum(bool(_ORDINAL.search(row[0].text)) for row in sheet.rows) <= len(sheet.rows)
        key = 0 if sheet.dated or not self.amounts else self.amounts[0]
        self.order = list(dict.fromkeys([*(cell.row for cell in self.ranked[key] if sort), *range(len(sheet.rows))]))
        selectors = self._selectors()
        kept = set(list(dict.fromkeys(selectors.values()))[: max_cells // self.width])
        self.selectors = {name: row for name, row in selectors.items() if row in kept}
        """The row that each name, such as `max1` or `last`, selects. A row's preferred name comes first."""
        self.rows = [row for row in self.order if row in kept]

    def cells(self, row: int) -> tuple[Cell, ...]:
        """The cells of a row, by its number in the chart."""
        return self.sheet.rows[row][: self.width]

    def _selectors(self) -> dict[str, int]:
        def extremes(column: int) -> dict[str, int]:
            cells = self.ranked[column]
            return {f"max{column}": cells[0].row, f"min{column}": cells[-1].row} if cells else {}

        names = extremes(0)
        # Stars mark forecasts, and captions tend to quote the last period before them.
        known = (cell for cell in self.ranked[0] if any(value.text for value in self.cells(cell.row)[1:]))
        if actual := next((cell for cell in known if cell.period and not cell.starred), None):
            names["actual"] = actual.row
        names["first"] = self.order[0]
        for column in self.amounts:
            names |= extremes(column)
        return names | {"last": self.order[-1]} | {f"row{place}": row for place, row in enumerate(self.order)}


class Kind(Enum):
    """TransChartText's seven classes, and ours for a phrase of the digest."""

    ENTITY = "title entity"
    DATE = "date"
    X_LABEL = "x-axis label"
    Y_LABEL = "y-axis label"
    CELL = "cell"
    TREND = "trend"
    PROPORTION = "proportion"
    FACT = "fact"


class Place(NamedTuple):
    """Where a record comes from: a cell, or a word of a header or of the title. `row` is then HEADER or TITLE."""

    row: int
    column: int = 0
    word: int = 0


NOWHERE = Place(TITLE, 0, -1)
"""The place of a unit or a trend, which cites no record."""


class Variable(NamedTuple):
    """Its `slot` and `form` mean the same in any chart, and `text` is what they give in this one.

    `shape` is the word, or the class of words, that stands for the text. With `whole`, the text is its record's value.
    """

    kind: Kind
    slot: str
    form: str
    text: str
    shape: str
    place: Place
    whole: bool = False

    @property
    def tokens(self) -> Tokens:
        """The text as the benchmarks write it."""
        return tokenize(self.text)


Piece = Variable | str
"""A caption after substitution is a list of variables and words."""


def chart_variables(view: ChartView) -> list[Variable]:
    """All that a chart can fill. Where several have the same text, the earliest stands for it."""
    cells = [(f"{name}/{cell.column}", cell) for name, row in view.selectors.items() for cell in view.cells(row)]
    wordings = [variable for slot, cell in cells for variable in _wordings(slot, cell)]
    return [
        *(variable for variable in wordings if not variable.form.startswith(_INEXACT_FORMS)),
        *_dates(view),
        *_entities(view),
        *_proportions(view),
        *_labels(view),
        *_words(Kind.ENTITY, "title", view.title, Place(TITLE)),
        *(variable for variable in wordings if variable.form.startswith(_INEXACT_FORMS)),
        *(variable for slot, cell in cells for variable in _cell_words(slot, cell)),
        *_trends(view),
    ]


def fact_variables(sheet: Sheet) -> list[Variable]:
    """The phrases of a chart's digest. Those that cite no cell each get a place of their own."""
    return [
        Variable(
            Kind.FACT, name, "phrase", text, shape, Place(cell.row, cell.column) if cell else NOWHERE._replace(word=-n)
        )
        for n, (name, (text, shape, cell)) in enumerate(Digest(sheet).phrases.items(), 2)
    ]


def substitute(caption: str, variables: Sequence[Variable]) -> list[Piece]:
    """A caption's tokens, with a variable for each longest span that one would fill. Nothing is deleted."""
    known = {variable.tokens: variable for variable in reversed(variables)}
    return [variable or span[0] for span, variable in longest_matches(tokenize(caption), known)]


def fill(pieces: Sequence[Piece]) -> list[str]:
    """The text of each word and variable."""
    return [piece if isinstance(piece, str) else piece.text for piece in pieces]


def shape_of(token: str) -> str:
    """A word is its own shape. Numbers and years are not told apart by their digits."""
    return "<year>" if YEAR.fullmatch(token) else "<number>" if token.lstrip("-")[:1].isdigit() else token


def _wordings(slot: str, cell: Cell) -> Iterator[Variable]:
    shape = "<year>" if cell.period else "<label>" if cell.value is None else "<number>"
    for form, text in cell.wordings.items():
        if any(map(is_word, tokenize(text))):  # "1.2 billion" and "July 2019" take other next words than 1.2 and 2019.
            read_as = {"<number>": "<amount>", "<year>": "<period>"}.get(shape, shape) if " " in text else shape
            yield Variable(Kind.CELL, slot, form, text, read_as, Place(cell.row, cell.column), form == "written")


def _cell_words(slot: str, cell: Cell) -> Iterator[Variable]:
    text = cell.period.spelled if cell.period else cell.text if cell.value is None else ""
    for number, token in enumerate(tokens[:CELL_WORDS] if len(tokens := tokenize(text)) > 1 else ()):
        if is_word(token):
            yield Variable(Kind.CELL, slot, f"part{number}", token, shape_of(token), Place(cell.row, cell.column))


def _dates(view: ChartView) -> Iterator[Variable]:
    years = [(token, word) for word, token in enumerate(view.title) if YEAR.fullmatch(token)]
    for slot, pick in {"date/last": max, "date/first": min}.items() if years else ():
        year, word = pick(years)
        yield Variable(Kind.DATE, slot, "written", year, "<year>", Place(TITLE, 0, word))


def _entities(view: ChartView) -> Iterator[Variable]:
    """Runs of capitalised words after the title's first."""
    runs = groupby(list(enumerate(view.title))[1:], lambda pair: pair[1][0].isupper() and is_word(pair[1]))
    for number, run in enumerate([*run] for named, run in runs if named):
        text = " ".join(token for _, token in run)
        shape = text if text.isupper() and "." in text else "<entity>"  # "U.S." is often a unit's first half.
        yield Variable(Kind.ENTITY, f"entity{number}", "written", text, shape, Place(TITLE, 0, run[0][0]))


def _proportions(view: ChartView) -> Iterator[Variable]:
    for column in view.amounts:
        if unit := view.ranked[column][0].unit:
            yield Variable(Kind.PROPORTION, f"unit{column}", "written", unit, unit, NOWHERE)


def _labels(view: ChartView) -> Iterator[Variable]:
    for column, tokens in enumerate(view.header):
        kind, name = Kind.Y_LABEL if column else Kind.X_LABEL, view.sheet.header[column]
        if len(view.header) > 2 and column and len(tokens) > 1:  # Such a header is the name of a series.
            for form, text in {"written": name, "lower": name.lower()}.items():
                yield Variable(kind, f"series{column}", form, text, "<label>", Place(HEADER, column))
        yield from _words(kind, f"header{column}", tokens, Place(HEADER, column))


def _words(kind: Kind, name: str, tokens: Tokens, place: Place) -> Iterator[Variable]:
    """Each word as it is written, in lower case, and with a capital. Fillers are not counted."""
    for number, (word, token) in enumerate(pair for pair in enumerate(tokens) if is_word(pair[1])):
        cases = {token[0].upper() + token[1:]: "capital", token.lower(): "lower", token: "written"}
        for text, form in sorted(cases.items(), key=lambda case: case[1] != "written"):
            source = place._replace(word=word)
            yield Variable(kind, f"{name}/{number}", form, text, shape_of(text), source, form == "written")


def _trends(view: ChartView) -> Iterator[Variable]:
    """How the first amount moves up to the latest period: from the earliest, and from the one before."""
    if not (view.sheet.series and view.amounts):
        return
    cells = (view.sheet.rows[label.row][view.amounts[0]] for label in view.ranked[0])
    series = [cell.value for cell in cells if cell.value is not None]
    for slot, before in {"trend/whole": series[-1], "trend/latest": series[1]}.items() if series[1:] else ():
        for words in TRENDS if series[0] != before else ():
            word = words[series[0] < before]
            yield Variable(Kind.TREND, slot, words[0], word, word, NOWHERE)
