"""The parser without the previous query."""

import pytest

from zoo.data import Conversation, Turn
from zoo.models import GrammarParser
from zoo.models.components.grammar_parser.plain import PlainParser
from zoo.serving.chat import Context
from zoo.sql.parsing import parse_sql

IN_OSLO = "SELECT name FROM customers WHERE city = 'Oslo'"


@pytest.mark.parametrize("cls", [GrammarParser, PlainParser])
def test_only_the_plain_parser_is_blind_to_the_previous_query(cls, shop):
    def conversation(first):
        return Conversation("x", shop, (Turn("Who is in Oslo?", first), Turn("Who?", "SELECT name FROM customers")))

    featurizer, blind = cls.from_preset("tiny").featurizer, cls is PlainParser
    featurizer.fit([conversation(IN_OSLO)])
    trained = [featurizer.encode(conversation(first))[1] for first in (IN_OSLO, "SELECT * FROM products")]
    assert (trained[0] == trained[1]) == blind
    # Six utterances are more than it reads, so the previous query's values would stand in for the first.
    said = ("Who is in Oslo?", *["And now?"] * 5)
    asked = [featurizer.read(Context(shop, said, own))[1] for own in (parse_sql(IN_OSLO, shop.schema), None)]
    assert (asked[0].words == asked[1].words, asked[0] == asked[1]) == (blind, blind)
