import json
import math
import random

import pytest

import zoo
from zoo.data import NumericPrediction, Page, PageQuestion, PageTable, SQLPrediction, read_page
from zoo.data.core.examples import ConfidenceFeatures
from zoo.data.numeric.examples import Evidence
from zoo.data.sample.pages import sample_page
from zoo.data.sample.tables import sample_table
from zoo.metrics.confidence import reliability
from zoo.serving.chat import Context
from zoo.serving.confidence.calibration import DECLINED, EVEN, Calibration, log_odds
from zoo.serving.confidence.programs import program_features
from zoo.serving.confidence.queries import UNANSWERABLE, query_features
from zoo.serving.confidence.screen import LANGUAGES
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
    assert (confidence < EVEN, doubt) == (True, "No.")


def test_reliability_is_counted_from_the_most_confident():
    report = reliability([0.25, 0.95, 0.65, 0.95], [False, True, True, False], 0.5)
    assert report["accuracy_by_coverage"] == {"10": None, "25": 100, "50": 50, "75": pytest.approx(200 / 3), "100": 50}
    assert (report["doubtful"], report["accuracy_if_doubtful"]) == (25, 0)
    assert report["calibration_error"] == pytest.approx(100 * (0.25 + 0.35 + 0.9) / 4)


def test_the_threshold_leaves_nine_in_ten_undoubted_answers_right():
    rng = random.Random(0)
    grounds = [ConfidenceFeatures(rng.random() ** 0.5) for _ in range(5000)]
    right = [rng.random() < each.probability for each in grounds]
    fitted = Calibration.fit(grounds, right, "made")
    trusted = [outcome for each, outcome in zip(grounds, right, strict=True) if fitted.judge(each)[1] is None]
    assert 0.9 <= sum(trusted) / len(trusted) < 0.902
    assert fitted.threshold == pytest.approx(0.79, abs=0.03)  # Above it, the mean probability is 0.9.
    assert fitted.judge(ConfidenceFeatures(0.7))[1] == "It may well be wrong."


@pytest.mark.parametrize(("right", "threshold"), [(True, 0.5), (False, 0.9)])
def test_the_threshold_has_bounds(right, threshold):
    grounds = [ConfidenceFeatures(1.0, objection="No."), *[ConfidenceFeatures(0.5)] * 20]
    assert Calibration.fit(grounds, [right] * 21, "made").threshold == threshold


def test_equal_confidences_are_trusted_together_or_not_at_all():
    fitted = Calibration.fit([ConfidenceFeatures(0.6)] * 20, [False] * 8 + [True] * 12, "made")
    assert fitted.judge(ConfidenceFeatures(0.6))[1]


def grounds_of(question, sql, database, language="spider", follows=False, signs=()):
    query = parse_sql(sql, database.schema)
    answer = SQLPrediction(query, 1.0, grounds=ConfidenceFeatures(signs=signs))
    return query_features(answer, Context(database, (question,), query if follows else None), language, None)


IN_OSLO = "SELECT name FROM customers WHERE city = 'Oslo'"


@pytest.mark.parametrize(
    "question", ["How many are there?", "Sort them, oldest first.", "And in Oslo?", "Change the city to Oslo"]
)
def test_an_ordinary_follow_up_is_not_objected_to(question, shop):
    grounds = grounds_of(question, IN_OSLO, shop, follows=True)
    assert (grounds.objection, dict(grounds.signs)["unchanged"]) == (None, 1)


@pytest.mark.parametrize(
    ("question", "languages"),
    [
        ("Which customers live in Oslo?", ()),
        ("Top 3 customers by age", ("wikisql",)),
        ("What percentage of customers are in Oslo?", ("wikisql", "spider")),
        ("What is the median age of customers?", ("wikisql", "spider", "wide")),
        ("asdf qwer", ("wikisql", "spider", "wide")),
    ],
)
def test_a_question_is_screened_in_the_languages_that_lack_its_query(question, languages, shop):
    signs = {language: dict(grounds_of(question, IN_OSLO, shop, language).signs) for language in LANGUAGES["sql"]}
    assert tuple(language for language in LANGUAGES["sql"] if signs[language]["screened"] > EVEN) == languages


def test_a_model_that_declines_by_itself_has_the_last_word(shop):
    assert grounds_of("asdf qwer", IN_OSLO, shop).objection == UNANSWERABLE
    assert grounds_of("asdf qwer", IN_OSLO, shop, signs=((DECLINED, 0.1),)).objection is None
    assert grounds_of("Who is in Oslo?", IN_OSLO, shop, signs=((DECLINED, 0.9),)).objection == UNANSWERABLE


def test_a_sum_of_text_is_objected_to(make_database):
    database = make_database("CREATE TABLE t (pay TEXT, age TEXT); INSERT INTO t VALUES ('a lot', '35')")
    objection = grounds_of("Total pay?", "SELECT SUM(pay) FROM t", database).objection
    assert "t.pay, which holds text such as 'a lot'" in objection
    assert grounds_of("Total age?", "SELECT SUM(age) FROM t", database).objection is None


@pytest.mark.parametrize(
    ("typed", "objected"), [("500g", True), ("500 grams", True), ("500 kilos", False), ("500", False)]
)
def test_another_unit_than_the_columns_is_objected_to(typed, objected, make_database):
    database = make_database("CREATE TABLE t (min_weight_kg INT); INSERT INTO t VALUES (1)")
    grounds = grounds_of(f"Weights over {typed}", "SELECT * FROM t WHERE min_weight_kg > 500", database)
    assert ("another unit" in (grounds.objection or "")) == objected


