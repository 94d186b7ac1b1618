"""What the claim checker accepts and rejects, and that the captions which are computed from a table pass it."""

from random import Random

import pytest

from zoo.captions.claims import Checker
from zoo.captions.composing import everyday_caption, supported_caption
from zoo.captions.digest import Digest
from zoo.captions.frames import plain_caption
from zoo.captions.prose import join_pieces, tokenize
from zoo.captions.sheet import Sheet


def sheet(title, table):
    header, *rows = (row.split("|") for row in table.split(";"))
    return Sheet(title, header, rows)


SHEETS = {
    "years": sheet("Boat sales in Norway", "Year|Sales in million euros;2020|90;2018|100;2021|120;2019|150"),
    "regions": sheet("Share of boats by region 2021", "Region|Share;North|50%;South|30%;East|15%;West|5%"),
    "sources": sheet("Power by source (in GWh)", "Year|Wind|Coal;2019|10|80;2020|30|50;2021|60|40"),
    "months": sheet("Balance", "Month|Balance in dollars;Nov|-20;Dec|5;Feb|12"),
    "growth": sheet("Growth of house prices", "Year|Growth;2019|5%;2020|3%;2021|-1%"),
    "weather": sheet("Weather", "Month|Temperature (°C)|Rainfall (mm);Jan|2|60;Feb|5|40"),
    "heat": sheet("Enzyme activity", "Temperature (°C)|Rate;10|0.8;40|6.3;70|0"),
    "cities": sheet("Visitors", "City|2020|2021;Oslo|5|9;Rome|8|4"),
}
# Each true sentence stands beside a false twin.
TWINS = [
    (
        "years",
        "Sales fell by 30 million between 2019 and 2021. They rose by 30 million in 2021.",
        "Sales fell by 30 million between 2019 and 2021. Since 2019, they fell by 30 million.",
    ),
    (
        "years",
        "Sales were 120 million in 2021. Compared with 2018, this is an increase of 20 percent.",
        "Sales were 100 million in 2018. Compared with 2018, this is an increase of 20 percent.",
    ),
    (
        "years",
        "Sales were 120 million in 2021. That is 20 percent higher than in 2018.",
        "Sales were 120 million in 2021. That is 20 percent higher than in 2018. Since 2018, they grew by 20 percent.",
    ),
    ("regions", "North amounted to 50 percent.", "The share amounted to the North amounted to 50 percent."),
    ("sources", "Wind rose from 10 in 2019 to 60 in 2021.", "For Wind rose from 10 in 2019 to 60 in 2021."),
    ("sources", "In 2021, Wind led with 60.", "The chart gives the data on Wind led with 60 in 2021."),
    ("heat", "The highest is 40 °C (6.3).", "The highest is 10 °C (6.3)."),
    ("years", "The highest value is 150 million in 2019.", "The highest value is that of 150 million in 2019."),
    ("years", "In 2021, sales were 120 million euros.", "In 2020, sales were 120 million euros."),
    ("years", "In 2021, sales were 0.12 billion euros.", "In 2021, sales were 120 billion euros."),
    ("years", "In 2021, sales were 120 million euros.", "In 2021, sales were 120 million dollars."),
    ("years", "Sales were over 110 million in 2021.", "Sales were over 130 million in 2021."),
    ("years", "Sales rose from 2018 to 2021.", "Sales rose steadily from 2018 to 2021."),
    ("years", "The chart shows the growth of boat sales in Norway.", "The chart shows the growth in Norway."),
    ("years", "Sales fell in 2020.", "Sales rose in 2020."),
    ("years", "Sales grew by 20 percent between 2018 and 2021.", "Sales grew by 30 percent between 2018 and 2021."),
    (
        "years",
        "Sales were 30 million higher in 2021 than in 2020.",
        "Sales were 30 million lower in 2021 than in 2020.",
    ),
    (
        "years",
        "Sales were 90 million in 2020, down from 150 million in the previous year.",
        "Sales were 90 million in 2020, down from 100 million in the previous year.",
    ),
    ("years", "Sales peaked in 2019.", "Sales peaked in 2021."),
    ("years", "The latest figure is 120 million in 2021.", "The latest figure is 150 million in 2019."),
    ("years", "Sales ranged from 90 million to 150 million.", "Sales ranged from 100 million to 150 million."),
    (
        "years",
        "The chart shows boat sales in Norway from 2018 to 2021.",
        "The chart shows boat sales in Norway from 2019 to 2021.",
    ),
    ("years", "The chart shows Norwegian boat sales.", "The chart shows boat sales in Sweden."),
    ("years", "The chart shows boat sales in Norway.", "The chart shows sales in Norway."),
    ("years", "Sales were 120 million in 2021.", "Sales were 120 million worldwide in 2021."),
    ("years", "Sales were 120 million in 2021.", "According to a survey, sales were 120 million in 2021."),
    ("years", "Sales were 120 million in 2021.", "Sales are the value of the boats."),
    ("years", "Sales were 120 million in 2021.", "Sales sales were 120 million in 2021."),
    ("years", "Sales were 120 million in 2021.", "Sales were 120 million in 2021 and"),
    ("regions", "North had the largest share, followed by South.", "North had the largest share, followed by East."),
    ("regions", "West had the lowest share, followed by East.", "West had the lowest share, followed by North."),
    ("regions", "West was lowest, followed by East and South.", "West was lowest, followed by East and North."),
    ("regions", "East ranked third, followed by West.", "East ranked third, followed by South."),
    ("regions", "West is at the bottom with 5 percent.", "West is at the top with 5 percent."),
    ("regions", "North and South had 50 percent and 30 percent, respectively.", "North and South had 30 percent."),
    ("regions", "North led South by 20 percentage points.", "South led North by 20 percentage points."),
    ("regions", "In 2021, South had 30 percent.", "In 2022, South had 30 percent."),
    ("sources", "Wind had 60 GWh in 2021 and Coal 40.", "Coal had 60 GWh in 2021 and Wind 40."),
    ("sources", "In 2019, Coal was the largest source.", "In 2021, Coal was the largest source."),
    ("sources", "Wind rose while Coal fell.", "Coal rose while Wind fell."),
    ("sources", "Wind tripled from 2019 to 2020.", "Wind doubled from 2019 to 2020."),
    (
        "months",
        "It rose from -20 dollars in November to 12 dollars in February.",
        "It rose from 20 dollars in November to 12 dollars in February.",
    ),
    (
        "months",
        "It was 12 in February, up from 5 in December.",
        "It was 12 in February, up from 5 in the previous year.",
    ),
    ("growth", "House prices rose in 2020.", "Growth rose in 2020."),
    ("growth", "House prices fell by 1 percent in 2021.", "House prices rose by 1 percent in 2021."),
    ("weather", "Rainfall was 60 mm in January.", "Rainfall was 60 °C in January."),
    ("cities", "Oslo rose from 2020 to 2021.", "Rome and Oslo rose from 2020 to 2021."),
    ("cities", "In 2020, Rome had the most visitors.", "In 2021, Rome had the most visitors."),
]


