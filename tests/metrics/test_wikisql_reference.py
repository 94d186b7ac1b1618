"""WikiSQL's metrics against the recorded verdicts of the official scorer."""

import json
import os
import pickle
import subprocess
import sys
from functools import cache

import pytest

from zoo.data import read_examples
from zoo.data.sql.wikisql import gold_record
from zoo.metrics.evaluation import evaluate
from zoo.metrics.sql import wikisql

pytestmark = pytest.mark.slow

EXECUTE = """
import contextlib, json, locale, pickle, sys
with contextlib.suppress(locale.Error):
    locale.setlocale(locale.LC_ALL, "")
from zoo.metrics.sql.wikisql import execution_match
print(json.dumps([execution_match(*each) for each in pickle.load(sys.stdin.buffer)]))
"""


def lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


@pytest.fixture(scope="module")
def examples(benchmarks):
    return cache(lambda split: read_examples("wikisql", split))


@pytest.fixture(scope="module")
def oracle(reference, examples):
    pairs = lines(reference / "wikisql" / "wikisql_oracle.jsonl")
    assert len(pairs) == 1511
    return [(pair, examples(pair["split"])[pair["index"]]) for pair in pairs]


def test_every_verdict_of_the_oracle(oracle):
    for pair, example in oracle:
        (verdict,) = evaluate(["logical_form", "table_execution"], [[pair["pred"]]], [example]).verdicts
        assert (verdict["logical_form"], verdict["execution"]) == (pair["lf"], pair["ex"]), pair


@pytest.mark.parametrize("settings", [{"LC_ALL": "de_DE.UTF-8", "LANG": "de_DE.UTF-8"}, {}], ids=["de_DE", "none"])
def test_execution_does_not_depend_on_the_locale(settings, oracle):
    judged = [(pair, example) for pair, example in oracle if pair["ex"] is not None]
    given = pickle.dumps([(gold_record(example), pair["pred"], example.database) for pair, example in judged])
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("LC_", "LANG"))} | settings
    done = subprocess.run(
        [sys.executable, "-c", EXECUTE], input=given, env=environment, capture_output=True, check=True
    )
    assert json.loads(done.stdout) == [pair["ex"] for pair, _ in judged]


def test_the_official_example_predictions(benchmarks, reference, command):
    path = reference / "wikisql" / "example.pred.dev.jsonl"
    status, out, _ = command("score", "wikisql", path, "--split", "dev", "--json")
    scores = json.loads(out)
    assert (status, scores["questions"], scores["execution"]) == (0, 8421, None)
    assert scores["logical_form"] == pytest.approx(100 * 0.45208407552547203, abs=1e-12)


@pytest.mark.parametrize("split", ["train", "dev", "test"])
def test_gold_values_are_the_published_ones_as_text(split, examples, benchmarks):
    for example, line in zip(examples(split), lines(benchmarks / "wikisql" / f"{split}.jsonl"), strict=True):
        conditions = [[column, operator, str(value)] for column, operator, value in line["sql"]["conds"]]
        assert gold_record(example) == {"query": line["sql"] | {"conds": conditions}}


def test_gold_queries_give_the_stored_results(examples, benchmarks, reference):
    stored = json.loads((reference / "wikisql" / "test_gold_results.json").read_bytes())
    published = lines(benchmarks / "wikisql" / "test.jsonl")
    for example, line, result in zip(examples("test"), published, stored, strict=True):
        assert wikisql.results(example.database, gold_record(example), {"query": line["sql"]}) == [result] * 2, line
