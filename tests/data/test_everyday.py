"""The model-written questions: what is held out, and that every label runs and can be learned."""

import json
import re
from itertools import groupby

import pytest

from zoo.data import read_examples
from zoo.data.sql.everyday import FOLDER, Everyday
from zoo.errors import DataError
from zoo.sql.grammar.actions import ActionSpace, Utterance
from zoo.sql.grammar.oracle import derive
from zoo.sql.joins import JoinGraph
from zoo.text.words import split_words, stem, stems

PRACTICE_SCHEMAS = {"chinook_1", "store_1", "sakila_1"}
FEWEST_WORDS = 4


def databases(split):
    lines = (line for file in FOLDER.glob(f"*-{split}.jsonl") for line in file.read_text("utf-8").splitlines())
    return {json.loads(line)["database"] for line in lines}


def phrasing(utterance, database):
    """A question with its numbers and its schema's words blanked. Fewer words, as in "how many", are everyone's."""
    names = {word for item in database.schema.items for word in stems(item.label)} - {"of", "in", "by", "the"}
    words = ("_" if stem(word) in names or word.isdigit() else word for word in re.findall(r"\w+", utterance.lower()))
    blanked = [word for word, _ in groupby(words)]
    return " ".join(blanked) if sum(word != "_" for word in blanked) >= FEWEST_WORDS else None


def test_dev_and_the_practice_schemas_are_not_in_train():
    train, dev = databases("train"), databases("dev")
    assert len(train) > 200
    assert len(dev) > 15
    assert not train & (dev | PRACTICE_SCHEMAS)


def test_a_table_is_read_alone_and_labelled_by_its_names(made_up_benchmarks, monkeypatch):
    reader = Everyday()
    orders = reader.database("shop", "orders")
    assert [table.name for table in orders.schema.tables] == ["orders"]
    assert "customer id" in [column.label for column in orders.schema.columns]
    assert orders is reader.database("shop", "orders")
    monkeypatch.setitem(vars(reader), "_tables", {})
    with pytest.raises(DataError, match="Neither Spider nor WikiSQL has nowhere"):
        reader.database("nowhere")


@pytest.mark.slow
def test_no_phrasing_of_dev_and_no_database_that_a_benchmark_scores_is_in_train(benchmarks):
    train, dev = (
        {
            phrasing(turn.utterance, example.database)
            for example in read_examples("everyday", split)
            for turn in example.turns
        }
        for split in ("train", "dev")
    )
    assert train & dev == {None}
    scored = {example.database.name for name in ("sparc", "cosql", "spider") for example in read_examples(name, "dev")}
    assert not databases("train") & scored


@pytest.mark.slow
@pytest.mark.parametrize("split", ["train", "dev"])
def test_every_label_runs_and_a_sample_is_in_the_wide_grammar(split, benchmarks):
    for number, example in enumerate(read_examples("everyday", split)):
        said = []
        for turn in (turn for turn in example.turns if not turn.unanswerable):
            example.database.run(turn.sql, max_rows=1)
            said.insert(0, Utterance(turn.utterance, split_words(turn.utterance)))
            if number % 20 == 0:
                schema = example.database.schema
                assert derive(turn.gold(schema), ActionSpace(JoinGraph(schema), said, "wide"))[0]
