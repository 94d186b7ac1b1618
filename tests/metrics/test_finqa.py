"""Each quirk of FinQA's scorer, and the plugins around it, on a made-up page."""

import json
import math
from dataclasses import replace

import pytest

from zoo.data.numeric.examples import NumericPrediction, PageQuestion
from zoo.data.numeric.submissions import text_tokens
from zoo.errors import DataError
from zoo.metrics import FactRecall, ProgramAccuracy
from zoo.metrics.evaluation import evaluate
from zoo.metrics.numeric import finqa
from zoo.metrics.numeric.finqa import recall
from zoo.programs.language import parse_program
from zoo.tables.page import Page, PageTable

ROWS = (
    ("year", "2001", "2003"),
    ("sales", "1", "1"),
    ("sales", "$ 1,200", "-32 ( 32 )"),
    ("margin", "22% ( 22 % )", "8%"),
    ("loss", "5", "(300)"),
    ("tax (net)", "1", "2"),
    ("heading",),
    (),
)
PAGE = Page(("Sales fell.",), (PageTable(ROWS), PageTable((("", "all"), ("staff", "40")))))
CHANGE = "subtract(8, 5), divide(#0, 5)"


def asked(program=CHANGE, value=0.6, facts=(), key="q"):
    return PageQuestion(key, PAGE, "By how much?", program, value, facts)


@pytest.mark.parametrize(
    ("program", "value"),
    [
        ("divide(1, 3), multiply(#0, 1,000)", 333.33333),
        ("add(5%, const_37), add(#0, const_m1)", 36.05),
        ("add(inf, 1e3)", math.inf),
        ("add($5, 1)", None),
        ("add(m1, 1)", None),
        ("add(1, 1), add(#-1, 1)", None),
        ("add(1, 1), add(#1, 1)", None),
        ("divide(1, 0), add(1, 1)", None),
        ("exp(9, 99), exp(#0, #0)", None),
        ("exp(-8, 0.5)", None),
        ("exp(-8, 0.5), add(1, 1)", 2),
        ("greater(2, 1), greater(#0, #0)", "no"),
        ("greater(2, 1), add(#0, #0)", None),
        ("greater(2, 1), add(#0, #0), greater(#1, #0)", "yes"),
        ("table_average(year, none)", 2002),
        ("table_sum(sales, 7)", 1168),
        ("table_max(margin, none)", 0.22),
        ("table_max(Margin, none)", None),
        ("table_max(loss, none)", None),
        ("table_max(tax (net), none)", None),
        ("table_sum(heading, none)", 0),
        ("table_max(heading, none)", None),
        ("table_max(sales, none), table_max(year, none), table_min(#0, none)", 2001),
        ("table_max(sales, none), table_min(#1, none)", None),
        ("add(1, 1), table_sum(#0, none)", None),
    ],
)
def test_execution(program, value):
    assert finqa.executed(text_tokens(program), ROWS) == value


@pytest.mark.parametrize(
    ("tokens", "value"),
    [
        ("add( 1 2 ) anything", 3),
        ("add( 1 2 ) add( #0 1 )", 3),
        ("add( 1 2 ) add( #0 EOF", 3),
        ("add( 1 2 )", "n/a"),
        ("", "n/a"),
        ("add( 1 2 ) modulo( EOF", None),
        ("add 1 2 ) EOF", None),
        ("add( 1 2 3 ) EOF", None),
    ],
)
def test_the_last_token_and_an_unfinished_step_are_dropped(tokens, value):
    assert finqa.executed(tokens.split(), ROWS) == value


def test_a_word_that_doubles_at_every_step_does_not_fill_the_memory():
    doublings = [token for number in range(5000) for token in ("add(", f"#{number}", f"#{number}", ")")]
    tokens = ["greater(", "2", "1", ")", *doublings, "greater(", "#5000", "#0", ")", "EOF"]
    assert finqa.judge(tokens, "greater(2, 1)", "yes", ROWS) == (False, "yes", True, False)


