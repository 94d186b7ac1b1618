"""The SQL beyond Spider's: it is read, written, derived and translated without changing its rows."""

import random

import duckdb
import pytest
import sqlglot

from zoo.data import Database, SQLPrediction
from zoo.errors import QueryError
from zoo.serving.chat import Context
from zoo.serving.confidence.queries import query_features
from zoo.sql import tree
from zoo.sql.dialects import NAMES, translate
from zoo.sql.explaining import explain
from zoo.sql.grammar.actions import RULE, RULES, SPIDER_RULES, ActionSpace, Utterance
from zoo.sql.grammar.derivation import NO_QUERY, Derivation
from zoo.sql.grammar.oracle import derive
from zoo.sql.joins import JoinGraph
from zoo.sql.parsing import parse_sql
from zoo.sql.printing import to_spider_sql, to_sql
from zoo.sql.soundness import check_soundness
from zoo.sql.stored_numbers import runnable_sql
from zoo.sql.stored_units import restate
from zoo.sql.tokens import to_tokens
from zoo.sql.values import match_values, with_signs
from zoo.text.words import split_words

SCRIPT = """
CREATE TABLE clients (client_id INT PRIMARY KEY, name TEXT, city TEXT, credit INT);
CREATE TABLE sales (sale_id INT PRIMARY KEY, client_id INT REFERENCES clients (client_id), price INT, units INT,
    ordered TIMESTAMP, shipped TIMESTAMP, kind TEXT);
CREATE TABLE calls (call_id INT PRIMARY KEY, client_id INT REFERENCES clients (client_id), seconds INT);
INSERT INTO clients VALUES (1, 'Ann', 'Oslo', 100), (2, 'Bo', 'Oslo', 50), (3, 'Cy', 'Rome', 25), (4, 'Ann', 'Bern', 5);
INSERT INTO sales VALUES (1, 1, 10, 2, '2023-12-31 12:00:00', '2024-01-02 00:00:00', 'web'),
    (2, 1, 5, 1, '2024-01-15 00:00:00', '2024-01-16 00:00:00', 'web'),
    (3, 2, 7, 4, '2024-03-01 00:00:00', NULL, 'shop'),
    (4, 4, 3, 3, '2024-03-31 18:00:00', '2024-04-05 18:00:00', 'web');
INSERT INTO calls VALUES (1, 1, 90), (2, 1, 300), (3, 3, 30);
"""
JOINED = "FROM clients JOIN sales USING (client_id)"
OUTER = "FROM clients c LEFT JOIN sales s ON s.client_id = c.client_id"

