import random

import pytest

from zoo.programs.execution import literal_value
from zoo.text.mentions import read_cell, read_mentions


def literals(mentions):
    return [mention.literal for mention in mentions if mention.literal]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Sales were $1,200.50, up 12 % from €900.", ["1200.50", "12%", "900"]),
        ("a loss of $(300), or -$4 and \u22125 per cent", ["-300", "-4", "-5%"]),
        ("$ -195 ( 195 ) and 22% ( 22 % ) and -5 ( 5 ) % ( % )", ["-195", "22%", "-5%"]),
        ("from 2010-2012, by 10%-15%", ["2010", "2012", "10%", "15%"]),
        ("see note (3), at .5 or 1,2", ["3", ".5", "1", "2"]),
        ("\u20b912,34,567 and 1\u202f200\u202f000 over 2000m", ["1234567", "1200000", "2000"]),
        ("the company 2019s plan of 12/31/07", []),
    ],
)
def test_numbers_in_running_text(text, expected):
    assert literals(read_mentions(text)) == expected


def test_decimal_commas():
    assert literals(read_mentions("1.234,5 € is 12,5 %, or 7.", ",")) == ["1234.5", "12.5%", "7"]


@pytest.mark.parametrize(
    ("text", "literal"),
    [("(300)", "-300"), ("( $ 118.40 )", "-118.40"), ("1 234", "1234"), ("(2.5%)", "-2.5%"), ("12,34,567", "1234567")],
)
def test_a_cell_that_is_one_number(text, literal):
    assert literals(read_cell(text)) == [literal]


@pytest.mark.parametrize(
    ("text", "year"),
    [
        ("2019", 2019),
        ("december 312012", 2012),
        ("12/31/07", 2007),
        ("31.12.1999", 1999),
        ("2021-03-01", 2021),
        ("FY24", 2024),
        ("FY2024", 2024),
    ],
)
def test_years(text, year):
    assert read_mentions(text)[-1].year == year


@pytest.mark.parametrize("text", ["(300)*", "(300)m", "(300) bps", "(300)\u00b9"])
def test_a_note_after_a_negative_cell_leaves_it_negative(text):
    assert literals(read_cell(text)) == ["-300"]


@pytest.mark.parametrize("text", ["2023 \u00a3000", "2023 USD", "2023 %", "2023A", "2023Q4", "2023\u00b9"])
def test_a_header_with_a_unit_keeps_its_year(text):
    assert read_cell(text)[0].year == 2023


def test_a_footnote_mark_is_no_part_of_a_word():
    assert [mention.text for mention in read_cell("Revenue\u00b9")] == ["revenue", "\u00b9"]


@pytest.mark.parametrize("text", ["$2019", "2,019", "2019.5", "2019%", "1200"])
def test_an_amount_is_no_year(text):
    assert [mention.year for mention in read_mentions(text)] == [0]


@pytest.mark.parametrize("decimal", ".,")
def test_nothing_is_lost_and_every_literal_has_a_value(decimal):
    rng = random.Random(0)
    for _ in range(2000):
        text = "".join(rng.choices([*"0123456789,.()%$-/ e_a\u0663\u00b2", "2019", " ( ", " ) "], k=rng.randint(1, 12)))
        for mentions in (read_mentions(text, decimal), read_cell(text, decimal)):
            assert "".join(mention.text for mention in mentions).replace(" ", "") == text.replace(" ", "")
            assert all(literal_value(literal) is not None for literal in literals(mentions)), text
