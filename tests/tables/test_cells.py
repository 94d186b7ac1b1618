import random
from datetime import datetime, timedelta

import pytest

from zoo.text.dates import read_date
from zoo.text.numbers import read_number

NUMBERS = {
    "1,234": 1234,
    "12,34,567": 1234567,
    "1'234.50": 1234.5,
    "$5": 5,
    "-$5": -5,
    "$ (1,200.50)": -1200.5,
    "12 %": 12,
    "(300)": -300,
    "300-": -300,
    "\u22124": -4,
    "+.5": 0.5,
    "0": 0,
    "1e-05": 0.00001,
    "1.2E+05": 120000.0,
    "0.30000000000000004": 0.30000000000000004,
    "999999999999999": 999999999999999,
}
DATES = {
    "2024/3/5": "2024-03-05",
    "5.3.2024": "2024-03-05",
    "05-MAR-24": "2024-03-05",
    "5th of March, 1970": "1970-03-05",
    "Tuesday, March 5, 2024": "2024-03-05",
    "Sept. 5 69": "1969-09-05",
    "March 2024": "2024-03",
    "2024-03-05T14:05:09.25Z": "2024-03-05 14:05:09.25+00:00",
    "2024-03-05 14:05-0530": "2024-03-05 14:05:00-05:30",
    "5 Mar 2024 12:05 AM": "2024-03-05 00:05:00",
}


@pytest.mark.parametrize(("text", "number"), NUMBERS.items())
def test_a_number_is_read_as_people_write_it(text, number):
    assert repr(read_number(text)) == repr(number)


@pytest.mark.parametrize(
    "text", ["00123", "4111111111111111", "+4722334455", "12E3", "1,23", "0,123", "1.0e999", "3-1", "$", "$5%", "inf"]
)
def test_a_code_is_no_number(text):
    assert read_number(text) is None


def test_any_formatted_number_comes_back():
    rng = random.Random(0)
    for _ in range(500):
        number = round(rng.uniform(-1, 1) * 10 ** rng.randrange(12), 2)
        decimal, group = rng.choice([".,", ",.", ", ", ".'", (".", "")])
        digits = f"{abs(number):,.2f}".translate({ord("."): decimal, ord(","): group})
        text = rng.choice(["{}", "${}", "{} €", "{}%"]).format(digits)
        text = rng.choice(["-{}", "({})"]).format(text) if number < 0 else text
        assert read_number(text, decimal) == number, text


@pytest.mark.parametrize(("text", "iso"), DATES.items())
def test_a_date_becomes_iso(text, iso):
    assert read_date(text) == read_date(text, day_first=False) == iso


@pytest.mark.parametrize("text", ["2023-02-29", "1.2.10", "May", "3/4", "2024", "Room 2024", "2024-03-05 25:00"])
def test_what_is_no_date_is_left(text):
    assert read_date(text) is None


def test_any_formatted_time_comes_back():
    rng = random.Random(0)
    for _ in range(500):
        moment = datetime(1970, 1, 1) + timedelta(seconds=rng.randrange(3 * 10**9))
        day = rng.choice(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%y", "%d %B %Y", "%a, %b %d, %Y"])
        text = moment.strftime(day + rng.choice([" %H:%M:%S", " %I:%M:%S %p"]))
        assert read_date(text, day_first=not day.startswith("%m")) == str(moment), text
