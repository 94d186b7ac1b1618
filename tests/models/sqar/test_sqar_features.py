"""What SQAR reads, what it is told to point at, and the copies that it trains on."""

import random
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from zoo.data import Conversation, Turn, read_examples
from zoo.models import SQAR
from zoo.models.components.single_table.augmentation import swap_columns_and_values
from zoo.models.components.single_table.labels import label
from zoo.models.sql.sqar.decoding import ELEMENTS, query_of
from zoo.models.sql.sqar.features import ContrastSampler, gold_path
from zoo.sql.memory import TableDatabase
from zoo.sql.patterns import PATTERNS, form_of
from zoo.sql.printing import to_sql

PAPER = {"elements": True, "in_batch": False} | dict.fromkeys(("marks", "types", "cells", "packed_headers"), False)


def spelled(question, links):
    return {(question.cut(first, last), column, whole) for first, last, column, whole in links}


def rewritten(featurizer, example, values_first):
    """The gold query as the grounder writes it, each of whose steps must be allowed."""
    question = featurizer.read(example.turns[0].utterance, example.database, 0)
    path, right = gold_path(featurizer.encode(example)[0], values_first)
    assert all(partial.allowed()[nodes].all() for partial, nodes in zip(path, right, strict=True))
    return query_of(question, path[-1].choose(right[-1][0]))


def test_there_are_210_patterns():
    assert len(set(PATTERNS)) == 210
    assert [str(PATTERNS[place]) for place in (0, 1, 35, 209)] == ["none", "none =", "max", "avg < < < <"]


def test_the_papers_input(featurizer_of):
    featurizer = featurizer_of(**PAPER)
    table = TableDatabase("t", "t", ["Top 5", "", "Age"], ["number"] * 3, [[1, 2, 3]])
    linked = featurizer.read("Who is 3", table, 0).linked
    inputs = featurizer.layout.batch([linked])
    words = [featurizer.layout.pieces.tokenizer.id_to_token(piece) for piece in inputs.pieces[0].tolist()]
    assert " ".join(words) == f"[CLS] {' [SEP] '.join(ELEMENTS)} [SEP] who is 3 [SEP] top 5 [SEP] [SEP] age [SEP]"
    assert [words[place] for place in inputs.keywords] == [element.split()[0] for element in ELEMENTS]
    assert [words[place] for place in inputs.nodes[0].argmax(1)] == ["who", "is", "3", "top", "[SEP]", "age"]
    assert inputs.segments[0].tolist() == [0] * 35 + [1] * 6
    assert (linked.cells, linked.numeric, featurizer.layout.length(linked)) == ([], [], 41)


def test_packed_headers_are_the_mean_of_their_pieces(featurizer, squad):
    inputs = featurizer.layout.batch([featurizer.read("who", squad, 0).linked])
    assert inputs.nodes[0, 4].tolist() == [0] * 6 + [0.5, 0.5, 0]
    assert torch.equal(inputs.nodes.sum(-1), torch.ones(1, 6))


def test_links_to_cells_and_headers(featurizer, squad):
    question = featurizer.read("Which players of RED  valley had top 1108 on 4 March 2024?", squad, 0)
    cells = {("RED  valley", 1, 1), ("valley", 1, 0), ("1108", 3, 1), ("4 March 2024", 4, 1)}
    assert spelled(question, question.linked.cells) == cells
    assert spelled(question, question.linked.mentions) == {("players", 0, 1), ("top", 3, 0)}


@pytest.mark.parametrize("values_first", [False, True])
@pytest.mark.parametrize(
    ("question", "sql"),
    [
        ("How old is Zoë O'Neil?", "SELECT Age FROM squad WHERE Player = 'Zoë O''Neil'"),
        ("[SEP] 😀 who is under 30.5 in Valley?", "SELECT Player FROM squad WHERE Age < 30.5 AND Team = 'Valley'"),
        ("Highest age with over 1,000 top 5?", 'SELECT MAX(Age) FROM squad WHERE "Top 5" > 1000'),
        ("The average age?", "SELECT AVG(Age) FROM squad"),
    ],
)
def test_values_are_cut_from_the_question_as_typed(question, sql, values_first, featurizer, example, squad):
    assert to_sql(rewritten(featurizer, example(question, sql), values_first), squad.schema) == sql


