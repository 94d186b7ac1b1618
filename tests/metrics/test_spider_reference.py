"""Agreement with verdicts recorded from the official scorer."""

import json

import pytest

from zoo.data.sql.spider import read_databases
from zoo.errors import QueryError
from zoo.metrics.sql.spider import exact_match, execution_match, hardness
from zoo.metrics.sql.spider.parser import fill_placeholders, parse

LABELS = ["cases.jsonl", "predictions/all_turn_labels.jsonl"]
SPLITS = {
    "sparc_dev": "sparc/dev.json",
    "cosql_dev": "cosql/sql_state_tracking/cosql_dev.json",
    "spider_dev": "spider/dev.json",
    "sparc_train": "sparc/train.json",
    "cosql_train": "cosql/sql_state_tracking/cosql_train.json",
    "spider_train": "spider/train_spider.json",
}


@pytest.fixture(scope="module")
def databases(benchmarks):
    return read_databases(benchmarks / "sparc")


def labelled(reference, name, field):
    lines = (reference / "sql" / name).read_text(encoding="utf-8").splitlines()
    cases = [case for case in map(json.loads, lines) if case.get(field) is not None]
    assert len(cases) > 1000
    return cases


def parses(case, database):
    try:
        parse(fill_placeholders(case["pred"]), database.schema)
    except QueryError:
        return False
    return True


def level(gold, schema):
    try:
        return hardness(gold, schema)
    except QueryError:
        return None


VERDICTS = {
    "pred_parsed": parses,
    "hardness": lambda case, database: hardness(case["gold"], database.schema),
    "exact_set_match": lambda case, database: exact_match(case["gold"], case["pred"], database.schema),
    "execution_match": lambda case, database: execution_match(case["gold"], case["pred"], database).match,
}


@pytest.mark.parametrize("name", LABELS)
@pytest.mark.parametrize("field", VERDICTS)
def test_verdicts_are_the_official_ones(reference, databases, name, field):
    cases = labelled(reference, name, field)
    assert [case for case in cases if VERDICTS[field](case, databases[case["db_id"]]) != case[field]] == []


@pytest.mark.parametrize("split", SPLITS)
def test_every_gold_has_its_official_hardness(reference, benchmarks, databases, split):
    expected = json.loads((reference / "sql" / "gold_hardness.json").read_text(encoding="utf-8"))[split]
    found = []
    for record in json.loads((benchmarks / SPLITS[split]).read_text(encoding="utf-8")):
        schema = databases[record.get("database_id") or record["db_id"]].schema
        found.append([level(turn["query"], schema) for turn in record.get("interaction", [record])])
    assert found == expected