CASES = [
    (
        "takings by year",
        "SELECT strftime('%Y', ordered), SUM(price * units) FROM sales GROUP BY 1",
        [("2023", 20), ("2024", 42)],
    ),
    (
        "best month",
        "SELECT strftime('%Y-%m', ordered) AS m FROM sales GROUP BY m ORDER BY COUNT(*) DESC LIMIT 1",
        [("2024-03",)],
    ),
    ("days with sales", "SELECT COUNT(DISTINCT date(ordered)) FROM sales", [(4,)]),
    ("sales in march 2024", "SELECT COUNT(*) FROM sales WHERE strftime('%Y-%m', ordered) = '2024-03'", [(2,)]),
    ("since feb 2024", "SELECT COUNT(*) FROM sales WHERE ordered >= '2024-02-01'", [(2,)]),
    ("in 2022 or 2023", "SELECT COUNT(*) FROM sales WHERE strftime('%Y', ordered) IN ('2022', '2023')", [(1,)]),
    ("days to ship", "SELECT AVG(julianday(shipped) - julianday(ordered)) FROM sales", [(2.5,)]),
    ("time span", "SELECT MAX(julianday(ordered)) - MIN(julianday(ordered)) FROM sales", [(91.25,)]),
    ("count those without", f"SELECT city, COUNT(*) {OUTER} WHERE sale_id IS NULL GROUP BY city", [("Rome", 1)]),
    ("no takings", f"SELECT name {OUTER} GROUP BY c.client_id HAVING SUM(price) IS NULL", [("Cy",)]),
    ("over 2 days", "SELECT sale_id FROM sales WHERE julianday(shipped) - julianday(ordered) > 2", [(4,)]),
    ("% on the web", "SELECT 100.0 * SUM(kind = 'web') / COUNT(*) FROM sales", [(75,)]),
    ("% on the web", "SELECT COUNT(CASE WHEN kind = 'web' THEN 1 END) * 100.0 / COUNT(*) FROM sales", [(75,)]),
    (
        "shop share",
        "SELECT SUM(CASE WHEN kind = 'shop' THEN price ELSE 0 END) * 1.0 / SUM(price) FROM sales",
        [(0.28,)],
    ),
    (
        "each kind's %",
        "SELECT kind, 100.0 * COUNT(*) / SUM(COUNT(*)) OVER () FROM sales GROUP BY kind",
        [("shop", 25), ("web", 75)],
    ),
    ("each price's share", "SELECT price * 1.0 / SUM(price) OVER () FROM sales", [(0.12,), (0.2,), (0.28,), (0.4,)]),
    ("per buyer, 2 decimals", "SELECT ROUND(SUM(price) * 1.0 / COUNT(DISTINCT client_id), 2) FROM sales", [(8.33,)]),
    ("price range", "SELECT MAX(price) - MIN(price) FROM sales", [(7,)]),
    ("margin %", "SELECT 100.0 * (price - units) / price FROM sales WHERE sale_id = 1", [(80,)]),
    ("mean minutes", "SELECT AVG(seconds / 60.0) FROM calls WHERE seconds / 60.0 > 1", [(3.25,)]),
    ("prices times 1.5", "SELECT 1.5 * price FROM sales WHERE shipped IS NULL", [(10.5,)]),
    ("by price to 1 place", "SELECT ROUND(price / 4.0, 1) FROM sales ORDER BY 1 DESC LIMIT 1", [(2.5,)]),
    ("in rome, bern or paris", "SELECT name FROM clients WHERE city IN ('Rome', 'Bern', 'Paris')", [("Ann",), ("Cy",)]),
    ("not oslo or bern", "SELECT name FROM clients WHERE city NOT IN ('Oslo', 'Bern')", [("Cy",)]),
    ("any 2 in oslo", "SELECT city FROM clients WHERE city = 'Oslo' LIMIT 2", [("Oslo",), ("Oslo",)]),
    (
        "zeros too",
        f"SELECT c.name, COUNT(s.sale_id) {OUTER} GROUP BY c.client_id",
        [("Ann", 1), ("Ann", 2), ("Bo", 1), ("Cy", 0)],
    ),
    (
        "web only, zeros too, in oslo",
        f"SELECT name, COALESCE(SUM(price), 0) {OUTER} AND kind = 'web' WHERE city = 'Oslo' GROUP BY c.client_id",
        [("Ann", 15), ("Bo", 0)],
    ),
    ("without sales", f"SELECT c.name {OUTER} WHERE s.sale_id IS NULL", [("Cy",)]),
    ("shop buyers", f"SELECT c.name {OUTER} WHERE s.kind = 'shop'", [("Bo",)]),
    (
        "shop buyers",
        "SELECT name FROM clients c JOIN sales s ON s.client_id = c.client_id AND kind = 'shop'",
        [("Bo",)],
    ),
]


@pytest.fixture
def firm(make_database):
    return make_database(SCRIPT)


def space_of(database, text, grammar="wide"):
    return ActionSpace(JoinGraph(database.schema), [Utterance(text, split_words(text))], grammar)


def plain(rows):
    return sorted(
        tuple(cell if isinstance(cell, str | None) else round(float(cell), 6) for cell in row) for row in rows
    )


def shown(sql, database):
    return runnable_sql(parse_sql(sql, database.schema), database)


