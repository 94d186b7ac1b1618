"""No command replaces a file unasked, and none replaces an input."""

import json
import lzma
import shutil

import pytest

from zoo.cli.flags import Output
from zoo.data import read_examples
from zoo.data.sample.conversations import sample_file

LINE = {"database": "../shop.sqlite", "question": "How many orders?", "sql": "SELECT COUNT(*) FROM orders"}
COMMANDS = {
    "evaluate": ("evaluate", "RUN", "--data", "ex"),
    "predict": ("predict", "RUN", "ex/dev.jsonl"),
    "synthesize": ("synthesize", "shop.sqlite", "--count", "2"),
    "report": ("report", "RUN"),
}


@pytest.fixture
def words(tmp_path, monkeypatch, star_run):
    monkeypatch.chdir(tmp_path)
    shutil.copy(sample_file("shop"), "shop.sqlite")
    shutil.copytree(star_run.path, "RUN")
    (tmp_path / "ex").mkdir()
    for split in ("train", "dev"):
        (tmp_path / f"ex/{split}.jsonl").write_text(json.dumps(LINE) + "\n")
    (tmp_path / "link.jsonl").symlink_to("shop.sqlite")
    (tmp_path / "twin.jsonl").hardlink_to("ex/dev.jsonl")
    return COMMANDS


@pytest.mark.parametrize("name", COMMANDS)
def test_an_existing_file_is_replaced_only_when_asked(name, words, command, refused, tmp_path, monkeypatch):
    (out := tmp_path / ("mine.html" if name == "report" else "mine.jsonl")).write_text("mine")
    with monkeypatch.context() as before_any_work:
        before_any_work.setattr("zoo.load", None)
        before_any_work.setattr("zoo.sql.database.Database.open", None)
        assert "--overwrite" in refused(*words[name], "--out", out)
    assert out.read_text() == "mine"
    assert command(*words[name], "--out", out, "--overwrite")[0] == 0
    assert len(out.read_text()) > 10


@pytest.mark.parametrize(
    ("name", "out"),
    [
        *(("evaluate", out) for out in ("shop.sqlite", "ex/dev.jsonl", "ex/train.jsonl", "RUN/model/config.json")),
        *(("predict", out) for out in ("shop.sqlite", "link.jsonl", "twin.jsonl", "ex/../ex/dev.jsonl")),
        ("synthesize", "link.jsonl"),
    ],
)
def test_an_input_is_never_replaced(name, out, words, refused, tmp_path):
    before = (tmp_path / out).read_bytes()
    assert "is an input" in refused(*words[name], "--out", out, "--overwrite")
    assert (tmp_path / out).read_bytes() == before


def test_a_table_in_a_folder_is_an_input(words, refused):
    assert "is an input" in refused("synthesize", "ex", "--out", "ex/train.jsonl", "--overwrite")
    assert "one more table" in refused("synthesize", "ex", "--out", "ex/new.jsonl")


def test_a_replaced_file_keeps_its_permissions_and_its_links(words, command, tmp_path):
    (tmp_path / "mine.xz").touch(0o600)
    (tmp_path / "out.xz").symlink_to("mine.xz")
    assert command(*words["predict"], "--out", "out.xz", "--overwrite")[0] == 0
    assert json.loads(lzma.decompress((tmp_path / "mine.xz").read_bytes()))["line"] == 1
    assert (tmp_path / "mine.xz").stat().st_mode & 0o777 == 0o600


def test_a_report_by_the_default_name_replaces_only_a_report(words, command, refused, tmp_path):
    assert command("report", "RUN")[0] == command("report", "RUN")[0] == 0
    (tmp_path / "report.html").write_text("mine")
    assert "--overwrite" in refused("report", "RUN")


def test_an_encoding_reaches_the_examples_and_their_tables(words, command, tmp_path):
    (tmp_path / "towns.csv").write_text("town,people\nKöln,5\nMalmö,3\nTromsø,1\n", encoding="cp850")
    line = {"database": "towns.csv", "id": "Köln", "question": "List the towns.", "sql": "SELECT town FROM towns"}
    (tmp_path / "q.jsonl").write_text(json.dumps(line, ensure_ascii=False), encoding="cp850")
    assert json.loads(command("predict", "RUN", "q.jsonl", "--encoding", "cp850")[1])["id"] == "Köln"
    assert command("evaluate", "RUN", "--data", "q.jsonl", "--encoding", "cp850")[0] == 0
    (tmp_path / "p.txt").write_text("SELECT town FROM towns WHERE town = 'Köln' OR people < 5\n", encoding="cp850")
    assert json.loads(command("score", "q.jsonl", "p.txt", "--encoding", "cp850", "--json")[1])["execution"] == 100
    assert command("synthesize", "towns.csv", "--out", "made.jsonl", "--count", 9, "--encoding", "cp850")[0] == 0
    assert "Köln" in {cell for each in read_examples("made.jsonl") for cell in each.database.cells(0)}


def test_training_takes_an_encoding_and_caches_nothing_of_the_examples(command, tmp_path, monkeypatch):
    monkeypatch.setenv("ZOO_CACHE", str(tmp_path / "cache"))
    line = {"chart": [["Town", "Sales"], ["Köln", 5], ["Oslo", 7]], "title": "Sales", "caption": "Köln sold 5."}
    (tmp_path / "own.jsonl").write_text(json.dumps(line, ensure_ascii=False), encoding="cp850")
    flags = "--preset", "tiny", "--trainer.max_steps", 2, "--encoding", "cp850", "--out", tmp_path / "run"
    assert command("train", "transcharttext", "--data", tmp_path / "own.jsonl", *flags)[0] == 0
    assert [path for path in tmp_path.glob("cache/**/*") if path.is_file()] == []


def test_a_new_output_may_lie_in_a_folder_that_a_line_names(words, command, tmp_path):
    (tmp_path / "ex/towns.csv").write_text("town,people\nOslo,5\n")
    (tmp_path / "q.jsonl").write_text(json.dumps({"database": "ex", "table": "towns", "question": "List the towns."}))
    assert command("predict", "RUN", "q.jsonl", "--out", "ex/answers.txt")[0] == 0
    assert "answers" in json.loads((tmp_path / "ex/answers.txt").read_text())


def test_a_failed_write_leaves_no_file(tmp_path):
    with pytest.raises(UnicodeError):
        Output(tmp_path / "new.txt", overwrite=False).write("\ud800")
    assert list(tmp_path.iterdir()) == []
