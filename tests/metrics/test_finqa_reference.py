"""FinQA's metrics against the recorded verdicts of the official scorer."""

import json

import pytest

from zoo.data import read_examples
from zoo.metrics import ProgramAccuracy
from zoo.metrics.numeric import finqa

pytestmark = pytest.mark.slow


def test_every_recorded_verdict(reference):
    cases = [json.loads(line) for line in (reference / "finqa" / "cases.jsonl").read_bytes().splitlines()]
    assert len(cases) == 1508
    for case in cases:
        own = finqa.judge(case["predicted"], case["gold_program"], case["gold_exe_ans"], case.get("table", ()))
        wanted = case["invalid"], case["execution_correct"], case["program_correct"]
        assert (own.invalid, own.execution, own.program) == wanted, case
        if not own.invalid:
            assert repr(own.value) == case.get("executed_repr", repr(case["executed"])), case


def test_the_official_example_predictions_are_divided_by_the_size_of_the_split(benchmarks, reference, command):
    status, out, err = command("score", "finqa", reference / "finqa" / "official_example_predictions.json", "--json")
    scores = json.loads(out)
    assert (status, scores["questions"], scores["recall_at_3"]) == (0, 1147, None)
    assert (scores["execution"], scores["program"]) == pytest.approx((100 * 735 / 1147, 100 * 722 / 1147))
    assert "missing for 97 of the questions" in err


@pytest.mark.parametrize("split", ["train", "dev", "test"])
def test_every_gold_program_scores(split, benchmarks):
    examples = read_examples("finqa", split)
    scores = ProgramAccuracy()([example.program for example in examples], examples)
    assert (scores["execution"], scores["program"]) == (100, 100)
