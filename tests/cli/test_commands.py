import importlib
import io
import json
import re
import subprocess
import sys

import pytest

import zoo
from zoo.cli import COMMANDS, terminal
from zoo.progress import track
from zoo.serving.chat import Answer, Chat


def test_importing_and_help_load_nothing_heavy():
    heavy = "{'torch', 'lightning', 'transformers', 'numpy', 'sqlglot', 'wandb'}"
    code = f"import sys, zoo, zoo.cli, zoo.data, zoo.metrics, zoo.models; print({heavy} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
    shown = subprocess.run([sys.executable, "-m", "zoo", "--help"], capture_output=True, text=True).stdout
    assert all(name in shown for name in COMMANDS)


@pytest.mark.parametrize("package", ["zoo", "zoo.data", "zoo.metrics", "zoo.models"])
def test_every_public_name_exists(package):
    module = importlib.import_module(package)
    assert [getattr(module, name).__name__ for name in module.__all__] == module.__all__


def test_list(command):
    _, out, _ = command("list")
    assert all(word in out for word in (*zoo.list_models(), "paper, small, tiny", "cosql", "exact_match"))


def test_evaluate_and_score_repeat_the_runs_figures(star_run, command, tmp_path):
    _, out, err = command("evaluate", star_run.path, "--json", "--out", tmp_path / "p.xz")
    assert json.loads(out) == star_run.scores
    assert "only on the bundled sample" in err
    assert json.loads(command("score", "sample", tmp_path / "p.xz", "--json")[1]) == star_run.scores
    table = command("score", "sample", tmp_path / "p.xz")[1]
    assert all(
        text in table for text in ("sample dev", "turn 2", "hardness easy", f"{star_run.scores['execution']:.1f}")
    )


def test_unlabelled_data_gives_a_submission_only(star_run, shop, command, refused, tmp_path):
    turns = [{"utterance": "List the customers."}, {"utterance": "How many?"}]
    (tmp_path / "own.jsonl").write_text(json.dumps({"database": str(shop.path), "turns": turns}))
    status, out, err = command("evaluate", star_run.path, "--data", tmp_path / "own.jsonl")
    assert (status, [line.split()[0] for line in out.splitlines()]) == (0, ["SELECT"] * 2)
    assert "no scores" in err
    assert "is an input" in refused(
        "evaluate", "--overwrite", star_run.path, "--data", tmp_path / "own.jsonl", "--out", tmp_path / "own.jsonl"
    )
    assert "no label" in refused(
        "train", "star", "--preset", "tiny", "--data", tmp_path / "own.jsonl", "--out", tmp_path / "run"
    )
    assert not (tmp_path / "run").exists()


def test_synthesized_conversations_can_be_trained_on(shop, command, tmp_path):
    for name in ("a.jsonl", "b.jsonl"):
        assert command("synthesize", shop.path, "--out", tmp_path / name, "--count", 8)[0] == 0
    text = (tmp_path / "a.jsonl").read_text()
    assert text == (tmp_path / "b.jsonl").read_text()
    assert [set(json.loads(line)["turns"][0]) for line in text.splitlines()] == [
        {"utterance", "sql", "edit", "base"}
    ] * 8
    run = zoo.train(
        "star", preset="tiny", data=tmp_path / "a.jsonl", out=tmp_path / "run", settings={"trainer.max_steps": 2}
    )
    assert run.scores == {}
    assert json.loads(command("evaluate", run.path, "--data", tmp_path / "b.jsonl", "--json")[1])["interactions"] == 8


def test_ask_gives_the_rows_of_its_sql_as_the_library_does(star_run, shop, command, monkeypatch):
    questions, before = ["Which customers live in Oslo?", "How many?"], shop.path.read_bytes()
    answers = json.loads(command("ask", star_run.path, shop.path, *questions, "--json")[1])["answers"]
    chat = zoo.load(star_run.path).chat(shop.path)
    for answer, question in zip(answers, questions, strict=True):
        assert answer["sql"] == chat.ask(question).sql
        assert list(map(tuple, answer["rows"])) == shop.run(answer["sql"]).rows
        assert (answer["error"], answer["truncated"]) == (None, False)
        assert 0 < answer["confidence"] <= 1
    monkeypatch.setattr(sys, "stdin", io.StringIO("\n\n".join(questions)))
    assert json.loads(command("ask", star_run.path, shop.path, "--json")[1])["answers"] == answers
    assert json.loads(command("ask", star_run.path, shop.path, "--json", *questions)[1])["answers"] == answers
    assert shop.path.read_bytes() == before


