"""Checked captions: what is dropped, what stands in, how it is scored, and its picture."""

import json
from dataclasses import replace

import pytest
import torch
from matplotlib.image import imread

import zoo
from zoo.captions.plotting import plot
from zoo.captions.sheet import Sheet
from zoo.captions.variables import Kind
from zoo.data import Chart
from zoo.data.caption.everyday import EverydayCharts
from zoo.metrics.evaluation import evaluate
from zoo.models import TransChartText

ROWS = (("2019", "10"), ("2020", "30"), ("2021", "20"))
INTRO, TRUE, FALSE = "This chart shows sales .", "Sales were 20 in 2021 .", "Sales peaked in 2021 ."
SALES = Chart("sales", "Sales", ("Year", "Sales"), ROWS, f"{INTRO} {TRUE} They are popular in Peru .")
CSV = "Year,Sales\n2019,10\n2020,30\n2021,20\n"


@pytest.fixture
def writing(monkeypatch):
    def script(*texts):
        monkeypatch.setattr(TransChartText, "drafts", lambda self, sheets, limits: [[text.split() for text in texts]])

    return script


@pytest.mark.parametrize(
    ("drafts", "caption"),
    [
        ([f"{INTRO} {FALSE} {TRUE}"], f"{INTRO} {TRUE}"),
        ([f"{INTRO} {FALSE} {TRUE}", TRUE], TRUE),
        ([INTRO, f"{FALSE} {TRUE}"], TRUE),
        ([f"{INTRO} {FALSE}", ""], None),
    ],
)
def test_only_supported_sentences_are_written(drafts, caption, built, writing):
    writing(*drafts)
    unchecked, checked = (built([SALES], checked=checked) for checked in (False, True))
    found = unchecked.caption(SALES)
    assert (found.fallback, found.tokens == caption) == (caption is None, caption is not None)
    assert checked.predict([SALES]) == [found]
    assert unchecked.predict([SALES])[0].tokens == checked.caption(SALES, strict=False).tokens == drafts[0]
    scores = evaluate(["supported"], [found.tokens], [SALES]).scores
    assert (scores["supported"], scores["fallback"]) == (100, 100 * found.fallback)


def test_the_metric_counts_captions_and_sentences_of_both_sides():
    scores = evaluate(["supported"], [f"{TRUE} {FALSE}", ""], [SALES, replace(SALES, id="again")]).scores
    assert [scores[f"supported{key}"] for key in ("", "_sentences", "_references")] == [0, 50, 0]
    assert scores["supported_reference_sentences"] == pytest.approx(200 / 3)


def test_the_search_turns_away_from_a_sentence_that_fails(built, batch_of):
    labels = [replace(SALES, id=str(n), caption=caption) for n, caption in enumerate([FALSE] * 3 + [TRUE])]
    model = built(labels, neighbours=0, groups=1, dropout=0.0).train()
    optimizer, batch = torch.optim.Adam(model.parameters(), 1.0e-2), batch_of(model, labels)
    for _ in range(60):
        optimizer.zero_grad()
        model.total_loss(model.losses(batch)).backward()
        optimizer.step()
    assert (model.caption(SALES, strict=False).tokens, model.caption(SALES).tokens) == (FALSE, TRUE)


def test_a_value_and_its_row_are_one_variable_and_an_unsupported_label_is_not_learned(built):
    example = replace(SALES, caption="Sales were 20 in 2021 . They are popular in Peru .")
    featurizer = built([example], facts=True, supported_labels=True).featurizer
    _, options = featurizer.read(Sheet(SALES.title, SALES.header, ROWS))
    pieces = [options.piece(option) for option in featurizer.encode(example)[0].target]
    assert "20 in 2021" in [piece.text for piece in pieces if getattr(piece, "kind", None) == Kind.FACT]
    assert "Peru" not in featurizer.lexicon.written


def test_a_table_given_as_lists_is_learned_as_one_of_tuples(built):
    listed = replace(SALES, header=list(SALES.header), rows=list(map(list, ROWS)))
    featurizer = built([SALES], supported_labels=True).featurizer
    assert featurizer.encode(listed)[0].target == featurizer.encode(SALES)[0].target


def test_everyday_charts_are_unlike_their_sources_supported_and_never_retrieved(built, monkeypatch):
    rows = tuple((str(year), str(year % 7 + 1)) for year in range(2020, 2010, -1))
    sources = [Chart(str(n), "Sales in Peru 2011 to 2020", ("Year", "Sales in million euros"), rows) for n in range(60)]
    monkeypatch.setattr((reader := EverydayCharts())._source, "read", lambda split: sources)
    charts = reader.examples("train")
    assert {"Year", "Month"} <= {chart.header[0] for chart in charts}
    assert {"", "Sales"} <= {chart.title for chart in charts}
    assert any(row[1].startswith("-") for chart in charts for row in chart.rows)
    assert evaluate(["supported"], [chart.caption for chart in charts], charts).scores["supported"] == 100
    assert len(built([SALES, *charts]).featurizer.fitted["neighbours"]) == 1


def test_the_terminal_says_when_the_words_are_not_the_models(tiny_runs, writing, tmp_path, command):
    run, table = tiny_runs("transcharttext").path, tmp_path / "sales.csv"
    table.write_text(CSV)
    writing(FALSE)
    assert "not the model's words:\nThe table shows the sales" in command("caption", run, table)[1]
    assert json.loads(command("caption", run, table, "--json")[1])["fallback"]
    assert zoo.load(run).caption(table, strict=False).text == "Sales peaked in 2021."


def test_a_picture_is_written_and_replaces_nothing_unasked(tiny_runs, tmp_path, command, refused):
    run, table, picture = tiny_runs("transcharttext").path, tmp_path / "sales.csv", tmp_path / "sales.png"
    table.write_text(CSV)
    assert command("caption", run, table, "--title", r"From $1 to \frac{$", "--plot", picture)[0] == 0
    assert imread(picture).std() > 0
    assert "another --plot" in refused("caption", run, table, "--plot", picture)
    assert "no kind of picture" in refused("caption", run, table, "--plot", tmp_path / "sales.txt")
    assert "is an input" in refused("caption", run, table, "--plot", table, "--overwrite")
    assert command("caption", run, table, "--plot", picture, "--overwrite")[0] == 0


@pytest.mark.parametrize("labels", [[str(year) for year in range(1950, 2020)], [f"Town {n}x" for n in range(70)]])
def test_a_picture_marks_just_the_cited_cells_however_long_the_table(labels):
    sheet = Sheet("Sales", ("Name", "Sales"), [(label, str(500 - n)) for n, label in enumerate(labels)])
    (axes,) = plot(sheet, {(0, 1), (69, 1), (5, 0)}, "A caption.").axes
    assert [text.get_text() for text in axes.texts if text.get_text()] == ["500", "431"]
