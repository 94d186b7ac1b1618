"""Parsing SQL into trees and printing it again."""

import random
from contextlib import suppress

import pytest

from zoo.errors import QueryError
from zoo.metrics.sql.spider import exact_match
from zoo.sql.parsing import parse_sql
from zoo.sql.printing import to_spider_sql, to_sql
from zoo.sql.tree import ColumnRef, Comparison, Item, Query, Source, Value, values

QUERIES = [
    "SELECT DISTINCT city FROM customers WHERE age != 30 AND city = 'Oslo' OR age BETWEEN 20 AND 25",
    "SELECT city, COUNT(*) FROM customers GROUP BY city HAVING AVG(age) > 30.5 ORDER BY COUNT(*) DESC LIMIT 2",
    "SELECT c.name FROM customers AS c JOIN orders AS o ON o.customer_id = c.id WHERE o.year = 2024",
    "SELECT name FROM customers WHERE id NOT IN (SELECT customer_id FROM orders) AND name NOT LIKE 'E%'",
    "SELECT id FROM customers EXCEPT SELECT customer_id FROM orders UNION SELECT id FROM products",
    "SELECT COUNT(*) FROM (SELECT city FROM customers GROUP BY city)",
    "SELECT SUM(price * stock), COUNT(DISTINCT category) FROM products WHERE price > -1",
    "SELECT b.name FROM customers AS a JOIN customers AS b ON a.city = b.city WHERE a.name = 'Jonas Lie'",
]


@pytest.mark.parametrize("sql", QUERIES)
def test_both_printers_keep_the_meaning(sql, shop):
    query = parse_sql(sql, shop.schema)
    for printed in (to_sql(query, shop.schema), to_spider_sql(query, shop.schema)):
        assert parse_sql(printed, shop.schema) == query
        assert shop.run(printed).rows == shop.run(sql).rows
    assert exact_match(sql, to_spider_sql(query, shop.schema), shop.schema)


def test_names_resolve_to_ids_in_any_letter_case(shop):
    assert parse_sql('select NAME from Customers where City = "Oslo";', shop.schema) == Query(
        (Item(ColumnRef(1)),), (Source(0),), where=((Comparison(Item(ColumnRef(2)), "=", (Value("Oslo"),)),),)
    )


def test_a_double_quoted_name_of_a_column_is_that_column(shop):
    query = parse_sql('SELECT name FROM customers WHERE name = "city"', shop.schema)
    assert query.where[0][0].operands == (ColumnRef(2),)


def test_an_alias_hides_a_column_only_in_order_by(shop):
    query = parse_sql("SELECT age AS id FROM customers WHERE id = 1 ORDER BY id", shop.schema)
    assert to_sql(query, shop.schema) == "SELECT age FROM customers WHERE id = 1 ORDER BY age"


def test_spaced_operators_are_closed_up_outside_strings(shop):
    query = parse_sql("SELECT name FROM customers WHERE age > = 3 AND name ! = 'a > = b'", shop.schema)
    assert [each.operator for each in query.where[0]] == [">=", "!="]
    assert values(query) == [Value(3), Value("a > = b")]


def test_brackets_in_a_condition_are_multiplied_out(shop):
    sql = "SELECT name FROM customers WHERE age > 40 AND (city = 'Oslo' OR city = 'Bergen')"
    printed = to_sql(parse_sql(sql, shop.schema), shop.schema)
    assert printed.endswith("age > 40 AND city = 'Oslo' OR age > 40 AND city = 'Bergen'")


