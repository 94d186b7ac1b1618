import random
from decimal import Decimal

import pytest

from zoo.captions.amounts import amount_wordings, stated_unit
from zoo.captions.citing import Citations
from zoo.captions.periods import read_period, read_periods
from zoo.captions.prose import tokenize
from zoo.captions.sheet import Sheet
from zoo.captions.support import Support

SALES = Sheet(
    "Top 5 boat sales",
    ("Year", "Sales in thousands", "Share"),
    (("2020*", "1,352.46", "13.2%"), ("'19", "47.5", "13.2%"), ("2018", "-", "8%")),
)


@pytest.mark.parametrize(
    ("text", "years", "spelled"),
    [
        ("'98", (1998,), "1998"),
        ("FY 2019", (2019,), "2019"),
        ("2018/19", (2018, 2019), ""),
        ("99/00", (1999, 2000), ""),
        ("Q3 '19", (2019,), "third quarter of 2019"),
        ("2019 S1", (2019,), "first half of 2019"),
        ("Jul 19", (2019,), "July 2019"),
        ("Q4'16", (2016,), "fourth quarter of 2016"),
        ("Q1 2018/19", (2018,), "first quarter of 2018/19"),
        ("2018\u201319", (2018, 2019), ""),
        ("Spring 2008", (2008,), "spring 2008"),
        ("2024-03-05", (2024,), "March 5, 2024"),
    ],
)
def test_periods(text, years, spelled):
    assert (read_period(text).years, read_period(text).spelled) == (years, spelled)


@pytest.mark.parametrize(
    "column", [["18-19", "20-21"], ["12", "13"], ["Jan 15", "Jan 16"], ["3/4/2020"], ["Oslo", "1999"]]
)
def test_what_is_no_column_of_periods(column):
    assert read_periods(column) == [None] * len(column)


@pytest.mark.parametrize(
    ("header", "unit"),
    [
        ("Revenue in million U.S. dollars", "million"),
        ("Sales ($m)", "million"),
        ("Visitors in 1,000s", "thousand"),
        ("Growth (%)", "percent"),
        ("Deaths per million", ""),
        ("Cases per 1 million people", ""),
        ("Rate per hundred thousand", ""),
        ("Sales (£000)", "thousand"),
        ("Height in m", ""),
    ],
)
def test_units(header, unit):
    assert stated_unit(header) == unit


def test_an_amounts_wordings():
    assert list(amount_wordings(Decimal("1352.46"), "million").values()) == [
        *("1,352.46", "1352.46", "1,352.5", "1,352", "1,400", "1.35 billion", "1.4 billion")
    ]
    assert list(amount_wordings(Decimal("8.0"), "percent").values()) == ["8", "eight"]
    assert amount_wordings(Decimal("0.37"), "million")["full"] == "370,000"


def test_a_missing_cell_is_no_minimum_but_none_is_a_label():
    assert [cell.text for cell in SALES.ranked(1)] == ["1,352.46", "47.5"]
    assert Sheet("", ("Answer", "Count"), (("None", "none"),)).rows[0][0].wordings["written"] == "None"


@pytest.mark.parametrize(
    ("caption", "unsupported"),
    [
        ("In 2019 and 2020, 1,352.46, 1352, 1,350 or 47.5 thousand.", ()),
        ("It was 1.35 million, 47,500, or eight percent, in three years for the top five.", ()),
        ("In 2017 it was 1,353 and then 13.3, and 13.3 again.", ("2017", "1,353", "13.3")),
        ("It was 47.5 million, or 1.35 billion, out of a billion.", ("47.5 million", "1.35 billion", "billion")),
        ("It grew by 47.5 percent, or 13.2%.", ("47.5 percent",)),
        ("Twelve were sold in March of 2021/22, -8 in one day.", ("Twelve", "March", "2021/22", "-8")),
    ],
)
def test_unsupported_numbers_are_listed(caption, unsupported):
    assert Support(SALES).unsupported(tokenize(caption)) == unsupported


def test_every_wording_of_a_cell_is_supported_and_cites_it():
    rng = random.Random(0)
    for _ in range(300):
        value = f"{rng.choice('  -')}{Decimal(rng.randrange(10 ** rng.randint(1, 12))).scaleb(-rng.randint(0, 4)):f}"
        sheet = Sheet("", ("Name", rng.choice(["Count", "Sum in millions", "Thousands"])), (("Ada", value.strip()),))
        for text in sheet.rows[0][1].wordings.values():
            assert Support(sheet).unsupported(tokenize(text)) == ()
            assert Citations(sheet)(tokenize(text)) == [sheet.rows[0][1]]


@pytest.mark.parametrize(
    ("caption", "cells"),
    [
        ("In 2019 the share was 13.2 percent.", [(1, 0), (1, 2)]),
        ("From 2018 on. It was 13.2 percent in 2020, on 1.35 million.", [(2, 0), (0, 2), (0, 0), (0, 1)]),
        ("It was 47.5 billion.", []),
    ],
)
def test_of_equal_cells_the_one_in_the_named_row_is_cited(caption, cells):
    assert [(cell.row, cell.column) for cell in Citations(SALES)(tokenize(caption))] == cells


def test_a_number_of_the_title_and_a_word_like_a_name_cite_nothing():
    sheet = Sheet("Top 5 markets", ("Country", "Shops"), (("US", "5"), ("Peru", "3")))
    assert Citations(sheet)(tokenize("The top 5 markets matter to us.")) == []


@pytest.mark.parametrize("column", [["2011-11", "2011-12"], ["2011-11-01", "2011-12-01"]])
def test_a_column_of_months(column):
    assert [period.spelled for period in read_periods(column)] == ["November 2011", "December 2011"]


@pytest.mark.parametrize(
    ("title", "unit"), [("Sales in Peru (in millions)", "million"), ("Price in Peru of milk with 3.5% fat", "")]
)
def test_a_title_may_state_the_unit(title, unit):
    assert Sheet(title, ("Year", "Value"), (("2020", "5"),)).rows[0][1].unit == unit


def test_labels_come_first_and_a_total_has_no_rank():
    sheet = Sheet("", ("Sales", "Town"), (("$900K", "Oslo"), ("$1.2M", "Lima"), ("$9M", "Other")))
    assert (sheet.sources, sheet.amounts) == ([1, 0], [1])
    assert [cell.wordings["written"] for cell in sheet.ranked(1)] == ["1,200,000", "900,000"]
