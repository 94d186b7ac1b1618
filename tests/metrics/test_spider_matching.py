"""Exact set match and hardness, quirk by quirk, on a made-up schema."""

import random

import pytest

from zoo.errors import QueryError
from zoo.metrics.sql.spider import exact_match, hardness
from zoo.sql.schema import Column, ForeignKey, Schema, Table


def make_schema(tables, pairs):
    columns = [Column(table, name, name, "text") for table, names in enumerate(tables.values()) for name in names]
    keys = tuple(ForeignKey((pair,)) for pair in pairs)
    return Schema(tuple(Table(name, name) for name in tables), tuple(columns), keys)


SCHEMA = make_schema({"Cook": ["id", "Name", "age"], "dish": ["cook_id", "name", "price", "food_value"]}, [(3, 0)])
NAMES = "SELECT name FROM cook"
AGES = "SELECT age FROM cook"
JOIN = "FROM cook AS a JOIN dish AS b"
JOINED = f"{JOIN} ON a.id = b.cook_id"
GROUPED = f"{NAMES} GROUP BY name"


def inside_where(sql):
    return f"{NAMES} WHERE id IN ({sql})"


def inside_from(sql):
    return f"SELECT count(*) FROM ({sql})"


REFUSED = [
    "",
    "SELECT 1",
    f"{NAMES} WHERE name = 'open",
    f"{NAMES} WHERE name = 'it''s'",
    f'{NAMES} WHERE name = "it\'s"',
    f"{NAMES} WHERE name='x'",
    f"{NAMES} WHERE age=30",
    f"{NAMES} WHERE age >=30",
    f"{NAMES} WHERE age <> 30",
    f"{NAMES} WHERE NOT age = 30",
    f"{NAMES} WHERE EXISTS ({AGES})",
    f"{NAMES} WHERE age IS NULL",
    f"{NAMES} WHERE age IS NOT NULL",
    f"{NAMES} WHERE age IN (1, 2)",
    f"{NAMES} WHERE age IN (1,2)",
    f"{NAMES} WHERE (age = 1 OR age = 2)",
    f"{NAMES} WHERE 30 < age",
    f"{NAMES} WHERE age > 30 + 1",
    f"{NAMES} WHERE age > (id)",
    f"{GROUPED} HAVING max(age) > min(age)",
    f"{NAMES} HAVING count(*) > 1",
    f"{NAMES} ORDER BY 1",
    f"{NAMES} LIMIT",
    f"{NAMES} -- note",
    f"{NAMES} a",
    f"{NAMES} AS",
    f"{NAMES} AS dish",
    f"{NAMES}, dish",
    f"{NAMES} INNER JOIN dish",
    f"{NAMES} LEFT JOIN dish",
    f"{NAMES} JOIN dish USING (name)",
    f"{NAMES} JOIN ({AGES})",
    f"{NAMES} UNION ALL {NAMES}",
    f"{AGES} UNION ({AGES} EXCEPT {AGES})",
    f"{inside_from(NAMES)} AS a",
    f"WITH a AS ({NAMES}) SELECT name FROM a",
    "SELECT name AS n FROM cook",
    'SELECT "name" FROM cook',
    "SELECT `name` FROM cook",
    "SELECT a.* FROM cook AS a",
    "SELECT age-id FROM cook",
    "SELECT age + 1 FROM cook",
    "SELECT age + id + age FROM cook",
    "SELECT count(1) FROM cook",
    "SELECT abs(age) FROM cook",
    "SELECT max(age) - min(age) FROM cook",
    "SELECT CASE WHEN age > 1 THEN name END FROM cook",
    "SELECT price FROM cook",
    "SELECT name FROM waiter",
    inside_where("SELECT age FROM dish"),
]