@pytest.mark.parametrize(("question", "sql", "rows"), CASES)
def test_a_query_keeps_its_rows_as_a_tree_and_as_actions(question, sql, rows, firm):
    gold = parse_sql(sql, firm.schema)
    assert plain(firm.run(sql).rows) == plain(firm.run(to_sql(gold, firm.schema)).rows) == rows
    assert parse_sql(to_sql(gold, firm.schema), firm.schema) == gold
    steps, derived = derive(gold, space_of(firm, question))
    assert all(step.right for step in steps)
    query = restate(match_values(derived, firm), firm, question)
    check_soundness(query, firm)
    assert plain(firm.run(runnable_sql(query, firm)).rows) == rows


def test_duckdb_gives_the_same_rows(firm):
    engine = duckdb.connect(config={"threads": 1}).execute(SCRIPT)
    for _, sql, rows in CASES:
        assert plain(engine.execute(translate(shown(sql, firm), firm.schema, "duckdb")).fetchall()) == rows, sql


@pytest.mark.parametrize("dialect", sorted(set(NAMES) - {"sqlite"}))
def test_no_dialect_is_left_with_a_function_of_sqlite_or_of_sqlglot(dialect, firm):
    for _, sql, _ in CASES:
        text = translate(shown(sql, firm), firm.schema, dialect)
        assert sqlglot.parse_one(text, read=dialect)
        assert not any(name in text for name in ("JULIANDAY", "TIME_TO_", "TS_OR_DS", "ANY_VALUE(ordered")), text
        assert "STRFTIME" not in text or dialect == "duckdb"


@pytest.mark.parametrize(
    ("dialect", "seconds"),
    [
        ("mysql", "TIMESTAMPDIFF(SECOND, ordered, shipped)"),
        ("tsql", "DATEDIFF_BIG(SECOND, ordered, shipped)"),
        ("oracle", "(CAST(shipped AS DATE) - CAST(ordered AS DATE)) * 86400"),
    ],
)
def test_an_engine_counts_seconds_in_its_own_way(dialect, seconds, firm):
    assert seconds in translate(shown("SELECT shipped - ordered FROM sales", firm), firm.schema, dialect)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT strftime('%w', ordered) FROM sales",
        "SELECT date(ordered, '+1 day') FROM sales",
        "SELECT strftime('%Y', ordered, '+1 day') FROM sales",
        "SELECT SUM(CASE WHEN kind = 'web' THEN price END) FROM sales",
        "SELECT SUM(CASE WHEN kind = 'web' THEN price END) / SUM(units) FROM sales",
        "SELECT COUNT(CASE WHEN kind = 'web' THEN 1 ELSE 0 END) / COUNT(*) FROM sales",
        "SELECT price / SUM(price) OVER (PARTITION BY kind) FROM sales",
        "SELECT SUM(price + 1) FROM sales",
        "SELECT MAX(price * -1) FROM sales",
        "SELECT SUM(ROUND(price)) FROM sales",
        "SELECT 1 / price FROM sales",
        "SELECT price FROM sales WHERE price IN (units, 3)",
        "SELECT COALESCE(SUM(price), 0) FROM sales",
        "SELECT * FROM sales ORDER BY 2",
        "SELECT name FROM sales RIGHT JOIN clients USING (client_id)",
        f"SELECT c.name {OUTER} AND c.city = 'Oslo'",
        f"SELECT c.name {OUTER} AND s.shipped IS NULL",
        f"SELECT c.name {OUTER} AND s.kind = 'web' WHERE s.price > 4",
        f"SELECT c.name {OUTER} AND s.kind = 'web' WHERE c.credit > 4 OR c.city = 'Oslo'",
    ],
)
def test_sql_that_a_tree_would_misstate_is_refused(sql, firm):
    with pytest.raises(QueryError, match="cannot express"):
        parse_sql(sql, firm.schema)


def test_the_narrower_languages_refuse_it(firm):
    query = parse_sql("SELECT ROUND(AVG(price), 2) FROM sales", firm.schema)
    with pytest.raises(QueryError, match="wide grammar"):
        derive(query, space_of(firm, "to 2 places", "spider"))
    with pytest.raises(QueryError, match="token language"):
        to_tokens(query, JoinGraph(firm.schema))


