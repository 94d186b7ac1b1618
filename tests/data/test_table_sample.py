import subprocess
import sys
from collections import Counter

import pytest

from zoo.data import read_examples
from zoo.data.sample.tables import TableSample, sample_table
from zoo.data.sql.wikisql import gold_record
from zoo.metrics.sql import wikisql
from zoo.sql.patterns import form_of


@pytest.mark.parametrize(("split", "count"), [("train", 600), ("dev", 100)])
def test_questions_cover_the_language_and_hold_their_values(split, count):
    examples = read_examples("table-sample", split)
    assert len({example.id for example in examples}) == len({example.turns[0] for example in examples}) == count
    patterns = Counter()
    for example in examples:
        (turn,), table = example.turns, example.database
        form = form_of(turn.query, table.schema)
        patterns[form.pattern] += 1
        used = [form.column, *(each.column for each in form.filters)]
        assert len(set(used)) == len(used)
        gold = gold_record(example)["query"]
        assert all(value in turn.utterance for _, _, value in gold["conds"])
        assert wikisql.results(table, {"query": gold | {"agg": 0}})[0], turn.sql
    assert {pattern.head for pattern in patterns} == set(range(6))
    assert {len(pattern.operators) for pattern in patterns} == set(range(4))
    assert {operator for pattern in patterns for operator in pattern.operators} == set(range(3))
    assert str(patterns.most_common(1)[0][0]) == "none ="


def test_dev_has_tables_of_its_own():
    train, dev = ({each.database.name for each in read_examples("table-sample", split)} for split in ("train", "dev"))
    assert not train & dev
    assert train | dev | {"exports"} == {path.stem for path in sample_table("players").parent.glob("*.csv")}


def test_gold_sql_scores_in_full_through_a_submission(command, tmp_path):
    examples = read_examples("table-sample")
    (tmp_path / "gold.jsonl").write_text(
        TableSample().format_submission([[e.turns[0].sql] for e in examples], examples)
    )
    status, out, _ = command("score", "table-sample", tmp_path / "gold.jsonl")
    assert status == 0
    assert ["all", "100.0", "100.0", "100.0", "100"] in [line.split() for line in out.splitlines()]


def test_paraphrases_are_two_wordings_with_the_same_numbers():
    pairs = read_examples("paraphrase-sample")
    assert len({pair.id for pair in pairs}) == 204
    for pair in pairs:
        assert pair.first != pair.second
        assert list(filter(str.isdigit, pair.first)) == list(filter(str.isdigit, pair.second))


def test_another_process_reads_the_same_samples():
    data = "table-sample+paraphrase-sample"
    script = f"from zoo.data import read_examples; print([e.fingerprint() for e in read_examples({data!r})])"
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert printed.strip() == str([example.fingerprint() for example in read_examples(data)])