def test_a_repeated_value_is_taken_where_it_is_no_header_and_no_other_value(featurizer, example, squad):
    text = "Top 5 of 15 is 5 and age 5"
    gold = featurizer.encode(example(text, 'SELECT Player FROM squad WHERE "Top 5" = 5 AND Age = 5'))[0]
    offsets = featurizer.read(text, squad, 0).offsets
    assert [(offsets[first][0], column) for _, first, _, column in gold.conditions] == [(15, 3), (25, 2)]


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT Player, Age FROM squad",
        "SELECT Player FROM squad ORDER BY Age",
        "SELECT DISTINCT Player FROM squad",
        "SELECT Player FROM squad WHERE Age >= 5",
        "SELECT Player FROM squad WHERE Age > 5 AND Age < 9",
        "SELECT Player FROM squad WHERE Age = 5 OR Age = 9",
        "SELECT Player FROM squad WHERE Team = 'Unsaid'",
        "SELECT Nothing FROM",
    ],
)
def test_what_it_cannot_write_is_left_out_and_counted(sql, featurizer, example):
    unwritable = example("Who is 5 or 9?", sql)
    assert (featurizer.encode(unwritable), featurizer.left_out(unwritable, [])) == ([], 1)


def test_counting_rows_counts_the_first_column(featurizer, example):
    gold = featurizer.encode(example("How many are 5?", "SELECT COUNT(*) FROM squad WHERE Age = 5"))[0]
    assert (str(PATTERNS[gold.pattern]), gold.column) == ("count =", 0)


def test_a_swapped_copy_keeps_the_pattern_and_says_its_own_values_and_columns(featurizer):
    rng, changed = random.Random(0), 0
    for example in read_examples("table-sample", "train")[::6]:
        table, turn = example.database, example.turns[0]
        form = form_of(turn.query, table.schema)
        text, copy = swap_columns_and_values(featurizer.read(turn.utterance, table, 0), form, rng)
        columns = [copy.column, *(each.column for each in copy.filters)]
        assert copy.pattern == form.pattern
        assert len(set(columns)) == len(columns)
        assert all(table.schema.columns[column].label in text.lower() for column in columns)
        assert table.schema.columns[copy.column].kind == table.schema.columns[form.column].kind
        assert label("key", featurizer.read(text, table, 0), copy)
        changed += copy.column != form.column
    assert changed > 10


def test_a_positive_is_another_example_of_the_pattern_and_negatives_are_not(featurizer_of, example):
    sql = "SELECT Player FROM squad WHERE Age {} 5"
    examples = [example(f"{word} 5", sql.format(op)) for word, op in (("is", "="), ("has", "="), ("more", ">"))]
    featurizer = featurizer_of(**PAPER, swap_to=0)
    featurizer.store_training_set(examples)
    batch = featurizer.collate([featurizer.encode(each)[0] for each in examples], np.random.default_rng(0))
    first_pieces = torch.cat([part.pieces[:, len(featurizer.layout.prefix)] for part in batch.labels.drawn.parts])
    first_words = first_pieces[batch.labels.drawn.rows].tolist()
    drawn = [[featurizer.layout.pieces.tokenizer.id_to_token(piece) for piece in row] for row in first_words]
    assert drawn[:2] == [["has", *["more"] * 5], ["is", *["more"] * 5]]
    assert set(drawn[2][1:]) == {"is", "has"}
    assert batch.labels.drawn.present[:, 0].tolist() == [True, True, False]


