"""Execution match, quirk by quirk, on a made-up database."""

import random
import sqlite3
from collections import Counter
from contextlib import closing
from itertools import permutations

import pytest

from zoo.metrics.sql.spider import ExecutionVerdict, execution, execution_match
from zoo.metrics.sql.spider.execution import same_result
from zoo.sql.database import Database

MATCH = ExecutionVerdict(match=True, runs=True, gold_runs=True)
WRONG = ExecutionVerdict(match=False, runs=True, gold_runs=True)
FAILS = ExecutionVerdict(match=False, runs=False, gold_runs=True)
BAD_GOLD = ExecutionVerdict(match=False, runs=True, gold_runs=False)

NAMES = "SELECT name FROM cook"
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"

CASES = {
    "row order": (NAMES, f"{NAMES} ORDER BY age DESC", MATCH),
    "ordered gold": (f"{NAMES} ORDER BY age", f"{NAMES} ORDER BY age DESC", WRONG),
    "order by with two spaces": (f"{NAMES} ORDER  BY age", f"{NAMES} ORDER BY age DESC", MATCH),
    "order by in a string": (f"{NAMES} WHERE name != 'Order By'", f"{NAMES} ORDER BY name DESC", WRONG),
    "column order": ("SELECT name, age FROM cook", "SELECT age, name FROM cook", MATCH),
    "ordered columns": ("SELECT name, age FROM cook ORDER BY 1", "SELECT age, name FROM cook ORDER BY 2", MATCH),
    "width": (NAMES, "SELECT name, name FROM cook", WRONG),
    "repeats count": ("VALUES (1), (1), (2)", "VALUES (1), (2), (2)", WRONG),
    "extra rows": ("VALUES (1)", "VALUES (1), (2)", WRONG),
    "both empty": (f"{NAMES} WHERE 0", "SELECT * FROM cook WHERE 0", MATCH),
    "empty gold": (f"{NAMES} WHERE 0", NAMES, WRONG),
    "empty prediction": (NAMES, f"{NAMES} WHERE 0", WRONG),
    "distinct": ("SELECT DISTINCT age FROM cook", "SELECT age FROM cook", MATCH),
    "distinct in an aggregate": ("SELECT 3", "SELECT count(distinct age) FROM cook", MATCH),
    "distinct in a string": ("SELECT 10", "SELECT length('distinct;x')", MATCH),
    "distinct in a name": ("SELECT 1", "SELECT distinct_1 FROM (SELECT 1 AS distinct_1)", MATCH),
    "placeholder": ("SELECT 1, 'a1'", "SELECT value, 'avalue'", MATCH),
    "placeholder in the gold": ("SELECT 'value'", "SELECT 'value'", WRONG),
    "spaced operators": (f"{NAMES} WHERE age > = 40", f"{NAMES} WHERE age ! = 30 AND age < = 40", MATCH),
    "current year": ("SELECT 2020", "SELECT Year( CURDATE() )", MATCH),
    "current year before a word": (NAMES, "SELECT YEAR(CURDATE()) FROM cook", FAILS),
    "first statement": (f"{NAMES}; nonsense", f"{NAMES} /* ; */ WHERE 1; DROP TABLE cook", MATCH),
    "beyond the official grammar": (NAMES, "SELECT c.name AS n FROM cook c WHERE age IS NOT NULL", MATCH),
    "no tolerance": ("SELECT 0.3", "SELECT 0.1 + 0.2", WRONG),
    "text is no number": ("SELECT 1", "SELECT '1'", WRONG),
    "integer and float": ("SELECT 1, 2", "SELECT 1.0, 2", MATCH),
    "integer and float sorted apart": ("SELECT 1, 10", "SELECT 1.0, 10", WRONG),
    "undecodable bytes": ("SELECT 'ab'", "SELECT CAST(x'61ff62' AS TEXT)", MATCH),
    "endless rows": (NAMES, f"{ENDLESS} SELECT i FROM n", WRONG),
    "unknown column": (NAMES, "SELECT height FROM cook", FAILS),
    "no text": (f"{NAMES} WHERE 0", "", FAILS),
    "writing": (f"{NAMES} WHERE 0", "DELETE FROM cook", FAILS),
    "failing gold": ("SELECT height FROM cook", NAMES, BAD_GOLD),
    "both fail": ("no", "no", ExecutionVerdict(match=False, runs=False, gold_runs=False)),
}


