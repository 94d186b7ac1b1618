"""A system outside TableZoo reads the dump, and is scored by id."""

import json
import sqlite3

import pytest

from zoo.data import Database
from zoo.data.exchange import as_record
from zoo.data.registry import read_examples
from zoo.tables.markdown import parse_page

HEADLINES = {"sample": "execution", "table-sample": "logical_form", "page-sample": "execution", "chart-sample": "bleu"}


def label(record):
    return (
        [turn["sql"] for turn in record["turns"]] if "turns" in record else record.get("program", record.get("caption"))
    )


@pytest.fixture
def dumped(command, tmp_path):
    def run(data):
        assert command("dump", data, "--split", "dev", "--out", tmp_path / "dump.jsonl")[0] == 0
        return list(map(json.loads, (tmp_path / "dump.jsonl").read_text().splitlines()))

    return run


@pytest.fixture
def answers(tmp_path):
    def write(pairs):
        lines = (json.dumps({"id": key, "prediction": prediction}) + "\n" for key, prediction in pairs)
        (tmp_path / "answers.jsonl").write_text("".join(lines))
        return tmp_path / "answers.jsonl"

    return write


@pytest.mark.parametrize("data", HEADLINES)
def test_the_labels_score_in_full_in_any_order_and_what_is_missing_counts_as_wrong(data, dumped, answers, command):
    pairs = [(record["id"], label(record)) for record in reversed(dumped(data))]

    def score(some):
        return json.loads(command("score", data, answers(some), "--split", "dev", "--json")[1])[HEADLINES[data]]

    assert score(pairs) == pytest.approx(100)
    half = len(pairs) // 2
    assert 0 < score(pairs[:half]) == score(pairs[:half] + [(key, None) for key, _ in pairs[half:]]) < 75


def test_a_dumped_schema_is_the_databases(tmp_path):
    for example in {each.database.name: each for each in read_examples("sample", "train")}.values():
        connection = sqlite3.connect(path := tmp_path / f"{example.database.name}.sqlite")
        connection.executescript(as_record(example)["schema"]).connection.close()
        assert Database.open(path).schema == example.database.schema


def test_a_dumped_page_has_its_sentences_and_tables_in_order():
    for example in {each.page: each for each in read_examples("page-sample", "train")}.values():
        page = parse_page(as_record(example)["page"])
        assert page.sentences == example.page.sentences
        assert [(own.rows, own.after) for own in page.tables] == [(own.rows, own.after) for own in example.page.tables]


def test_a_mistaken_line_is_refused_by_its_number(dumped, answers, refused):
    record = next(record for record in dumped("sample") if len(record["turns"]) > 1)
    right = record["id"], label(record)
    for wrong, cause in (
        (right, "repeats the id"),
        (("nobody", []), "no example has"),
        ((None, []), "is not like"),
    ):
        assert "Line 2" in (message := refused("score", "sample", answers([right, wrong])))
        assert cause in message
    assert "one for each turn" in refused("score", "sample", answers([(record["id"], "SELECT 1")]))
    assert "no text" in refused("score", "sample", answers([(record["id"], [1] * len(record["turns"]))]))


def test_a_dump_replaces_no_file_unasked_and_no_input(refused, tmp_path):
    (own := tmp_path / "own.jsonl").write_text('{"chart": [["a", "b"], ["x", 1]]}\n')
    assert "--overwrite" in refused("dump", "sample", "--out", own)
    assert "is an input" in refused("dump", own, "--out", own, "--overwrite")
