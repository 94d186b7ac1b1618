"""`--monitor` and `--patience`."""

import json
import os
import signal
import socket

import pytest
import torch
from torchmetrics import MeanMetric

from zoo.artifacts.export import Export
from zoo.data import Reader
from zoo.data.sample.tables import TableSample
from zoo.models import SQAR
from zoo.training.config.request import Request
from zoo.training.selection import monitored_mode
from zoo.training.stage_reuse import _deciding_settings

RISING_THEN_FALLING = {2: 10.0, 4: 30.0, 6: 30.0, 8: 20.0, 10: 90.0, 11: 95.0}


@pytest.fixture(autouse=True)
def quick(monkeypatch, wandb_start):
    read = Reader.read
    monkeypatch.setattr(Reader, "read", lambda own, split: read(own, split)[: None if split == "train" else 3])


@pytest.fixture
def sqar(briefly, tmp_path):
    steps = "--trainer.max_steps", 11, "--trainer.val_check_interval", 2
    return "train", "sqar", *briefly, *steps, "--monitor", "val/execution", "--out", tmp_path, "--resume"


@pytest.fixture
def scripted(monkeypatch):
    """Gives validations their scores by step, and keeps the weights that each saw. A score may be a function."""

    def install(scores):
        def log_scores(model, _):
            seen[model.global_step] = {name: own.clone() for name, own in model.state_dict().items()}
            model._predicted.clear()
            score = scores[model.global_step]
            if (score := score() if callable(score) else score) is not None:
                model.log("val/execution", score)

        seen = {}
        monkeypatch.setattr(SQAR, "_log_scores", log_scores)
        return seen

    return install


def best_of(run, seen):
    """The step that a run exported, its score, and the steps that were trained."""
    best = json.loads((run / "result.json").read_text())["best"]
    torch.testing.assert_close(Export.find(run).weights(), seen[best["step"]], rtol=0, atol=0)
    return best["step"], best["score"], best["steps"]


def test_without_patience_the_last_step_is_scored_too(sqar, scripted, command, tmp_path):
    seen = scripted(RISING_THEN_FALLING)
    assert command(*sqar)[0] == 0
    assert best_of(tmp_path, seen) == (11, 95, 11)


def test_an_undefined_score_uses_up_no_patience(sqar, scripted, command, tmp_path):
    seen = scripted({2: None, 4: 30.0, 6: None, 8: 20.0})
    assert command(*sqar, "--patience", 1)[0] == 0
    assert best_of(tmp_path, seen) == (4, 30, 8)


def test_a_score_that_is_never_defined_leaves_the_last_weights(sqar, scripted, command, tmp_path):
    seen = scripted({2: None, 3: None})
    assert "No validation gave val/execution" in command(*sqar, "--trainer.max_steps", 3)[2]
    torch.testing.assert_close(Export.find(tmp_path).weights(), seen[3], rtol=0, atol=0)


def test_a_run_that_is_broken_off_chooses_and_stops_as_an_unbroken_one(sqar, scripted, command, tmp_path, monkeypatch):
    def crash(*_):
        raise OSError("Crashed.")

    words = *sqar, "--patience", 2
    unbroken = scripted(RISING_THEN_FALLING)
    assert command(*words, "--out", tmp_path / "unbroken")[0] == 0
    assert best_of(tmp_path / "unbroken", unbroken) == (4, 30, 8)

    words = *words, "--out", (run := tmp_path / "broken")
    scripted(RISING_THEN_FALLING | {4: crash})
    assert command(*words)[0] == 2
    seen = scripted(RISING_THEN_FALLING | {6: lambda: os.kill(os.getpid(), signal.SIGTERM) or 30.0})
    assert (command(*words)[0], list(seen)) == (143, [4, 6])
    seen = scripted(RISING_THEN_FALLING)
    with monkeypatch.context() as patch:
        patch.setattr(SQAR, "export", crash)
        assert (command(*words)[0], list(seen)) == (2, [8])
    torch.testing.assert_close(seen[8], unbroken[8], rtol=0, atol=0)
    assert (command("resume", run)[0], list(seen)) == (0, [8])
    assert best_of(run, unbroken) == (4, 30, 8)


