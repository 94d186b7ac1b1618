"""Both scorers agree with every verdict that the official ones gave."""

import json
import shutil

import pytest

import zoo
from zoo.data import read_examples
from zoo.data.numeric.multihiertt import MultiHiertt
from zoo.data.numeric.tatqa import TATQA
from zoo.metrics.evaluation import evaluate
from zoo.metrics.numeric import multihiertt, tatqa

pytestmark = pytest.mark.slow


def lines(path):
    return list(map(json.loads, path.read_bytes().splitlines()))


def test_every_recorded_verdict_of_tatqa(reference):
    cases = [case for case in lines(reference / "tatqa/cases.jsonl") if not case["error"]]
    assert len(cases) > 500
    for case in cases:
        gold = case["gold"]
        answers = gold["answer"] if isinstance(gold["answer"], list) else [str(gold["answer"])]
        judged = tatqa.judge(case["predicted"], case["predicted_scale"], answers, gold["scale"], gold["answer_type"])
        assert judged == (case["em"], case["f1"], case["scale_correct"]), case


def test_the_publishers_sample_prediction(benchmarks, reference):
    reader, examples = TATQA(), read_examples("tatqa", "dev")
    predictions = reader.parse_submission((reference / "tatqa/sample_prediction.json").read_text("utf-8"), examples)
    outcome = evaluate(reader.metrics, predictions, examples)
    recorded = {
        v["uid"]: (v["em"], v["f1"], v["scale_correct"]) for v in lines(reference / "tatqa/sample_verdicts.jsonl")
    }
    assert {v["id"]: (v["exact_match"], v["f1"], v["scale"]) for v in outcome.verdicts} == recorded
    assert [round(outcome.scores[name], 2) for name in ("exact_match", "f1", "scale")] == [45.92, 58.88, 90.95]
    assert sum(example.program is not None for example in examples) > 700


def test_every_recorded_verdict_of_multihiertt(reference):
    cases = lines(reference / "multihiertt/cases.jsonl")
    assert len(cases) > 200
    for case in cases:
        judged = multihiertt.judge(case["predicted_ans"], case["predicted_program"], *case["gold"].values())
        assert case["error"] or judged == (case["em"], case["f1"]), case
        if "executed" in case:
            assert multihiertt.executed(case["predicted_program"]) == case["executed"], case


def test_multihiertts_gold_scores_as_the_official_scorer_has_it(benchmarks):
    examples = read_examples("multihiertt", "dev")
    programs, spans = [e.program or e.answer[0] for e in examples], [e.answer[0] for e in examples]
    assert [evaluate(MultiHiertt.metrics, made, examples).scores["exact_match"] for made in (programs, spans)] == [
        100,
        92,
    ]


def test_mgcc_learns_some_of_multihiertts_own_records(benchmarks, tmp_path, monkeypatch):
    (folder := tmp_path / "multihiertt").mkdir()
    for split in ("train", "dev"):
        shutil.copy(benchmarks / "multihiertt/dev.json", folder / f"{split}.json")
    monkeypatch.setenv("ZOO_DATA", str(tmp_path))
    run = zoo.train("mgcc", preset="tiny", data="multihiertt", out=tmp_path / "run")
    assert run.scores["by_kind"]["arithmetic"]["exact_match"] > 0
