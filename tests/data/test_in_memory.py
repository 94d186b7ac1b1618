"""Datasets and lists as data, and `to_dataset`."""

import json
import pickle
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import datasets
import lightning
import pandas as pd
import pytest
import yaml

import zoo
from zoo.data import Conversation, Database, Turn, ZooDataModule, read_examples, to_dataset
from zoo.data.memory import open_memory
from zoo.data.registry import open_readers
from zoo.data.sample.pages import sample_page
from zoo.data.sample.tables import sample_table
from zoo.data.sql import own
from zoo.errors import ConfigError, DataError, RunError
from zoo.models import SQAR, TransChartText
from zoo.sql.memory import TableDatabase
from zoo.sql.patterns import Filter, Form
from zoo.sql.printing import to_sql
from zoo.sql.values import literal
from zoo.training import loop
from zoo.training.config.request import Request

CHART = {"chart": [["Year", "Sales"], [2023, 5], [2024, 7]], "title": "Sales", "caption": "It was 7, then."}
PAGE = {"page": {"text": "Rent was 55 and pay was 5."}, "question": "What was both?", "program": "add(55, 5)"}
FILES = {
    "sql": [
        {"database": "players.csv", "turns": [{"utterance": "Who?", "sql": "SELECT Player FROM players"}]},
        {"database": "players.csv", "question": "Who is 25?", "sql": "SELECT Player FROM players WHERE Age = 25"},
        {"database": "players.csv", "turns": [{"utterance": "Who?"}]},
    ],
    "numeric": [
        PAGE,
        {"page": {"tables": [[["", "2023"], ["007", "1.50"], ["Staff", 40]]]}, "question": "How many?"},
    ],
    "caption": [
        CHART | {"title": "2024-01-01"},
        {"chart": [["Code", "Sales"], ["007", 1.5], ["true", "1e3"]], "title": "2024-01-02"},
    ],
}


def contents(examples):
    """All that a model or a metric can see. Databases are compared by identity, so they are spelled out."""

    def content(example):
        if not isinstance(example, Conversation):
            return example
        database, turns = example.database, [(turn, turn.query) for turn in example.turns]
        return example.id, turns, type(database), database.name, database.schema, database.path, database.fingerprint

    return [content(example) for example in examples]


def without_ids(examples):
    return contents(replace(example, id="") for example in examples)


@pytest.fixture(scope="module")
def charts():
    return read_examples("chart-sample", "dev")[:6]


@pytest.fixture(scope="module")
def questions():
    """Over a DataFrame."""
    database = Database.open({"pets": pd.DataFrame({"name": ["Rex", "007", None], "age": [3, 4.5, None]})})
    turns = [Turn(f"Who is {age}?", f"SELECT name FROM pets WHERE age = {age}") for age in range(4)]
    return [Conversation(f"pets-{number}", database, (turn,)) for number, turn in enumerate(turns)]


@pytest.mark.parametrize("name", ["sample", "table-sample", "page-sample", "chart-sample", "paraphrase-sample"])
def test_each_sample_comes_back_the_same_with_and_without_labels(name):
    labelled = read_examples(name)[:20]
    unlabelled = [example.without_labels() for example in labelled]
    assert to_dataset(labelled).features == to_dataset(unlabelled).features
    for examples in (labelled, unlabelled):
        assert contents(read_examples(to_dataset(examples))) == contents(examples)


