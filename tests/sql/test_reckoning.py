import duckdb
import pytest

from zoo.data import Database
from zoo.sql.dialects import translate
from zoo.sql.parsing import parse_sql
from zoo.sql.stored_numbers import doubts_about, runnable_sql

STORED = """
    CREATE TABLE t (name TEXT, score INT, age TEXT, pay TEXT, mass TEXT, gap INT, zip TEXT, day TEXT, at TEXT);
    INSERT INTO t VALUES
        ('Ann', 9, '9', '$1,200', '5 kg', NULL, '00123', '3/25/2021', '2024-03-01T23:30:00-08:00'),
        ('Bo', 'it''s late', '10', '$90.5', '12 kg', 4, '00099', '11/2/2019', '2024-03-02T01:00:00+01:00'),
        ('Cy', 10, '', '$300', '7 kg', 2, '00100', '1/30/2020', '2024-03-02T03:00:00+01:00');
"""


def answered(sql, database):
    query = parse_sql(sql, database.schema)
    rows = database.run(runnable_sql(query, database)).rows
    return rows, " ".join(doubts_about(query, database, any(None in row for row in rows)))


@pytest.mark.parametrize(
    ("sql", "rows"),
    [
        ("SELECT MAX(age), MIN(age), AVG(age) FROM t", [(10, 9, 9.5)]),
        ("SELECT SUM(pay), SUM(mass) FROM t", [(1590.5, 24)]),
        ("SELECT name FROM t WHERE age > '9'", [("Bo",)]),
        ("SELECT name FROM t WHERE pay BETWEEN 100 AND 2000", [("Ann",), ("Cy",)]),
        ("SELECT name, pay FROM t ORDER BY pay DESC LIMIT 1", [("Ann", "$1,200")]),
        ("SELECT name FROM t ORDER BY age LIMIT 1", [("Ann",)]),
        ("SELECT name FROM t ORDER BY gap LIMIT 1", [("Cy",)]),
        ("SELECT name FROM t WHERE pay = (SELECT MAX(pay) FROM t)", [("Ann",)]),
        ("SELECT name FROM t WHERE pay > (SELECT pay FROM t WHERE name = 'Cy')", [("Ann",)]),
        ("SELECT name FROM t WHERE pay = 1200", [("Ann",)]),
        ("SELECT pay * gap FROM t WHERE name = 'Cy'", [(600,)]),
        ("SELECT MIN(zip), MAX(name), COUNT(score) FROM t", [("00099", "Cy", 3)]),
    ],
)
def test_numbers_are_compared_as_numbers_however_they_are_stored(sql, rows, make_database):
    assert answered(sql, make_database(STORED)) == (rows, "")


@pytest.mark.parametrize(
    ("sql", "rows"),
    [
        ("SELECT MAX(score), AVG(score) FROM t", [(10, 9.5)]),
        ("SELECT name FROM t WHERE score > 9", [("Cy",)]),
        ("SELECT name FROM t ORDER BY score DESC LIMIT 1", [("Cy",)]),
    ],
)
def test_a_word_among_numbers_is_left_out_and_its_row_named(sql, rows, make_database):
    assert answered(sql, make_database(STORED)) == (
        rows,
        "It leaves out the rows where score has no number: name 'Bo' (\"it's late\").",
    )


@pytest.mark.parametrize(
    ("sql", "doubt"),
    [
        ("SELECT SUM(name) FROM t", "text such as 'Ann'"),
        ("SELECT MAX(day) FROM t", "written like '3/25/2021'"),
        ("SELECT name FROM t ORDER BY at", "several zones"),
    ],
)
def test_what_cannot_be_reckoned_with_is_doubted(sql, doubt, make_database):
    assert doubt in answered(sql, make_database(STORED))[1]


def column_of(cells, make_database, name="a"):
    return make_database(f"CREATE TABLE t ({name} TEXT); INSERT INTO t VALUES ('" + cells.replace("|", "'), ('") + "')")


@pytest.mark.parametrize(
    "cells",
    [
        "8GB|128GB",
        "-3°C|9°C|128°C",
        "CAD 9|CAD 128",
        "9 kr|128 kr",
        "Rs. 9|Rs. 128",
        "+9|+128",
        "9 km/h|128 km/h",
        "9m|128m",
    ],
)
def test_any_one_unit_is_stripped(cells, make_database):
    assert answered("SELECT MAX(a) FROM t", column_of(cells, make_database)) == ([(128,)], "")


@pytest.mark.parametrize(
    "cells",
    [
        "9|85|absent|ill|excused",
        "9:00 AM|1:00 PM",
        "59:30|1:02:10",
        "Jan-24|Mar-24",
        "Ł5|Ł12",
        "900k|85k",
        "1,5|10,25",
        "8 GB|1 TB|9 MB",
    ],
)
def test_an_order_that_may_not_be_that_of_the_numbers_is_doubted(cells, make_database):
    assert answered("SELECT MAX(a) FROM t", column_of(cells, make_database))[1]


def test_versions_are_not_quietly_taken_for_numbers(make_database):
    database = column_of("1.9|1.10", make_database, "version")
    assert "versions" in answered("SELECT MAX(version) FROM t", database)[1]
    assert answered("SELECT version FROM t WHERE version = '1.1'", database)[0] == []


def test_a_word_past_the_sampled_cells_is_left_out_too(make_database, monkeypatch):
    monkeypatch.setattr("zoo.sql.stored_numbers.SAMPLE_CELLS", 2)
    database = make_database("CREATE TABLE t (n TEXT); INSERT INTO t VALUES ('9'), ('10'), ('many')")
    assert answered("SELECT AVG(n) FROM t", database)[0] == [(9.5,)]


def test_what_a_file_left_open_is_doubted_only_where_it_matters(tmp_path):
    (tmp_path / "t.csv").write_text("name,score,v\nAnn,absent,1.1\nBo,5,1.10\nCy,6,1.2\n")
    database = Database.open(tmp_path / "t.csv")
    for sql in ("SELECT SUM(score) FROM t", "SELECT * FROM t", "SELECT name FROM t WHERE score = 'absent'"):
        assert "row 2 ('absent')" in answered(sql, database)[1]
    assert "would equal" in answered("SELECT MAX(v) FROM t", database)[1]
    assert answered("SELECT score FROM t WHERE v = '1.10'", database) == ([(5,)], "")


def test_another_engine_runs_the_same_query(make_database):
    script = "CREATE TABLE t (pay TEXT); INSERT INTO t VALUES ('$1,200'), ('n/a'), ('$90.5')"
    database = make_database(script)
    sql = runnable_sql(parse_sql("SELECT pay FROM t ORDER BY pay LIMIT 1", database.schema), database)
    assert duckdb.connect().execute(script).execute(translate(sql, database.schema, "duckdb")).fetchall() == [
        ("$90.5",)
    ]


def test_bytes_that_are_no_utf_8_leave_a_mark(make_database):
    database = make_database("CREATE TABLE t (name TEXT); INSERT INTO t VALUES (CAST(x'4a6f73e9' AS TEXT))")
    assert database.run("SELECT name FROM t").rows == [("Jos\ufffd",)]
