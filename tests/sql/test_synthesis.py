import copy
import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

import zoo
from zoo.sql.database import Database
from zoo.sql.parsing import parse_sql
from zoo.sql.printing import to_sql
from zoo.sql.synthesis import synthesize
from zoo.sql.synthesis.choices import NotApplicableError
from zoo.sql.synthesis.edits import EDITS
from zoo.sql.synthesis.edits.focus import focus_on
from zoo.sql.synthesis.joins import prune
from zoo.sql.synthesis.profile import Profile
from zoo.sql.synthesis.rules import COUNT, in_grammar, is_grounded
from zoo.sql.synthesis.wording import Speaker
from zoo.sql.tree import Value, blocks, comparisons
from zoo.text.english import plural, singular

SCRIPTS = sorted((Path(zoo.__file__).parent / "data" / "sample" / "sql").glob("*.sql"))
JOIN = "FROM customers JOIN orders ON customers.id = orders.customer_id"


def build(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
    return Database.open(path)


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    return {s.stem: build(folder / f"{s.stem}.sqlite", f"BEGIN; {s.read_text()} COMMIT;") for s in SCRIPTS}


@pytest.fixture(scope="module")
def shop(samples):
    return samples["shop"]


@pytest.fixture(scope="module")
def corpus(samples):
    """(database, turns, their trees) for each conversation."""
    return [
        (database, turns, [parse_sql(turn.sql, database.schema) for turn in turns])
        for database in samples.values()
        for turns in synthesize(database, 60)
    ]


@pytest.fixture(scope="module")
def edited(corpus):
    """(utterance, tree before, tree after) for each use of each edit."""
    uses = {}
    for _, turns, trees in corpus:
        for turn, tree in zip(turns, trees, strict=True):
            if turn.base is not None:
                uses.setdefault(turn.edit, []).append((turn.utterance.lower(), trees[turn.base], tree))
    return uses


def where(query):
    return [each for alternative in query.where for each in alternative]


def test_sample_databases_keep_their_foreign_keys(samples):
    assert len(samples) == 6
    for database in samples.values():
        assert database.schema.foreign_keys
        with closing(sqlite3.connect(database.path)) as connection:
            assert connection.execute("PRAGMA foreign_key_check").fetchall() == []


def test_conversations_have_the_promised_shape(corpus):
    assert len(corpus) == 6 * 60
    assert {len(turns) for _, turns, _ in corpus} == {2, 3, 4, 5}
    for _, turns, _ in corpus:
        assert len({turn.sql for turn in turns}) == len(turns)
        for index, turn in enumerate(turns):
            assert turn.edit == "opening" if turn.base is None else turn.base < index
            assert not re.search(r"[\[\]{}|]|  |None", turn.utterance)


def test_turns_round_trip_and_nine_in_ten_return_rows(corpus):
    answered = []
    for database, turns, trees in corpus:
        for turn, tree in zip(turns, trees, strict=True):
            assert to_sql(tree, database.schema) == turn.sql
            assert in_grammar(tree, database.schema)
            answered.append(bool(database.run(turn.sql).rows))
    assert sum(answered) >= 0.9 * len(answered)


def test_literals_have_been_said(corpus):
    for _, turns, trees in corpus:
        for index, tree in enumerate(trees):
            said = " ".join(turn.utterance for turn in turns[: index + 1]).lower()
            operands = [operand for block in blocks(tree) for each in comparisons(block) for operand in each.operands]
            literals = [operand.value for operand in operands if isinstance(operand, Value)]
            for literal in literals + [block.limit for block in blocks(tree) if block.limit not in (None, 1)]:
                assert re.search(rf"\b{re.escape(str(literal).strip('%').lower())}\b", said), (literal, said)


def test_a_return_to_an_older_turn_is_announced(corpus):
    older = [turn for _, turns, _ in corpus for i, turn in enumerate(turns) if turn.base not in (None, i - 1)]
    assert older
    assert all(re.match(r"(back|going back|returning) to ", turn.utterance.lower()) for turn in older)


def test_the_seed_alone_decides_the_output(shop):
    code = (
        "import sys; from zoo.sql.database import Database; from zoo.sql.synthesis import synthesize;"
        "print(ascii(list(synthesize(Database.open(sys.argv[1]), 20, seed=3))))"
    )
    environment = {**os.environ, "PYTHONHASHSEED": "12345"}
    other = subprocess.run([sys.executable, "-c", code, shop.path], env=environment, capture_output=True, check=True)
    here = list(synthesize(shop, 20, seed=3))
    assert other.stdout.decode().strip() == ascii(here)
    assert list(synthesize(shop, 20, seed=4)) != here


def test_the_file_is_left_alone(tmp_path):
    database = build(tmp_path / "own.sqlite", SCRIPTS[0].read_text())
    before = database.path.read_bytes()
    assert len(list(synthesize(database, 5))) == 5
    assert database.path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [tmp_path / "own.sqlite"]


def changes_only(before, after, *clauses):
    """FROM is left out, because joins come and go with the columns that need them."""
    return replace(after, **{clause: getattr(before, clause) for clause in (*clauses, "tables")}) == before


def extends_select(a, b):
    return b.select[: len(a.select)] == a.select != b.select


def narrows(a, b):
    return changes_only(a, b, "where") and [part[:-1] for part in b.where] == list(a.where or [()])


def swapped(a, b):
    assert changes_only(a, b, "where")
    (pair,) = [(old, new) for old, new in zip(where(a), where(b), strict=True) if old != new]
    return pair


EFFECTS = {
    "replace_selection": lambda a, b: changes_only(a, b, "select") and not set(a.select) & set(b.select),
    "extend_selection": lambda a, b: changes_only(a, b, "select") and extends_select(a, b),
    "select_related": lambda a, b: extends_select(a, b) and len(b.tables) > 1,
    "drop_selection": lambda a, b: changes_only(a, b, "select") and set(b.select) < set(a.select),
    "distinct": lambda a, b: b == replace(a, distinct=True),
    "count": lambda a, b: [item.aggregate for item in b.select] == ["count"] and (b.subquery or b).where == a.where,
    "list_counted": lambda a, b: changes_only(a, b, "select") and a.select == (COUNT,) and COUNT not in b.select,
    "aggregate": lambda a, b: changes_only(a, b, "select", "order_by") and b.select[0].aggregate,
    "change_aggregate": lambda a, b: [i.column for i in a.select] == [i.column for i in b.select],
    "add_aggregate": lambda a, b: extends_select(a, b) and b.select[-1].aggregate,
    "add_filter": narrows,
    "filter_related": lambda a, b: narrows(a, b) and len(b.tables) > 1,
    "filter_by_average": lambda a, b: narrows(a, b) and where(b)[-1].operands[0].select[0].aggregate == "avg",
    "filter_by_membership": lambda a, b: narrows(a, b) and where(b)[-1].operator in ("in", "not in"),
    "replace_filter": lambda a, b: len({each.item for each in swapped(a, b)}) == 2,
    "change_value": lambda a, b: len({(each.item, each.operator) for each in swapped(a, b)}) == 1,
    "change_operator": lambda a, b: len({each.operator for each in swapped(a, b)}) == 2,
    "add_alternative": lambda a, b: changes_only(a, b, "where") and b.where[:-1] == a.where,
    "drop_filter": lambda a, b: changes_only(a, b, "where") and set(where(b)) < set(where(a)),
    "add_ordering": lambda a, b: changes_only(a, b, "order_by") and b.order_by,
    "superlative": lambda a, b: changes_only(a, b, "order_by", "limit") and b.limit,
    "flip_direction": lambda a, b: b.order_by == (replace(a.order_by[0], descending=not a.order_by[0].descending),),
    "change_limit": lambda a, b: changes_only(a, b, "limit") and b.limit > 1,
    "add_grouping": lambda a, b: b.group_by == (b.select[0].column,) and b.where == a.where,
    "most_common": lambda a, b: b.group_by == (b.select[0].column,) and (b.order_by[0].item, b.limit) == (COUNT, 1),
    "add_group_filter": lambda a, b: changes_only(a, b, "group_by", "having") and b.having[0][0].item == COUNT,
    "top_group": lambda a, b: b.group_by and b.order_by[0].item.aggregate and b.limit == 1,
    "sort_groups": lambda a, b: changes_only(a, b, "order_by") and b.order_by[0].item == COUNT,
    "show_count": lambda a, b: b.select == (*a.select, COUNT) and b.group_by,
}


@pytest.mark.parametrize("name", [edit.__name__ for edit in EDITS])
def test_each_edit_occurs_and_has_its_effect(edited, name):
    for utterance, before, after in edited[name]:
        assert EFFECTS[name](before, after), utterance


@pytest.mark.parametrize("name", ["superlative", "top_group", "most_common", "add_ordering", "sort_groups"])
def test_the_direction_is_the_one_asked_for(edited, name):
    down = r"highest|largest|greatest|latest|oldest|longest|heaviest|descending|reverse|high to low|(?<!to )most"
    for utterance, _, after in edited[name]:
        assert bool(re.search(down, utterance)) == after.order_by[0].descending, utterance


def test_the_aggregate_is_the_one_asked_for(edited):
    words = {
        "avg": "average|mean",
        "sum": "total|combined",
        "min": "minimum|lowest|smallest|earliest",
        "max": "maximum|highest|largest|latest|most recent",
    }
    for utterance, _, after in edited["aggregate"] + edited["add_aggregate"] + edited["change_aggregate"]:
        assert re.search(words[after.select[-1].aggregate], utterance)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT name, age FROM customers WHERE city = 'Oslo' ORDER BY age",
        f"SELECT * {JOIN} WHERE year IN (2023, 2024) OR age IS NULL",
        "SELECT a.name FROM customers AS a JOIN customers AS b ON a.city = b.city WHERE b.age > a.age",
        "SELECT COUNT(*) FROM customers, products",
        "SELECT MAX(price * stock) FROM products WHERE price - stock > 3",
        "SELECT COUNT(*) FROM (SELECT city FROM customers EXCEPT SELECT status FROM orders)",
        "SELECT year, status, SUM(quantity) FROM orders GROUP BY year, status",
    ],
)
def test_edits_change_a_copy_of_any_tree_or_decline(shop, sql):
    query, speaker = parse_sql(sql, shop.schema), Speaker(Profile(shop), Random(0))
    original = copy.deepcopy(query)
    for edit in list(EDITS) * 5:
        with suppress(NotApplicableError):
            assert edit(focus_on(query, shop.schema), speaker).query is not query
        assert query == original


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        (f"SELECT name {JOIN}", "SELECT name FROM customers"),
        (f"SELECT year {JOIN}", "SELECT year FROM orders"),
        (f"SELECT COUNT(*) {JOIN}", "SELECT COUNT(*) FROM orders"),
        (f"SELECT name {JOIN} GROUP BY customers.id ORDER BY COUNT(*)", None),
        (f"SELECT age, price {JOIN} JOIN products ON orders.product_id = products.id", None),
    ],
)
def test_only_needless_joins_are_dropped(shop, sql, expected):
    assert prune(parse_sql(sql, shop.schema), shop.schema) == parse_sql(expected or sql, shop.schema)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT age, price FROM customers JOIN products",
        "SELECT age, price FROM customers JOIN products ON customers.id = products.id",
        f"SELECT name {JOIN}",
        "SELECT name FROM customers WHERE age IN (1, 2)",
        "SELECT name FROM customers WHERE id IN (SELECT id, year FROM orders)",
        "SELECT name FROM customers WHERE COUNT(*) > 1",
        "SELECT name FROM customers ORDER BY COUNT(*)",
        "SELECT name FROM customers LIMIT 3",
        "SELECT * FROM customers UNION SELECT * FROM customers",
        "SELECT * FROM (SELECT name FROM customers)",
    ],
)
def test_forms_outside_the_grammar_are_refused(shop, sql):
    assert not in_grammar(parse_sql(sql, shop.schema), shop.schema)


