"""The words, slots and forms that a model has vectors for."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from zoo.captions.support import is_numeral
from zoo.models.caption.transcharttext.records import Record
from zoo.models.caption.transcharttext.variables import Variable

PAD, UNKNOWN, START, END, STOP = range(5)
_SPECIAL = ("<pad>", "<unknown>", "<start>", "<end>", ".")
_SHAPES = ("<year>", "<period>", "<number>", "<amount>", "<label>", "<entity>")


class Tally:
    """Counts in how many charts each symbol occurs."""

    def __init__(self) -> None:
        self.counts: dict[str, Counter[str]] = {name: Counter() for name in ("written", "read", "slots", "forms")}

    def add(self, records: Iterable[Record], pieces: Sequence[Variable | str]) -> None:
        """Count a chart's records, and its caption after substitution."""
        variables = [piece for piece in pieces if isinstance(piece, Variable)]
        self.counts["written"].update({piece for piece in pieces if isinstance(piece, str)})
        self.counts["read"].update({word for record in records for word in (*record.heading, *record.value)})
        self.counts["slots"].update({variable.slot for variable in variables})
        self.counts["forms"].update({variable.form for variable in variables})

    def vocabulary(self, least: int, most: int) -> dict[str, Any]:
        """Of each sort, the `most` commonest that occur in at `least` so many charts."""
        kept = {
            name: sorted((key for key in counts if counts[key] >= least), key=lambda key: (-counts[key], key))[:most]
            for name, counts in self.counts.items()
        }
        written = dict.fromkeys([*_SPECIAL, *kept["written"]])
        read = [word for word in dict.fromkeys([*_SHAPES, *kept["read"]]) if word not in written]
        return kept | {"written": list(written), "read": read}


class Lexicon:
    """Ids by symbol. The words that the decoder can write come first, and then those that are only read."""

    def __init__(self, vocabulary: dict[str, Any]) -> None:
        self.written: list[str] = vocabulary["written"]
        self.words = {word: number for number, word in enumerate([*self.written, *vocabulary["read"]])}
        self.slots, self.forms = ({key: n for n, key in enumerate(vocabulary[name], 1)} for name in ("slots", "forms"))
        self.numerals = [number for number, word in enumerate(self.written) if is_numeral(word)]
        # A word that only opens sentences has a twin in lower case.
        common = set(self.written)
        self.names = [n for n, word in enumerate(self.written) if word.lower() not in common and not is_numeral(word)]

    def reading(self, word: str) -> int:
        """The id of a word in any case."""
        return self.words.get(word) or self.words.get(word.lower()) or UNKNOWN

    def writing(self, word: str) -> int:
        """The id by which the decoder writes just this word, or UNKNOWN."""
        return number if END < (number := self.words.get(word, UNKNOWN)) < len(self.written) else UNKNOWN
