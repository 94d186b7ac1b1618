"""The options that a decoder has on one chart: the vocabulary's words, and then that chart's variables."""

from collections.abc import Sequence

from zoo.captions.prose import tokenize
from zoo.models.caption.transcharttext.lexicon import Lexicon
from zoo.models.caption.transcharttext.variables import Variable


class Choices:
    """Options by number. The one after the words is a blank, and stands for no variable."""

    def __init__(self, lexicon: Lexicon, variables: Sequence[Variable]) -> None:
        self.lexicon = lexicon
        self.named = {(each.slot, each.form): each for each in variables}
        distinct: dict[object, Variable] = {}
        for each in variables:  # A row has several names, and needs its variables under only one.
            distinct.setdefault((each.place, each.tokens), each)
        self.variables = list(distinct.values())
        self.first = len(lexicon.written) + 1
        self._options = {each.tokens: n for n, each in reversed(list(enumerate(self.variables, self.first)))}

    def option(self, text: str) -> int:
        """The one option by which a text is written: its earliest variable, or else its word, or else UNKNOWN."""
        return self._options.get(tokenize(text)) or self.lexicon.writing(text)

    def piece(self, option: int) -> Variable | str:
        """What an option stands for."""
        return self.variables[option - self.first] if option >= self.first else self.lexicon.written[option]

    def shape(self, option: int) -> int:
        """The id of the word, or class of words, that an option is read as."""
        return self.lexicon.reading(self.variables[option - self.first].shape) if option >= self.first else option
