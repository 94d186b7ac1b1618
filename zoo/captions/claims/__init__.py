"""The claim checker: which sentences of a caption follow from the table and the title, and why the others do not.

It reads a sentence by rule. What it cannot tie to the chart fails, so it rejects some sentences that are true.
"""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from zoo.captions.claims import vocabulary as words
from zoo.captions.claims.binding import Place, Sentence, Topic
from zoo.captions.claims.changes import Pair, compared_cells
from zoo.captions.claims.garbling import garbled
from zoo.captions.claims.names import Names
from zoo.captions.claims.reading import Item, read_items
from zoo.captions.claims.testing import tested
from zoo.captions.periods import MONTHS, ORDINALS
from zoo.captions.prose import STOPS, Tokens
from zoo.captions.sheet import Sheet

MOST_TOKENS = 120
MOST_OWN_WORDS = 3

_CHARTS = frozenset(("chart", "graph", "table", "statistic"))


@dataclass(frozen=True)
class Verdict:
    """A sentence, and the reasons for which it is not supported. It is supported if there are none.

    One that `introduces` the chart says what it shows, and claims nothing about its figures.
    `unstated` are its words, in lower case, that fail because the chart lacks them.
    """

    tokens: Tokens
    faults: tuple[str, ...]
    introduces: bool = False
    unstated: frozenset[str] = frozenset()


class _Said(NamedTuple):
    """What the supported sentences so far leave to the next."""

    topic: Topic = Topic()
    cells: frozenset[Place] = frozenset()
    introduced: bool = False
    sentences: frozenset[Tokens] = frozenset()
    changes: frozenset[tuple[str, Pair | None]] = frozenset()
    """Each with the cells that it compares."""


def sentences_of(tokens: Sequence[str]) -> Iterator[Tokens]:
    """Each with its full stop. One inside quotation marks ends nothing."""
    start, quoted = 0, False
    for end, token in enumerate(tokens, 1):
        quoted ^= token in ("\u201c", "\u201d") and (quoted or "\u201d" in tokens[end:])
        inside = token != "." and end < len(tokens) and not tokens[end][0].isupper()  # As in "Yahoo! had".
        if (token in STOPS and not quoted and not inside) or end == len(tokens):
            yield tuple(tokens[start:end])
            start = end


def _is_about_the_chart(items: list[Item]) -> bool:
    """Whether it opens as "The chart gives" does."""
    return len(items) > 2 and items[1].text in _CHARTS and items[2].text in words.SHOWING


class Checker:
    """The captions of one chart.

    A sentence may have a few common words that the chart lacks, as any paraphrase has. `usual` limits those to some
    that are known to suit such a chart, for a writer whose choice of words cannot be trusted.
    """

    def __init__(self, sheet: Sheet, usual: Container[str] | None = None) -> None:
        self.names = Names(sheet)
        self._usual = usual
        self._judged = lru_cache(maxsize=256)(self._judge)

    def __call__(self, tokens: Sequence[str]) -> list[Verdict]:
        """A verdict on each sentence, read after those before it that are supported."""
        said, verdicts = _Said(), []
        for sentence in sentences_of(tokens):
            verdict, after = self._judged(sentence, said)
            said = said if verdict.faults else after
            verdicts.append(verdict)
        return verdicts

    def _judge(self, tokens: Tokens, said: _Said) -> tuple[Verdict, _Said]:
        if len(tokens) > MOST_TOKENS:
            return Verdict(tokens, ("it is too long to check",)), said
        items = read_items(tokens, self.names)
        found = tested(sentence := Sentence(items, self.names, said.topic))
        unstated = list(self._unstated(items, tokens))
        faults = [
            *found.faults,
            *(f'the chart does not say "{word}"' for word in unstated),
            *garbled(items, self.names),
        ]
        cells = frozenset(found.cells)
        shows = not words.SHOWING.isdisjoint(item.text for item in items)
        if not (found.claims or shows):
            faults.append("it says nothing that the chart shows")
        elif (
            shows
            and (not cells or _is_about_the_chart(items))
            and (left_out := self.names.left_out(tuple(map(str.lower, tokens))))
        ):
            faults.append(f'it leaves "{left_out[0]}" out of the subject')
        changes = {(item.text, compared_cells(sentence, item)) for item in sentence.changes}
        same_values = cells and found.claims == len(found.cells) and cells <= said.cells
        same_changes = changes and not cells and changes <= said.changes
        if tokens in said.sentences or same_values or same_changes or (said.introduced and not found.claims):
            faults.append("it repeats what has been said")
        introduced = said.introduced or not found.claims
        after = _Said(found.topic, said.cells | cells, introduced, said.sentences | {tokens}, said.changes | changes)
        return Verdict(tokens, tuple(dict.fromkeys(faults)), not found.claims, frozenset(unstated)), after

    def _unstated(self, items: list[Item], tokens: Tokens) -> Iterator[str]:
        """A place, a scope, a source or a definition shows as words that the chart does not have."""
        names, named = self.names, {token.lower() for token in tokens if not token.islower()}
        allowed = {*ORDINALS, *(words.FORECASTS if names.forecast else ())}
        allowed |= words.LOSING if any(item.kind == "amount" for item in items) else set()
        said = dict.fromkeys(item.text for item in items if item.kind == "word" and not item.titled)
        own = [word for word in said if word not in allowed and word not in names.headed and not names.states(word)]
        for word in own:
            common = word.replace("-", "").isalpha() and word not in named and word.capitalize() not in MONTHS
            usual = self._usual is None or word in self._usual
            if not (common and usual) or word in words.TELLING | words.FORECASTS or len(own) > MOST_OWN_WORDS:
                yield word
