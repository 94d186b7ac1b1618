import json
from dataclasses import replace

import numpy as np
import pytest

from zoo.data import Page, PageQuestion, PageTable, read_examples
from zoo.models import MGCCRetriever
from zoo.models.components.linking.facts import page_facts
from zoo.models.components.linking.overlap import Query
from zoo.models.components.programs.decoder import FIXED
from zoo.models.components.programs.feature_embeddings import LEVELS, WORD_FEATURES, Role, years_of
from zoo.models.components.programs.labels import Labels
from zoo.tables.markdown import parse_page

PAPER = {"compact": False, "marks": False, "any_order": False, "any_mention": False}


def shown(featurizer, pieces):
    return featurizer.pieces.tokenizer.decode(pieces, skip_special_tokens=False)


def read(featurizer, example, *keys):
    query = featurizer.query(example)
    return featurizer.layout.read(query, [fact for fact in query.facts if fact.key in keys])


def test_facts_are_in_reading_order_and_punctuation_is_none(growth):
    rows, cells = ([fact.key for fact in page_facts(growth.page, unit)] for unit in ("rows", "cells"))
    assert rows == ["text_0", "table_0", "table_1", "table_2", "table_3", "text_2"]
    assert [cells.count(f"table_{row}") for row in range(4)] == [3, 3, 3, 2]


def test_the_paper_writes_a_sentence_for_each_cell(growth, built):
    featurizer = built([growth], **PAPER).featurizer
    written = read(featurizer, growth, "table_1").input
    assert shown(featurizer, written.pieces[written.asked :]) == (
        "[SEP] in millions the net sales of 2019 is $ 120 [SEP] the net sales of 2018 is $ 90 [SEP] "
        "the net sales of 2017 is $ 75 [SEP]"
    )
    spans = [shown(featurizer, written.pieces[start:end]) for start, end in np.reshape(written.cells[1], (4, 2))]
    assert spans == ["the net sales of 2018 is $ 90", "net sales", "2018", "$ 90"]


def test_the_compact_form_writes_the_header_once(growth, built):
    featurizer = built([replace(growth, question="100")]).featurizer
    written = read(featurizer, growth, "table_1", "table_3").input
    assert shown(featurizer, written.pieces[written.asked :]) == (
        "[SEP] in millions ; 2019 ; 2018 ; 2017 [SEP] net sales 100 100 100 [SEP] margin % n / a [SEP]"
    )
    assert len(written.word_features) == WORD_FEATURES * len(written.pieces)
    assert max(written.word_features) < LEVELS


def test_signs_are_optional_and_only_rows_of_numbers_can_be_reduced(growth, built):
    reading = read(built([growth]).featurizer, growth, "table_2", "table_3")
    assert [p.operand for p in reading.pointers if p.part.role >= Role.ROW] == [
        *("other costs", "-32", "32", "90", "41"),
        *("22%", "22"),
    ]


@pytest.mark.parametrize(
    ("sentence", "years"),
    [
        ("rent was $ 14 and $ 11 in 2019 and 2018 , respectively .", [2019, 2018]),
        ("at december 31 , 2018 and 2019 we held $ 500 ( 4% ) and $ 700 ( 6% ) .", [0, 2018, 2018, 2019, 2019]),
        ("in 2017 we paid $ 500 , and in 2018 we paid $ 700 .", [2017, 2018]),
        ("it was $ 500 in 2018 , against $ 700 in 2017 .", [2018, 2017]),
    ],
)
def test_an_amount_gets_its_year(sentence, years):
    (fact,) = page_facts(Page((sentence,)), "rows")
    found = zip(fact.phrase.words, years_of(fact.phrase, Role.SENTENCE, fact, 0), strict=True)
    assert [year for word, year in found if word.literal and not word.year] == years


def test_supporting_cells(growth):
    def cells(**labels):
        example = replace(growth, **labels)
        return sorted((row.number, column) for row, column in Labels(example, Query(example, "rows")).supporting)

    assert cells() == [(1, 1), (1, 2)]
    assert cells(program="table_sum(net sales, none)") == [(1, 1), (1, 2), (1, 3)]
    assert cells(program="multiply(32, 22)", facts=("table_2", "table_3")) == [(2, 1), (3, 1)]
    assert cells(program="add(14, 11)", facts=("text_2",)) == []
    twice = Page((), (PageTable((("", "2019", "2018"), ("fees", "5.0", "5.0"))),))
    assert cells(page=twice, question="fees in 2018?", program="add(const_5, 3)") == [(1, 2)]


def test_a_distractor_is_no_negative_where_it_shares_words_with_a_supporting_cell(growth, built):
    both = replace(growth, facts=("table_1", "table_2"), program="subtract(120, 41)")
    (labelled,) = built([growth], facts=2).featurizer.encode(both)
    assert labelled.signs == [[1] * 4, [-1, 0, -1, -1], [-1, 0, 0, -1], [-1, 0, 0, -1], [-1, 0, -1, -1], [1] * 4]


@pytest.mark.parametrize(
    ("every", "gold", "rows"),
    [
        (False, ("table_1", "table_2"), ["table_1"]),
        (True, ("table_1", "table_2"), ["table_1", "table_2"]),
        (True, ("table_1",), ["table_1"]),
    ],
)
def test_an_operand_points_at_its_supporting_cell_or_at_any_gold_mention(every, gold, rows, growth, built):
    growth = replace(growth, facts=gold)
    featurizer = built([growth], facts=9, any_mention=every).featurizer
    pointers = read(featurizer, growth, *(fact.key for fact in page_facts(growth.page, "rows"))).pointers
    (labelled,) = featurizer.encode(growth)
    assert [pointers[option - len(FIXED)].part.fact.key for option in labelled.right[2]] == rows


