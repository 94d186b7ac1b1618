"""The captions of the training charts with the nearest titles, rewritten for the chart at hand."""

from collections.abc import Iterator, Sequence
from hashlib import sha256
from typing import NamedTuple

from zoo.captions.sheet import Sheet
from zoo.data.caption.titles import TitleIndex, chart_terms
from zoo.models.caption.transcharttext.choices import Choices
from zoo.models.caption.transcharttext.lexicon import END, STOP, UNKNOWN
from zoo.models.caption.transcharttext.variables import Variable

NEARNESS = 8
SOURCES = 5
WORD, NAME, SHARED, RENAMED, CELL = range(SOURCES)
"""How a token came to be: a plain or a capitalised word, or a variable with the same text, another, or a cell's."""

_OWN_TO_A_CHART = ("<year>", "<period>", "<number>", "<amount>", "<label>")


class Borrowed(NamedTuple):
    """A token of a neighbour's caption. `nearness` is the level of the titles' cosine."""

    option: int
    shape: int
    nearness: int
    source: int
    place: int
    sentence: int


def remember(sheet: Sheet, pieces: Sequence[Variable | str]) -> list[str]:
    """A chart as it is stored: a digest of it, its terms, and its caption."""
    return [_digest(sheet), "\n".join(chart_terms(sheet.title, sheet.header)), stored_caption(pieces)]


def stored_caption(pieces: Sequence[Variable | str]) -> str:
    """A line for each word or variable."""
    return "\n".join(
        each if isinstance(each, str) else "\t".join((each.slot, each.form, each.shape, each.text)) for each in pieces
    )


def _digest(sheet: Sheet) -> str:
    rows = sorted([cell.text for cell in row] for row in sheet.rows)
    return sha256(ascii((sheet.title, sheet.header, rows)).encode()).hexdigest()[:16]


class Neighbours:
    """The stored charts."""

    def __init__(self, stored: Sequence[Sequence[str]]) -> None:
        self.digests, terms, self.captions = zip(*stored, strict=True)
        self.index = TitleIndex([each.split("\n") for each in terms])

    def borrow(self, sheet: Sheet, choices: Choices, count: int, own: str | None) -> Iterator[Borrowed]:
        """The tokens of the `count` nearest captions. None is this very chart's, or reads as its `own` does."""
        cosines = self.index.cosines(chart_terms(sheet.title, sheet.header))
        digest, ranked = _digest(sheet), (-cosines).argsort(kind="stable")
        nearest = (number for number in ranked if self.digests[number] != digest and self.captions[number] != own)
        for _, number in zip(range(count), nearest, strict=False):
            nearness, sentence = min(int(cosines[number] * NEARNESS), NEARNESS - 1), 0
            tokens = [_rewritten(line, choices) for line in self.captions[number].split("\n")]
            for place, (option, shape, source) in enumerate([*tokens, (END, END, WORD)]):
                yield Borrowed(option, shape, nearness, source, place, sentence)
                sentence += option == STOP


def _rewritten(line: str, choices: Choices) -> tuple[int, int, int]:
    """A cell or a date is taken by its variable's name. A word is kept if this chart has it too."""
    *name, text = line.split("\t")
    option, source = choices.option(text), NAME if text[:1].isupper() or text[:1].isdigit() else WORD
    if name:
        slot, form, shape = name
        if shape not in _OWN_TO_A_CHART and option >= choices.first:
            source = SHARED
        elif variable := choices.named.get((slot, form)) or choices.named.get((slot, "written")):
            option, source = choices.option(variable.text), CELL if shape in _OWN_TO_A_CHART else RENAMED
        elif shape in _OWN_TO_A_CHART:
            return UNKNOWN, choices.lexicon.reading(shape), CELL
    return option, choices.shape(option), source
