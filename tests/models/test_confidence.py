import json
import math
import random

import pytest

import zoo
from zoo.data import NumericPrediction, PageQuestion, read_page
from zoo.data.core.examples import ConfidenceFeatures
from zoo.data.sample.pages import sample_page
from zoo.metrics.confidence import reliability
from zoo.serving.confidence.calibration import DOUBTFUL, Calibration, log_odds
from zoo.serving.confidence.programs import program_features
from zoo.serving.confidence.queries import OFF_TOPIC, query_features
from zoo.serving.confidence.wording import BEYOND_PATTERNS, BEYOND_SQL, keys_of, objection_to
from zoo.sql.parsing import parse_sql


def test_the_fit_finds_the_weights_that_made_the_data():
    rng = random.Random(0)
    grounds = [ConfidenceFeatures(rng.random(), (("sign", float(rng.random() < 0.3)),)) for _ in range(5000)]
    scores = [0.5 * log_odds(each.probability) + 0.4 - 2 * each.signs[0][1] for each in grounds]
    right = [rng.random() < 1 / (1 + math.exp(-score)) for score in scores]
    fitted = Calibration.fit(grounds, right, "made")
    assert fitted.weights == pytest.approx({"log_odds": 0.5, "bias": 0.4, "sign": -2}, abs=0.15)


def test_without_a_fit_the_models_probability_stands_unless_there_is_an_objection():
    assert Calibration().judge(ConfidenceFeatures(0.9, (("sign", 1.0),))) == (pytest.approx(0.9), None)
    assert "more likely wrong" in Calibration().judge(ConfidenceFeatures(0.4))[1]
    confidence, doubt = Calibration().judge(ConfidenceFeatures(1.0, objection="No."))
    assert (confidence < DOUBTFUL, doubt) == (True, "No.")


def test_reliability_is_counted_from_the_most_confident():
    report = reliability([0.25, 0.95, 0.65, 0.95], [False, True, True, False], 0.5)
    assert report["accuracy_by_coverage"] == {"10": None, "25": 100, "50": 50, "75": pytest.approx(200 / 3), "100": 50}
    assert (report["doubtful"], report["accuracy_if_doubtful"]) == (25, 0)
    assert report["calibration_error"] == pytest.approx(100 * (0.25 + 0.35 + 0.9) / 4)


def grounds_of(question, sql, database, limits=BEYOND_SQL):
    return query_features(question, parse_sql(sql, database.schema), database, limits, chances=(1, 1), result=None)


@pytest.mark.parametrize(
    ("question", "objection"),
    [
        ("Which customers live in Oslo?", None),
        ("How many are there?", None),
        ("Sort them, oldest first.", None),
        ("And in Oslo?", None),
        ("What is the weather like in Paris?", OFF_TOPIC),
        ("asdf qwer", OFF_TOPIC),
        ("What is the median age of customers?", "that statistic"),
        ("What percentage of customers are in Oslo?", "a ratio"),
        ("How many orders per month?", "a part of a date"),
        ("Which orders came last week?", "a time from now"),
        ("Delete the customers in Oslo", "changes to the data"),
        ("Why did orders fall?", "reasons"),
        ("Who is the second oldest customer?", "a place other"),
    ],
)
def test_a_question_off_the_data_or_past_the_grammar_is_objected_to(question, objection, shop):
    city = "Paris" if "Paris" in question else "Oslo"
    found = grounds_of(question, f"SELECT name FROM customers WHERE city = '{city}'", shop).objection
    assert found is None if objection is None else objection in found


def test_a_sum_of_text_is_objected_to(make_database):
    database = make_database("CREATE TABLE t (pay TEXT, age TEXT); INSERT INTO t VALUES ('a lot', '35')")
    assert "t.pay, which holds text such as 'a lot'" in grounds_of("Sum?", "SELECT SUM(pay) FROM t", database).objection
    assert grounds_of("Sum?", "SELECT SUM(age) FROM t", database).objection is None


@pytest.mark.parametrize(
    "question", ["Mark Twain wrote what?", "Who is at Random House?", "Round 3 had whom?", "Draw 5?"]
)
def test_a_word_of_request_may_be_a_name(question):
    assert objection_to(question, BEYOND_SQL, set())
    assert objection_to(question, BEYOND_SQL, keys_of("mark random round draw")) is None


def test_a_name_in_the_data_is_no_request(make_database):
    database = make_database("CREATE TABLE towns (median_income INT, month TEXT)")
    assert grounds_of("Show the median income per month", "SELECT * FROM towns", database).objection is None


@pytest.mark.parametrize(
    "question", ["Who ordered most?", "Age for each city", "Top 3 customers", "Customers not in Oslo"]
)
def test_sqar_reaches_less_far(question, shop):
    assert "cannot express" in grounds_of(question, "SELECT age FROM customers", shop, BEYOND_PATTERNS).objection
    assert not grounds_of("What is the highest age?", "SELECT age FROM customers", shop, BEYOND_PATTERNS).objection


def test_the_signs_show_what_a_query_leaves_unsaid(shop):
    question = "Which wealthy customers in Atlantis are over 40 and bought products?"
    signs = dict(grounds_of(question, "SELECT name FROM customers WHERE city = 'Atlantis'", shop).signs)
    assert signs == {
        "earlier_doubt": 0,
        "unknown_words": 2 / 5,
        "unused_names": 1 / 5,
        "unused_numbers": 1,
        "absent_value": 1,
        "no_rows": 0,
    }


@pytest.mark.parametrize(
    ("question", "objection"),
    [
        ("By what percent did sales grow?", None),
        ("What was the percentage change in rainfall?", "hardly any"),
        ("Which year had the highest sales?", "other than a number"),
    ],
)
def test_a_question_off_the_page_is_objected_to(question, objection):
    found = program_features(
        PageQuestion("x", read_page(sample_page("report")), question), NumericPrediction()
    ).objection
    assert found is None if objection is None else objection in found


@pytest.mark.parametrize("name", ["star", "sqar", "mgcc"])
def test_a_run_is_calibrated_on_dev_and_its_export_keeps_that(name, tiny_runs, tmp_path):
    run = tiny_runs(name)
    model, report = zoo.load(run.path), json.loads((run.path / "result.json").read_text())["confidence"]
    assert model.calibration.answers > 0
    assert report["accuracy_by_coverage"]["100"] == pytest.approx(run.scores["execution"])
    assert report["mean_confidence"] == pytest.approx(run.scores["execution"], abs=10)
    model.export(tmp_path / "again")
    assert zoo.load(tmp_path / "again").calibration == model.calibration != Calibration()