MATCHING = {
    "letter case": (NAMES, "select NAME from COOK"),
    "glued >": (f"{NAMES} WHERE age > 30", f"{NAMES} WHERE age>30"),
    "spaced operators": (f"{NAMES} WHERE age >= 1 AND id != 2", f"{NAMES} WHERE age > = 1 AND id ! = 2"),
    "literals": (f"{NAMES} WHERE name = 'Ada'", f'{NAMES} WHERE name = "Bo; (x)"'),
    "zero": (f"{NAMES} WHERE age BETWEEN 1 AND 2", f"{NAMES} WHERE age BETWEEN 0 AND (-1.5)"),
    "placeholder": (f"{NAMES} WHERE age = 3", f"{NAMES} WHERE age = value"),
    "column operand": (f"{NAMES} WHERE age = 3", f"{NAMES} WHERE age = id"),
    "OR after a column": (f"{NAMES} WHERE age = 3", f"{NAMES} WHERE age = id OR age < 3"),
    "limit and offset": (f"{NAMES} LIMIT 1", f"{NAMES} LIMIT 5 OFFSET 2"),
    "stray bracket": (f"{NAMES} )", NAMES),
    "second statement": (NAMES, f"{NAMES}; nonsense"),
    "brackets": (NAMES, "(SELECT (name) FROM (cook))"),
    "select order and commas": ("SELECT name, age FROM cook", "SELECT age name, FROM cook"),
    "distinct": ("SELECT count(name) FROM cook", "SELECT DISTINCT count(DISTINCT name) FROM cook"),
    "first table has it": (f"SELECT a.name {JOINED}", "SELECT name FROM cook JOIN dish"),
    "table order": (f"SELECT age {JOINED}", "SELECT age FROM dish JOIN cook"),
    "wrong ON": (f"SELECT age {JOINED}", f"SELECT age {JOIN} ON a.age > b.price AND a.id = 1"),
    "qualifier outside FROM": ("SELECT cook.id FROM dish", "SELECT cook_id FROM dish"),
    "one direction": (f"{NAMES} ORDER BY age DESC, id DESC", f"{NAMES} ORDER BY age ASC, id DESC"),
    "last written direction": (f"{NAMES} ORDER BY age DESC, id DESC", f"{NAMES} ORDER BY age DESC, id"),
    "ascending by default": (f"{NAMES} ORDER BY age", f"{NAMES} ORDER BY age ASC"),
    "connector placement": (
        f"{NAMES} WHERE age = 1 AND id = 2 OR name = 'x'",
        f"{NAMES} WHERE id = 2 OR age = 1 AND name = 'x'",
    ),
    "foreign key": (f"SELECT a.id {JOINED} GROUP BY a.id", f"SELECT b.cook_id {JOINED} GROUP BY b.cook_id"),
    "branch is loose": (
        f"SELECT id {JOINED} UNION SELECT id {JOINED} WHERE age = 1 AND price = 2",
        f"SELECT id {JOINED} UNION SELECT DISTINCT cook_id {JOINED} WHERE price = 3 AND age = 4",
    ),
    "closing ORDER BY": (f"{AGES} UNION ({AGES} ORDER BY age)", f"{AGES} UNION {AGES} ORDER BY age"),
    "subquery literal": (inside_where(f"{AGES} WHERE id = 1 LIMIT 1"), inside_where(f"{AGES} WHERE id = 2 LIMIT 2")),
    "subquery ON right": (inside_where(f"SELECT id {JOINED}"), inside_where(f"SELECT id {JOIN} ON a.id = b.price")),
    "FROM subquery number": (inside_from(f"{AGES} WHERE id = 1"), inside_from(f"{AGES} WHERE id = 1.0")),
    "FROM subquery quotes": (inside_from(f"{AGES} WHERE name = 'A'"), inside_from(f'{AGES} WHERE name = "A"')),
    "two FROM subqueries": (f"{inside_from(NAMES)} ({AGES})", f"{inside_from(AGES)} ({NAMES})"),
}