def test_every_kind_of_database_comes_back_from_every_kind_of_file(made_up_benchmarks, questions, tmp_path):
    table = TableDatabase("towns", "data", ["Town", "People"], ["text", "number"], [["1998", "9,563"], ["Oslo", 7]])
    query = Form(0, 0, (Filter(1, 0, literal("9,563", "number")),)).query(table.schema)
    sparc = read_examples("sparc", "dev")
    examples = [
        *sparc,
        *questions,
        Conversation("spelling", table, (Turn("Which has 9,563?", to_sql(query, table.schema), query),)),
        Conversation("no rows", TableDatabase("bare", "data", ["Town"], ["text"], None), (Turn("Which?"),)),
        Conversation("schema", Database("bare", sparc[0].database.schema), (Turn("Which?", "not even SQL"),)),
    ]
    dataset = to_dataset(examples)
    dataset.save_to_disk(tmp_path / "saved")
    dataset.to_json(tmp_path / "lines.jsonl")
    dataset.to_parquet(tmp_path / "table.parquet")
    parquet = datasets.Dataset.from_parquet(str(tmp_path / "table.parquet"))
    lines = datasets.Dataset.from_json(str(tmp_path / "lines.jsonl"))
    for data in (datasets.load_from_disk(tmp_path / "saved"), tmp_path / "lines.jsonl", lines, parquet):
        back = read_examples(data)
        assert contents(back) == contents(examples)
        assert back[0].database is back[1].database


def test_labels_that_only_a_benchmark_has_come_back(charts):
    (question,) = read_examples([PAGE])
    unsound = [replace(question, id=str(value), program="add(1, 2)", value=value) for value in ("yes", 0.0, 1e-07)]
    marked = [replace(charts[0], caption="Not,cut", content=(True, False), familiar=False, rows=())]
    assert [read_examples(to_dataset(examples)) for examples in (unsound, marked)] == [unsound, marked]


def test_a_dataset_may_be_changed_in_the_usual_ways(charts):
    dataset = to_dataset(charts)
    assert read_examples(dataset.select([4, 1])) == [charts[4], charts[1]]
    assert read_examples(dataset.filter(lambda row: row["id"] == charts[2].id)) == [charts[2]]
    assert set(read_examples(dataset.shuffle(seed=0))) == set(charts)
    assert read_examples(dataset.map(lambda row: {"title": "New", "extra": 1}))[0] == replace(charts[0], title="New")
    assert read_examples(dataset.class_encode_column("title")) == charts
    assert read_examples(dataset.with_transform(lambda rows: rows | {"title": ["New"]}))[0].title == "New"
    for form in ("numpy", "torch", "pandas"):
        assert read_examples(dataset.with_format(form, columns=["id"])) == charts
    assert read_examples(dataset.to_pandas().to_dict("records")) == charts
    halves = dataset.train_test_split(2, shuffle=False)
    assert (read_examples(halves, "train"), read_examples(halves)) == (charts[:4], charts[4:])


def test_an_edited_label_is_the_one_that_counts():
    edited = to_dataset(read_examples("table-sample")[:1]).to_list()
    edited[0]["turns"][0]["sql"] = "SELECT 1"
    assert [(turn.sql, turn.query) for turn in read_examples(edited)[0].turns] == [("SELECT 1", None)]
    page = to_dataset([PAGE]).map(lambda row: {"program": "subtract(55, 5)", "value": None})
    assert read_examples(page)[0].value == 50


def test_a_question_with_only_a_program_gets_its_value():
    (question,) = read_examples([PAGE])
    assert read_examples([replace(question, value=None, facts=())]) == [question]