def test_a_literal_must_be_a_whole_word(shop):
    query = parse_sql("SELECT name FROM customers WHERE city = 'Oslo' AND age > 3", shop.schema)
    assert is_grounded(query, "Who in 'oslo' is over 3?")
    assert not is_grounded(query, "Who in Oslo is over 30?")


def test_given_openings_start_most_topics_and_bad_ones_are_skipped(shop):
    good = [(f"Who is over {age}?", f"SELECT name FROM customers WHERE age > {age}") for age in range(20, 30)]
    bad = [("Broken", "SELEC name"), ("Who is retired?", "SELECT name FROM customers WHERE age > 60")]
    starts = [turn for turns in synthesize(shop, 60, openings=bad + good) for turn in turns if turn.base is None]
    given = [(turn.utterance, turn.sql) for turn in starts if turn.edit == "given_opening"]
    assert set(given) <= set(good)
    assert 0.55 < len(given) / len(starts) < 0.85


ODD = {
    "names": """
        CREATE TABLE "order" ("select" INTEGER PRIMARY KEY, "first name" TEXT, "a""b" REAL, "{x}[y|z]" TEXT);
        CREATE TABLE "line item" ("group" INTEGER REFERENCES "order", "it's" INTEGER);
        INSERT INTO "order" VALUES (1, 'O''Neil', -1.5, '{0}'), (2, 'Åse', 2, '[a|b]'), (3, '50%', 1e300, '{0}');
        INSERT INTO "line item" VALUES (1, 4), (1, 5), (2, 6);""",
    "nulls and blobs": """
        CREATE TABLE file (data BLOB, note TEXT, size INTEGER, anything, day DATE);
        INSERT INTO file VALUES (x'00ff', NULL, 3, 1, 5), (x'01', NULL, 'big', 'a', 'May'),
            (NULL, NULL, 9e999, x'02', 7);""",
    "one column": "CREATE TABLE tag (word TEXT); INSERT INTO tag VALUES ('red'), ('blue');",
    "composite and circular keys": """
        CREATE TABLE room (floor INTEGER, door INTEGER, name TEXT, PRIMARY KEY (floor, door));
        CREATE TABLE desk (id INTEGER PRIMARY KEY, floor INTEGER, door INTEGER, width REAL, beside REFERENCES desk,
            FOREIGN KEY (floor, door) REFERENCES room);
        INSERT INTO room VALUES (1, 1, 'Attic'), (1, 2, 'Study');
        INSERT INTO desk VALUES (1, 1, 1, 1.2, NULL), (2, 1, 2, 1.6, 1), (3, 1, 2, 2, 2);""",
}