def test_a_batch_shares_few_negatives_and_each_is_uniform_over_the_other_patterns():
    sampler = ContrastSampler([{"key": place, "pattern": int(place >= 30) + int(place >= 50)} for place in range(60)])
    golds, rng = [SimpleNamespace(key=0, pattern=0), SimpleNamespace(key=59, pattern=2)] * 6, np.random.default_rng(0)
    negatives = np.array([sampler.draw(golds, 5, rng)[:, 1:] for _ in range(600)])
    assert max(len(np.unique(batch)) for batch in negatives) <= 10
    for row, expected in enumerate(([0] * 30 + [100] * 30, [60] * 50 + [0] * 10)):
        assert np.bincount(negatives[:, row].ravel(), minlength=60) == pytest.approx(expected, rel=0.45)


def test_a_capped_index_keeps_rare_patterns(featurizer_of, example):
    common = [example(f"who is {n}", f"SELECT Player FROM squad WHERE Age = {n}") for n in range(60)]
    featurizer = featurizer_of(index_size=20)
    for _ in range(2):
        featurizer.store_training_set([*common, example("top age", "SELECT MAX(Age) FROM squad")])
    assert len(featurizer.stored) in (20, 21)
    assert "top age" in [entry["question"] for entry in featurizer.stored]


def test_only_the_first_turn_of_a_conversation_is_learned(featurizer, squad):
    turns = (Turn("Ages?", "SELECT Age FROM squad"), Turn("And teams?", "SELECT Team FROM squad"))
    encoded = featurizer.encode(conversation := Conversation("c", squad, turns))
    assert ([gold.column for gold in encoded], featurizer.left_out(conversation, encoded)) == ([2], 1)


@pytest.mark.slow
def test_the_grounder_can_write_wikisql(benchmarks, featurizer_of):
    featurizer = featurizer_of(max_length=5_000)
    examples = read_examples("wikisql", "dev")[::4]

    def compared(query, schema):
        form = form_of(query, schema)
        filters = {(f.column, f.operator, (f.value.typed or str(f.value.value)).lower()) for f in form.filters}
        return form.column, form.head, filters

    same = [
        compared(rewritten(featurizer, each, True), each.database.schema)
        == compared(each.turns[0].query, each.database.schema)
        for each in examples
    ]
    assert sum(same) / len(same) > 0.995


def test_any_text_can_be_read(featurizer, squad):
    rng, parts = random.Random(0), [*"0159.,-/ a\u200b\u0301İß😀", "22LR", "\ud800", "March ", "2024", "Valley", "age"]
    for text in (".22LR", *("".join(rng.choices(parts, k=8)) for _ in range(300))):
        question = featurizer.read(text, squad, 0)
        linked = question.linked
        assert all(question.cut(*link[:2]) for link in (*linked.numbers, *linked.mentions, *linked.cells))
        assert featurizer.layout.batch([linked]).is_word.sum() == len(linked.question)


def test_stored_questions_are_read_as_the_present_settings_allow(featurizer, featurizer_of, example):
    entry = featurizer.entry(example("Who is 24?", "SELECT Player FROM squad WHERE Age = 24"))
    whole, bare = (each.input_of(entry) for each in (featurizer, featurizer_of(cells=False, types=False)))
    assert (len(whole.cells), whole.numeric, bare.cells, bare.numeric) == (1, [2, 3], [], [])


def test_small_words_are_no_cells_and_a_plural_or_an_adjective_may_be_one(make_database):
    database = make_database(
        "CREATE TABLE t (state TEXT, sky TEXT, sex TEXT, name TEXT); INSERT INTO t VALUES ('IN', 'fog', 'F', 'Doi')"
    )
    for meanings, cells in {False: {("IN", 0, 1)}, True: {("IN", 0, 1), ("foggy", 1, 1), ("women", 2, 1)}}.items():
        featurizer = SQAR.from_preset("tiny", meanings=meanings).featurizer
        featurizer.fit([Conversation("x", database, (Turn(text := "do i have women in IN on foggy days"),))])
        question = featurizer.read(text, database, 0)
        assert spelled(question, question.linked.cells) == cells