def test_the_benchmarks_scorer_is_given_a_list_as_equalities(firm):
    sql = "SELECT name FROM clients WHERE credit NOT IN (1, 2) AND city IN ('A', 'B')"
    excluded = "credit != 1 AND credit != 2"
    expected = f"SELECT name FROM clients WHERE {excluded} AND city = 'A' OR {excluded} AND city = 'B'"
    assert to_spider_sql(parse_sql(sql, firm.schema), firm.schema) == expected


@pytest.mark.parametrize("grammar", ["spider", "wide"])
def test_every_walk_runs_and_is_explained_and_only_the_wide_grammar_has_the_new_rules(grammar, firm):
    space, rng, taken = space_of(firm, "top 3 in 2024 at 1.5 O'Hare", grammar), random.Random(0), set()
    empty = Database("firm", firm.schema)
    for _ in range(200):
        derivation, stopping = Derivation(space), rng.choice([0.5, 0.8])
        while choice := derivation.choice:
            rules = [option for option in choice.options if option < len(RULES)]
            stop = RULE["stop"] in rules and rng.random() < stopping
            options = rules if rules and rng.random() < 0.3 else choice.options
            derivation.take(RULE["stop"] if stop else rng.choice(options))
        taken |= {RULES[action] for action in derivation.actions if action < len(RULES)}
        if (query := derivation.query) is not NO_QUERY:
            for sql in (to_spider_sql(query, firm.schema), runnable_sql(restate(query, firm, ""), firm)):
                empty.run(sql)
            assert explain(query, firm).startswith("Shows ")
            assert grammar == "wide" or tree.narrowed(query) == query
    new = {rule for rule in RULES[len(SPIDER_RULES) :] if not rule.isdigit()}
    assert taken & new == (new if grammar == "wide" else set())


def test_a_question_without_a_query_takes_one_step(firm):
    steps, query = derive(NO_QUERY, space_of(firm, "the median"))
    assert ([step.right for step in steps], query) == ([(RULE["no query"],)], NO_QUERY)


@pytest.mark.parametrize(
    ("sql", "rows"),
    [
        (f"SELECT name {JOINED} WHERE kind = 'web'", [("Ann",), ("Ann",)]),  # Two clients, of whom one bought twice.
        (f"SELECT SUM(credit) {JOINED}", [(155,)]),
        (
            f"SELECT city, AVG(credit) {JOINED} WHERE kind = 'web' OR price = 7 GROUP BY city",
            [("Bern", 5), ("Oslo", 75)],
        ),
        (f"SELECT city {JOINED} WHERE kind = 'web' OR credit = 50", [("Bern",), ("Oslo",), ("Oslo",)]),
        (f"SELECT SUM(price) {JOINED} JOIN calls USING (client_id) WHERE city = 'Oslo'", [(15,)]),
        (f"SELECT name, price {JOINED} WHERE credit = 100", [("Ann", 5), ("Ann", 10)]),
        (f"SELECT COUNT(*) {JOINED}", [(4,)]),
        (f"SELECT COUNT(name) {JOINED}", [(3,)]),
        (f"SELECT city {JOINED} GROUP BY clients.client_id HAVING COUNT(name) > 1", [("Oslo",)]),
        (f"SELECT SUM(credit) {JOINED} GROUP BY credit", [(5,), (50,), (200,)]),
        (f"SELECT kind {JOINED} WHERE credit = 100", [("web",), ("web",)]),
    ],
)
def test_a_join_that_only_filters_repeats_no_row(sql, rows, firm):
    check_soundness(parse_sql(sql, firm.schema), firm)
    assert plain(firm.run(shown(sql, firm)).rows) == rows