@pytest.mark.slow
@pytest.mark.parametrize("devices", [1, 2])
def test_the_export_has_the_best_score_that_was_logged(devices, briefly, command, tmp_path, monkeypatch):
    monkeypatch.undo()  # A second process would still read all of dev.
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", socket.if_indextoname(1))
    words = "--monitor", "rouge_l", "--patience", 1, "--trainer.devices", devices, "--trainer.precision", "32-true"
    assert command("train", "transcharttext", *briefly, *words, "--out", tmp_path)[0] == 0
    rows = (line.split(",") for line in (tmp_path / "metrics.csv").read_text().splitlines())
    logged = [float(row[3]) for row in rows if row[2] == "val/rouge_l"]
    result = json.loads((tmp_path / "result.json").read_text())
    assert len(logged) == result["best"]["steps"]
    assert result["scores"]["rouge_l"] == pytest.approx(max(logged), abs=1e-3)
    assert len(set(logged)) > 1


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("star", "--monitor", "val/match"), "Choose from: val/question_match, val/interaction_match, val/execution"),
        (("star", "--monitor", "turns"), "no score val/turns"),
        (("mgcc", "--monitor", "loss/total"), "Choose from: val/execution, val/program, val/recall_at_3."),
        (("hdtag", "--monitor", "execution"), "val/bleu, val/bleu_13a, val/rouge_l, val/cell_precision"),
        (("t5", "--data", "sample+table-sample", "--monitor", "execution"), "val/table-sample/logical_form"),
        (("star", "--patience", 2), "Add --monitor KEY"),
        (("star", "--monitor", "execution", "--patience", 0), "patience must be a whole number from 1"),
        (("star", "--monitor", "execution", "--trainer.limit_val_batches", 0), "limit_val_batches 0 turns off"),
    ],
    ids=str,
)
def test_a_mistake_is_refused_before_a_run_is_made(words, message, refused, tmp_path):
    assert message in refused("train", *words, "--preset", "tiny", "--out", tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_data_without_dev_is_refused(shop, refused, tmp_path):
    line = {"database": str(shop.path), "question": "Names?", "sql": "SELECT name FROM customers"}
    (data := tmp_path / "own.jsonl").write_text(json.dumps(line))
    words = "--preset", "tiny", "--data", data, "--monitor", "execution", "--out", tmp_path / "run"
    assert "needs a dev split" in refused("train", "star", *words)


def test_a_plugins_score_may_be_best_at_its_lowest(monkeypatch):
    class Errors(MeanMetric):
        higher_is_better = False

        def update(self, predictions, examples):
            super().update(1.0)

    monkeypatch.setattr("zoo.metrics.Errors", Errors, raising=False)
    monkeypatch.setattr(TableSample, "metrics", ("logical_form", "zoo.metrics.Errors"))
    configs = (Request("sqar", preset="tiny", settings={"monitor": key}).resolve() for key in ("Errors", "pattern"))
    assert list(map(monitored_mode, configs)) == ["min", "max"]


def test_a_study_shares_monitored_weights_only_between_equal_cells():
    def recipes(stage):
        changes = {}, {"monitor": None}, {"monitor": "executable"}, {"patience": 1}, {"model.beam": 7}
        base = {"monitor": "execution", "stages.finetune.trainer.val_check_interval": 2}
        first, *others = (Request("star", preset="tiny", settings=base | change).resolve() for change in changes)
        return [_deciding_settings(first, stage) == _deciding_settings(other, stage) for other in others]

    assert (recipes("pretrain"), recipes("finetune")) == ([True] * 4, [False] * 4)