@pytest.mark.parametrize(
    "sql",
    [
        "",
        "hello world",
        "SELECT 1",
        "SELECT 'open",
        "DROP TABLE orders",
        "SELECT typo FROM orders",
        "SELECT id FROM nowhere",
        "SELECT id FROM orders; SELECT id FROM orders",
        "SELECT id FROM orders LIMIT 1 OFFSET 2",
        "SELECT id FROM orders UNION ALL SELECT id FROM orders",
        "SELECT id FROM orders EXCEPT (SELECT id FROM products EXCEPT SELECT id FROM customers)",
        "SELECT c.id FROM customers AS c FULL JOIN orders AS o ON c.id = o.customer_id",
        "SELECT c.* FROM customers AS c JOIN orders AS o ON c.id = o.customer_id",
        "SELECT MAX(id, year) FROM orders",
        "SELECT id FROM orders WHERE year > 1e999",
        "SELECT id FROM orders WHERE year > 71.1e",
        "SELECT id FROM orders WHERE year IN (-1e, 2)",
        "SELECT id FROM orders WHERE " + "(" * 500 + "id = 1" + ")" * 500,
    ],
    ids=lambda sql: sql[:60],
)
def test_what_the_tree_cannot_hold_is_refused(sql, shop):
    with pytest.raises(QueryError):
        parse_sql(sql, shop.schema)


@pytest.mark.parametrize("name", ["order", "first name", 'say "hi"', "18_49", "true", "current_date", "år", "value"])
def test_odd_names_and_values_stay_names_and_values(name, make_database):
    quoted = '"' + name.replace('"', '""') + '"'
    database = make_database(f"CREATE TABLE {quoted} ({quoted} TEXT); INSERT INTO {quoted} VALUES ('x''; --\\'), ('y')")
    column = Item(ColumnRef(0))
    query = Query((column,), (Source(0),), where=((Comparison(column, "=", (Value("x'; --\\"),)),),))
    for printer in (to_sql, to_spider_sql):
        assert database.run(printer(query, database.schema)).rows == [("x'; --\\",)]


def test_the_scorers_spelling_is_one_line_and_survives_its_value_rewrite(make_database):
    schema = make_database("CREATE TABLE t (market_value TEXT)").schema
    query = parse_sql("SELECT market_value FROM t WHERE market_value = 'a\nb\tc'", schema)
    assert to_spider_sql(query, schema) == (
        "SELECT market_VALUE FROM t WHERE market_VALUE = ('a' || char(10) || 'b' || char(9) || 'c')"
    )


def test_garbled_sql_as_a_model_writes_it_is_read_or_refused(shop):
    rng, read = random.Random(0), 0
    whole = """SELECT DISTINCT COUNT ( * ) , MAX ( year ) FROM orders AS o JOIN customers ON customer_id = customers.id
        WHERE year BETWEEN 1 AND 2.5 OR city NOT IN ( 'Oslo' , 3 ) AND name LIKE 'a%' AND age > ( SELECT AVG ( age )
        FROM customers ) GROUP BY city HAVING SUM ( age - year ) > -1 ORDER BY name DESC LIMIT 3"""
    odd = [
        "1e",
        "1.2.3",
        "0x1F",
        "1e+",
        "9" * 5000,
        ".",
        "-",
        "'",
        '"',
        ";",
        "NULL",
        "IS",
        "UNION",
        "?",
        ":a",
        "1_0",
        "",
    ]
    for _ in range(1500):
        garbled = whole.split()
        for _ in range(rng.randint(1, 2)):
            start = rng.randrange(len(garbled))
            garbled[start : start + rng.choice([0, 1, 1, 2, 99])] = [rng.choice(rng.choice([garbled, odd]))]
        with suppress(QueryError):
            read += bool(to_sql(parse_sql(" ".join(garbled), shop.schema), shop.schema))
    assert 20 < read < 1000


@pytest.mark.parametrize("operator", ["LIKE", "NOT LIKE"])
def test_an_escaped_pattern_is_read_back(operator, shop):
    sql = f"SELECT name FROM customers WHERE name {operator} '%a!_b!!5!%c%' ESCAPE '!'"
    assert to_sql(query := parse_sql(sql, shop.schema), shop.schema) == sql
    assert parse_sql(f"SELECT name FROM customers WHERE name {operator} '%a#_b!5#%c%' ESCAPE '#'", shop.schema) == query


@pytest.mark.parametrize("pattern", ["a_b", "%5!%", "a!"])
def test_an_escaped_pattern_that_no_tree_can_hold_is_refused(pattern, shop):
    with pytest.raises(QueryError):
        parse_sql(f"SELECT name FROM customers WHERE name LIKE '{pattern}' ESCAPE '!'", shop.schema)