@pytest.mark.parametrize(
    ("sql", "reason"),
    [
        ("SELECT SUM(name) FROM clients", "clients.name, which holds text such as 'Ann'"),
        ("SELECT AVG(ordered) FROM sales", "sales.ordered, which holds dates"),
        ("SELECT ordered + shipped FROM sales", "holds dates"),
        ("SELECT MAX(price) / MAX(kind) FROM sales", "sales.kind"),
        ("SELECT strftime('%Y', kind) FROM sales", "takes sales.kind for dates"),
        (f"SELECT SUM(price), SUM(seconds) {JOINED} JOIN calls USING (client_id)", "several times"),
    ],
)
def test_types_and_keys_rule_a_query_out(sql, reason, firm):
    with pytest.raises(QueryError, match=reason):
        check_soundness(parse_sql(sql, firm.schema), firm)


def test_a_figure_that_a_join_repeats_is_doubted_whichever_way_it_is_taken(firm):
    def objection(sql):
        check_soundness(query := parse_sql(sql, firm.schema), firm)
        return query_features(SQLPrediction(query), Context(firm, ("credit by kind",), None), "wide", None).objection

    assert "clients.credit again for each partner" in objection(f"SELECT kind, SUM(credit) {JOINED} GROUP BY kind")
    assert "clients.credit once for each of its rows" in objection(f"SELECT SUM(credit) {JOINED}")
    assert "multiplies them" in objection(f"SELECT COUNT(*) {JOINED} JOIN calls USING (client_id)")
    assert objection(f"SELECT kind, SUM(credit) {JOINED} WHERE price < 10 GROUP BY kind") is None


def test_one_and_zero_find_a_column_s_own_yes_and_no(make_database):
    database = make_database("CREATE TABLE t (a BOOL, n INT); INSERT INTO t VALUES ('T', 1), ('F', 0)")
    query = match_values(parse_sql("SELECT a FROM t WHERE a = 1 OR a != 0 OR n = 1", database.schema), database)
    assert [value.value for value in tree.values(query)] == ["T", "F", 1]


def test_a_crossed_sum_is_ruled_out_without_declared_keys_too(make_database):
    database = make_database(SCRIPT.replace(" PRIMARY KEY", "").replace(" REFERENCES clients (client_id)", ""))
    check_soundness(parse_sql(f"SELECT city, SUM(price) {JOINED} GROUP BY city", database.schema), database)
    crossed = parse_sql(f"SELECT SUM(price), SUM(seconds) {JOINED} JOIN calls USING (client_id)", database.schema)
    with pytest.raises(QueryError, match="several times"):
        check_soundness(crossed, database)


@pytest.mark.parametrize(
    ("said", "where", "numbers"),
    [
        ("between -10 and 10", "rate BETWEEN 10 AND 10", [-10, 10]),
        ("active ones below -1", "profit = 1 AND rate < 1", [1, -1]),
        ("top 5 below -5", "profit < 5 LIMIT 5", [-5]),
        ("below -5%", "rate < 5", [-0.05]),
        ("below -$2M", "profit < 2", [-2_000_000]),
        ("below -2 million", "profit < 2000000", [-2_000_000]),
        ("report -2024", "profit = 2024", [2024]),
    ],
)
def test_a_sign_goes_to_its_own_number_and_survives_its_unit(said, where, numbers, make_database):
    database = make_database("CREATE TABLE t (rate REAL, profit INT); INSERT INTO t VALUES (0.1, -3000000)")
    query = restate(with_signs(parse_sql(f"SELECT * FROM t WHERE {where}", database.schema), said), database, said)
    assert [value.value for value in tree.values(query)] == numbers


def test_an_explanation_tells_keys_apart(make_database):
    database = make_database("""CREATE TABLE ports (id INT PRIMARY KEY, city TEXT);
        CREATE TABLE trips (origin INT REFERENCES ports, goal INT REFERENCES ports, day INT,
            PRIMARY KEY (day, origin))""")
    sql = "SELECT COUNT(DISTINCT day) FROM trips JOIN ports ON goal = id WHERE city = 'Oslo'"
    sentence = 'Shows the number of different days among the trips where the port\'s city is "Oslo" (linked by goal).'
    assert explain(parse_sql(sql, database.schema), database) == sentence


