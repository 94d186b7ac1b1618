import numpy as np
import pytest

from zoo.errors import QueryError
from zoo.sql.grammar.actions import ActionSpace, Utterance
from zoo.sql.joins import JoinGraph
from zoo.sql.parsing import parse_sql
from zoo.sql.printing import to_sql
from zoo.sql.schema import Column, ForeignKey, Schema, Table
from zoo.sql.tokens import FIRST_ITEM, FIRST_WORD, LIMIT, TOKEN, find_span, from_tokens, spell_tokens, to_tokens
from zoo.sql.tree import Value
from zoo.text.words import split_words

TABLES = {"people": "id name age", "owns": "who what", "pets": "id kind", "weather": "rain"}
COLUMNS = [(table, name) for table, names in enumerate(TABLES.values()) for name in names.split()]
SCHEMA = Schema(
    tuple(Table(name, name) for name in TABLES),
    tuple(Column(table, name, name, "text" if name in ("name", "kind") else "number") for table, name in COLUMNS),
    (ForeignKey(((3, 0),)), ForeignKey(((4, 5),))),
)
SAID = "The one or 3 people from New York aged 20 to 30"
SPACE = ActionSpace(JoinGraph(SCHEMA), [Utterance(SAID, split_words(SAID))])
JOINED = "people JOIN owns ON people.id = owns.who"


def written(sql):
    return to_tokens(parse_sql(sql, SCHEMA), SPACE.joins)


def read(text):
    names = {spell_tokens([token], SCHEMA): token for token in range(FIRST_ITEM + 1 + len(SCHEMA.items))}
    return to_sql(from_tokens([names[word] for word in text.split()], [(1, 1)] * 3, SPACE), SCHEMA)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT DISTINCT name, age + id FROM people WHERE age >= 20 AND age < 30 OR name != 'New York'",
        "SELECT COUNT(DISTINCT name) FROM people WHERE age BETWEEN 20 AND 30 AND name IS NOT NULL",
        "SELECT * FROM people WHERE name LIKE 'New%' OR name NOT LIKE '%York' OR name LIKE '%New%'",
        "SELECT name FROM people WHERE age IN (20, 30) AND id NOT IN (SELECT who FROM owns) AND age > id",
        "SELECT name FROM people WHERE age > (SELECT AVG(age) FROM people) ORDER BY age DESC, name LIMIT 3",
        "SELECT id FROM people EXCEPT SELECT who FROM owns",
        f"SELECT people.name FROM {JOINED} GROUP BY people.id HAVING COUNT(*) > 2",
        f"SELECT people.name, pets.kind FROM {JOINED} JOIN pets ON owns.what = pets.id",
    ],
)
def test_a_query_comes_back_from_its_tokens(sql):
    gold = written(sql)
    spans = [find_span(gold.tokens[place], value, SPACE) for place, value in gold.literals.items()]
    assert to_sql(from_tokens(gold.tokens, spans, SPACE), SCHEMA) == sql


def test_a_star_carries_the_table_that_no_column_names():
    tokens = written(f"SELECT COUNT(*) FROM {JOINED} WHERE age >= 20").tokens
    assert spell_tokens(tokens, SCHEMA) == "select count ( owns.* ) where people.age > = value"


def test_a_table_that_no_token_names_is_lost():
    tokens = written(f"SELECT name FROM {JOINED}").tokens
    assert read(spell_tokens(tokens, SCHEMA)) == "SELECT name FROM people"


def test_a_literal_is_a_span_or_a_constant_or_has_no_label():
    value = TOKEN["value"]
    assert find_span(value, Value("new york"), SPACE) == (FIRST_WORD + 6, FIRST_WORD + 7)
    assert find_span(value, Value(7), SPACE) == (7, 7)
    assert find_span(value, Value("Lisbon"), SPACE) is None
    assert [find_span(LIMIT, Value(limit), SPACE) for limit in (1, 3, 50)] == [(1, 1), (FIRST_WORD + 3,) * 2, None]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("select people.name where", "token 4 should be a column"),
        ("select people.name )", "token 3 should be the end"),
        ("select *", "names no table"),
        ("select people.name , weather.rain", "No keys join people to weather"),
        ("select people.id union select owns.who limit_value", "token 6 should be the end"),
    ],
)
def test_tokens_that_spell_no_query_are_refused(text, message):
    with pytest.raises(QueryError, match=message):
        read(text)


def test_a_subquery_in_from_is_refused():
    with pytest.raises(QueryError, match="no subquery"):
        written("SELECT COUNT(*) FROM (SELECT id FROM people)")


def test_damaged_tokens_give_a_query_or_a_query_error():
    tokens = written("SELECT MAX(age) FROM people WHERE id IN (SELECT who FROM owns WHERE what > 3) LIMIT 1").tokens
    rng, refused = np.random.default_rng(0), 0
    for _ in range(1000):
        damaged = tokens[: rng.integers(1, 2 * len(tokens))]
        damaged[rng.integers(len(damaged))] = int(rng.integers(FIRST_ITEM + 1 + len(SCHEMA.items)))
        try:
            to_sql(from_tokens(damaged, [(1, 1)] * 3, SPACE), SCHEMA)
        except QueryError:
            refused += 1
    assert 500 < refused < 1000
