"""All that a sentence may call a chart's rows and series, and the words that the chart states."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from zoo.captions.claims.vocabulary import FORECASTS, IMPLIED, KNOWN, OPTIONAL
from zoo.captions.periods import ORDINALS, Period, read_period
from zoo.captions.prose import Tokens, is_word, tokenize
from zoo.captions.sheet import Sheet
from zoo.captions.subjects import row_label
from zoo.captions.timeline import row_timeline, series_timeline, spelled_time
from zoo.text.meaning import kindred
from zoo.text.words import stem

KEY_LETTERS = 6

_RANGE = re.compile(r"(\d+) ?(?:-|\u2013|to) ?(\d+)")
_PARTS = re.compile(r"\s*[(),:/]\s*|\s-\s")
_AMERICA = ("united", "states"), ("u.s.",), ("usa",), ("us",)
_BRITAIN = ("united", "kingdom"), ("uk",)


def lowered(text: str) -> Tokens:
    """Its tokens in lower case."""
    return tuple(token.lower() for token in tokenize(text.replace("_", " ")))


def key_of(word: str) -> str:
    """What joins "employed" and "employees"."""
    return stem(word)[:KEY_LETTERS]


class Names:
    """`rows` and `series` give the rows and the columns that some tokens name. `years` are those that name several.

    `times` and `series_times` are the rows and the columns from the earliest, if they are times.
    """

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.times, self.series_times = row_timeline(sheet), series_timeline(sheet)
        headings = [lowered(text) for text in (sheet.title, *sheet.header)]
        self.titled = set(headings[0])
        self.headed = {token for tokens in headings for token in tokens}
        self.pairs = {pair for tokens in headings for pair in pairwise(tokens)}
        self.rows: dict[Tokens, set[int]] = defaultdict(set)
        self.years: dict[str, set[int]] = defaultdict(set)
        self._name_rows()
        self.series: dict[Tokens, set[int]] = defaultdict(set)
        if len(sheet.amounts) > 1:
            self._name_series()
        texts = [*headings, *(lowered(cell.text) for row in sheet.rows for cell in row if cell.value is None)]
        self.keys = self._stated(texts)
        self.forecast = any(cell.starred for cell in sheet.columns[0]) or not FORECASTS.isdisjoint(self.headed)

    def states(self, word: str) -> bool:
        """Whether the chart has a word, or one that says the same."""
        parts = [part for part in re.split("[-/]", word) if part] or [word]
        return all(
            part in KNOWN or part in ORDINALS or any(key_of(one) in self.keys for one in (part, *kindred(part)))
            for part in parts
        )

    def left_out(self, words: Tokens) -> list[str]:
        """The words of the title, outside its brackets, that a sentence neither has nor says otherwise."""
        said = _keys([words, *((other,) for word in words for other in kindred(word))]) | {*_initials(words)}
        title = lowered(re.sub(r"\(.*?\)", "", self.sheet.title))
        spelled = {word for at, short in enumerate(_initials(title)) if short in words for word in title[at : at + 3]}
        telling = [word for word in title if word.isalpha() and word not in KNOWN | OPTIONAL | spelled]
        return [word for word in telling if said.isdisjoint(map(key_of, (word, *kindred(word))))]

    def abbreviates(self, words: Tokens) -> bool:
        """Whether the chart has the initials of some words, as NBA for National Basketball Association."""
        return len(words) > 2 and "".join(word[0] for word in words) in self.headed

    def _stated(self, texts: list[Tokens]) -> set[str]:
        cells, title = [cell for row in self.sheet.rows for cell in row], texts[0]
        words = {cell.unit for cell in cells if cell.unit} | {sign for c in cells for sign in "$£€%" if sign in c.text}
        labels = [cell for cell in self.sheet.columns[0] if cell.period or self.times]
        words |= {word for cell in labels for word in lowered(spelled_time(cell.text, cell.period))}
        periods = [period for period in (*(cell.period for cell in labels), *map(read_period, self.headed)) if period]
        words |= {"year"} if periods else set()
        words |= {"season"} if any(len(period.years) > 1 for period in periods) else set()
        words |= {"month"} if labels and words & {"january", "june", "july", "december"} else set()
        words |= {other for word in title if word.isalpha() for other in kindred(word)}
        words |= {*_initials(title)[:-2]}
        return _keys([*texts, *((word,) for word in words)])

    def _name_rows(self) -> None:
        labels = self.sheet.columns[0]
        counts = Counter(word for cell in labels for word in set(lowered(cell.text)))
        for cell in labels:
            for name in (
                *_spellings(cell.text, cell.period, bool(self.times)),
                lowered(row_label(self.sheet, cell.row)),
            ):
                self.rows[name].add(cell.row)
            for year in cell.period.years if cell.period else ():
                self.years[str(year)].add(cell.row)
        months = [(cell.period.spelled.lower().split(), cell.row) for cell in labels if cell.period]
        firsts = Counter(word for words, _ in months for word in words[:1])
        for words, row in months:  # "March" will do for "March 2024", unless there is another.
            if len(words) == 2 and firsts[words[0]] == 1:
                self.rows.setdefault((words[0],), {row})
        # A word that only one label has will do for it, as a surname does.
        for cell in () if self.times or self.sheet.dated else labels:
            for word in lowered(cell.text):
                if counts[word] == 1 and len(word) > 3 and word.isalpha() and word not in self.headed | KNOWN:
                    self.rows.setdefault((word,), {cell.row})
                if cell.text.lower() == word and word.isalpha():
                    self.rows.setdefault((word.removesuffix("s") if word.endswith("s") else f"{word}s",), {cell.row})

    def _name_series(self) -> None:
        headers = {column: self.sheet.header[column] for column in self.sheet.amounts}
        counts = Counter(key for name in headers.values() for key in set(map(key_of, lowered(name))))
        for column, name in headers.items():
            for spelling in _spellings(name, read_period(name), bool(self.series_times)):
                self.series[spelling].add(column)
            for word in lowered(name):
                if counts[key_of(word)] == 1 and is_word(word) and word not in KNOWN and word[0].isalpha():
                    for other in (word, key_of(word), *kindred(word)):
                        self.series.setdefault((other,), {column})


def _initials(words: Tokens) -> list[str]:
    """Those of the three words from each place."""
    return ["".join(word[0] for word in words[at : at + 3]) for at in range(len(words))]


def _keys(texts: list[Tokens]) -> set[str]:
    """Those of some texts' words, of the parts of compounds, and of what they imply."""
    words = {part for tokens in texts for token in tokens for part in (token, *re.split("[-/]", token)) if part}
    cues = {(stem(word),) for word in words} | {(stem(a), stem(b)) for tokens in texts for a, b in pairwise(tokens)}
    return {*map(key_of, words), *(word[:KEY_LETTERS] for cue in cues & IMPLIED.keys() for word in IMPLIED[cue])}


def _spellings(text: str, period: Period | None, timed: bool) -> Iterator[Tokens]:
    names = {text, *(() if period else _PARTS.split(text)[:1])}
    if period or timed:
        said = spelled_time(text, period).removeprefix("the ")
        names |= {said, said.replace(" of ", " "), said.replace("quarter", "fiscal quarter")}
        names |= {said.replace("fourth", word) for word in ("last", "final")}
    if period and not period.spelled.isdigit():
        first, last = period.years[0], period.years[-1]
        names |= {f"{first}/{last}", f"{first}/{last % 100:02}"} if first != last else set()
        names |= {re.sub(r"^(\w+) (\d{4})$", r"\1 of \2", period.spelled), re.sub(r"'\d\d$", str(first), text)}
    if not period and (ages := _RANGE.search(text)):
        names |= {f"{ages[1]}{between}{ages[2]}" for between in (" to ", " and ", "-", " - ")}
    for tokens in map(lowered, names):
        if any(map(is_word, tokens)):
            yield from next((same for same in (_AMERICA, _BRITAIN) if tokens in same), (tokens,))
