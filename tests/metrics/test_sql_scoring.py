"""What is scored, and under which name."""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from zoo.data import Conversation, Database, SQLPrediction, Turn, read_examples
from zoo.data.sql.spider import SParC
from zoo.errors import DataError
from zoo.metrics import ExactMatch, Execution, base
from zoo.metrics.evaluation import evaluate
from zoo.sql.memory import TableDatabase
from zoo.sql.parsing import parse_sql
from zoo.training.report.page import render

NAMES, CITIES = "SELECT name FROM customers", "SELECT city FROM customers"
CUSTOMERS = TableDatabase("t", "customers", ["name", "city"], ["text", "text"], [["Ada", "Oslo"]])


def asked(key, database, sql=NAMES):
    return Conversation(key, database, (Turn("Which?", sql),))


@pytest.mark.parametrize(
    "metric", ["exact_match", "execution", "query_match", "same_rows", "logical_form", "table_execution"]
)
def test_a_prediction_without_a_tree_is_scored_on_its_text(metric):
    predictions = [SQLPrediction(None, sql=NAMES), SQLPrediction(None, sql=CITIES), SQLPrediction(None)]
    found = evaluate([metric], [[each] for each in predictions], [asked(key, CUSTOMERS) for key in "abc"])
    assert next(iter(found.scores.values())) == pytest.approx(100 / 3)
    assert [verdict["predicted"] for verdict in found.verdicts[:2]] == [NAMES, CITIES]


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT name\r\nFROM customers\n\nWHERE\tage > 30\n",
        "-- Bo's query\nSELECT name -- and no more\nFROM customers /* all\nof them */ WHERE age > 30",
        "SELECT '--', \"/*\", 1 -\n-1",
        "SELECT length('a\r\n\tb''s\u2028') AS 'the\nlength', 'x' = \"x\n\", '\n' LIKE '_'",
    ],
)
def test_sql_with_breaks_is_one_line_of_a_submission_and_means_the_same(sql, shop):
    examples = [asked("a", shop), asked("b", shop)]
    text = SParC().format_submission([[sql], [SQLPrediction(None, sql=sql)]], examples)
    line, blank, again = text.splitlines()
    assert (blank, again) == ("", line)
    assert SParC().parse_submission(text, examples) == [[line], [line]]
    assert shop.run(line).rows == shop.run(sql).rows


def test_blank_sql_shifts_no_line_of_a_submission(shop):
    predictions = [[""], [" \n"], ["-- none\n"]]
    assert SParC().format_submission(predictions, [asked("a", shop)] * 3) == "NO QUERY\n\n" * 2 + "NO QUERY\n"


def test_a_right_answer_with_a_break_in_a_value_is_right():
    table, sql = TableDatabase("t", "t", ["a"], ["text"], [["x\ny"]]), "SELECT a FROM t WHERE a = 'x\ny'"
    for prediction in (sql, SQLPrediction(parse_sql(sql, table.schema))):
        scores = evaluate(["query_match", "same_rows"], [[prediction]], [asked("a", table, sql)]).scores
        assert (scores["question_match"], scores["execution"]) == (100, 100)


def test_two_examples_with_one_id_are_refused(shop):
    first, second, metric = asked("a", shop), asked("a", shop, CITIES), ExactMatch()
    for examples, predictions in (([first, second], [NAMES, CITIES]), ([first, first], [NAMES, CITIES])):
        with pytest.raises(DataError, match="Two examples have the id 'a'"):
            metric.update([[each] for each in predictions], examples)
    metric.update([[NAMES]], [first])
    with pytest.raises(DataError, match="the id 'a'"):
        metric.update([[NAMES]], [second])
    with pytest.raises(DataError, match="the id 'a'"):
        evaluate(["exact_match"], [[NAMES]] * 2, [first, first])
    metric.reset()
    assert metric([[CITIES]], [second])["question_match"] == 100


def test_across_processes_padding_counts_once_and_a_shared_id_is_refused(shop, monkeypatch):
    def computed(*examples):
        theirs, ours, sent = ExactMatch(), ExactMatch(), []
        theirs.update([[NAMES]] * len(examples), examples)
        ours.update([[NAMES]], [asked("a", shop)])
        monkeypatch.setattr(base, "gathered", lambda own: sent.append(own) or sent)
        theirs.compute()
        return ours.compute()

    assert computed(asked("b", shop), asked("a", Database.open(shop.path)))["turns"] == 2
    with pytest.raises(DataError, match="the id 'a'"):
        computed(asked("a", shop, CITIES))


def test_a_reader_may_repeat_a_training_example_but_no_id(shop, monkeypatch):
    example = asked("a", shop)
    monkeypatch.setattr(SParC, "prepare", lambda _: None)
    monkeypatch.setattr(SParC, "examples", lambda *_: [example, example])
    assert len(read_examples("sparc", "train")) == 2
    with pytest.raises(DataError, match="in the dev split of sparc have the id 'a'"):
        read_examples("sparc", "dev")
    monkeypatch.setattr(SParC, "examples", lambda *_: [example, replace(example, turns=())])
    with pytest.raises(DataError, match="the id 'a'"):
        read_examples("sparc", "train")


def test_the_parts_of_a_mixture_keep_their_examples_apart(shop, tmp_path):
    for name, sql in {"one": NAMES, "two": CITIES}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "dev.jsonl").write_text(
            json.dumps({"database": str(shop.path), "question": "?", "sql": sql})
        )
    examples = read_examples(f"{tmp_path / 'one'}+{tmp_path / 'two'}")
    assert [example.id for example in examples] == ["one: dev.jsonl line 1", "two: dev.jsonl line 1"]
    assert Execution()([[NAMES]] * 2, examples)["execution"] == 50


@pytest.fixture
def suite(shop, tmp_path):
    """The shop with a variant in which a customer is 200 years old."""
    (folder := tmp_path / "database" / "shop").mkdir(parents=True)
    with closing(sqlite3.connect(shutil.copy(shop.path, folder / "old.sqlite"))) as connection, connection:
        connection.execute("UPDATE customers SET age = 200 WHERE rowid = 1")
    return Database.open(shutil.copy(shop.path, folder / "shop.sqlite"))


def test_a_score_on_a_test_suite_goes_by_that_name(suite, command, tmp_path, monkeypatch):
    monkeypatch.setattr(SParC, "read", lambda *_: [asked("a", suite), asked("b", suite)])
    (tmp_path / "p.txt").write_text(f"{NAMES}\n{NAMES} WHERE age < 150\n")
    scores = json.loads(command("score", "sparc", tmp_path / "p.txt", "--json")[1])
    assert (scores["execution"], scores["test_suite_accuracy"]) == (100, 50)
    assert scores["by_turn"]["1"]["test_suite_accuracy"] == 50
    assert {"test", "suite", "accuracy"} <= set(command("score", "sparc", tmp_path / "p.txt")[1].split())
    (tmp_path / "result.json").write_text(json.dumps({"scores": scores, "data": "sparc", "split": "dev"}))
    assert ">test suite accuracy</th>" in render([tmp_path])


def test_only_databases_with_a_test_suite_count_towards_it(suite, shop, caplog):
    assert "test_suite_accuracy" not in Execution()([[NAMES]], [asked("a", shop)])
    scores = Execution()([[NAMES], [CITIES]], [asked("a", suite), asked("b", shop)])
    assert (scores["execution"], scores["test_suite_accuracy"]) == (50, 100)
    assert "Only 1 of the 2 turns" in caplog.text