@pytest.mark.parametrize("any_order", [False, True])
def test_the_order_of_a_sum_matters_only_without_the_switch(any_order, growth, built):
    featurizer = built([growth], any_order=any_order).featurizer
    first, second = (featurizer.encode(replace(growth, program=p))[0].right for p in ("add(120, 75)", "add(75, 120)"))
    assert (first == second) == any_order


@pytest.mark.parametrize("program", ["add(120, 777)", "add(#0, 120)", "table_sum(margin, none)", "120 + 90"])
@pytest.mark.parametrize("any_order", [False, True])
def test_a_program_that_cannot_be_written_is_left_out(program, any_order, growth, built):
    assert built([growth], any_order=any_order).featurizer.encode(replace(growth, program=program)) == []


@pytest.mark.parametrize("settings", [{}, PAPER, {"unit": "cells"}], ids=["compact", "paper", "cells"])
def test_the_text_of_gold_inds_reaches_no_feature(settings, growth, built, tmp_path, monkeypatch):
    monkeypatch.setenv("ZOO_DATA", str(tmp_path))
    (tmp_path / "finqa").mkdir()
    page = {"pre_text": ["rent was $ 14 ."], "post_text": [], "table": growth.page.tables[0].rows, "id": "a"}
    for split, text in {
        "train": "the net sales of 2019 is $ 120 ;",
        "dev": "the net  sales , leaked",
        "test": "",
    }.items():
        labels = {"question": growth.question, "program": growth.program, "gold_inds": {"table_1": text}}
        (tmp_path / "finqa" / f"{split}.json").write_text(json.dumps([page | {"qa": labels}]))
    examples = [read_examples("finqa", split)[0] for split in ("train", "dev", "test")]
    shared = {name: value for name, value in settings.items() if not name.startswith("any")}
    for model in (built(examples, **settings), built(examples, MGCCRetriever, **shared)):
        first, *others = map(model.featurizer.encode, examples)
        assert first
        assert others == [first, first]


def test_a_gold_fact_reads_the_same_as_when_it_is_retrieved(growth, built):
    featurizer = built([growth], MGCCRetriever, packed=False).featurizer
    unlabelled = featurizer.readings(featurizer.query(growth.without_labels()))
    assert sorted(e.pieces for e in featurizer.encode(growth)[0].inputs) == sorted(r.input.pieces for r in unlabelled)


def test_each_gold_pair_is_given_fresh_negatives(growth, built):
    featurizer = built([growth], MGCCRetriever, packed=False).featurizer
    batches = [featurizer.collate(featurizer.encode(growth), np.random.default_rng(seed)) for seed in range(2)]
    assert [(batch.positive.sum(), batch.negative.sum()) for batch in batches] == [(1, 3)] * 2
    assert batches[0].inputs.pieces.tolist() != batches[1].inputs.pieces.tolist()


def test_a_long_sentence_and_a_wide_row_lose_nothing(built):
    rows = (("", *(f"shop {n}" for n in range(300))), ("sales", *(str(5000 + n) for n in range(300))))
    page = Page(("word " * 900 + "the rent was $ 640 .",), (PageTable(rows),))
    examples = [PageQuestion("a", page, "what was the rent?"), PageQuestion("b", page, "sales of shop 287?")]
    featurizer = built(examples).featurizer
    for example, operand in zip(examples, ("640", "5287"), strict=True):
        query = featurizer.query(example)
        reading = featurizer.layout.read(query, query.ranked[:30])
        assert len(reading.input.pieces) <= 512
        assert operand in [pointer.operand for pointer in reading.pointers]


def test_twin_rows_of_two_tables_are_told_apart_by_their_titles():
    tables = tuple(
        PageTable((("", "2019"), ("Total", total)), 0, title) for title, total in (("Boats", "5"), ("Cars", "7"))
    )
    best = Query(PageQuestion("a", Page((), tables), "What is the total for cars?"), "rows").ranked[0]
    assert (best.key, best.row.table, best.row.numbers) == ("table_3", 1, (7.0,))


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        ("500 | (400)* | ", (500, -400)),
        ("5% | 4% | 1%", (0.05, 0.04, 0.01)),
        ("500 | 400 | 25%", ()),
        ("5 | 4 | note 3", ()),
    ],
)
def test_a_row_is_reduced_only_if_its_cells_are_alike(cells, numbers):
    page = parse_page(f"| | a | b | c |\n|-|-|-|-|\n| Sales | {cells} |\n")
    assert page_facts(page, "rows")[-1].row.numbers == numbers


@pytest.mark.parametrize("space", " \xa0\u202f")
def test_digits_grouped_by_spaces_are_one_number_and_a_title_lends_none(space):
    page = parse_page(
        "# Our 40 shops\n\nIn 2023 150 sold 1_200_000 kg.\n\n| | a |\n|-|-|\n| b | 1_234 kg |\n".replace("_", space)
    )
    values = [{value for phrase in fact.phrases for value in phrase.values} for fact in page_facts(page, "rows")]
    assert values == [{40}, {2023, 150, 1200000}, set(), {1234}]
