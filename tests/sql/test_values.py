import pytest

from zoo.sql.parsing import parse_sql
from zoo.sql.tree import Value, values
from zoo.sql.values import closest_cell, match_values, parse_number
from zoo.sql.words import split_words, stem


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("1,200", 1200),
        ("-3.5", -3.5),
        ("$40", 40),
        ("Three", 3),
        ("forty", 40),
        ("2nd", 2),
        ("1.1 million", 1_100_000),
        ("50k", 50_000),
        ("1,20", None),
        ("nan", None),
        ("bank", None),
        ("-", None),
        ("2024-01-05", None),
        ("9" * 400, None),
    ],
)
def test_numbers_as_people_type_them(text, number):
    assert parse_number(text) == number


@pytest.mark.parametrize(
    ("text", "cells", "cell"),
    [
        ("oslo", ("OSLO", "oslo"), "oslo"),
        ("oslo", ("Bergen", "Oslo "), "Oslo "),
        ("malmo", ("Malmö", "Lund"), "Malmö"),
        ("cats", ("cat food", "cat"), "cat"),
        ("waffle", ("Waffle Iron", "Bread Knife"), "Waffle Iron"),
        ("Trondhiem", ("Trondheim", "Oslo"), "Trondheim"),
        ("female", ("M", "F"), "F"),
        ("1", ("N", "Y"), "Y"),
        ("ada", ("Ada Berg", "Ada Moen"), None),
        ("A-12", ("A-13",), None),
        ("Paris", ("Oslo", "Perth"), None),
        ("Oslo", (), None),
        ("boxes", ("Box", "Bag"), "Box"),
        ("movies", ("Movie", "Book"), "Movie"),
        ("Mediteranian", ("Mediterranean", "Baltic"), "Mediterranean"),
        ("Italian", ("Italy", "Norway"), "Italy"),
        ("inactive", ("active", "pending"), None),
        ("active", ("not active", "pending"), None),
        ("Austria", ("Australia",), None),
        ("Niger", ("Nigeria",), None),
        ("Jane", ("Jan",), None),
        ("Bob", ("A", "B"), None),
    ],
)
def test_the_closest_cell(text, cells, cell):
    assert closest_cell(text, cells) == cell


def test_matching_keeps_both_spellings_and_leaves_numbers_and_patterns(shop):
    sql = (
        "SELECT id FROM orders WHERE year = 2021 AND status LIKE 'SHIP%' "
        "AND customer_id IN (SELECT id FROM customers WHERE city = 'oslo')"
    )
    matched = match_values(parse_sql(sql, shop.schema), shop)
    assert values(matched) == [Value(2021), Value("SHIP%"), Value("Oslo", typed="oslo")]


def test_a_cell_past_those_kept_in_memory_is_still_found(make_database, monkeypatch):
    monkeypatch.setattr("zoo.sql.database.MAX_CELLS", 2)
    database = make_database("CREATE TABLE t (a TEXT); INSERT INTO t VALUES ('Marta'), ('Olav'), ('Martha')")
    query = parse_sql("SELECT a FROM t WHERE a = 'martha'", database.schema)
    assert values(match_values(query, database)) == [Value("Martha", typed="martha")]


def test_words_keep_their_offsets():
    text = "\ufeffOver 1,200.5 in O'Hare?"
    words = split_words(text)
    assert [word.text for word in words] == ["Over", "1,200.5", "in", "O", "'", "Hare", "?"]
    assert all(text[word.start : word.end] == word.text for word in words)


@pytest.mark.parametrize(
    ("one", "other"), [("city", "Cities"), ("address", "addresses"), ("name", "named"), ("id", "ids"), ("age", "ages")]
)
def test_forms_of_a_word_share_a_stem(one, other):
    assert stem(one) == stem(other)


@pytest.mark.parametrize(
    ("comparison", "matched"),
    [
        ("iso = '4 March 2024'", "2024-03-04"),
        ("iso > 'Jan 5, 2020'", "2020-01-05"),
        ("iso = '03/04/2024'", "2024-03-04"),
        ("iso > '05/06/2024'", "05/06/2024"),
        ("own > '4 March 2024'", "4 March 2024"),
    ],
)
def test_a_date_is_spelled_as_a_column_of_iso_dates_spells_it(comparison, matched, make_database):
    database = make_database("CREATE TABLE t (iso DATE, own DATE); INSERT INTO t VALUES ('2024-03-04', '4 Mar 2024')")
    query = match_values(parse_sql(f"SELECT * FROM t WHERE {comparison}", database.schema), database)
    assert query.where[0][0].operands[0].value == matched
