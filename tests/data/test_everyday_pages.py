"""The model-written questions about reports: their formulas, the pages made for them, and what is held out."""

import json
from random import Random

import pytest

from zoo.data import PageQuestion, read_examples
from zoo.data.numeric.everyday import FOLDER
from zoo.data.numeric.everyday.formulas import with_formula
from zoo.data.numeric.everyday.layouts import among_tables, brought_forward, later, restyled, unanswerable
from zoo.data.registry import open_readers
from zoo.errors import DataError
from zoo.models import MGCC, STAR
from zoo.tables.markdown import parse_page

PAGE = parse_page("""
Sales by product were as follows:

| | Year 2012 | Year 2011 |
|---|---|---|
| Products: | | |
| Boats | 1,200 | (300) |
| Oars | 45 | 36 |
| Total | 1,245 | 264 |

In 2012 we paid $8.3 million for 20 ships.
""")
OTHERS = [
    parse_page(
        f"{about}:\n\n| | 2009 | 2008 |\n|---|---|---|\n| {name} | 71 | 72 |\n| Rent | 73 | 74 |\n| Fuel | 75 | 76 |"
    )
    for about, name in (("Sales were", "Oars"), ("Staff numbered", "North"), ("Debt was", "Bonds"))
]
ASKED = PageQuestion("x", PAGE, "How much did sales of oars grow from 2011 to 2012?")
SEEDS = range(40)


@pytest.mark.parametrize(
    ("formula", "program", "answer", "value", "facts"),
    [
        ("(B3-C3)/C3", "subtract(45, 36), divide(#0, 36)", (), 0.25, ("table_3",)),
        ("B2-C2", "subtract(1200, -300)", (), 1500, ("table_2",)),
        ("S1.1/S1.2", "divide(8.3, 20)", (), 0.415, ("text_1",)),
        ("C2", None, ("(300)",), -300, ("table_2",)),
        ("S1.1", None, ("$8.3 million",), 8.3, ("text_1",)),
        ("B2 ; B3", None, ("1,200", "45"), None, ("table_2", "table_3")),
        ("A3", None, ("Oars",), None, ("table_3",)),
        ("C0", None, ("2011",), None, ("table_0",)),
    ],
)
def test_a_formula_gives_the_labels(formula, program, answer, value, facts):
    example = with_formula(ASKED, formula)
    assert (example.program, example.answer, example.value, example.facts) == (program, answer, value, facts)


@pytest.mark.parametrize("formula", ["B9", "B1", "S1.3", "A2+B2", "B2/(B3-B3)"])
def test_a_formula_that_does_not_fit_is_refused(formula):
    with pytest.raises(DataError, match="does not fit"):
        with_formula(ASKED, formula)


def test_years_move_and_amounts_stay():
    assert later("FY19 and 2018, not $2018, 2018.5 or 12,018", 5) == "FY24 and 2023, not $2018, 2018.5 or 12,018"
    moved = brought_forward(ASKED, Random(0))
    new, old = (name[-4:] for name in moved.page.tables[0].rows[0][1:])
    assert (int(new) >= 2019, moved.question[-13:]) == (True, f"{old} to {new}?")


def test_nothing_moves_unless_every_year_can():
    page = parse_page("| | december 312012 |\n|---|---|\n| Oars | 45 |")
    assert brought_forward(asked := PageQuestion("x", page, "Oars in 2012?"), Random(0)) == asked


def test_a_new_layout_keeps_the_gold_row_and_has_no_second_answer():
    twins = 0
    for rng in map(Random, SEEDS):
        example = among_tables(restyled(with_formula(ASKED, "B3-C3"), rng), OTHERS, rng)
        rows = [(table, row) for table in example.page.tables for row in table.rows]
        own, gold = rows[int(example.facts[0].removeprefix("table_"))]
        assert {"45", "36"} <= set(gold)
        for table in (table for table, row in rows if "Oars" in row[0] and table is not own):
            twins += 1
            assert "Sales" not in example.page.sentences[table.after - 1]
    assert twins


def test_an_unanswerable_question_lacks_its_row_or_its_year():
    found = [unanswerable(with_formula(ASKED, "B3-C3"), OTHERS, Random(seed)) for seed in SEEDS]
    lacks = {("Oars" not in str(each.page), each.question != ASKED.question) for each in found if each}
    assert lacks == {(True, False), (False, True)}


@pytest.mark.parametrize(
    ("data", "model", "name"),
    [("everyday", MGCC, "everyday-pages"), ("everyday", STAR, "everyday"), ("finqa+everyday", None, "everyday-pages")],
)
def test_the_name_everyday_follows_the_task(data, model, name):
    assert open_readers(data, model)[-1].name == name


@pytest.mark.slow
def test_every_question_fits_its_page_and_no_held_out_table_is_trained_on(benchmarks, monkeypatch):
    monkeypatch.setenv("ZOO_DATA", str(benchmarks))
    tables = {
        (name, split): {example.id: example.page.tables[0].rows for example in read_examples(name, split)}
        for name in ("finqa", "tatqa")
        for split in ("train", "dev", "test")
    }
    held_out = {rows for (_, split), own in tables.items() if split != "train" for rows in own.values()}
    for split in ("train", "dev"):
        records = list(map(json.loads, (FOLDER / f"{split}.jsonl").read_text("utf-8").splitlines()))
        asked = [example for example in read_examples("everyday-pages", split) if "unanswerable" not in example.id]
        assert len(asked) == sum(len(record["questions"]) for record in records)
        assert {tables[record["data"], split][record["page"]] in held_out for record in records} == {split == "dev"}
