"""The synchronous grammar: what is abstracted from a pair, and what is drawn from the result."""

from collections import Counter
from random import Random

import pytest

from zoo.sql import tree
from zoo.sql.joins import JoinGraph
from zoo.sql.parsing import parse_sql
from zoo.sql.printing import to_sql
from zoo.sql.synthesis import induction
from zoo.sql.synthesis.filling import draw_questions, fill
from zoo.sql.synthesis.induction import abstract, induce, pattern_of
from zoo.sql.synthesis.profile import Profile
from zoo.sql.synthesis.rules import is_grounded

MUSIC = """
CREATE TABLE singer (id INTEGER PRIMARY KEY, name TEXT, age INTEGER);
CREATE TABLE song (id INTEGER PRIMARY KEY, title TEXT, singer_id INTEGER REFERENCES singer (id));
INSERT INTO singer VALUES (1, 'Ann Lee', 20), (2, 'Bo Ray', 40);
INSERT INTO song VALUES (1, 'Rain', 1), (2, 'Sun', 2);
"""
SHOPS = """
CREATE TABLE shop (id INTEGER PRIMARY KEY, city TEXT, size INTEGER);
CREATE TABLE clerk (id INTEGER PRIMARY KEY, surname TEXT, shop_id INTEGER REFERENCES shop (id));
INSERT INTO shop VALUES (1, 'Oslo', 9), (2, 'New York', 14), (3, 'Lima', 12);
INSERT INTO clerk VALUES (1, 'Diaz', 1), (2, 'Kim', 2);
"""
OVER_30 = "names of singers with age above 30", "SELECT name FROM singer WHERE age > 30"
JOIN = "FROM singer JOIN song ON singer.id = song.singer_id"


@pytest.fixture
def music(make_database):
    return Profile(make_database(MUSIC, "music"))


@pytest.fixture
def shops(make_database):
    return Profile(make_database(SHOPS, "shops"))


def parsed(profile, *pairs):
    return [(question, parse_sql(sql, profile.schema), profile) for question, sql in pairs]


def test_both_sides_are_refilled_and_keep_nothing_of_the_source(music, shops):
    template = abstract(*parsed(music, OVER_30)[0])
    assert pattern_of(template.query) == "SELECT C0 WHERE C1 OP V"
    draft = fill(template, JoinGraph(shops.schema), [0], [1, 2], [9])
    assert draft.utterance == "cities of shops with size above 9"
    assert draft.query == parse_sql("SELECT city FROM shop WHERE size > 9", shops.schema)


@pytest.mark.parametrize(
    ("question", "sql"),
    [
        ("names of singers older than 30", OVER_30[1]),
        ("names of singers with a high age", OVER_30[1]),
        ("how many vocalists?", "SELECT COUNT(*) FROM singer"),
        ("names of singers who have recorded", f"SELECT name {JOIN}"),
        ("names of singers with age above 30, whatever their songs", OVER_30[1]),
        ("names of singers of one age", "SELECT a.name FROM singer AS a JOIN singer AS b ON a.age = b.age"),
    ],
    ids=["column", "value", "table", "joined table", "another table", "self-join"],
)
def test_a_pair_whose_words_and_sql_would_part_gives_no_template(question, sql, music):
    assert abstract(*parsed(music, (question, sql))[0]) is None


@pytest.mark.parametrize(
    ("question", "sql", "expected"),
    [
        (
            "names of singers with no songs {}",
            "SELECT name FROM singer WHERE id NOT IN (SELECT singer_id FROM song)",
            ("cities of shops with no clerks {}", "SELECT city FROM shop WHERE id NOT IN (SELECT shop_id FROM clerk)"),
        ),
        (
            "each singer's name and number of songs",
            f"SELECT name, COUNT(*) {JOIN} GROUP BY singer.id",
            (
                "each shop's city and number of clerks",
                "SELECT city, COUNT(*) FROM shop JOIN clerk ON shop.id = clerk.shop_id GROUP BY shop.id",
            ),
        ),
        (
            "the name of each singer with songs",
            f"SELECT name {JOIN} GROUP BY singer_id",
            (
                "the city of each shop with clerks",
                "SELECT city FROM shop JOIN clerk ON shop.id = clerk.shop_id GROUP BY shop_id",
            ),
        ),
    ],
)
def test_keys_need_no_words_and_keep_their_direction(question, sql, expected, music, shops):
    drawn = draw_questions(induce(parsed(music, (question, sql)), 1), shops, Random(0), 10)
    assert {(draft.utterance, draft.query) for draft in drawn} == {(expected[0], parse_sql(expected[1], shops.schema))}


def test_values_suit_their_comparisons(music, shops):
    pairs = [
        OVER_30,
        ("singers with age between 20 and 35", "SELECT * FROM singer WHERE age BETWEEN 20 AND 35"),
        ("ages with more than two singers", "SELECT age FROM singer GROUP BY age HAVING COUNT(*) > 2"),
        ("singers with a name that starts with A", "SELECT * FROM singer WHERE name LIKE 'A%'"),
    ]
    seen = {}
    for draft in draw_questions(induce(parsed(music, *pairs), 90), shops, Random(0), 120):
        assert is_grounded(draft.query, draft.utterance)
        (test,) = tree.comparisons(draft.query)
        seen.setdefault((test.operator, test.item.aggregate), set()).add(tuple(each.value for each in test.operands))
    assert seen[">", None] == {(9,), (12,), (14,)}
    assert seen["between", None] == {(9, 12), (9, 14), (12, 14)}
    assert {(1,), (10,)} < seen[">", "count"] <= {(count,) for count in range(1, 11)}
    assert seen["like", None] == {(f"{letter}%",) for letter in "ONLDK"}


def test_the_commonest_patterns_are_kept_and_drawn_alike(music, shops):
    under = "names of singers with age below 25", "SELECT DISTINCT name FROM singer WHERE age < 25"
    counted, listed = ("how many songs?", "SELECT COUNT(*) FROM song"), ("all titles", "SELECT title FROM song")
    rules = induce(parsed(music, listed, counted, counted, *[OVER_30] * 20, under), 2)
    assert [(rule.pattern, len(rule.templates)) for rule in rules] == [
        ("SELECT C0 WHERE C1 OP V", 2),
        ("SELECT COUNT(*)", 1),
    ]
    drawn = draw_questions(rules, shops, Random(0), 200)
    assert 80 < Counter(draft.utterance.split()[0] for draft in drawn)["how"] < 120
    assert {("below" in d.utterance, "<" in to_sql(d.query, shops.schema)) for d in drawn} == {
        (True,) * 2,
        (False,) * 2,
    }


def test_a_word_of_one_topic_drops_its_template(music, shops, monkeypatch):
    monkeypatch.setattr(induction, "DATABASES_PER_WITNESS", 2)
    count = "SELECT COUNT(*) FROM singer"
    pairs = parsed(music, ("count the singers who sing", count), ("count all singers", count))
    (rule,) = induce(pairs + parsed(shops, ("count the shops", "SELECT COUNT(*) FROM shop")), 90)
    assert [template.question for template in rule.templates] == ["count all {t0s}", "count the {t0s}"]


def test_a_database_that_suits_no_rule_gets_no_question(music, make_database):
    words = Profile(make_database("CREATE TABLE word (form TEXT, sense TEXT); INSERT INTO word VALUES ('a', 'b');"))
    assert draw_questions(induce(parsed(music, OVER_30), 1), words, Random(0), 2) == []
