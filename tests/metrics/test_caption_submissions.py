"""Files of captions, through `zoo score`."""

import json

import pytest

from zoo.data.caption.examples import CaptionPrediction, Chart
from zoo.data.caption.submissions import CaptionReader
from zoo.data.registry import READERS
from zoo.metrics.evaluation import evaluate

CAPTIONS = [f"{farm} sold 7 crates ." for farm in ("Elm", "Oak", "Ash", "Yew")]
CHARTS = [
    Chart(str(place), "Pears", ("Farm", "Crates"), ((caption[:3], "7"),), caption, (True,), place < 2)
    for place, caption in enumerate(CAPTIONS)
]


class Orchards(CaptionReader):
    name = "orchards"

    def examples(self, split):
        return CHARTS


@pytest.fixture
def scoring(tmp_path, monkeypatch):
    """The words of the command that scores a file with this text."""
    monkeypatch.setitem(READERS.paths, "orchards", f"{__name__}.Orchards")

    def words(text):
        (tmp_path / "captions.txt").write_bytes(text.encode())
        return "score", "orchards", tmp_path / "captions.txt"

    return words


@pytest.mark.parametrize(("between", "end"), [("\n", ""), ("\r\n", "\r\n"), (" \n", "\n\n\n")])
def test_line_ends_do_not_matter(between, end, scoring, command):
    status, out, err = command(*scoring(between.join(CAPTIONS) + end), "--json")
    assert (status, json.loads(out)["bleu"]) == (0, 100)
    assert "missing" not in err


def test_a_blank_line_keeps_its_place(scoring, command):
    _, out, err = command(*scoring("\r\n".join(["", CAPTIONS[1], "", CAPTIONS[3]])), "--json")
    assert json.loads(out)["rouge_l"] == 50
    assert "missing" not in err


@pytest.mark.parametrize("given", [0, 3])
def test_missing_lines_count_as_empty(given, scoring, command):
    status, out, err = command(*scoring("\n".join(CAPTIONS[:given])), "--json")
    scores = json.loads(out)
    assert (status, scores["charts"], scores["rouge_l"]) == (0, 4, 25 * given)
    assert f"missing for the last {4 - given} tables" in err


def test_too_many_lines_are_refused(scoring, refused):
    assert "5 captions, but orchards has 4 tables" in refused(*scoring("\n".join([*CAPTIONS, "More ."])))


def test_a_submission_scores_as_its_predictions_do(scoring, command):
    texts = ["Elm sold\n7 crates .", "", "Ash\u2028sold\r7\tpears .", " "]
    predictions = [CaptionPrediction("For people.", text) for text in texts]
    _, out, _ = command(*scoring(Orchards().format_submission(predictions, CHARTS)), "--json")
    assert json.loads(out) == evaluate(Orchards.metrics, predictions, CHARTS).scores
    assert json.loads(out)["cell_recall"] == 50


@pytest.mark.parametrize("width", [80, 120])
def test_the_table_fits(width, scoring, command, monkeypatch):
    monkeypatch.setenv("COLUMNS", str(width))
    _, out, _ = command(*scoring("\n".join(CAPTIONS)))
    assert "…" not in out
    assert max(map(len, out.splitlines())) <= width
    assert all(heading in out for heading in ("bleu", "authors", "supported", "fallback", "charts"))
    assert next(line for line in out.splitlines() if "100.0" in line).count("100.0") >= 7
