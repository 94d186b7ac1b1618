import pytest

from zoo.sql.parsing import parse_sql
from zoo.sql.tree import Value, values
from zoo.sql.values import match_values, parse_number, suggestions, with_signs, with_whole_cells
from zoo.text.meaning import closest_cell
from zoo.text.words import split_words, stem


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
        ("waffle", ("Waffle Iron", "Bread Knife"), None),
        ("Trondhiem", ("Trondheim", "Oslo"), None),
        ("female", ("M", "F"), "F"),
        ("1", ("N", "Y"), "Y"),
        ("ada", ("Ada Berg", "Ada Moen"), None),
        ("A-12", ("A-13",), None),
        ("Paris", ("Oslo", "Perth"), None),
        ("Oslo", (), None),
        ("boxes", ("Box", "Bag"), "Box"),
        ("movies", ("Movie", "Book"), "Movie"),
        ("Mediteranian", ("Mediterranean", "Baltic"), None),
        ("Italian", ("Italy", "Norway"), "Italy"),
        ("inactive", ("active", "pending"), None),
        ("active", ("not active", "pending"), None),
        ("Austria", ("Australia",), None),
        ("Niger", ("Nigeria",), None),
        ("Jane", ("Jan",), None),
        ("Bob", ("A", "B"), None),
        ("lodz", ("Łódź",), "Łódź"),
        ("malmo", ("Malmö", "Malmø"), None),
        ("new  york", ("NewYork",), "NewYork"),
        ("in progress", ("in_progress",), "in_progress"),
        ("full time", ("Full-time",), "Full-time"),
        ("st louis", ("St. Louis",), "St. Louis"),
        ("usa", ("U.S.A.",), "U.S.A."),
        ("a12", ("A-12",), "A-12"),
        ("Oliver", ("Oliver!",), "Oliver!"),
        ("cities", ("City",), "City"),
        ("DVDs", ("DVD", "CD"), "DVD"),
        ("women", ("Male", "Female"), "Female"),
        ("true", ("no", "yes", ""), "yes"),
        ("Asian", ("Asia", "Europe"), "Asia"),
        ("French", ("France",), "France"),
        ("Nigerian", ("Niger", "Nigeria"), "Nigeria"),
        ("male", ("S", "M", "L"), None),
        ("F", ("0", "1"), None),
        ("no", ("F",), None),
    ],
)
def test_the_closest_cell(text, cells, cell):
    assert closest_cell(text, cells) == cell


OTHERS = """O-|O+, O|O+, AB-|AB, C++|C, C#|C, .NET|NET, -5|5, 1-2|12, 1 2|12, 1.5|15, <5|5, A/B|AB, Iceland|Ireland,
Grade A|Grade B, Class I|Class II, Vitamin C|Vitamin D, Virginia|West Virginia, paid|Partially paid, Maria|Mario,
Sudan|South Sudan, South Sudan|Sudan, Nigerian|Niger, Julian|Julia, Marie|Mary, Ann Alee|Anna Lee, https|HTTP, AWS|AW,
iPhone 5s|iPhone 5, AIDS|Aid, As|A, Jones|Jon, мой|мои, かき|かぎ"""


@pytest.mark.parametrize("pair", OTHERS.split(","))
def test_a_value_is_never_taken_for_another(pair):
    text, cell = pair.strip().split("|")
    assert closest_cell(text, (cell, "zzz")) is None


DAYS = """CREATE TABLE t (name TEXT, sky TEXT, paid TEXT, weight INT);
    INSERT INTO t VALUES ('Bill', 'sun', 'no', 1), ('Ton', 'Fog', 'yes', 2), ('Ann', 'Part', 'no', 3)"""


@pytest.mark.parametrize(
    ("column", "typed", "meant"),
    [
        ("sky", "sunny", "sun"),
        ("sky", "foggy", "Fog"),
        ("sky", "party", "party"),
        ("name", "billy", "billy"),
        ("paid", "not", "no"),
        ("weight", "30kg", 30),
        ("weight", "a million", 10**6),
        ("weight", "5m", "5m"),
        ("sky", "30kg", "30kg"),
    ],
)
def test_an_adjective_finds_its_kind_and_an_amount_loses_its_unit(column, typed, meant, make_database):
    database = make_database(DAYS)
    query = match_values(parse_sql(f"SELECT * FROM t WHERE {column} = '{typed}'", database.schema), database)
    assert query.where[0][0].operands[0].value == meant


PEOPLE = """CREATE TABLE t (first_name TEXT, land TEXT, blood TEXT);
    INSERT INTO t VALUES ('William', 'Ireland', 'O+'), ('Ann', 'South Sudan', 'O'), ('Bo', 'Norway', 'A+')"""


@pytest.mark.parametrize(
    ("condition", "similar"),
    [
        ("land = 'Iceland'", ["Ireland"]),
        ("land = 'sudan'", ["South Sudan"]),
        ("first_name = 'Williams'", ["William"]),
        ("land = 'Peru'", []),
        ("land = 'Norway'", []),
    ],
)
def test_a_like_cell_is_suggested_and_stays_out_of_the_query(condition, similar, make_database):
    database = make_database(PEOPLE)
    query = parse_sql(f"SELECT * FROM t WHERE {condition}", database.schema)
    assert (match_values(query, database), suggestions(query, database)) == (query, similar)


@pytest.mark.parametrize(
    ("said", "copied", "whole"),
    [
        ("Who has blood type O-?", "O", "O-"),
        ("Who knows C++ well?", "C", "C++"),
        ("Who knows C++?", "C+", "C++"),
        ("Who knows C#", "%C%", "%C#%"),
        ("Who knows .NET?", "NET", ".NET"),
        ("Who knows C or C++?", "C", "C"),
        ("List the Oslo-based ones.", "Oslo", "Oslo"),
        ("Only Oslo--no others.", "Oslo", "Oslo"),
    ],
)
def test_a_copied_value_keeps_its_signs(said, copied, whole, make_database):
    query = parse_sql(f"SELECT * FROM t WHERE blood = '{copied}'", make_database(PEOPLE).schema)
    assert values(with_signs(query, said)) == [Value(whole)]


@pytest.mark.parametrize(
    ("column", "typed", "found"),
    [("name", "Lucas", "Lucas"), ("customer", "lucas", "lucas"), ("name", "apples", "Apple")],
)
def test_a_name_is_no_plural(column, typed, found, make_database):
    database = make_database(f"CREATE TABLE t ({column} TEXT); INSERT INTO t VALUES ('Luca'), ('Apple')")
    query = match_values(parse_sql(f"SELECT * FROM t WHERE {column} = '{typed}'", database.schema), database)
    assert values(query)[0].value == found


@pytest.mark.parametrize(
    ("said", "whole"),
    [
        ("Who lives in west virginia?", "west virginia"),
        ("Who lives in Virginia?", "Virginia"),
        ("Who lives in Virginia or West Virginia?", "Virginia"),
        ("Who lives in Northwest Virginia?", "Virginia"),
    ],
)
def test_a_part_of_a_typed_cell_stands_for_the_whole(said, whole, make_database):
    database = make_database("CREATE TABLE t (state TEXT); INSERT INTO t VALUES ('Virginia'), ('West Virginia')")
    query = parse_sql("SELECT * FROM t WHERE state = 'Virginia'", database.schema)
    assert values(with_whole_cells(query, database, said)) == [Value(whole)]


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
