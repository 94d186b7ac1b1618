import random

import pytest

from zoo.captions.prose import join_pieces, tokenize


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Portugal's exports (in U.S. dollars), 2019/20.", "Portugal 's exports ( in U.S. dollars ) , 2019/20 ."),
        ("It didn't reach 1,234.5, or 12%.", "It did n't reach 1,234.5 , or 12 % ."),
        (
            "A U.S.-based firm, Acme Inc. lost $5: -3.2 in Q3 '19?",
            "A U.S.-based firm , Acme Inc. lost $ 5 : -3.2 in Q3 '19 ?",
        ),
        ("L'Oreal sold e-books to those 65+ for £4.50.", "L'Oreal sold e-books to those 65+ for £4.50 ."),
    ],
)
def test_text_becomes_the_benchmarks_tokens_and_comes_back(text, tokens):
    assert tokenize(text) == tokenize(tokens) == tuple(tokens.split())
    assert join_pieces(tokens.split()) == text


@pytest.mark.parametrize(
    ("pieces", "text"),
    [
        (["sales", "rose", ".", "eBay", "led", ".", "net sales", "fell", "."], "Sales rose. eBay led. Net sales fell."),
        (["in", "the", "U.S.", "."], "In the U.S."),
        (["the", "``", "AT&T", "''", "brand", "-lrb-", "new", "-rrb-"], 'The "AT&T" brand (new)'),
        ([], ""),
    ],
)
def test_people_get_capitals_and_punctuation(pieces, text):
    assert join_pieces(pieces) == text


def test_no_character_is_lost_in_tokens():
    rng = random.Random(0)
    for _ in range(300):
        text = "".join(rng.choices("ab 19.,-'s/:%(é£+\t", k=25))
        assert "".join(tokenize(text)) == "".join(text.split())