def test_months_without_days_are_grouped_by_year(make_database):
    database = make_database("CREATE TABLE t (m TEXT, n INT); INSERT INTO t VALUES ('2023-12', 1), ('2024-01', 2)")
    sql = shown("SELECT strftime('%Y', m), SUM(n) FROM t GROUP BY 1", database)
    assert database.run(sql).rows == [("2023", 1), ("2024", 2)]
    assert database.run(shown("SELECT MAX(m) - MIN(m) FROM t", database)).rows == [(31,)]


def test_without_rows_the_declared_type_says_what_is_a_date(firm):
    empty = Database("firm", firm.schema)
    query = restate(parse_sql("SELECT shipped - ordered FROM sales WHERE ordered = 2024", firm.schema), empty, "2024")
    assert plain(firm.run(runnable_sql(query, empty) + " AND shipped NOT NULL").rows) == [(1,), (5,)]


@pytest.mark.parametrize(
    ("said", "number"),
    [
        ("below -5", -5),
        ("below \u22125 degrees", -5),
        ("under -$5", -5),
        ("under minus 5", -5),
        ("over 5. No, below -5", -5),
        ("negative 5-star reviews", 5),
        ("from 1-5", 5),
        ("from 1 -5", 5),
        ("the top-5", 5),
        ("from 0 to 5", 5),
        ("below -5. No, below 5", 5),
        ("below -5.5 or at 5", 5),
    ],
)
def test_a_number_gets_back_the_sign_that_was_typed(said, number, firm):
    query = with_signs(parse_sql("SELECT name FROM clients WHERE credit < 5", firm.schema), said)
    assert [value.value for value in tree.values(query)] == [number]


@pytest.mark.parametrize(
    ("sql", "sentence"),
    [
        ("SELECT COUNT(*) FROM clients WHERE city = 'Oslo'", 'the number of clients where the city is "Oslo"'),
        (f"SELECT SUM(credit) {JOINED}", "the sum of credit among the clients that have sales (each taken once)"),
        (
            "SELECT city FROM clients GROUP BY city HAVING COUNT(*) > 1",
            "each city, from the clients, keeping those where the number of clients is above 1",
        ),
        ("SELECT MAX(price) FROM sales GROUP BY client_id", "the highest price for each client, from the sales"),
        (f"SELECT name {JOINED}", "the name of the clients that have sales"),
        (
            f"SELECT name {JOINED} GROUP BY clients.client_id ORDER BY SUM(price * units) DESC LIMIT 3",
            "the client's name for each client, from the sales, sorted by the sum of price times units from the "
            "highest, and only the first 3",
        ),
        (
            "SELECT 100.0 * SUM(kind = 'web') / COUNT(*) FROM sales WHERE ordered >= '2024-01-01'",
            'the percentage of sales where the kind is "web", among the sales where the ordered is no earlier than '
            '"2024-01-01"',
        ),
        (
            f"SELECT c.name, COUNT(s.sale_id) {OUTER} GROUP BY c.client_id",
            "the client's name and the number of sales for each client, from the sales, including the clients that "
            "have no sales",
        ),
        (
            "SELECT ROUND(AVG(shipped - ordered), 1) FROM sales",
            "the average days from the ordered to the shipped (rounded to 1 decimal) among the sales",
        ),
        (
            "SELECT DISTINCT city FROM clients WHERE name LIKE 'A%' AND credit > 5 OR credit IS NULL",
            'the city of the clients where the name starts with "A" and the credit is above 5, or where the credit is '
            "missing, each only once",
        ),
        (
            "SELECT name FROM clients WHERE client_id NOT IN (SELECT client_id FROM calls)",
            "the name of the clients where the client id is none of (the client id of the calls)",
        ),
    ],
)
def test_a_query_is_explained_in_one_sentence(sql, sentence, firm):
    assert explain(parse_sql(sql, firm.schema), firm) == f"Shows {sentence}."
