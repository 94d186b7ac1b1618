"""The shared part of text-to-SQL models, under a model that follows a script."""

import pytest

from zoo.data import Conversation, SQLPrediction, Turn
from zoo.errors import DataError, RunError
from zoo.models import STAR
from zoo.models.tasks.sql import SQLModel
from zoo.sql.parsing import parse_sql
from zoo.sql.tree import values

OVERFLOWS = "SELECT SUM(n) FROM towns"


class Scripted(SQLModel):
    """Proposes the queries that the question itself lists."""

    def __init__(self):
        super().__init__()
        self.built, self.seen = True, []

    def propose(self, contexts):
        self.seen += contexts
        return [
            [SQLPrediction(parse_sql(sql, c.database.schema), 0.5) for sql in c.utterances[-1].split(" | ")]
            for c in contexts
        ]

    build = losses = None


@pytest.fixture
def towns(make_database):
    big = 2**63 - 1
    return make_database(f"CREATE TABLE towns (name TEXT, n INT); INSERT INTO towns VALUES ('Oslo', {big}), ('Ål', 1)")


def test_the_first_candidate_that_runs_is_matched_to_cells_and_run(towns):
    answer = Scripted().ask(towns.path, f"{OVERFLOWS} | SELECT n FROM towns WHERE name = 'ål'")
    assert answer.sql == "SELECT n FROM towns WHERE name = 'Ål'"
    assert (answer.columns, answer.rows, answer.matched, answer.error) == (["n"], [(1,)], {"ål": "Ål"}, None)


def test_a_slow_query_is_not_replaced_by_another(make_database, monkeypatch):
    rows = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 20000) SELECT i FROM n"
    monkeypatch.setattr("zoo.models.tasks.sql._TRIAL_SECONDS", 0)
    answer = Scripted().ask(make_database(f"CREATE TABLE t AS {rows}"), "SELECT AVG(i) FROM t | SELECT i FROM t")
    assert answer.rows == [(10000.5,)]


def test_a_failed_turn_is_an_error_and_leaves_the_history(towns):
    model, first = Scripted(), "SELECT n FROM towns WHERE name = 'oslo'"
    chat = model.chat(towns.path)
    chat.ask(first)
    failed = chat.ask(OVERFLOWS)
    assert failed.sql is None
    assert "overflow" in failed.error
    chat.ask("SELECT name FROM towns")
    assert model.seen[-1].utterances == (first, "SELECT name FROM towns")
    assert values(model.seen[-1].previous)[0].value == "Oslo"


def test_the_history_is_the_models_own_query_and_never_the_gold(towns):
    model, own = Scripted(), "SELECT n FROM towns"
    model.predict([Conversation("x", towns, (Turn(own, "SELECT name FROM towns"),) * 2)])
    assert [context.previous for context in model.seen] == [None, parse_sql(own, towns.schema)]


@pytest.mark.parametrize("question", ["", " \n\ufeff", "x" * 2001])
def test_an_empty_or_endless_question_is_refused(question, towns):
    with pytest.raises(DataError):
        Scripted().ask(towns.path, question)


def test_an_untrained_model_says_so(towns, tmp_path):
    for use in (lambda model: model.ask(towns.path, "How many?"), lambda model: model.export(tmp_path / "out")):
        with pytest.raises(RunError, match="no weights yet"):
            use(STAR.from_preset("tiny"))


def test_an_answer_suggests_a_like_cell_and_names_what_it_left_out(make_database):
    rows = "('Ann', 'Ireland', 9), ('Bo', 'Oslo', 'absent'), ('Cy', 'OSLO', 10)"
    database = make_database(f"CREATE TABLE t (name TEXT, place TEXT, n INT); INSERT INTO t VALUES {rows}")
    answer = Scripted().ask(database, "SELECT name FROM t WHERE place = 'Iceland'")
    assert (answer.rows, answer.matched, answer.suggestions) == ([], {}, ["Ireland"])
    answer = Scripted().ask(database, "SELECT MAX(n) FROM t")
    assert (answer.rows, "name 'Bo' ('absent')" in answer.doubt) == ([(10,)], True)
    assert "also has 'OSLO'" in Scripted().ask(database, "SELECT name FROM t WHERE place = 'Oslo'").doubt