def test_the_highest_of_some_names_is_objected_to(make_database):
    database = make_database("CREATE TABLE t (peak TEXT, day TEXT); INSERT INTO t VALUES ('Tooth', '2024-01-02')")
    assert "by the alphabet" in grounds_of("Which peak is the tallest?", "SELECT MAX(peak) FROM t", database).objection
    assert grounds_of("Last day?", "SELECT MAX(day) FROM t", database).objection is None


def test_a_name_or_a_cell_of_the_data_is_no_request(make_database):
    database = make_database("CREATE TABLE t (median_income INT, job TEXT); INSERT INTO t VALUES (1, 'Forecast')")
    sql = "SELECT median_income FROM t WHERE job = 'Forecast'"
    assert grounds_of("Show the median income for forecast", sql, database).objection is None


def test_the_signs_show_what_a_query_leaves_unsaid(shop):
    question = "Which wealthy customers in Atlantis are over 40 and bought products?"
    signs = dict(grounds_of(question, "SELECT name FROM customers WHERE city = 'Atlantis'", shop).signs)
    expected = {"earlier_doubt": 0, "names_left": 1, "unused_numbers": 1, "absent_value": 1, "no_rows": 0}
    expected |= {"follows": 0, "unchanged": 0, "conditions": 1}
    assert {name: signs[name] for name in expected} == expected


@pytest.mark.parametrize(
    ("question", "spans", "declined", "objection"),
    [
        ("By what percent did sales grow?", (), None, None),
        ("Tell me a joke about cats", (), None, "page lacks"),
        ("In which year were net sales highest?", (), None, "page lacks"),
        ("In which year were net sales highest?", ("2023",), None, None),
        ("Tell me a joke about cats", (), 0.1, None),
        ("By what percent did sales grow?", (), 0.9, "page lacks"),
        ("What were net sales in 2031?", ("1,380",), 0.1, "does not mention 2031"),
    ],
)
def test_a_question_beyond_the_page_or_the_model_is_objected_to(question, spans, declined, objection):
    grounds = ConfidenceFeatures(signs=() if declined is None else ((DECLINED, declined),))
    example = PageQuestion("x", read_page(sample_page("report")), question)
    found = program_features(example, NumericPrediction(spans=spans, grounds=grounds)).objection
    assert found is None if objection is None else objection in found


@pytest.mark.parametrize(
    ("above", "rows", "question"),
    [
        ("As of 2023, payments were due as follows:", (("", "Due"), ("2025", "5"), ("2026", "4")), "As of 2023, 2025?"),
        ("We speak of 2023.", (("", "Owed"), ("Notes due 2027", "5"), ("Notes due 2030", "4")), "The notes in 2023?"),
        ("Costs follow.", (("", "2023", "2022"), ("Cost", "5", "4")), "The cost of the 2015 Plan in 2023?"),
        ("Costs follow.", (("", "2022/23", "2021/22"), ("Cost", "5", "4")), "The cost in 2023?"),
        ("Costs follow.", (("", "2023", "2022"), ("Cost", "5", "4")), "The cost of more than 2000 staff?"),
    ],
)
def test_a_year_that_is_a_name_or_is_covered_raises_no_objection(above, rows, question):
    evidence = (Evidence("5", "5", "table_1", 0, rows[1][0], rows[0][1]),)
    answer = NumericPrediction(5.0, evidence=evidence, grounds=ConfidenceFeatures(signs=((DECLINED, 0.0),)))
    assert (
        program_features(PageQuestion("x", Page((above,), (PageTable(rows, 1),)), question), answer).objection is None
    )


@pytest.mark.parametrize(("year", "objected"), [(2024, False), (2023, False), (2019, True)])
def test_a_year_that_only_another_part_of_the_page_has_is_objected_to(year, objected):
    page = Page(("We opened in 2019.",), (PageTable((("", "2024", "2023"), ("Sales", "5", "4"))),))
    answer = NumericPrediction(5.0, evidence=(Evidence("5", "5", "table_1", 0, "Sales", "2024"),), spans=("5",))
    found = program_features(PageQuestion("x", page, f"What were sales in {year}?"), answer).objection
    assert (found == "The table that it uses has no figures for 2019.") if objected else found is None


@pytest.mark.parametrize("name", ["star", "sqar", "mgcc"])
def test_a_run_is_calibrated_on_dev_and_its_export_keeps_that(name, tiny_runs, tmp_path):
    run = tiny_runs(name)
    model, report = zoo.load(run.path), json.loads((run.path / "result.json").read_text())["confidence"]
    assert model.calibration.answers > 0
    assert report["accuracy_by_coverage"]["100"] == pytest.approx(run.scores["execution"])
    assert report["mean_confidence"] == pytest.approx(run.scores["execution"], abs=10)
    model.export(tmp_path / "again")
    assert zoo.load(tmp_path / "again").calibration == model.calibration != Calibration()


def test_a_model_is_calibrated_again_in_place(tiny_runs, tmp_path, command):
    model = zoo.load(tiny_runs("sqar").path)
    fitted, model.calibration = model.calibration, Calibration()
    model.export(export := tmp_path / "export")
    (own := tmp_path / "own.jsonl").write_text(
        json.dumps({"database": str(sample_table("players")), "question": "All?", "sql": "SELECT Age FROM players"})
    )
    status, _, error = command("calibrate", export, "--data", own)
    assert (status, "no labelled dev split" in error, zoo.load(export).calibration) == (2, True, Calibration())
    assert f"on {fitted.answers} answers" in command("calibrate", export)[1]
    assert zoo.load(export).calibration.weights == pytest.approx(fitted.weights, abs=0.01)