def faults(name, text, usual=None):
    return [fault for verdict in Checker(SHEETS[name], usual)(tokenize(text)) for fault in verdict.faults]


@pytest.mark.parametrize(("name", "true", "false"), TWINS)
def test_a_true_sentence_passes_and_its_false_twin_fails(name, true, false):
    assert faults(name, true) == []
    assert faults(name, false)


def test_a_sentence_goes_on_only_from_one_that_holds():
    later = "That is 20 percent higher than in 2018."
    assert faults("years", f"Sales were 120 million in 2021. {later}") == []
    assert faults("years", f"Sales were 150 million in 2019. {later}")
    assert faults("years", "Sales were 120 million in 2021. In 2021 they came to 120 million.")


def test_a_writer_that_is_not_trusted_may_use_only_usual_words():
    sentence = "Dealers booked 120 million euros in 2021."
    assert faults("years", f"The {sentence.lower()}") == []
    assert faults("years", f"The {sentence.lower()}", {"dealers"}) == ['the chart does not say "booked"']


@pytest.mark.parametrize(
    ("chart", "caption"),
    [
        (
            SHEETS["years"],
            "The table shows Boat sales in Norway from 2018 to 2021. The latest figure is 120 million euros in 2021. "
            "From 2018 to 2021 it rose by 20 percent. The highest was 150 million euros in 2019.",
        ),
        (
            SHEETS["regions"],
            "The table shows the share of boats by region in 2021. The highest is North (50 percent). "
            "The lowest is West (5 percent).",
        ),
        (
            sheet("", "Quarter|Value;Q3|5;Q4|9;Q1|4"),
            "From the third quarter to the first quarter it fell by 20 percent.",
        ),
        (sheet("", "Day|Temperature (°C);Mon|2;Tue|10"), "10 °C on Tuesday. From Monday to Tuesday it rose by 8 °C."),
        (sheet("", "Rank|Team|Points;1|Oslo|50;2|Rome|40"), "For Points the highest is Oslo (50)."),
        (sheet("", "Year|A|B|Total;2020|1|2|3;2021|5|4|9"), "For 2021 the highest was A (5)."),
        (sheet("Revenue in million euros", "Year|Revenue|Staff;2020|1|50;2021|2|60"), "to 2 million euros in 2021."),
        (sheet("", "Name|Goals;A1|9;B1|9;C1|9;D1|2"), "that of A1, B1 and C1 (9)."),
        (sheet("Who won?", "Year|Region|Sales;2020|North|5;2020|South|9"), "The highest is 2020, South (9)."),
        (sheet("", "Name|Colour;Oslo|red"), "The table has one row."),
    ],
)
def test_the_plain_caption_states_the_main_facts(chart, caption):
    assert caption in join_pieces(plain_caption(Digest(chart)))


@pytest.mark.parametrize("name", SHEETS)
def test_an_everyday_caption_is_supported_varied_and_the_same_in_any_row_order(name):
    chart = SHEETS[name]
    captions = {everyday_caption(chart, Random(seed)) for seed in range(8)}
    assert len(captions) > 3
    assert all(len(Checker(chart)(tokenize(caption))) > 1 and not faults(name, caption, ()) for caption in captions)
    if name != "months":  # Only their order says where such a year starts.
        turned = Sheet(chart.title, chart.header, [[cell.text for cell in row] for row in chart.rows[::-1]])
        assert everyday_caption(turned, Random(0)) == everyday_caption(chart, Random(0))


def test_a_reference_loses_what_the_chart_lacks_and_gains_what_matters():
    kept = "In 2021 , boat sales reached 120 million euros ."
    caption = supported_caption(SHEETS["years"], f"{kept} Boats are popular in Sweden .", Random(0))
    assert (kept in caption, "Sweden" in caption, "Norway" in caption, "20 percent" in caption) == (
        True,
        False,
        True,
        True,
    )
