"""Each quirk of WikiSQL's scorer, on a made-up table."""

import pickle
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from zoo.data.sql.examples import Conversation, SQLPrediction, Turn
from zoo.errors import DataError
from zoo.metrics import LogicalForm, TableExecution
from zoo.metrics.evaluation import evaluate
from zoo.metrics.sql import wikisql
from zoo.sql.memory import TableDatabase
from zoo.sql.parsing import parse_sql

HEADER, KINDS = ["Town", "People", "Code"], ["text", "number", "text"]
ROWS = [["Århus", "5", "7"], ["Bath", 1200, 8], ["Cork", "1,108", "1,000"], ["Derry", "-5.5", "7"], ["Ely", 1.5, None]]
TOWNS = TableDatabase("towns", "towns", HEADER, KINDS, ROWS)
BOTH = ["logical_form", "table_execution"]


def line(*conds, sel=0, agg=0):
    return {"query": {"sel": sel, "agg": agg, "conds": list(conds)}}


def asked(sql, question="Which?", table=TOWNS):
    return Conversation(f"{table.name}: {sql}", table, (Turn(question, sql),))


@pytest.mark.parametrize(
    ("predicted", "form", "pattern"),
    [
        (line([1, 1, 1000], [0, 0, "ÅRHUS"]), True, True),
        (line([0, 0, "Århus"], [1, 1, "1000"], [0, 0, "århus"]), True, True),
        (line([0, 0, "Århus"], [1, 1, 1000.0]), False, True),
        (line([0, 0, "Århus"], [1, 1, "1,000"]), False, True),
        (line([0, 0, "Århus "], [1, 1, 1000]), False, True),
        (line([0, 0, "Århus"], [1, 1, 1000], sel=2), False, True),
        (line([0, 0, "Århus"], [1, 1, 1000], agg=3), False, False),
        (line([0, 0, "Århus"], [1, 2, 1000]), False, False),
        (line([0, 0, "Århus"], [1, 1, 1000], [2, 0, "7"]), False, False),
        (line([0, 0, "Århus"], [1, 1, 1000]) | {"error": ""}, True, True),
        (line([0, 0, "Århus"], [1, 1, 1000]) | {"error": "gave up"}, False, False),
    ],
)
def test_the_logical_form_is_a_set_of_lower_cased_texts(predicted, form, pattern):
    gold = line([0, 0, "Århus"], [1, 1, "1000"])
    assert (wikisql.logical_form_match(gold, predicted), wikisql.pattern_match(gold, predicted)) == (form, pattern)


@pytest.mark.parametrize(
    ("record", "result"),
    [
        (line([0, 0, "ÅRHUS"]), ["århus"]),
        (line([1, 0, "1,200"]), ["bath"]),
        (line([1, 0, "1.5"]), ["ely"]),
        (line([1, 0, "-5 points"]), ["århus"]),
        (line([1, 0, "-5.5 points"]), ["derry"]),
        (line([1, 2, "1,200 m"]), ["derry"]),
        (line([1, 0, "many"]), None),
        (line([1, 0, None]), None),
        (line([1, 0, "1,108"]), []),
        (line([1, 1, 10**9]), ["cork"]),
        (line([0, 0, "Cork"], sel=1, agg=4), [1]),
        (line([2, 0, 8]), ["bath"]),
        (line([2, 0, 8.0]), []),
        (line([2, 0, "1000"]), []),
        (line([0, 0, "Nowhere"], [0, 0, "Bath"]), ["bath"]),
        (line([0, 0, "Bath"], [0, 0, "Nowhere"]), []),
        (line([0, 0, "Nowhere"], agg=1), [None]),
        (line([2, 0, "7"], sel=1, agg=-1), [-0.25]),
        (line(sel=2, agg=3), [4]),
        (line([1, 3, 5]), None),
        (line([1, -1, 5]), None),
        (line([-1, 0, "7"]), None),
        (line([3, 0, "7"]), None),
        (line(sel=3), None),
        (line(sel="0 || col2"), None),
        (line(agg=6), None),
        (line([1, 0, 10**30]), None),
        (line([0, 0, ["Bath"]]), None),
    ],
)
def test_execution_keeps_the_official_quirks(record, result):
    assert wikisql.results(TOWNS, record) == [result]


