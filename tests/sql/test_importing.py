import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pandas
import pytest

from zoo.data.sql.own import ConversationFile
from zoo.errors import QueryError
from zoo.metrics.sql.spider.execution import execution_match
from zoo.sql.database import Database
from zoo.sql.schema import quote

PLAYERS = """Name,Team,Points,Joined,Code
Ada,Oslo,"1,200",25/03/2021,007
Bo,Oslo,90,02/11/2019,012
Cy,Leeds,N/A,14/07/2023,345
O'Neil,Leeds,300,30/01/2020,678
"""


@pytest.fixture
def players(tmp_path):
    (tmp_path / "players.CSV").write_text(PLAYERS)
    return tmp_path / "players.CSV"


def test_a_csv_file_is_queried_by_value_and_not_by_spelling(players):
    database = Database.open(players)
    rows = database.run("SELECT name, points, code FROM players WHERE joined < '2022' ORDER BY points").rows
    assert rows == [("Bo", 90, "012"), ("O'Neil", 300, "678"), ("Ada", 1200, "007")]
    assert (database.cells(1), database.numbers(2)) == (("Oslo", "Leeds"), (1200, 90, 300))
    with pytest.raises(QueryError):
        database.run("DELETE FROM players")


def test_blank_repeated_and_hostile_headers_name_columns(tmp_path):
    (tmp_path / "t.tsv").write_text('a\t\tA\tx"); DROP TABLE t; --\n1\t2\t3\t4\n')
    result = Database.open(tmp_path / "t.tsv").run("SELECT * FROM t")
    assert (result.columns, result.rows) == (["a", "column 2", "A 2", 'x"); DROP TABLE t; --'], [(1, 2, 3, 4)])


@pytest.mark.parametrize(
    ("name", "table"), [("SQLite_x", "_SQLite_x"), ("a\0b\udcff", "a b"), (" ", "table 1"), ('my "x"', 'my "x"')]
)
def test_any_name_gives_a_table(name, table):
    database = Database.open({name: pandas.DataFrame({"a": [1]})})
    assert database.schema.tables[0].name == table
    assert database.run(f"SELECT a FROM {quote(table)}").rows == [(1,)]


def test_execution_is_judged_on_the_rows(players):
    database, gold = Database.open(players), "SELECT name FROM players WHERE points > 1000"
    assert execution_match(gold, "SELECT name FROM players WHERE code = '007'", database).match
    assert not execution_match(gold, "SELECT name FROM players WHERE points > 100", database).match


def test_synthesized_conversations_use_the_cells_and_read_back(players, command):
    out = players.with_name("made.jsonl")
    assert command("synthesize", players, "--out", out, "--count", 20)[0] == 0
    examples = ConversationFile(out).examples("train")
    queries = [turn.sql for example in examples for turn in example.turns]
    assert any("'Oslo'" in sql or "'Leeds'" in sql for sql in queries)
    assert all(examples[0].database.run(sql).columns for sql in queries)


def test_no_copy_stays_when_the_process_is_killed(tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    # More than SQLite keeps in memory.
    (tmp_path / "t.csv").write_text("a,b\n" + "".join(f"{n},{'x' * 200}\n" for n in range(30_000)))
    program = "import os, sys; from zoo.sql.database import Database; kept = Database.open(sys.argv[1]); os._exit(9)"
    folders = dict.fromkeys(("TMPDIR", "SQLITE_TMPDIR"), str(scratch))
    assert subprocess.run([sys.executable, "-c", program, tmp_path / "t.csv"], env=os.environ | folders).returncode == 9
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["scratch", "t.csv"]


def test_threads_and_other_processes_can_query_it(players):
    database, sql = Database.open(players), "SELECT SUM(points) FROM players"
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: database.run(sql).rows, range(40))) == [[(1590,)]] * 40
    assert pickle.loads(pickle.dumps(database)).run(sql).rows == [(1590,)]


def test_the_fingerprint_changes_only_with_the_table(players):
    fingerprint = Database.open(players).fingerprint
    assert Database.open(players).fingerprint == fingerprint
    players.write_text(PLAYERS.replace("90", "91"))
    assert Database.open(players).fingerprint != fingerprint
