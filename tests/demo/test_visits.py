"""What the demo shows and keeps, without a browser."""

import base64
import csv
import io
import sqlite3
from contextlib import closing

import pytest
from lxml import html

import zoo
from zoo.cli.demo import run_names
from zoo.data import Page, PageTable
from zoo.data.numeric.examples import Evidence, NumericPrediction
from zoo.data.sql.examples import SQLPrediction
from zoo.serving.chat import Answer, Chat
from zoo.serving.demo import views
from zoo.serving.demo.visits import ChartVisit, DatabaseVisit, Options, PageVisit
from zoo.sql.parsing import parse_sql

MARKUP = '<img src=x onerror="alert(1)"><b>bold</b>'


class Echo:
    """Takes a question for its SQL, unless it has a word that this model fails on."""

    def __init__(self, fails="never"):
        self.fails = fails

    def chat(self, database):
        return Chat(self.reply, database, "sqlite")

    def reply(self, context):
        self.heard = context.utterances
        if self.fails in (sql := context.utterances[-1]):
            return SQLPrediction(None, error="No query."), None
        return SQLPrediction(parse_sql(sql, context.database.schema), sql=sql), context.database.run(sql)


@pytest.fixture
def drop(tmp_path):
    def take(visit, files, **options):
        (uploads := tmp_path / "uploads").mkdir(exist_ok=True)
        for name, text in files.items():
            (uploads / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        visit.take([uploads / name for name in files], Options(**options))
        return html.fromstring(visit.reading)

    return take


def test_undo_takes_a_turn_back_only_from_the_models_that_answered_it(tmp_path):
    visit = DatabaseVisit(models := {"one": Echo(), "two": Echo(fails="city")}, tmp_path)
    visit.pick("A shop's database", Options())
    first, second, third = (f"SELECT {column} FROM customers" for column in ("name", "city", "age"))
    visit.ask(first)
    visit.ask(second)
    visit.undo()
    visit.ask(third)
    assert [model.heard for model in models.values()] == [(first, third)] * 2
    assert html.fromstring(visit.transcript()).xpath("//h3/text()") == [third, first]
    visit.reset()
    visit.ask(first)
    assert (models["one"].heard, len(visit.turns)) == ((first,), 1)


def test_a_question_without_a_file_or_without_words_gets_the_reason(tmp_path):
    (visit := DatabaseVisit({"one": Echo()}, tmp_path)).ask("Who?")
    assert "No file is open" in visit.transcript()
    visit.undo()
    visit.pick("Football players", Options())
    visit.ask("")
    assert "The question is empty" in visit.transcript()


def test_users_text_stays_text(drop, tmp_path):
    visit = DatabaseVisit({MARKUP: Echo()}, tmp_path)
    quoted = MARKUP.replace('"', '""')
    shown = drop(visit, {"t.csv": f'a,"{quoted}"\n"{quoted}",1\nx\u202e,2\n'})
    visit.ask(f"SELECT * FROM t WHERE a = '{MARKUP}'")
    for part in (shown, html.fromstring(visit.transcript())):
        assert part.xpath("//img | //b") == []
        assert MARKUP in part.xpath("//td/text()")
    assert "x\\u202e" in shown.xpath("//td/text()")


def test_the_csv_has_every_row_and_no_formula():
    cells = ["=1+1", " +x", "@a", "-a", "\tb", "a;=2", "-5", -5, 2.5, None, "Bø", b"\x01"]
    answer = Answer("SELECT 1", ["=name"], [(cell,) for cell in cells * 2])
    (link,) = html.fromstring(views.query_turn("", {"one": answer}, True)).xpath("//a/@href")
    text = base64.b64decode(link.partition(",")[2]).decode("utf-8-sig")
    written = ["'=1+1", "' +x", "'@a", "'-a", "'\tb", "a;=2", "-5", "-5", "2.5", "", "Bø", "x'01'"]
    assert [cell for (cell,) in csv.reader(io.StringIO(text))] == ["'=name", *written * 2]
    assert '"a;=2"' in text


def test_doubt_stands_out():
    answers = {"sure": Answer("SELECT 1", confidence=0.9), "unsure": Answer("SELECT 1", doubt="It may be wrong.")}
    turn = html.fromstring(views.query_turn("", answers, False))
    assert turn.xpath("//article[p[@class='doubt']]/h4/text()") == ["unsure"]


def test_uploads_go_when_they_are_replaced_or_the_visit_ends(drop, tmp_path):
    visit = DatabaseVisit({"one": Echo()}, tmp_path)
    drop(visit, {"first.csv": "a\n1\n"})
    shown = drop(visit, {"second.csv": "a\n1\n", "third.csv": "b\n2\n"})
    assert shown.xpath("//summary/text()") == ["second", "third"]
    assert sorted(path.name for path in tmp_path.rglob("*.csv")) == ["second.csv", "third.csv"]
    visit.close()
    assert list(tmp_path.rglob("*.csv")) == []


@pytest.mark.parametrize(
    ("kind", "files", "options", "message"),
    [
        (DatabaseVisit, {"a.md": "Words."}, {}, "a.md is a report"),
        (DatabaseVisit, {"a.csv": "a\n1\n"}, {"table": "b"}, "a.csv has no table 'b'"),
        (DatabaseVisit, {"a.csv": "a\n1\n"}, {"encoding": "klingon"}, "klingon"),
        (PageVisit, {"a.md": "x" * 1_000_001}, {}, "a.md is over the limit of 1 MB"),
        (PageVisit, {"a.md": "One.", "b.md": "Two."}, {}, "Only one report"),
        (ChartVisit, {"a.csv": "a\n1\n"}, {}, "too little to caption"),
    ],
    ids=range(6),
)
def test_a_bad_file_gets_the_command_lines_error_without_a_path(kind, files, options, message, drop, tmp_path):
    (problem,) = drop(visit := kind({}, tmp_path), files, **options).xpath("//p[@class='problem']/text()")
    assert message in problem
    assert str(tmp_path) not in visit.reading


def test_what_a_reader_warns_of_is_shown(drop, tmp_path):
    shown = drop(ChartVisit({}, tmp_path), {"a.csv": "Year,Sales\n2020,1\n2020,2\n2021,3\n"})
    assert "a.csv: 2 rows are named '2020'" in shown.xpath("//p[@class='notice']/text()")[0]


def test_a_table_is_read_with_the_text_beside_it(drop, tmp_path):
    drop(visit := PageVisit({}, tmp_path), {"notes.txt": "Sales grew.", "sales.csv": "Item,2023\nSales,5\n"})
    assert (visit.source.sentences, visit.source.tables[0].rows[1]) == (("Sales grew.",), ("Sales", "5"))


def test_a_database_is_read_with_its_log(drop, tmp_path):
    with closing(sqlite3.connect(tmp_path / "live.db")) as connection:
        connection.executescript("PRAGMA journal_mode = WAL; CREATE TABLE t (a); INSERT INTO t VALUES ('new')")
        files = {name: (tmp_path / name).read_bytes() for name in ("live.db-wal", "live.db")}
    assert drop(DatabaseVisit({}, tmp_path), files).xpath("//td/text()") == ["new"]


def test_a_title_is_not_carried_over_to_the_next_file(drop, tmp_path):
    visit, table = ChartVisit({}, tmp_path), "Year,Sales\n2020,1\n2021,3\n"
    drop(visit, {"bikes.docx": table}, title="Bicycles")
    drop(visit, {"bikes.csv": table}, title="Bicycles")
    assert visit.source.title == "Bicycles"
    drop(visit, {"boats.csv": table}, title="Bicycles")
    assert visit.source.title == "Boats"


def test_only_the_cited_cell_is_marked_however_far_down_it_is():
    rows = (("", "2022", "2023"), *((f"Item {number}", "5", "5") for number in range(1, 60)))
    page = Page(tables=(PageTable(rows[:2]), PageTable(rows)))
    answer = NumericPrediction(5.0, evidence=(Evidence("5", "5", "table_52", 1, "Item 50", "2023"),))
    (table,) = views.cited_tables(answer, page)
    assert table.rows[-1] == [("Item 50", False), ("5", False), ("5", True)]
    assert (table.title, table.note) == ("Table 2", "21 of 59 rows.")
    assert sum(marked for row in table.rows for _, marked in row) == 1


def test_a_caption_has_its_chart_and_its_cells(tiny_runs, tmp_path):
    (visit := ChartVisit({"one": (model := zoo.load(tiny_runs("transcharttext").path))}, tmp_path)).pick(
        "Exports by year", Options()
    )
    turn, caption = html.fromstring(visit.transcript()), model.caption(visit.paths[0])
    assert turn.xpath("//p[@class='lead']/text()") == [caption.text]
    assert set(turn.xpath("//mark/text()")) == {cell.value for cell in caption.cells} != set()
    assert base64.b64decode(turn.xpath("//img/@src")[0].partition(",")[2]).startswith(b"\x89PNG")


def test_runs_are_named_by_their_folders():
    runs = ["a/star", "b/star/model", "hf://team/sqar"]
    assert run_names(runs) == ["star (1)", "star (2)", "team/sqar"]
