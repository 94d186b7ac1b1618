"""What is left of a reference once its unsupported phrases are cut."""

from random import Random

import pytest

from zoo.captions.composing import supported_caption
from zoo.captions.sheet import Sheet
from zoo.captions.subjects import subject_of

ROWS = (("Oslo", "30"), ("Lima", "20"), ("Rome", "10"))
SALES = Sheet("Boat sales in 2020 , by town", ("Town", "Sales in millions"), ROWS)
INTRO = "This statistic shows the boat sales in 2020 , by town ."


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("According to the source , sales in Lima were 20 million .", "Sales in Lima were 20 million ."),
        ("In Lima , real sales were 20 million U.S. dollars .", "In Lima , sales were 20 million ."),
        ("As of May 3 , 2020 , Lima had sales of 20 million .", "As of 2020 , Lima had sales of 20 million ."),
        ("Sales ( PPP , in part ) in Lima were 20 million .", "Sales in Lima were 20 million ."),
        ("Sales among adults in Lima were 20 million .", "Sales in Lima were 20 million ."),
        ("Sales in Lima , known as Reyes , were 20 million .", "Sales in Lima were 20 million ."),
        ("Lima had sales of 20 million , while Rome had 15 million .", "Lima had sales of 20 million ."),
    ],
)
def test_an_unsupported_phrase_goes_and_its_sentence_stays(written, kept):
    assert supported_caption(SALES, f"{INTRO} {written}", Random(0)) == f"{INTRO} {kept}"


@pytest.mark.parametrize(
    "written",
    [
        "Lima had sales of 25 million .",
        "Lima had sales of 20 million as well as Peru .",
        "With 20 million in Lima , Peru boomed .",
    ],
)
def test_a_sentence_that_no_clean_cut_mends_gives_way_to_the_main_fact(written):
    caption = supported_caption(SALES, f"{INTRO} {written}", Random(0))
    assert ("Oslo" in caption, "Lima" in caption) == (True, False)


@pytest.mark.parametrize(
    ("title", "subject"),
    [
        ("Number of boats in the U.S. 2020", "the number of boats in the United States in 2020"),
        ("Number of boats in the U.S. Navy", "the number of boats in the U.S. Navy"),
    ],
)
def test_a_subject_spells_out_the_country_alone(title, subject):
    assert subject_of(Sheet(title, ("Town", "Boats"), ROWS), "") == subject


def test_a_title_that_ends_in_a_time_gets_no_other():
    sheet = Sheet("Sales this year compared with last year", ("Town", "2020", "2021"), (("Oslo", "1", "2"),))
    assert subject_of(sheet, "from 2020 to 2021") == "the sales this year compared with last year"