@pytest.mark.parametrize("name", ODD)
def test_odd_databases_give_turns_that_run(tmp_path, name):
    database = build(tmp_path / "odd.sqlite", ODD[name])
    conversations = list(synthesize(database, 25))
    assert len(conversations) == 25
    for turn in (turn for turns in conversations for turn in turns):
        assert database.run(turn.sql).columns


@pytest.mark.parametrize("has_file", [False, True])
def test_without_rows_no_value_is_invented(tmp_path, shop, has_file):
    database = Database("bare", shop.schema)
    if has_file:
        database = build(tmp_path / "bare.sqlite", (SCRIPTS[0].parent / "shop.sql").read_text().split("INSERT")[0])
    conversations = list(synthesize(database, 15))
    assert len(conversations) == 15
    trees = [parse_sql(turn.sql, database.schema) for turns in conversations for turn in turns]
    operands = [o for tree in trees for block in blocks(tree) for each in where(block) for o in each.operands]
    assert not any(isinstance(operand, Value) for operand in operands)


def test_a_database_that_cannot_be_read_gives_nothing(tmp_path, shop):
    assert list(synthesize(Database("gone", shop.schema, tmp_path / "gone.sqlite"), 3)) == []


@pytest.mark.parametrize(
    ("one", "many"),
    [("city", "cities"), ("address", "addresses"), ("date of birth", "dates of birth"), ("person", "people")],
)
def test_singular_and_plural(one, many):
    assert (plural(one), plural(many), singular(many), singular(one)) == (many, many, one, one)
