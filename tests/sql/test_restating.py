import pytest

from zoo.data import Database
from zoo.sql.parsing import parse_sql
from zoo.sql.printing import to_sql
from zoo.sql.stored_units import restate
from zoo.sql.values import match_values

SALES = """
    CREATE TABLE t (n INT, day TEXT, at DATETIME, month TEXT, season TEXT, margin REAL, rate REAL, mail TEXT);
    INSERT INTO t VALUES
        (1, '2023-12-31', '2023-12-31T23:30:00', '2023-12', '2011-12', 0.12, 12, 'a_b'),
        (2, '2024-02-29', '2024-02-29T10:00:00', '2024-02', '2012-13', 0.3, 0.5, 'axb'),
        (3, '2024-12-31', '2024-12-31T23:59:00', '2024-12', '2012', 0.05, 30, '5%!b');
"""


@pytest.mark.parametrize(
    ("condition", "rows"),
    [
        *((f"{column} = 2024", [2, 3]) for column in ("day", "at", "month")),
        *((f"{column} > '2023'", [2, 3]) for column in ("day", "at", "month")),
        *((f"{column} = 'February 2024'", [2]) for column in ("day", "at", "month")),
        *((f"{column} = 'december'", [1, 3]) for column in ("day", "at", "month")),
        ("day <= 2023", [1]),
        ("day < 2024", [1]),
        ("at != 2024", [1]),
        ("at BETWEEN 2023 AND 2024", [1, 2, 3]),
        ("at = '29 Feb 2024'", [2]),
        ("day = '2024-02-29'", [2]),
        ("season = '2012'", [3]),
        ("margin > 20", [2]),
        ("rate > 20", [3]),
        ("margin < 1", [1, 2, 3]),
        ("mail LIKE '%a_b%'", [1]),
        ("mail LIKE '5%!%'", [3]),
    ],
)
def test_a_condition_finds_the_rows_that_were_meant(condition, rows, make_database):
    database = make_database(SALES)
    query = match_values(parse_sql(f"SELECT n FROM t WHERE {condition}", database.schema), database)
    assert database.run(to_sql(restate(query, database, "over 20%"), database.schema)).rows == [(n,) for n in rows]


@pytest.mark.parametrize(
    ("said", "condition", "expected"),
    [
        ("after June 1, 2024", "day > 2024", "day > '2024-06-01'"),
        ("in February 2024", "day = 2024", "day BETWEEN '2024-02-01' AND '2024-02-29'"),
        ("in February 2024", "day = 'February'", "day BETWEEN '2024-02-01' AND '2024-02-29'"),
        ("from March 2024 to May 2024", "day BETWEEN 2024 AND 2024", "day BETWEEN '2024-03-01' AND '2024-05-31'"),
        ("from January to March 2024", "day >= 2024", "day >= '2024-01-01'"),
        ("in May 2024, or in all of 2024", "day < 2024", "day < '2024-01-01'"),
    ],
)
def test_a_part_of_a_typed_date_stands_for_the_whole(said, condition, expected, make_database):
    database = make_database(SALES)
    query = parse_sql(f"SELECT n FROM t WHERE {condition}", database.schema)
    assert to_sql(restate(query, database, said), database.schema) == f"SELECT n FROM t WHERE {expected}"


def test_small_percentages_stay_percentages_and_a_quotient_keeps_its_fraction(tmp_path):
    (tmp_path / "t.csv").write_text("rate,pay,hours\n0.8%,5,2\n0.2%,1,1\n")
    database = Database.open(tmp_path / "t.csv")
    query = restate(parse_sql("SELECT pay / hours FROM t WHERE rate > 0.5", database.schema), database, "over 0.5%")
    assert database.run(sql := to_sql(query, database.schema)).rows == [(2.5,)]
    assert parse_sql(sql, database.schema) == query


@pytest.mark.parametrize(("percentage", "rows"), [(20, [(0.5,), (1.25,)]), (1, [(1.25,)])])
@pytest.mark.parametrize("kind", ["REAL", "TEXT"])
def test_fractions_may_be_over_one(percentage, rows, kind, make_database):
    database = make_database(f"CREATE TABLE t (growth {kind}); INSERT INTO t VALUES (0.12), (0.5), (1.25)")
    query = parse_sql(f"SELECT growth FROM t WHERE growth > {percentage}", database.schema)
    found = database.run(to_sql(restate(query, database, f"over {percentage}%"), database.schema)).rows
    assert [(float(cell),) for (cell,) in found] == rows


@pytest.mark.parametrize(("said", "copied"), [("1.5 million", "1.5"), ("$1.5M", "1"), ("$1.5M", "'$1.5M'")])
@pytest.mark.parametrize(("column", "meant"), [("whole", "1500000"), ("millions", "1.5")])
def test_a_typed_scale_is_put_in_the_columns_terms(said, copied, column, meant, make_database):
    database = make_database(
        "CREATE TABLE t (whole INT, millions REAL); INSERT INTO t VALUES (900000, 0.9), (3000000, 3)"
    )
    query = restate(
        parse_sql(f"SELECT whole FROM t WHERE {column} > {copied}", database.schema), database, f"over {said}"
    )
    assert to_sql(query, database.schema).endswith(f"{column} > {meant}")
