import io
import json
import os
import pty
import re
import select
import shutil
import subprocess
import sys

import pandas
import pytest

import zoo
from zoo.cli.answers import print_rows
from zoo.data.sample.pages import sample_page
from zoo.data.sample.tables import sample_table
from zoo.serving.chat import Answer, Chat

QUESTION = "What is the age when the country is Sweden?"


def answers(command, *words):
    return json.loads(command("ask", *words, "--json")[1])["answers"]


def test_each_format_of_a_table_gets_the_same_answer(tiny_runs, command, tmp_path):
    run, frame = tiny_runs("sqar").path, pandas.read_csv(sample_table("players"))
    frame.to_parquet(tmp_path / "players.parquet")
    frame.to_json(tmp_path / "players.json", orient="records")
    frame.to_excel(tmp_path / "players.xlsx", index=False, startrow=2, startcol=1)
    frame.to_csv(tmp_path / "players.csv", index=False, sep=";", encoding="cp1252")
    (clean,) = answers(command, run, sample_table("players"), QUESTION)
    assert clean["sql"]
    assert [answers(command, run, path, QUESTION) for path in tmp_path.iterdir()] == [[clean]] * 4
    assert zoo.load(run).ask(frame, QUESTION, table="players").sql == clean["sql"]


def test_a_table_with_a_text_is_a_report_and_a_sheet_can_be_captioned(tiny_runs, command, refused, tmp_path):
    frame = pandas.DataFrame({"Year": [2022, 2023], "Sales": [1200, 1380]})
    with pandas.ExcelWriter(book := tmp_path / "book.xlsx") as writer:
        frame.to_excel(writer, sheet_name="Sales", index=False)
        frame.to_excel(writer, sheet_name="Plan", index=False)
    (tmp_path / "notes.md").write_text("Rent was $55.")
    words = tiny_runs("mgcc").path, book, "What was the change in sales?", "--text", tmp_path / "notes.md"
    assert {"value", "evidence", "confidence", "doubt"} <= set(*answers(command, *words, "--table", "sales"))
    assert "writes arithmetic" in refused("ask", *words, "--dialect", "mysql")
    assert "reads no report" in refused("ask", tiny_runs("star").path, *words[1:])
    assert "--table: Sales, Plan" in refused("caption", tiny_runs("transcharttext").path, book)
    assert command("caption", tiny_runs("transcharttext").path, book, "--table", "Plan")[1]


def test_a_schema_without_rows_gives_sql_in_a_dialect(star_run, command, refused, tmp_path):
    (tmp_path / "schema.sql").write_text("CREATE TABLE `Order Lines` (`Unit Price` int)")
    out = command("ask", star_run.path, tmp_path / "schema.sql", "List the order lines.", "--dialect", "MySQL")[1]
    assert "FROM `Order Lines`" in out
    assert "No rows" not in out
    assert "no dialect" in refused("ask", star_run.path, tmp_path / "schema.sql", "Hi", "--dialect", "x")


def test_a_doubtful_answer_says_so(star_run, shop, command):
    assert "Doubtful" in command("ask", star_run.path, shop.path, "Will it rain on Mars?")[1]


def test_limits_are_checked_before_the_model_is_loaded(star_run, shop, refused, tmp_path, monkeypatch):
    monkeypatch.setattr(zoo, "load", lambda *_, **__: pytest.fail("The model was loaded."))
    (tmp_path / "wide.csv").write_text("a," * 2001)
    assert "2,001 columns" in refused("ask", star_run.path, tmp_path / "wide.csv", "Hi")
    assert "2,001 characters" in refused("ask", star_run.path, shop.path, "x" * 2001)


def test_commands_between_questions_change_the_history(star_run, shop, command, monkeypatch):
    seen, reply = [], zoo.models.STAR._reply
    monkeypatch.setattr(zoo.models.STAR, "_reply", lambda model, c: seen.append(c.utterances) or reply(model, c))
    monkeypatch.setattr(sys, "stdin", io.StringIO(f"a\nb\n/undo\n{'x' * 2001}\nc\n/tables\n/new\nd\n/quit\ne\n"))
    _, out, err = command("ask", star_run.path, shop.path)
    assert seen == [("a",), ("a", "b"), ("a", "c"), ("d",)]
    assert "2,001 characters" in out
    assert "customers: id, name, city, age" in err


