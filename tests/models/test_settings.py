"""Typed settings, presets that extend one another, and runs that are older than a setting."""

import json
import shutil
import sys
from dataclasses import FrozenInstanceError, dataclass
from importlib import import_module
from typing import Literal

import pytest
import yaml

import zoo
from zoo.models import SQAR, Settings, setting
from zoo.models.presets import read_preset
from zoo.training.config.request import Request
from zoo.training.folder import RunFolder


@dataclass(frozen=True, kw_only=True)
class Own(Settings):
    share: float | None = setting(0.5, "A share.", "features", above=0, at_most=1)
    kind: Literal["a", "b"] = setting("a", "A choice.", "shared", "decoding")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"share": 0}, "share must be above 0 and at most 1, not 0."),
        ({"share": float("nan")}, "share must be above 0"),
        ({"kind": "c"}, "kind cannot be 'c'. Choose from: a, b."),
        ({"warmup": 2}, "warmup must be at least 0 and at most 1"),
    ],
)
def test_a_value_out_of_bounds_is_refused(given, message):
    with pytest.raises(zoo.ConfigError, match=message):
        Own(**given)


def test_a_field_has_roles_and_cannot_be_changed():
    assert (Own.names("features"), Own.names("shared"), Own.names("stage")) == (("share",), ("kind",), ())
    assert Own(share=None).fingerprint() != Own().fingerprint() == Own(kind="b").fingerprint()
    with pytest.raises(FrozenInstanceError):
        Own().share = 1


def test_a_subclass_may_give_a_setting_another_default_in_its_constructor():
    class Wider(SQAR):
        def __init__(self, *, beam: int = 7, note: str = "", **kwargs):
            super().__init__(**kwargs)
            self.save_hyperparameters()

    assert (Wider().settings.beam, Wider(beam=2).settings.beam, Wider.default_settings()["beam"]) == (7, 2, 7)
    assert Wider(note="mine").hparams.items() >= {"note": "mine", "beam": 7, "lr": 5.0e-4}.items()


@pytest.fixture
def with_presets(tmp_path, monkeypatch):
    def make(**presets):
        (tmp_path / "extending.py").write_text("from zoo.models import SQAR\nclass Mine(SQAR): ...")
        (tmp_path / "presets").mkdir()
        for name, preset in presets.items():
            (tmp_path / "presets" / f"{name}.yaml").write_text(yaml.safe_dump(preset))
        monkeypatch.syspath_prepend(tmp_path)
        return import_module("extending").Mine

    yield make
    del sys.modules["extending"]


def test_a_preset_extends_one_beside_it_or_one_of_a_base_class(with_presets):
    mine = with_presets(
        small={"extends": "small", "stages": {"finetune": {"model": {"beam": 9}}, "first": {"module": "x"}}},
        other={"extends": "small", "model": {"encoder": "random"}},
    )
    expected = read_preset(SQAR, "small")
    expected["stages"]["finetune"]["model"]["beam"] = 9
    expected["stages"]["first"] = {"module": "x"}
    assert read_preset(mine, "small") == expected
    other = read_preset(mine, "other")
    assert list(other["stages"]) == ["first", "paraphrase", "finetune"]
    assert other["model"] == {"encoder": "random", "elements": False}


@pytest.mark.parametrize(("model", "data"), [("mgcc", "finqa"), ("transcharttext", "chart2text")])
def test_best_keeps_its_schedule_on_the_benchmark_for_which_small_has_a_shorter_one(model, data):
    usual, alone = (Request(model, name, "best").resolve().last for name in (None, data))
    assert (alone.model, alone.trainer) == (usual.model, usual.trainer)


def test_presets_that_extend_each_other_are_refused(with_presets):
    with pytest.raises(zoo.ConfigError, match="extends 'one'"):
        read_preset(with_presets(one={"extends": "two"}, two={"extends": "one"}), "one")


def test_a_run_that_is_older_than_a_setting_gets_its_default_and_not_the_presets(tiny_runs, tmp_path):
    run = shutil.copytree(tiny_runs("sqar").path, tmp_path / "run", ignore=shutil.ignore_patterns("wandb"))
    config, export = yaml.safe_load((run / "config.yaml").read_text()), run / "model" / "config.json"
    assert config["stages"]["finetune"]["model"].pop("in_batch") is True
    (run / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    described = json.loads(export.read_text())
    del described["settings"]["in_batch"]
    export.write_text(json.dumps(described))

    assert RunFolder.open(run).config.last.model["in_batch"] is False
    assert Request("sqar", preset="tiny", init=run).resolve().last.model["in_batch"] is False
