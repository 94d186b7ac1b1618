"""`make gpu-check` on a CPU, where it runs at reduced size. Nothing here is timed."""

import json
import subprocess
import sys
from statistics import fmean

import pytest

import zoo
from experiments.gpu import data
from experiments.gpu.__main__ import Report
from experiments.gpu.contract import ROOT
from experiments.gpu.networks import SHAPES
from experiments.gpu.presets import networks_of, paper_stages
from zoo.data import read_examples


def checked(tmp_path, *words):
    command = [sys.executable, "-m", "experiments.gpu", *words, "--out", out := tmp_path / "found.json"]
    ended = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    checks = json.loads(out.read_text())["checks"]
    assert {name: found for name, found in checks.items() if "error" in found} == {}
    assert ended.returncode == 0, ended.stderr
    return checks


@pytest.mark.parametrize("model", zoo.list_models())
def test_each_paper_preset_has_stand_ins_for_its_networks_and_data(model):
    assert networks_of(model) <= SHAPES.keys()
    assert {stage.data["name"] for stage in paper_stages(model).values()} <= data.STAND_INS.keys()


def test_a_failure_is_recorded_and_stops_no_other_check(tmp_path):
    checks = {"first": lambda: 1 / 0, "second": lambda: {"drift": 0}}
    Report(tmp_path / "found.json", {}).run_all(checks, 1)
    found = json.loads((tmp_path / "found.json").read_text())
    assert (found["failed"], found["checks"]["second"]["drift"]) == (["first"], 0)
    assert "ZeroDivisionError" in found["checks"]["first"]["error"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("sparc", lambda example: len(example.database.schema.columns)),
        ("finqa", lambda example: len(" ".join(example.page.sentences).split())),
        ("chart2text", lambda example: len(example.rows) * len(example.header)),
        ("chart2text", lambda example: len(example.caption.split())),
    ],
)
def test_the_made_up_examples_are_as_long_as_the_benchmarks(name, size, benchmarks):
    made, real = (fmean(map(size, read_examples(each, "train"))) for each in (data.STAND_INS[name], name))
    assert made == pytest.approx(real, rel=0.15)


@pytest.mark.slow
def test_every_paper_preset_builds_at_full_size_and_takes_a_step(tmp_path):
    checks = checked(tmp_path, "--parts", "presets")
    stages = {name.removeprefix("presets/"): found["stages"] for name, found in checks.items()}
    assert {model: list(own) for model, own in stages.items()} == {m: list(paper_stages(m)) for m in zoo.list_models()}
    assert stages["t5"]["train"]["parameters"] == 222_903_552  # As T5-base has.
    assert stages["lm"]["train"]["parameters"] == pytest.approx(4.05e9, rel=0.01)


@pytest.mark.slow
def test_a_model_passes_the_contract_and_survives_a_kill_and_a_move(tmp_path):
    checks = checked(tmp_path, "--models", "chen2019", "--parts", "contract", "resuming", "export")
    assert 15 < checks["contract"]["passed"] < 30
    assert (checks["resuming/chen2019"]["drift"], checks["export/chen2019"]["same_answers"]) == (0, 8)
