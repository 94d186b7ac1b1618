"""The readers of the caption task, on the benchmarks themselves."""

import pytest

from zoo.data import read_examples
from zoo.data.caption.chart2text import Chart2Text
from zoo.data.caption.titles import TitleIndex, chart_terms


@pytest.fixture(scope="module")
def charts(benchmarks):
    reader = Chart2Text()
    return {split: reader.read(split) for split in reader.splits}


@pytest.fixture(scope="module")
def lines(reference):
    return lambda path: (reference / "charts" / path).read_text(encoding="utf-8").removesuffix("\n").split("\n")


def test_the_derived_split_is_the_authors(charts, lines):
    derived = {
        f"{chart.id}\t{split.replace('dev', 'valid')}\t{line}"
        for split, part in charts.items()
        for line, chart in enumerate(part, 1)
    }
    assert derived == {line for line in lines("chart2text_split_ids.tsv")[1:] if "dropped" not in line}


def test_the_test_charts_have_the_published_references(charts, lines):
    test = charts["test"]
    assert [chart.id for chart in test] == lines("chart2text_2020/ids.txt")
    assert [chart.caption for chart in test] == lines("chart2text_2020/ref.txt")
    assert [" ".join(str(int(mark)) for mark in c.content) for c in test] == lines("chart2text_2020/ref_labels.txt")
    assert sum(chart.familiar for chart in test) == 729


def test_the_nearest_training_caption_is_that_of_the_floor(charts, lines):
    train = charts["train"]
    index = TitleIndex(chart_terms(chart.title, chart.header) for chart in train)
    copied = [train[index.cosines(chart_terms(c.title, c.header)).argmax()].caption for c in charts["test"]]
    floor = lines("chart2text_2020/floor.nn_copy.txt")
    # The floor's words are runs of a to z, and it reads a blank header as "Unnamed". Each moves one neighbour.
    assert sum(ours.split() != theirs.split() for ours, theirs in zip(copied, floor, strict=True)) <= 2


def test_statista_has_the_charts_of_the_published_outputs(benchmarks, lines):
    names = lines("statista_2022/sample500.ids.txt")
    ids = {name[:-4].replace("two_col-", "").replace("multi_col-", "multiColumn/") for name in names}
    assert sum(chart.id in ids for chart in read_examples("statista")) == 500


def test_rotowire_has_the_references_and_each_player_on_the_right_side(benchmarks, lines):
    games = {game.caption: game for game in read_examples("rotowire")}
    for caption in lines("rotowire_90/ref.txt"):
        game = games[caption]
        points = game.header.index("points")
        for team in game.rows[:2]:
            assert sum(int(row[points]) for row in game.rows[2:] if row[2] == team[2]) == int(team[points])


@pytest.mark.parametrize("split", ["train", "dev", "test"])
def test_wikibio_pairs_each_infobox_with_its_own_sentence(split, benchmarks):
    articles = read_examples("wikibio", split)[:100]
    assert sum(bool(set(each.title.split()[:2]) & set(each.caption.split())) for each in articles) >= 95