DIFFERING = {
    "placeholder inside a name": ("SELECT food_value FROM dish", "SELECT food_value FROM dish"),
    "repeated item": (NAMES, "SELECT name, name FROM cook"),
    "aggregate": ("SELECT max(age) FROM cook", "SELECT min(age) FROM cook"),
    "operand order": ("SELECT age + id FROM cook", "SELECT id + age FROM cook"),
    "first table has it": (f"SELECT a.name {JOINED}", "SELECT name FROM dish JOIN cook"),
    "repeated table": (NAMES, f"{NAMES} JOIN cook"),
    "operator": (f"{NAMES} WHERE age > 1", f"{NAMES} WHERE age >= 1"),
    "negation": (f"{NAMES} WHERE name LIKE 'a'", f"{NAMES} WHERE name NOT LIKE 'a'"),
    "connector": (f"{NAMES} WHERE age = 1 AND id = 1", f"{NAMES} WHERE age = 1 OR id = 1"),
    "dangling connector": (f"{NAMES} WHERE age = 1", f"{NAMES} WHERE age = 1 AND"),
    "missing connector": (f"{NAMES} WHERE age = 1 AND id = 1", f"{NAMES} WHERE age = 1 id = 1"),
    "group order": (f"{GROUPED}, age", f"{NAMES} GROUP BY age, name"),
    "having order": (
        f"{GROUPED} HAVING count(*) > 1 AND max(age) > 1",
        f"{GROUPED} HAVING max(age) > 1 AND count(*) > 1",
    ),
    "direction": (f"{NAMES} ORDER BY age", f"{NAMES} ORDER BY age DESC"),
    "order keys": (f"{NAMES} ORDER BY age, id", f"{NAMES} ORDER BY id, age"),
    "limit": (NAMES, f"{NAMES} LIMIT 1"),
    "OR in ON": (f"SELECT age {JOINED}", f"SELECT age {JOIN} ON a.id = 1 OR a.id = 2"),
    "LIKE in ON": (f"SELECT age {JOINED}", f"SELECT age {JOIN} ON a.name LIKE b.name"),
    "IN in ON": (f"SELECT age {JOINED}", f"SELECT age {JOIN} ON a.id IN (1)"),
    "NOT in ON": (f"SELECT age {JOINED}", f"SELECT age {JOIN} ON a.id NOT BETWEEN 1 AND 2"),
    "set operator": (f"{NAMES} UNION {AGES}", f"{NAMES} INTERSECT {AGES}"),
    "branch order": (f"{NAMES} UNION {AGES}", f"{AGES} UNION {NAMES}"),
    "key outside FROM": ("SELECT id FROM cook", "SELECT dish.cook_id FROM cook"),
    "key outside the top FROM": (f"{AGES} UNION SELECT id {JOINED}", f"{AGES} UNION SELECT cook_id {JOINED}"),
    "subquery key": (
        f"SELECT age {JOINED} WHERE id IN (SELECT id {JOINED})",
        f"SELECT age {JOINED} WHERE id IN (SELECT cook_id {JOINED})",
    ),
    "subquery distinct": (inside_where(AGES), inside_where("SELECT DISTINCT age FROM cook")),
    "subquery tables": (inside_where("SELECT id FROM cook JOIN dish"), inside_where("SELECT id FROM dish JOIN cook")),
    "subquery ON left": (inside_where(f"SELECT id {JOINED}"), inside_where(f"SELECT id {JOIN} ON b.cook_id = a.id")),
    "subquery conditions": (
        inside_where(f"{AGES} WHERE id = 1 AND age = 1"),
        inside_where(f"{AGES} WHERE age = 1 AND id = 1"),
    ),
    "FROM subquery number": (inside_from(f"{AGES} WHERE id = 1"), inside_from(f"{AGES} WHERE id = 2")),
    "FROM subquery case": (inside_from(f"{AGES} WHERE name = 'A'"), inside_from(f"{AGES} WHERE name = 'a'")),
}

