import json

import pytest

from zoo.data.sql.examples import Conversation, SQLPrediction, Turn
from zoo.data.sql.wikisql import WikiSQL
from zoo.errors import DataError
from zoo.sql.memory import TableDatabase
from zoo.sql.parsing import parse_sql
from zoo.sql.patterns import Filter, Form
from zoo.sql.tree import Value

TOWNS = TableDatabase("towns", "towns", ["Town", "People"], ["text", "number"], None)


def asked(question="How many?"):
    return Conversation("q", TOWNS, (Turn(question),))


def written(prediction, question="How many?"):
    return json.loads(WikiSQL().format_submission([[prediction]], [asked(question)]))


@pytest.mark.parametrize(
    ("value", "question", "spelling"),
    [
        (Value("Asia", typed="Asian"), "Asian towns in Asia?", "Asian"),
        (Value("Oslo"), "Is it oslo?", "Oslo"),
        (Value(9563, typed="9,563"), "Over 9563 or 9,563?", "9,563"),
        (Value(9563), "Over 12 or 9,563?", "9,563"),
        (Value(9563), "Over 9,563 or 9563?", "9563"),
        (Value(1), "Which one is over 1?", "1"),
        (Value(2.5), "Over 2.50?", "2.50"),
        (Value(2.0), "Over 2?", "2"),
        (Value(-5), "Over -5?", "-5"),
        (Value(7), "Over a few?", "7"),
    ],
)
def test_a_value_is_written_as_the_question_spells_it(value, question, spelling):
    query = Form(0, 3, (Filter(1, 1, value),)).query(TOWNS.schema)
    assert written(SQLPrediction(query), question) == {"query": {"sel": 0, "agg": 3, "conds": [[1, 1, spelling]]}}


def test_what_the_language_cannot_express_is_an_error_line():
    ordered = parse_sql("SELECT Town FROM towns ORDER BY People", TOWNS.schema)
    assert written(SQLPrediction(ordered)) == {"error": "WikiSQL's language cannot express the query."}
    assert written(SQLPrediction(None, error="Too long.")) == {"error": "Too long."}
    assert written(SQLPrediction(None))["error"]
    assert written("SELECT FROM WHERE")["error"]


def test_lines_stay_as_they_are_and_missing_ones_are_errors(caplog):
    odd = {"query": {"sel": 99, "agg": -1, "conds": [[0, 3, "a\u2028b"]]}}
    parsed = WikiSQL().parse_submission(json.dumps(odd, ensure_ascii=False) + "\n\n", [asked()] * 3)
    assert parsed[0] == [odd]
    assert [list(record) for (record,) in parsed[1:]] == [["error"], ["error"]]
    assert "missing for 2 of the questions" in caplog.text


@pytest.mark.parametrize("line", ["SELECT 1", '"SELECT 1"', "[]", "", '{"query": '])
def test_a_line_that_is_no_json_object_is_refused(line):
    with pytest.raises(DataError, match=r"Line 2 .* not a JSON object"):
        WikiSQL().parse_submission(f"{{}}\n{line}\n{{}}\n", [asked()] * 3)


def test_too_many_lines_are_refused():
    with pytest.raises(DataError, match=r"Line 3 .* has 2 questions"):
        WikiSQL().parse_submission("{}\n" * 5, [asked()] * 2)
