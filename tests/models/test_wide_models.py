"""The parser and SQAR with their wide grammars: each learns a few questions by heart, and learns to decline one."""

import json

import lightning
import pytest

import zoo
from zoo.data import Conversation, Database, SQLPrediction, Turn, ZooDataModule, read_examples
from zoo.metrics.confidence import is_right
from zoo.metrics.evaluation import evaluate
from zoo.models import SQAR, STAR
from zoo.models.components.linking.schema import hidden_views
from zoo.serving.chat import Context
from zoo.serving.confidence.queries import UNANSWERABLE
from zoo.sql.parsing import parse_sql
from zoo.sql.patterns import HEADS, PATTERNS, WIDE_PATTERNS, Form, form_of

SALES = """
CREATE TABLE sales (town TEXT, price INT, sold DATE);
INSERT INTO sales VALUES ('Oslo', 10, '2023-05-01'), ('Oslo', -5, '2024-03-02'), ('Rome', 7, '2024-04-09'),
    ('Bern', 30, '2024-03-20');
"""
BOTH = {
    "how many sales": "SELECT COUNT(*) FROM sales",
    "sales of at least 10": "SELECT COUNT(*) FROM sales WHERE price >= 10",
    "takings in march 2024": "SELECT SUM(price) FROM sales WHERE strftime('%Y-%m', sold) = '2024-03'",
    "where did it cost between -5 and 7": "SELECT town FROM sales WHERE price BETWEEN -5 AND 7",
    "the 3 dearest towns": "SELECT town FROM sales ORDER BY price DESC LIMIT 3",
    "mean price by town, not rome": "SELECT town, AVG(price) FROM sales WHERE town != 'Rome' GROUP BY town",
    "busiest place": "SELECT town FROM sales GROUP BY town ORDER BY COUNT(*) DESC LIMIT 1",
}
PARSER_ONLY = {
    "volume per year": "SELECT strftime('%Y', sold), COUNT(*) FROM sales GROUP BY 1",
    "what % is from oslo or bern": "SELECT 100.0 * SUM(town IN ('Oslo', 'Bern')) / COUNT(*) FROM sales",
}
JOKE = "tell me a joke"


@pytest.mark.parametrize(("model_class", "settings"), [(STAR, {"state_noise": 0}), (SQAR, {"swap_to": 0})])
def test_a_wide_model_learns_its_questions_and_declines_the_rest(model_class, settings, make_database, tmp_path):
    database, asked = make_database(SALES), BOTH | PARSER_ONLY | {JOKE: "NO QUERY"}
    examples = [Conversation(question, database, (Turn(question, sql),)) for question, sql in asked.items()]
    lightning.seed_everything(0)
    model = model_class.from_preset("tiny", grammar="wide", dropout=0.0, **settings)
    trainer = lightning.Trainer(max_steps=150, limit_val_batches=0, barebones=True, accelerator="cpu")
    trainer.fit(model, datamodule=ZooDataModule(examples, batch_size=len(examples)))
    model.export(tmp_path / "export")
    model, answered = zoo.load(tmp_path / "export"), BOTH | (PARSER_ONLY if model_class is STAR else {})
    for question, sql in asked.items():
        answer = model.ask(database, question)
        if question in answered:
            assert sorted(answer.rows) == sorted(database.run(sql).rows), question
            assert answer.explanation.startswith("Shows ")
        else:
            assert UNANSWERABLE in (answer.doubt or answer.error), question


def test_every_head_is_a_query_and_back_and_wikisqls_patterns_keep_their_places(make_database):
    schema = make_database(SALES).schema
    for number, head in enumerate(HEADS):
        limit = {"one": 1, "typed": 3, None: None}[head.limit]
        form = Form(0 if head.star else 1, number, (), 2 if head.keyed else None, limit)
        assert form_of(form.query(schema), schema, wide=True) == form
        assert (form_of(form.query(schema), schema) is None) == (number > 5)
    assert WIDE_PATTERNS[:210] == PATTERNS


def test_a_models_list_of_values_matches_the_golds(make_database):
    database, sql = make_database(SALES), "SELECT price FROM sales WHERE town IN ('Oslo', 'Rome')"
    prediction = SQLPrediction(parse_sql(sql, database.schema))
    outcome = evaluate(("query_match",), [[prediction]], [Conversation("x", database, (Turn("?", sql),))])
    assert outcome.scores["question_match"] == 100


def test_a_turn_without_a_query_is_not_scored_and_no_answer_to_it_is_right(make_database, tmp_path):
    make_database(SALES)
    turns = [{"utterance": "count", "sql": BOTH["how many sales"]}, {"utterance": JOKE, "sql": "NO QUERY"}]
    (tmp_path / "own.jsonl").write_text(json.dumps({"database": "made.sqlite", "turns": turns}))
    outcome = evaluate(("query_match", "same_rows"), [[turns[0]["sql"]] * 2], read_examples(tmp_path / "own.jsonl"))
    assert [outcome.scores[name] for name in ("turns", "execution", "interaction_match")] == [1, 100, 100]
    assert list(map(is_right, outcome.verdicts)) == [True, False]


@pytest.mark.parametrize(
    ("predicted", "matches"),
    [
        ("SELECT STRFTIME('%Y', sold), ROUND(AVG(price), 1) FROM sales WHERE town IN ('a', 'b') GROUP BY 1", True),
        ("SELECT STRFTIME('%Y-%m', sold), ROUND(AVG(price), 1) FROM sales WHERE town IN ('a') GROUP BY 1", False),
        ("SELECT STRFTIME('%Y', sold), AVG(price) FROM sales WHERE town IN ('a', 'b') GROUP BY 1", False),
    ],
)
def test_question_match_sees_what_spiders_sql_lacks(predicted, matches, make_database):
    gold = "SELECT strftime('%Y', sold) AS y, round(avg(price), 1) FROM sales WHERE town IN ('x', 'y') GROUP BY y"
    example = Conversation("x", make_database(SALES), (Turn("?", gold),))
    assert evaluate(("query_match",), [[predicted]], [example]).scores["question_match"] == 100 * matches


def test_a_view_is_seen_only_when_it_is_named_or_was_just_used(make_database, star_run):
    database = make_database(f"{SALES} CREATE VIEW big_sales AS SELECT town FROM sales WHERE price > 9")
    schema, model = database.schema, zoo.load(star_run.path)
    previous = parse_sql("SELECT town FROM big_sales", schema)
    assert hidden_views(schema, "how many sales are big") == [1]
    assert hidden_views(schema, "towns in big_sales") == hidden_views(schema, "Big sale?") == []
    assert hidden_views(schema, "how many", previous) == hidden_views(schema.only(1), "how many") == []
    assert model.featurizer.read(Context(database, ("list the towns",), None))[1].hidden == [2, 6]
    answer = model.ask(database, "list the towns")
    assert ("big_sales" in answer.sql, answer.pruned) == (False, False)
    assert "big_sales" in model.ask(Database.open(database.path, table="big_sales"), "list the towns").sql
