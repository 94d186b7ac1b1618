"""The words, slots and forms that a model has vectors for, and their extension by one chart's variables."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from zoo.captions.prose import tokenize
from zoo.captions.records import Record
from zoo.captions.support import is_numeral
from zoo.captions.variables import Kind, Piece, Variable

PAD, UNKNOWN, START, END, STOP = range(5)
_SPECIAL = ("<pad>", "<unknown>", "<start>", "<end>", ".")
_SHAPES = ("<year>", "<period>", "<number>", "<amount>", "<label>", "<entity>")


class SymbolCounter:
    """Counts in how many charts each symbol occurs."""

    def __init__(self) -> None:
        self.counts: dict[str, Counter[str]] = {name: Counter() for name in ("written", "read", "slots", "forms")}

    def add(self, records: Iterable[Record], pieces: Sequence[Piece]) -> None:
        """Count a chart's records, and its caption after substitution."""
        variables = [piece for piece in pieces if isinstance(piece, Variable)]
        self.counts["written"].update({piece for piece in pieces if isinstance(piece, str)})
        self.counts["read"].update({word for record in records for word in (*record.heading, *record.value)})
        self.counts["read"].update({variable.shape for variable in variables if variable.kind == Kind.FACT})
        self.counts["slots"].update({variable.slot for variable in variables})
        self.counts["forms"].update({variable.form for variable in variables})

    def vocabulary(self, min_count: int, size: int) -> dict[str, Any]:
        """Of each sort of symbol, the `size` commonest that occur in at least `min_count` charts."""
        ranked = {
            name: sorted((key for key in counts if counts[key] >= min_count), key=lambda key: (-counts[key], key))
            for name, counts in self.counts.items()
        }
        kept = {name: symbols[:size] for name, symbols in ranked.items()}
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
        # A word that is capitalised only to open a sentence also occurs in lower case, and a name does not.
        common = set(self.written)
        self.names = [n for n, word in enumerate(self.written) if word.lower() not in common and not is_numeral(word)]

    def input_id(self, word: str) -> int:
        """The id of a word in any case."""
        return self.words.get(word) or self.words.get(word.lower()) or UNKNOWN

    def output_id(self, word: str) -> int:
        """The id by which the decoder writes just this word, or UNKNOWN."""
        return number if END < (number := self.words.get(word, UNKNOWN)) < len(self.written) else UNKNOWN


class ExtendedLexicon:
    """The decoder's options on one chart, by number: the words that it writes, a blank, and the chart's variables."""

    def __init__(self, lexicon: Lexicon, variables: Sequence[Variable]) -> None:
        self.lexicon = lexicon
        self.named = {(variable.slot, variable.form): variable for variable in variables}
        distinct: dict[object, Variable] = {}
        for variable in variables:  # A row has several names, and needs its variables under only one.
            distinct.setdefault((variable.place, variable.tokens), variable)
        self.variables = list(distinct.values())
        self.first = len(lexicon.written) + 1
        self._options = {variable.tokens: n for n, variable in reversed(list(enumerate(self.variables, self.first)))}

    def option(self, text: str) -> int:
        """The one option by which a text is written: its earliest variable, or else its word, or else UNKNOWN."""
        return self._options.get(tokenize(text)) or self.lexicon.output_id(text)

    def piece(self, option: int) -> Piece:
        """What an option stands for."""
        return self.variables[option - self.first] if option >= self.first else self.lexicon.written[option]

    def shape(self, option: int) -> int:
        """The id of the word, or class of words, that an option is read as."""
        return self.lexicon.input_id(self.variables[option - self.first].shape) if option >= self.first else option
