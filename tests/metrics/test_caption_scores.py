"""The caption metrics, on cases worked out by hand."""

import json
import math
from dataclasses import replace

import pytest

from zoo.data.caption.examples import CaptionPrediction, Chart, CitedCell
from zoo.errors import DataError
from zoo.metrics import CaptionOverlap, CellMentions
from zoo.metrics.caption import chart2text
from zoo.metrics.evaluation import evaluate

PEARS = Chart("pears", "Pears", ("Farm", "Crates"), (("Elm", "1,200"), ("Oak", "35%")), "Elm sold 1200 crates .")
BOATS = Chart("boats", "Boats", ("Lake", "Boats"), (("Ode", "4"), ("Ule", "9")), "Ule had 9 boats , Ode 4 .")


def scored(predictions, charts):
    return evaluate(["caption_overlap", "cell_mentions"], predictions, charts)


def test_bleu_pools_counts_over_the_corpus_and_penalises_brevity():
    score = chart2text.bleu(["a b c d x", "e f"], ["a b c d e", "e f g h"])
    assert score == pytest.approx(100 * math.exp(1 - 9 / 7) * (6 / 7 * 4 / 5 * 2 / 3 * 1 / 2) ** 0.25)


def test_only_13a_smooths_and_splits_off_punctuation():
    assert chart2text.bleu(["a b c D"], ["a b c d"]) == 0
    assert chart2text.bleu_13a(["a b c D"], ["a b c d"]) == pytest.approx(100 * (3 / 4 * 2 / 3 / 2 / 2) ** 0.25)
    assert chart2text.bleu(["a b c d."], ["a b c d ."]) == 0
    assert chart2text.bleu_13a(["a b c d."], ["a b c d ."]) == 100


def test_sacrebleu_does_not_warn_of_tokenised_text(caplog):
    captions = [PEARS.caption] * 100
    assert chart2text.bleu(captions, captions) == chart2text.bleu_13a(captions, captions) == 100
    assert not caplog.records


@pytest.mark.parametrize(
    ("caption", "reference", "wanted"),
    [("B a, c!", "a b c d e", 1 / 2), ("3.5", "3 5", 1), ("boats", "boat", 0), ("", "a", 0), (".", ".", 0)],
)
def test_rouge_l(caption, reference, wanted):
    assert chart2text.rouge_l(caption, reference) == wanted


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("NEW york beat York", ["New_York*", "York"]),
        ("New York City", ["New York City"]),
        ("New Yorkers", []),
        ("35 percent , or 1200.0", ["35%", "1,200"]),
        ("York , 35% , York", ["York", "35%"]),
        ("2.5 or 2.46 or -2", []),
        ("it is - -2.460", ["-2.46"]),
        ("in New York", ["New_York*"]),
        ("", []),
    ],
)
def test_mentions(text, wanted):
    rows = [("New_York*", "1,200"), ("York", "35%"), ("New York City", "-2.46"), ("IT", "-"), ("", "1200")]
    assert chart2text.Cells(rows).mentioned(text) == wanted


@pytest.mark.parametrize(
    ("mentioned", "gold", "wanted"),
    [("b a c d", "a b c d", 3 / 4), ("a b c d", "b", 1 / 4), ("c a", "a b c", 0), ("", "a", 0), ("a", "", None)],
)
def test_cell_order(mentioned, gold, wanted):
    assert chart2text.cell_order(mentioned.split(), gold.split()) == wanted


@pytest.mark.parametrize(
    ("marks", "wanted"), [("11111", 1 / 3), ("10", 1), ("0001011", 0), ("01000", None), ("", None)]
)
def test_the_authors_cs_recalls_distinct_marked_tokens_by_position(marks, wanted):
    assert chart2text.content_selection("ELM in 7.0", "Elm in elm 7 crates", [m == "1" for m in marks]) == wanted


def test_references_score_exactly_100():
    scores = scored([PEARS.caption, BOATS.caption], [replace(PEARS, content=(True,)), BOATS]).scores
    keys = ["bleu", "bleu_13a", "rouge_l", "cell_precision", "cell_recall", "cell_order", "cs_authors"]
    assert list(scores.items()) == [*((key, 100) for key in keys), ("charts", 2)]
    assert {type(scores[key]) for key in keys} == {float}


def test_precision_and_recall_are_pooled_and_order_is_averaged_where_the_reference_has_a_mention():
    vague = replace(BOATS, id="vague", caption="Some boats .")
    scores = CellMentions()(["Elm", "9 on Ule", "Ode"], [PEARS, BOATS, vague])
    wanted = {"cell_precision": 75, "cell_recall": 50, "cell_order": 100 * (1 / 2 + 1 / 4) / 2, "cs_authors": None}
    assert scores == wanted


def test_empty_captions_score_zero_and_have_no_precision():
    scores = scored([" "], [replace(PEARS, content=(True,))]).scores
    assert (scores.pop("cell_precision"), scores.pop("charts")) == (None, 1)
    assert set(scores.values()) == {0}


def test_an_empty_table_has_no_cell_scores():
    assert set(CellMentions()([PEARS.caption], [replace(PEARS, rows=())]).values()) == {None}


def test_no_charts_have_no_scores():
    assert CaptionOverlap()([], []) == {"bleu": None, "bleu_13a": None, "rouge_l": None, "charts": 0}


def test_the_verdict_is_merged_json_and_ignores_what_a_submission_lacks():
    prediction = CaptionPrediction("Oak sold it.", "Oak  sold\n1200 .", (CitedCell(0, 0, "Elm", "Farm", "Elm"),))
    (verdict,) = scored([prediction], [replace(PEARS, content=(True, False, True), familiar=False)]).verdicts
    assert json.loads(json.dumps(verdict)) == {
        "id": "pears",
        "title": "Pears",
        "gold": "Elm sold 1200 crates .",
        "predicted": "Oak sold 1200 .",
        "neighbour": "far",
        "rouge_l": 4 / 7,
        "gold_cells": ["Elm", "1,200"],
        "predicted_cells": ["Oak", "1,200"],
        "cell_order": 0.5,
        "cs_authors": 0.5,
    }


def test_the_breakdown_scores_near_and_far_charts_apart():
    charts = [replace(PEARS, familiar=False), replace(BOATS, familiar=True), replace(BOATS, id="unknown")]
    groups = scored(["Oak", BOATS.caption, ""], charts).scores["by_neighbour"]
    found = [(key, group["charts"], group["bleu"], group["cell_recall"]) for key, group in groups.items()]
    assert found == [("near", 1, 100, 100), ("far", 1, 0, 0)]
    assert list(scored([""], charts[:1]).scores["by_neighbour"]) == ["far"]


@pytest.mark.parametrize("metric", [CaptionOverlap, CellMentions])
def test_a_chart_without_a_caption_is_refused(metric):
    with pytest.raises(DataError, match="pears needs a gold caption"):
        metric().update(["Elm"], [PEARS.without_labels()])