@pytest.mark.parametrize("task", FILES)
def test_records_and_a_loaded_file_give_what_the_file_gives(task, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(sample_table("players"), tmp_path)
    Path("own.jsonl").write_text("\n".join(map(json.dumps, FILES[task])))
    loaded = datasets.Dataset.from_json(str(tmp_path / "own.jsonl"))
    for data in (FILES[task], loaded, pd.DataFrame(FILES[task]).to_dict("records")):
        assert without_ids(read_examples(data)) == without_ids(read_examples("own.jsonl"))


def test_a_record_may_have_an_id_a_path_and_a_field_of_another_task():
    record = {"page": sample_page("report"), "question": "How much?", "database": "notes"}
    assert [example.id for example in read_examples([record | {"id": 7}, record])] == ["7", "train row 1"]


def test_splits_take_hugging_faces_names_and_the_metrics_of_own_data(questions):
    data = to_dataset({"validation": questions[:1], datasets.Split.TRAIN: questions[1:]})
    (reader,) = open_readers(data)
    assert (reader.splits, reader.reported_split, reader.public) == (("train", "dev"), "dev", False)
    assert reader.metrics == ("query_match", "same_rows")
    assert contents(read_examples(data, "validation")) == contents(questions[:1])
    assert contents(pickle.loads(pickle.dumps(reader)).read("dev")) == contents(questions[:1])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([], "The data is empty"),
        ({}, "has no splits"),
        ({"train": [CHART], "dev": []}, "The dev split is empty"),
        ({"eval": [CHART]}, "no split 'eval'. Name them train, dev"),
        (CHART, "A lone record goes in a list"),
        ({"dev": [CHART], "validation": [CHART]}, "the same split"),
        ({"train": "sparc"}, "Read them with read_examples"),
        ({"train": [CHART], "dev": [PAGE]}, "train is caption, dev is numeric"),
        ([{"text": "a", "label": 1}], 'no "database", "page" or "chart" in row 0, only: text, label'),
        ([CHART, PAGE], 'row 1: "chart" is missing'),
        ([CHART, "text"], "row 1: This is a str, and row 0 is a dict"),
        (["sparc", "spider"], "holds a str"),
        ([PAGE | {"program": "add(55, 61)"}], "row 0: The program uses 61"),
        ([CHART | {"id": 1}, CHART | {"id": 1, "title": "Other"}], "have the id '1'"),
        ([CHART | {"chart": {"header": ["a", "b"], "rows": [["1", 2]]}}], '"rows" has 2 where a text belongs'),
        ([CHART | {"chart": {"header": ["a", "b"], "rows": [["1"]]}}], "more or fewer cells"),
        ([{"database": {"name": "a"}, "question": "Who?"}], '"schema" is missing'),
        ([{"database": "gone.sqlite", "question": "Who?"}], "gone.sqlite is not a file"),
        ([{"database": pd.DataFrame({"a": [1]}), "question": "Who?"}], "give Conversation objects"),
        (iter([CHART]), "Put it in a list"),
        (pd.DataFrame([CHART]), "to_dict"),
        (5, "Give a datasets.Dataset"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_bad_data_is_refused_with_its_cause(data, message):
    with pytest.raises((ConfigError, DataError), match=message):
        read_examples(data)


def test_a_stream_a_wrong_task_and_a_wrong_cell_are_refused(charts):
    with pytest.raises(DataError, match="streaming IterableDataset"):
        ZooDataModule(to_dataset({"train": charts})["train"].to_iterable_dataset())
    with pytest.raises(ConfigError, match="data for the caption task, but the model does the sql task"):
        ZooDataModule(charts).training_examples(SQAR)
    with pytest.raises(DataError, match="wrong type"):
        to_dataset([replace(charts[0], rows=((2023, 5),))])


def test_a_database_that_is_gone_damaged_or_too_large_is_named(shop, questions, monkeypatch):
    (file,), (frame,) = to_dataset([replace(questions[0], database=shop)]), to_dataset(questions[:1])
    for record, change, message in (
        (file, {"path": "gone.sqlite"}, "which is gone"),
        (file, {"schema": file["database"]["schema"] | {"tables": []}}, "do not fit together"),
        (frame, {"rows": "[[[1]]]"}, "do not fit its schema"),
    ):
        with pytest.raises(DataError, match=message):
            read_examples([record | {"database": record["database"] | change}])
    monkeypatch.setattr(own, "MAX_REPEATED_BYTES", 50)
    with pytest.raises(DataError, match="save their tables as a SQLite file"):
        to_dataset(questions)


def test_a_saved_dataframe_is_written_once(questions, tmp_path):
    open_memory({"train": questions, "dev": questions}).save(tmp_path / "copy")
    assert {path.name for path in (tmp_path / "copy").iterdir()} == {"train.jsonl", "dev.jsonl", "database-0.sqlite"}
    before, after = questions[0].database, read_examples(tmp_path / "copy")[0].database
    assert (after.name, after.schema) == (before.name, before.schema)
    assert after.run("SELECT * FROM pets").rows == before.run("SELECT * FROM pets").rows


def test_a_trainer_takes_data_in_memory_and_caches_none_of_it(charts, tmp_path, monkeypatch):
    monkeypatch.setenv("ZOO_CACHE", str(tmp_path / "cache"))
    model, data = TransChartText.from_preset("tiny"), ZooDataModule({"train": to_dataset(charts), "dev": charts[:1]})
    quiet = dict.fromkeys(("logger", "enable_checkpointing", "enable_progress_bar", "enable_model_summary"), False)
    trainer = lightning.Trainer(max_steps=1, num_sanity_val_steps=0, limit_val_batches=1, **quiet)
    trainer.fit(model, datamodule=data)
    assert "val/bleu" in trainer.validate(model, datamodule=data, verbose=False)[0]
    assert "test/bleu" in trainer.test(model, datamodule=data, verbose=False)[0]
    assert trainer.predict(model, datamodule=ZooDataModule(to_dataset(charts[:1]))) == [model.predict(charts[:1])]
    assert model.predict(to_dataset({"train": charts, "dev": charts[:1]})) == model.predict(charts[:1])
    assert model.trained_on == ["in-memory"]
    assert not (tmp_path / "cache").exists()


def test_a_run_keeps_a_copy_and_is_resumed_from_it_after_a_move(questions, tmp_path, monkeypatch, command, refused):
    data, first, moved = {"train": questions, "dev": questions[:2]}, tmp_path / "first", tmp_path / "a+b"
    with monkeypatch.context() as patch:
        patch.setattr(loop, "_complete", lambda folder, lenders: None)
        zoo.train("t5", preset="tiny", data=data, out=first, settings={"trainer.max_steps": 1})
    (stage,) = yaml.safe_load((first / "config.yaml").read_text())["stages"].values()
    assert stage["data"]["name"] == str(first / "in-memory")
    first.rename(moved)
    again = {"preset": "tiny", "out": moved, "resume": True, "settings": {"trainer.max_steps": 1}}
    with pytest.raises(RunError, match="started with other examples"):
        zoo.train("t5", data=data | {"dev": questions[:1]}, **again)
    run = zoo.train("t5", data=to_dataset(data), **again)
    assert json.loads(command("evaluate", moved, "--data", moved / "in-memory", "--json")[1]) == run.scores != {}
    assert "RUN/in-memory" in refused("evaluate", moved)
    assert '"id": "pets-1"' in (moved / "predictions" / "in-memory-dev.verdicts.jsonl").read_text()
    for path in (moved / "result.json", *(moved / "model").glob("*.json")):
        assert tmp_path.name not in path.read_text()
        assert "Who is 1?" not in path.read_text()


def test_bad_data_leaves_no_run(charts, tmp_path):
    for model, data, message in (
        ("sqar", charts, "data for the caption task"),
        ("transcharttext", {"train": charts, "dev": [charts[0], charts[1].without_labels()]}, "has no label"),
        ("transcharttext", {"dev": charts}, "no split 'train'"),
        ("sqar", read_examples("paraphrase-sample"), "No model does the paraphrase task"),
    ):
        with pytest.raises(zoo.ZooError, match=message):
            zoo.train(model, preset="tiny", data=data, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_the_scored_split_may_be_called_validation(charts):
    with Request("t5", {"train": charts, "validation": charts}, settings={"split": "validation"}).on_disk() as written:
        assert written[0].resolve().split == "dev"
    assert not written[1].exists()


def test_the_flag_takes_only_text():
    assert Request("sqar", settings={"data.name": "[a]"}).resolve().last.data["name"] == "[a]"


def test_reading_records_does_not_import_datasets():
    code = f"import sys, zoo.data; zoo.data.read_examples([{CHART}]); sys.exit('datasets' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_docs_example_runs(tmp_path, monkeypatch):
    page = Path(__file__).parents[2] / "docs" / "own-examples.md"
    monkeypatch.chdir(tmp_path)
    exec(*re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL), names := {})
    assert "bleu" in names["run"].scores
