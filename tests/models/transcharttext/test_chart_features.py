from dataclasses import replace

import pytest

from zoo.captions.prose import tokenize
from zoo.captions.sheet import Sheet
from zoo.captions.variables import ChartView, Kind, chart_variables, fill, substitute
from zoo.data import Chart, read_examples
from zoo.models.caption.hdtag.features import cluster
from zoo.models.caption.transcharttext.network import retrieved_tokens
from zoo.models.components.records.lexicon import END


def sheet_of(chart):
    return Sheet(chart.title, chart.header, chart.rows)


def variables_of(chart, most=256):
    return chart_variables(ChartView(sheet_of(chart), most, False))


def test_substitution_names_what_the_chart_holds(boats):
    pieces = substitute(boats.caption, variables_of(boats))
    assert [each if isinstance(each, str) else f"{each.slot}:{each.form}" for each in pieces] == [
        *("title/0:written", "header1/0:lower", "in", "entity0:written", "trend/whole:rose", "from"),
        *("min0/1:scaled2", "in", "min0/0:written", "to", "actual/1:written", "unit1:written", "header1/2:written"),
        *("in", "actual/0:written", ",", "by", "header0/0:lower", "."),
    ]
    assert " ".join(fill(pieces)) == boats.caption


def test_there_are_seven_classes(boats):
    assert {each.kind for each in variables_of(boats)} == set(Kind) - {Kind.FACT}
    assert len(set(Kind) - {Kind.FACT}) == 7


def test_a_variable_means_the_same_in_another_chart(boats):
    other = replace(boats, title="Ship trade in Galder", rows=(("2005", "3", "9%"), ("2001", "2", "1%")))
    named = {(each.slot, each.form): each.text for each in variables_of(other)}
    slots = ("title/0", "entity0", "min0/1", "max2/0", "max2/2")
    assert [named[slot, "written"] for slot in slots] == ["Ship", "Galder", "2", "2005", "9"]
    assert named["trend/whole", "rose"] == "rose"
    assert ("date/last", "written") not in named


def test_a_unit_or_a_trend_needs_the_chart_to_show_it(boats):
    plain = replace(boats, header=("Town", "Sales"), rows=(("Oslo", "3"), ("Bergen", "4")))
    assert not {each.kind for each in variables_of(plain)} & {Kind.TREND, Kind.PROPORTION}


def test_rows_of_one_year_have_no_trend(boats):
    long = replace(boats, rows=(("2020", "5", "1%"), ("2020", "3", "2%"), ("2019", "4", "1%")))
    assert Kind.TREND not in {each.kind for each in variables_of(long)}


@pytest.mark.parametrize(
    ("labels", "order"), [(("Oslo", "Lima"), [1, 0]), (("Dec", "Nov"), [0, 1]), (("0-17", "18+"), [0, 1])]
)
def test_only_labels_without_an_order_are_sorted_by_amount(labels, order):
    assert ChartView(Sheet("", ("", "Count"), list(zip(labels, "12", strict=True))), 12, True).rows == order


def test_the_actual_period_has_an_amount():
    view = ChartView(Sheet("", ("Year", "Count"), (("2021*", "3"), ("2020", ""), ("2019", "2"))), 12, True)
    assert view.selectors["actual"] == 2


def test_a_long_table_is_cut_by_whole_rows_and_keeps_its_extremes():
    rows = [(f"Town {number}", {300: "999", 400: "1"}.get(number, "50")) for number in range(500)]
    view = ChartView(Sheet("", ("Town", "Count"), rows), 13, False)
    assert view.rows == [0, 1, 2, 300, 400, 499]
    assert [view.selectors[name] for name in ("max1", "min1", "last")] == [300, 400, 499]


def test_sorted_rows_read_the_same_in_any_order(boats, built):
    for sort in (True, False):
        featurizer = built([boats], sort_rows=sort).featurizer
        assert (featurizer.encode(boats) == featurizer.encode(replace(boats, rows=boats.rows[::-1]))) == sort


@pytest.mark.parametrize("variables", [True, False])
def test_a_record_is_mentioned_if_substitution_used_it(variables, boats, built):
    featurizer = built([boats], variables=variables).featurizer
    places = list(featurizer.parse(sheet_of(boats)).records)
    (features,) = featurizer.encode(boats)
    cells = {places[number][:2] for number in features.mentions if places[number].row >= 0}
    assert cells == {(0, 0), (0, 1), (2, 0), (2, 1)}
    assert (max(features.target) > len(featurizer.lexicon.written)) == variables


def test_the_published_reading_has_whole_cells_and_no_title(boats, built):
    featurizer = built([boats], "datatrans", title=False, whole_cells=True).featurizer
    records = list(featurizer.parse(sheet_of(boats)).records.values())
    assert len(records) == 1 + 12
    assert records[2][:4] == (("Sales_in_million_euros",), ("1,352.46",), 3, True)


@pytest.mark.parametrize(
    ("variables", "values"), [(True, [("<year>",), ("<1e3>",)]), (False, [("2017",), ("<1e3>", "1,352.46")])]
)
def test_only_a_model_without_variables_reads_digits(variables, values, boats, built):
    records = built([boats], variables=variables).featurizer.parse(sheet_of(boats)).records
    assert [records[0, column, 0].value for column in (0, 1)] == values


def test_a_chart_never_retrieves_its_own_caption(boats, built, batch_of):
    rows = (("2002", "40", "1%"), ("2001", "30", "2%"))
    other = Chart("b", "Boat trade in Galder", boats.header, rows, "Boat sales in Galder were 30 million in 2001 .")
    model = built([boats, replace(boats, rows=(*boats.rows[:3], ("2020*", "1211", "6%"))), other], neighbours=1)
    _, options = model.featurizer.read(sheet_of(boats))
    *retrieved, end = retrieved_tokens(batch_of(model, [boats]).inputs).option[0, 1:].tolist()
    assert " ".join(fill([*map(options.piece, retrieved)])) == "Boat sales in New Holm were 1,352.46 million in 2017 ."
    assert end == END
    alone = built([boats, other], neighbours=1).featurizer
    assert alone.read(sheet_of(boats))[0] == alone.encode(boats)[0].input


def test_topics_part_unlike_titles():
    votes = cluster([["boat", "sales"], ["boat", "sales", "north"], ["rain", "days"], ["rain", "days", "south"]] * 10)
    best = {term: own.index(max(own)) for term, own in votes.items()}
    assert best["boat"] == best["sales"] != best["rain"] == best["days"]


@pytest.mark.parametrize("data", ["chart2text", "statista", "wikibio", "rotowire"])
def test_filling_undoes_substitution_on_the_benchmarks(data, benchmarks):
    for chart in read_examples(data, "test")[:: 10 if data != "rotowire" else 45]:
        filled = fill(substitute(chart.caption, variables_of(chart)))
        assert tuple(token for piece in filled for token in tokenize(piece)) == tokenize(chart.caption)