LEVELS = [
    ("easy", NAMES),
    ("easy", f"SELECT count(*) {JOINED}"),
    ("easy", inside_from(f"{inside_where(AGES)} ORDER BY age LIMIT 1")),
    ("easy", "SELECT count(*) FROM cook GROUP BY name HAVING max(age) > 1"),
    ("medium", "SELECT count(*) FROM cook GROUP BY name HAVING max(age) > 1 AND min(age) > 1"),
    ("medium", "SELECT count(*) FROM cook WHERE age NOT BETWEEN 1 AND 2"),
    ("medium", "SELECT count(*) FROM cook ORDER BY max(age)"),
    ("medium", "SELECT max(age), min(age) FROM cook"),
    ("medium", f"{NAMES} WHERE name LIKE 'a'"),
    ("medium", f"{NAMES} WHERE age = 1 OR age = 2"),
    ("medium", f"{GROUPED}, age"),
    ("hard", "SELECT max(age), min(age) FROM cook WHERE id = 1 AND age = 2"),
    ("hard", f"SELECT age {JOINED} ORDER BY age LIMIT 1"),
    ("hard", inside_where(inside_where(AGES))),
    ("hard", f"{NAMES} UNION {NAMES} EXCEPT {NAMES} ORDER BY age LIMIT 1"),
    ("extra", "SELECT max(age), min(age) FROM cook WHERE id = 1 GROUP BY name"),
    ("extra", f"SELECT age {JOINED} WHERE id = 1 ORDER BY age LIMIT 1"),
    ("extra", f"SELECT count(*) FROM cook WHERE id NOT IN ({AGES})"),
    ("extra", f"{inside_where(AGES)} UNION {NAMES}"),
    ("extra", f"{NAMES} WHERE age BETWEEN ({AGES}) AND ({AGES})"),
]


@pytest.mark.parametrize("sql", REFUSED)
def test_refused_sql_fails_as_a_prediction_and_raises_as_a_gold(sql):
    assert exact_match(NAMES, sql, SCHEMA) is False
    with pytest.raises(QueryError):
        exact_match(sql, NAMES, SCHEMA)
    with pytest.raises(QueryError):
        hardness(sql, SCHEMA)


@pytest.mark.parametrize("name", MATCHING)
def test_ignored_differences(name):
    assert exact_match(*MATCHING[name], SCHEMA) is True


@pytest.mark.parametrize("name", DIFFERING)
def test_differences_that_count(name):
    gold, predicted = DIFFERING[name]
    hardness(predicted, SCHEMA)  # Raises if the prediction only fails because it cannot be read.
    assert exact_match(gold, predicted, SCHEMA) is False


def test_the_last_definition_of_an_alias_holds_everywhere():
    predicted = "SELECT a.name FROM cook AS a EXCEPT SELECT a.name FROM dish AS a"
    assert exact_match("SELECT dish.name FROM cook EXCEPT SELECT name FROM dish", predicted, SCHEMA)
    assert not exact_match("SELECT cook.name FROM cook EXCEPT SELECT name FROM dish", predicted, SCHEMA)


def test_key_groups_are_never_joined():
    schema = make_schema({"t": list("abcd")}, [(1, 0), (3, 2), (3, 1)])
    same = [name for name in "abcd" if exact_match("SELECT d FROM t", f"SELECT {name} FROM t", schema)]
    assert same == ["c", "d"]


@pytest.mark.parametrize(("level", "gold"), LEVELS)
def test_hardness(level, gold):
    assert hardness(gold, SCHEMA) == level


@pytest.mark.parametrize("opening", ["(", "SELECT * FROM (", f"{NAMES} WHERE id IN (", f"{NAMES} UNION "])
@pytest.mark.parametrize("depth", [39, 3000])
def test_deep_nesting_gets_a_verdict(opening, depth):
    deep = opening * depth + NAMES + ")" * depth
    assert exact_match(NAMES, deep, SCHEMA) is False
    if depth == 39 and opening != "(":
        assert exact_match(deep, deep, SCHEMA) is True


def test_damaged_predictions_get_a_verdict():
    rng = random.Random(0)
    golds = [gold for _, gold in LEVELS]
    words = [*" ".join(REFUSED + golds).split(), "\0", "\ud800", "İ", "nan", "1e999", ".", "a.b.c", "'", "”"]
    verdicts = set()
    for _ in range(3000):
        gold = rng.choice(golds)
        damaged = gold.split()
        for _ in range(rng.randint(1, 3)):
            start = rng.randint(0, len(damaged))
            damaged[start : start + rng.randint(0, 2)] = rng.choices(words, k=rng.randint(0, 2))
        verdicts.add(exact_match(gold, " ".join(damaged), SCHEMA))
    assert verdicts == {True, False}