def test_a_wide_or_long_result_is_cut_with_a_notice(capsys):
    print_rows(Answer("SELECT *", [f"column {n}" for n in range(2000)], [("x" * 5000, *range(1999))] * 30), True)
    out = capsys.readouterr().out
    assert all(notice in out for notice in ("of 2,000 columns", "The first 20 of 30 rows"))
    assert len(out) < 100_000


@pytest.mark.slow
def test_the_chat_in_a_terminal_edits_lines_and_highlights_sql(star_run, shop):
    ours, theirs = pty.openpty()
    words = [sys.executable, "-m", "zoo", "ask", star_run.path, shop.path]
    environment = {key: value for key, value in os.environ.items() if key != "NO_COLOR"} | {"TERM": "xterm"}
    with subprocess.Popen(words, stdin=theirs, stdout=theirs, stderr=theirs, env=environment) as chat:

        def exchange(typed, awaited):
            os.write(ours, typed)
            shown = b""
            while not re.search(awaited, shown, re.DOTALL):
                assert select.select([ours], [], [], 120)[0], shown
                shown += os.read(ours, 10_000)
            return shown

        try:
            exchange(b"", rb"Ctrl-D leaves.*> ")
            exchange(b"List the customers.\n", rb"\x1b\[\d+mSELECT.*onfidence.*> ")
            exchange(b"new\x01/\n", rb"Started over.*> ")  # Ctrl-A goes to the start of the line.
            os.write(ours, b"\x04")
            assert chat.wait(60) == 0
        finally:
            chat.kill()


def test_predict_puts_an_error_in_each_bad_lines_place(star_run, shop, command, refused, tmp_path):
    shutil.copy(shop.path, tmp_path)
    good = {
        "id": 7,
        "database": shop.path.name,
        "turns": [{"utterance": "List the customers."}, {"utterance": "How many?"}],
    }
    bad = [{"database": "gone.csv", "question": "Hi"}, {"database": shop.path.name, "question": "x" * 2001}]
    lines = [
        json.dumps(good).encode(),
        b"{oops",
        b"",
        b"\xff\xfe",
        *(json.dumps(each).encode() for each in (*bad, good)),
    ]
    (path := tmp_path / "in.jsonl").write_bytes(b"\n".join(lines))
    status, out, err = command("predict", star_run.path, path)
    first, *errors, last = map(json.loads, out.splitlines())
    assert (status, [(each["line"], "error" in each) for each in errors]) == (0, [(n, True) for n in (2, 4, 5, 6)])
    assert first == last | {"line": 1}
    assert (first["id"], first["answers"]) == (
        7,
        answers(command, star_run.path, shop.path, "List the customers.", "How many?"),
    )
    assert "Answered 2 of 6 lines" in err
    command("predict", star_run.path, path, "--out", tmp_path / "new" / "out.jsonl")
    assert (tmp_path / "new" / "out.jsonl").read_text() == out
    for taken in (path, tmp_path / shop.path.name):
        assert "file of its own" in refused("predict", star_run.path, path, "--out", taken, "--overwrite")


def test_predict_answers_a_line_before_it_reads_the_next(star_run, shop, command, monkeypatch):
    asked, line = [], json.dumps({"database": str(shop.path), "question": "Hi"}).encode() + b"\n"

    class Slow(io.BytesIO):
        def readline(self, size):
            assert len(asked) == self.tell() // len(line)
            return super().readline(size)

    monkeypatch.setattr(Chat, "ask", lambda _, question: asked.append(question) or Answer())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(Slow(line * 3)))
    assert len(command("predict", star_run.path, "-")[1].splitlines()) == 3


@pytest.mark.parametrize(
    ("name", "record", "field"),
    [
        ("mgcc", {"page": str(sample_page("report")), "question": "By what percent did sales grow?"}, "answers"),
        ("transcharttext", {"chart": str(sample_table("exports"))}, "text"),
    ],
)
def test_predict_serves_the_other_tasks(name, record, field, tiny_runs, command, tmp_path):
    (tmp_path / "in.jsonl").write_text(json.dumps(record))
    assert json.loads(command("predict", tiny_runs(name).path, tmp_path / "in.jsonl")[1])[field]
