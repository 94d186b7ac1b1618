"""The plain parser, which knows a conversation by its utterances alone. It stands in for RAT-SQL."""

from dataclasses import replace

from zoo.models.components.grammar_parser.features import TurnFeatures
from zoo.models.components.grammar_parser.featurizer import ParserFeaturizer
from zoo.models.components.grammar_parser.model import GrammarParser
from zoo.serving.chat import Context
from zoo.sql.grammar.actions import ActionSpace


class PlainFeaturizer(ParserFeaturizer):
    """The parser's features, with no trace of the previous query."""

    def read(self, context: Context) -> tuple[ActionSpace, TurnFeatures]:
        """The input of one turn, as if no earlier one had been answered."""
        return super().read(replace(context, previous=None))


class PlainParser(GrammarParser):
    """The grammar parser without the previous query, in training and in prediction."""

    featurizer_class = PlainFeaturizer