def test_results_are_compared_as_lists():
    assert wikisql.execution_match(line([0, 0, "Bath"], agg=3), line([0, 0, "Cork"], sel=1, agg=4), TOWNS)
    assert not wikisql.execution_match(line([0, 0, "Århus"], sel=2), line([2, 0, "7"], sel=2), TOWNS)
    assert not wikisql.execution_match(line([1, 0, "many"]), line([1, 0, "many"]), TOWNS)


@pytest.mark.parametrize(
    "record", [{}, {"query": None}, {"query": "x"}, {"query": {"sel": 0}}, line([0, 0]), line(7), line([[], {}, 1])]
)
def test_a_malformed_record_is_wrong(record):
    scores = evaluate(BOTH, [[record]], [asked("SELECT Town FROM towns")]).scores
    assert (scores["logical_form"], scores["pattern"], scores["execution"]) == (0, 0, 0)


def test_scores_and_verdicts_of_trees_records_and_text():
    big = "SELECT Town FROM towns WHERE People = 1200"
    examples = [
        asked(big, "Which has 1,200?"),
        asked("SELECT COUNT(Town) FROM towns"),
        asked("SELECT Code FROM towns WHERE Town = 'Bath'"),
        asked("SELECT MAX(People) FROM towns"),
    ]
    predictions = [SQLPrediction(parse_sql(big, TOWNS.schema)), line(sel=1, agg=3), examples[2].turns[0].sql, "nothing"]
    evaluation = evaluate(BOTH, [[each] for each in predictions], examples)
    assert list(evaluation.scores.items())[:4] == [
        ("logical_form", 50),
        ("pattern", 75),
        ("execution", 75),
        ("questions", 4),
    ]
    assert evaluation.scores["by_conditions"] == {
        "0": {"questions": 2, "logical_form": 0, "execution": 50},
        "1": {"questions": 2, "logical_form": 100, "execution": 100},
    }
    by_aggregate = [(key, group["execution"]) for key, group in evaluation.scores["by_aggregate"].items()]
    assert by_aggregate == [("none", 100), ("max", 0), ("count", 100)]
    first, second, *_ = evaluation.verdicts
    assert [first[key] for key in ("database", "utterance", "gold", "predicted")] == [
        "towns",
        "Which has 1,200?",
        big,
        big,
    ]
    assert second["predicted"] == '{"query": {"sel": 1, "agg": 3, "conds": []}}'


def test_without_rows_execution_is_unknown():
    example = asked("SELECT Town FROM towns", table=TableDatabase("bare", "towns", HEADER, KINDS, None))
    scores = TableExecution()([[{"error": "none"}]], [example])
    assert scores["execution"] is None
    assert scores["by_aggregate"] == {"none": {"questions": 1, "execution": None}}


def test_what_cannot_be_scored_is_refused(shop):
    with pytest.raises(DataError, match="needs a single table"):
        TableExecution()([[line()]], [asked("SELECT name FROM customers", table=shop)])
    for sql in (None, "SELECT Town FROM towns LIMIT 1"):
        with pytest.raises(DataError, match="needs gold SQL"):
            LogicalForm()([[line()]], [asked(sql)])
    with pytest.raises(DataError, match="single questions"):
        LogicalForm()([[line(), line()]], [asked("SELECT Town FROM towns")])


def test_tables_in_memory_need_no_serialize_and_serve_threads_and_pickles(monkeypatch):
    class Lacking(sqlite3.Connection):
        serialize = deserialize = None

    def both(table):
        return table.run("SELECT COUNT(*) FROM towns").rows, wikisql.results(table, line(agg=3))

    monkeypatch.setattr(sqlite3, "connect", partial(sqlite3.connect, factory=Lacking))
    table = TableDatabase("towns", "towns", HEADER, KINDS, ROWS)
    assert both(table) == ([(5,)], [[5]])
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(both, [table, pickle.loads(pickle.dumps(table))] * 20)) == [both(table)] * 40