@pytest.mark.parametrize(
    ("gold", "predicted", "same"),
    [
        (CHANGE, "divide(8, 5), divide(5, 5), subtract(#0, #1)", True),
        (CHANGE, "divide(8, 5), subtract(#0, const_1)", False),
        (CHANGE, "subtract(8, const_5), divide(#0, 5)", False),
        (CHANGE, "subtract(8, 5), divide(#00, 5)", True),
        (CHANGE, "subtract(8, 5), add(8, 8), divide(#0, 5)", True),
        (CHANGE, "subtract(8, 5), add(8, 9), divide(#0, 5)", False),
        (CHANGE, "subtract(8, 5), add(8, #1), divide(#0, 5)", False),
        ("table_sum(sales, none)", "table_sum(sales, 7)", False),
        ("table_sum(sales, 7), add(#0, 1)", "table_sum(sales, 7), add(1, #0)", True),
        ("table_sum(sales, none), add(#0, 1)", "add(1, 1), table_sum(sales, none), add(#1, 1)", False),
        ("add(1, 1), table_sum(sales, none)", "add(1, 1), add(1, 1), table_sum(sales, none)", True),
        ("table_sum(tax (net), none)", "table_sum(tax (net), none)", False),
    ],
)
def test_the_program_match(gold, predicted, same):
    assert finqa.program_match(gold, text_tokens(predicted)) is same


def test_values_have_no_tolerance_and_a_match_that_does_not_run_is_scored():
    assert finqa.judge(text_tokens("add(0.6, 0.00001)"), CHANGE, 0.6, ROWS) == (False, 0.60001, False, False)
    unused = text_tokens("subtract(8, 5), subtract(5, 5), divide(8, #1), divide(#0, 5)")
    assert finqa.judge(unused, CHANGE, 0.6, ROWS) == (True, None, False, True)


@pytest.mark.parametrize(
    "prediction",
    [CHANGE, {"predicted": text_tokens(CHANGE)}, NumericPrediction(value=99.0, steps=parse_program(CHANGE))],
    ids=["text", "record", "model"],
)
def test_every_kind_of_prediction_gets_a_readable_verdict(prediction):
    (verdict,) = evaluate(["program_accuracy"], [prediction], [asked()]).verdicts
    shown = {"question": "By how much?", "gold": CHANGE, "predicted": CHANGE, "gold_value": 0.6, "value": 0.6}
    assert verdict.items() >= (shown | {"execution": True, "program": True}).items()


def test_verdicts_are_strict_json_and_keep_the_models_error():
    predictions = ["add(nan, 1)", NumericPrediction(error="No number was found.")]
    verdicts = evaluate(["program_accuracy"], predictions, [asked(key="a"), asked(key="b")]).verdicts
    shown = [(each["value"], each["invalid"], each["error"]) for each in json.loads(json.dumps(verdicts))]
    assert shown == [("nan", False, None), (None, True, "No number was found.")]


def test_scores_and_their_breakdowns():
    long = "add(1, 2), add(#0, 3), add(#1, 4), add(#2, 5)"
    examples = [
        asked("table_sum(staff, none)", 40, ("table_9",), "second table"),
        asked("add(1, 2)", 3, ("table_1", "table_2"), "respelled"),
        asked(facts=("text_0", "table_1"), key="wrong"),
        asked(long, 15, (), "no facts"),
    ]
    scores = ProgramAccuracy()(["table_sum(staff, none)", "add(1.0, 2)", "not a program", long], examples)
    half = {"questions": 2, "execution": 100, "program": 50}
    wrong, right = ({"questions": 1, "execution": score, "program": score} for score in (0, 100))
    assert list(scores.items()) == [
        ("execution", 75),
        ("program", 50),
        ("questions", 4),
        ("by_steps", {"1": half, "2": wrong, "3+": right}),
        ("by_evidence", {"table": half, "both": wrong}),
    ]


def test_an_example_without_labels_is_refused():
    with pytest.raises(DataError, match="q needs a gold program"):
        ProgramAccuracy()([CHANGE], [asked().without_labels()])


def test_recall_looks_at_the_first_three():
    gold, retrieved = ("text_0", "table_1"), ("text_0", "text_0", "text_1", "table_1")
    assert (recall(gold, retrieved), recall(gold, retrieved, top=4), recall((), retrieved)) == (0.5, 1, 0)


def test_fact_recall_is_a_mean_over_the_questions_with_gold_facts():
    examples = [asked(facts=facts, key=str(facts)) for facts in (("text_0", "table_1"), ("table_2",), ())]
    found = NumericPrediction(retrieved=("table_1", "text_4", "text_5", "text_0"))
    assert FactRecall()([found, CHANGE, found], examples) == {"recall_at_3": 25}
    assert FactRecall()([replace(found, retrieved=())] * 3, examples) == {"recall_at_3": None}
    assert FactRecall()([found], examples[2:]) == {"recall_at_3": None}