def write(path, ages=(30, 30, 40)):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("CREATE TABLE cook (name TEXT, age INT)")
        connection.executemany("INSERT INTO cook VALUES (?, ?)", zip(("Ada", "Bo", "Cy"), ages, strict=True))
    return Database.open(path)


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    return write(tmp_path_factory.mktemp("databases") / "kitchen.sqlite")


@pytest.mark.parametrize("name", CASES)
def test_verdict(database, name):
    gold, predicted, verdict = CASES[name]
    assert execution_match(gold, predicted, database) == verdict


def test_a_slow_prediction_is_stopped(database, monkeypatch):
    monkeypatch.setattr(execution, "PREDICTION_SECONDS", 0.05)
    assert execution_match("SELECT 1", f"{ENDLESS} SELECT count(*) FROM n", database) == FAILS


def test_a_gold_over_the_cap_does_not_run(database, monkeypatch):
    monkeypatch.setattr(execution, "GOLD_ROWS", 2)
    assert execution_match(NAMES, NAMES, database) == BAD_GOLD


@pytest.mark.parametrize(
    ("folder", "other", "verdict"),
    [
        ("database/kitchen", "variant.sqlite", WRONG),
        ("database/kitchen", "variant.sqlite-wal", MATCH),
        ("database/mine", "other.sqlite", MATCH),
        ("kitchen", "logs.sqlite", MATCH),
    ],
)
def test_test_suite_files_count_only_in_the_databases_own_folder(tmp_path, folder, other, verdict):
    own = write(tmp_path / folder / "kitchen.sqlite")
    write(tmp_path / folder / other, ages=(30, 35, 40))
    assert execution_match(f"{NAMES} WHERE age > 30", f"{NAMES} WHERE age = 40", own) == verdict


def test_column_search_agrees_with_trying_every_order():
    rng = random.Random(0)
    verdicts = Counter()
    for _ in range(1000):
        width = rng.randint(1, 5)
        gold = [tuple(rng.choices((0, 1), k=width)) for _ in range(rng.randint(1, 5))]
        predicted = [tuple(rng.sample(row, width)) for row in rng.sample(gold, len(gold))]
        ordered = rng.random() < 0.3
        collect = list if ordered else Counter
        expected = any(
            collect(gold) == collect(tuple(row[index] for index in order) for row in predicted)
            for order in permutations(range(width))
        )
        assert same_result(gold, predicted, ordered=ordered) == expected
        verdicts[expected] += 1
    assert min(verdicts[True], verdicts[False]) > 100


def test_column_search_is_fast_when_all_columns_look_alike():
    def rings(*sizes):
        """A row per edge of some cycles, so each row and each column holds two ones."""
        nodes = [(ring, index) for ring, size in enumerate(sizes) for index in range(size)]
        random.Random(sizes[0]).shuffle(nodes)
        edges = [{(ring, index), (ring, (index + 1) % sizes[ring])} for ring, index in nodes]
        return [tuple(int(node in edge) for node in nodes) for edge in edges]

    assert same_result(rings(10, 20), rings(20, 10), ordered=False)
    assert not same_result(rings(30), rings(15, 15), ordered=False)


def test_damaged_predictions_get_a_verdict(database):
    rng = random.Random(0)
    queries = [gold for gold, _, _ in CASES.values()]
    words = [*" ".join(queries).split(), "\0", "\ud800", "?", ":a", "[", "`", '"', "/*", "--", "(" * 2000, "x'00'"]
    verdicts = set()
    for _ in range(1000):
        damaged = rng.choice([NAMES, *queries]).split()
        start = rng.randint(0, len(damaged))
        damaged[start : start + rng.randint(0, 2)] = rng.choices(words, k=rng.randint(0, 2))
        verdicts.add(execution_match(NAMES, " ".join(damaged), database))
    assert verdicts == {MATCH, WRONG, FAILS}