def test_a_question_longer_than_the_model_reads_is_not_cut_silently(star_run, shop):
    assert "Shorten it" in zoo.load(star_run.path).ask(shop.path, "a " * 400).error


def test_cells_stay_text_in_the_terminal_and_in_json(star_run, shop, command, monkeypatch):
    row = ("[red]x[/red]\x1b[2J", b"\xff", None, float("inf"))
    monkeypatch.setattr(Chat, "ask", lambda *_: Answer("SELECT ':smile:'", ["[/b]", "b", "c", "d"], [row]))
    out = command("ask", star_run.path, shop.path, "Hi")[1]
    assert all(text in out for text in (r"[red]x[/red]\x1b[2J", "[/b]", ":smile:", "x'ff'", "NULL"))
    assert "\x1b" not in out
    rows = json.loads(command("ask", star_run.path, shop.path, "Hi", "--json")[1])["answers"][0]["rows"]
    assert rows == [[row[0], "x'ff'", None, "inf"]]


def test_mistakes_name_their_cause(star_run, shop, refused, tmp_path):
    assert "not a file" in refused("ask", star_run.path, tmp_path / "none.sqlite", "Hi")
    assert "no trained model" in refused("ask", tmp_path, shop.path, "Hi")
    assert "earlier stage" in refused("ask", star_run.path / "stages" / "pretrain", shop.path, "Hi")
    assert "earlier stage" in refused("evaluate", star_run.path / "stages" / "pretrain")
    assert "no split" in refused("evaluate", star_run.path, "--split", "test")
    assert "abacus" in refused("evaluate", star_run.path, "--device", "abacus")
    assert "cannot be read" in refused("score", "sample", tmp_path / "none.txt")
    assert ".jsonl" in refused("synthesize", shop.path, "--out", shop.path)
    assert "Choose from: star" in refused("train", "stra")
    assert "--help" in refused("tarin")


def test_a_long_step_shows_the_time_left_on_standard_error(monkeypatch, capsys):
    monkeypatch.setattr(terminal, "FIRST_LINE_SECONDS", 0)
    assert list(track([1, 2], "Counting")) == [1, 2]
    assert capsys.readouterr() == ("", "")
    with terminal.showing_progress():
        list(track([1, 2], "Counting"))
    assert capsys.readouterr() == ("", "Counting: 1 of 2, 0:00:00 left\n")


@pytest.mark.parametrize("model", zoo.list_models())
def test_each_setting_is_listed_with_a_line_of_help(model, command):
    status, out, _ = command("list", model)
    settings = re.findall(r"^  (\w+\.\w+): .*\n( {6}\S)?", out, re.MULTILINE)
    assert (status, [name for name, helped in settings if not helped]) == (0, [])
    assert {"model.lr", "data.batch_size", "trainer.max_steps"} <= {name for name, _ in settings}


def test_a_listed_setting_has_each_presets_value(command, refused):
    assert "  model.beam: tiny 4; small 4; paper 5; best 4\n" in command("list", "star")[1]
    assert "star" in refused("list", "starr")


def test_each_table_of_a_mixture_names_its_own_split(tiny_runs, tmp_path, command):
    (own := tmp_path / "own").mkdir()
    for split, sales in (("train", 7), ("test", 9)):
        chart = [["Year", "Sales"], [2023, 5], [2024, sales]]
        example = {"chart": chart, "title": "Sales", "caption": f"Sales rose to {sales} in 2024."}
        (own / f"{split}.jsonl").write_text(json.dumps(example))
    _, out, err = command("evaluate", tiny_runs("transcharttext").path, "--data", f"{own}+chart-sample")
    assert "own test" in out and "chart-sample dev" in out, err
