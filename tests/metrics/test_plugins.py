import json

import pytest

from zoo.data import Conversation, Database, SQLPrediction, Turn
from zoo.errors import DataError
from zoo.metrics import ExactMatch, Execution
from zoo.sql.parsing import parse_sql

NAMES = "SELECT name FROM customers"
OSLO = NAMES + " WHERE city = 'Oslo' ORDER BY age"


@pytest.fixture
def examples(shop):
    return [Conversation("a", shop, (Turn("", NAMES), Turn("", OSLO))), Conversation("b", shop, (Turn("", NAMES),))]


def test_scores_and_breakdowns_in_a_loop_of_ones_own(examples, shop):
    wrong_value = SQLPrediction(parse_sql(OSLO.replace("Oslo", "Bergen"), shop.schema))
    match, execution = ExactMatch(), Execution()
    for metric in (match, execution):
        metric.update([[NAMES, wrong_value]], examples[:1])
        metric.update([[SQLPrediction(None, error="none ran")]] * 2, examples[1:] * 2)
    assert match.compute() == {
        "question_match": pytest.approx(200 / 3),
        "interaction_match": 50,
        "turns": 3,
        "interactions": 2,
        "by_turn": {"1": {"turns": 2, "question_match": 50}, "2": {"turns": 1, "question_match": 100}},
        "by_hardness": {"easy": {"turns": 2, "question_match": 50}, "medium": {"turns": 1, "question_match": 100}},
    }
    assert [execution.compute()[key] for key in ("execution", "executable")] == pytest.approx([100 / 3, 200 / 3])
    match.reset()
    assert match([[NAMES]], examples[1:])["question_match"] == match.compute()["question_match"] == 100


def test_without_rows_execution_is_not_available(shop):
    scores = Execution()([[NAMES]], [Conversation("a", Database("shop", shop.schema), (Turn("", NAMES),))])
    assert (scores["execution"], scores["executable"]) == (None, 100)


def test_gold_that_cannot_be_judged_counts_as_wrong_with_a_warning(shop, caplog):
    example = Conversation("a", shop, (Turn("", "SELECT typo FROM customers"),))
    assert ExactMatch()([[NAMES]], [example])["question_match"] == Execution()([[NAMES]], [example])["execution"] == 0
    assert caplog.text.count("1 of the gold queries") == 2


def test_unlabelled_or_unpaired_turns_are_refused(examples):
    for predictions, example in (([NAMES], examples[0]), ([NAMES], examples[1].without_labels())):
        with pytest.raises(DataError):
            ExactMatch().update([predictions], [example])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("data", "system", "matches", "interactions", "executions"),
    [("sparc", "star", 805, 198, None), ("cosql", "star", 599, 88, None), ("sparc", "chatgpt", 454, 85, 750)],
)
def test_published_predictions_get_their_published_scores(
    data, system, matches, interactions, executions, benchmarks, reference, command
):
    _, out, err = command("score", data, reference / f"sql/predictions/{data}_dev.{system}.txt", "--json")
    scores, (turns, conversations) = json.loads(out), {"sparc": (1203, 422), "cosql": (1007, 293)}[data]
    assert scores["question_match"] == pytest.approx(100 * matches / turns)
    assert scores["interaction_match"] == pytest.approx(100 * interactions / conversations)
    assert executions is None or scores["execution"] == pytest.approx(100 * executions / turns)
    assert ("missing for 1 of" in err) == (data == "cosql")
