"""A new run refuses a setting that would do nothing, and a stored run that holds one goes on working."""

import pytest
import yaml

import zoo
from zoo.models import TransChartText
from zoo.training import loop
from zoo.training.config.request import Request

WITHOUT_ENCODER = ("t5", "transcharttext", "datatrans", "ws2017", "chen2019", "ncp2019", "hdtag")


class Started(Exception):
    pass


@pytest.fixture
def unstarted(monkeypatch):
    def start(*_):
        raise Started

    monkeypatch.setattr(loop, "fetch_or_fall_back", start)


@pytest.mark.parametrize(
    "words",
    [
        *(
            f"{name} {flag}"
            for name in WITHOUT_ENCODER
            for flag in ("--model.encoder_lr 1e-4", "--model.layer_decay 0")
        ),
        "t5 --data page-sample --model.encoder_lr 0",
        "t5 --data chart-sample --model.own_names true",
        "t5 --data chart-sample --model.greedy_first true",
        "t5 --model.beam 1 --model.margin 2",
        "transcharttext --model.variables false --model.pointers true",
        "ws2017 --model.diversity 2",
        "sqar --model.negatives 9",
        "sqar --model.cells false --model.hide_cells 0.5",
        "sqar --stages.paraphrase.trainer.max_steps 5",
        "star --stages.pretrain.model.generator some/name",
        "star --stages.pretrain.model.udt false --stages.pretrain.model.temperature 0.2",
        "mgcc --stages.retriever.model.negatives 9",
        "mgcc --model.sem false --model.row false --model.col false --model.val false --model.balance 0.5",
    ],
)
def test_a_flag_that_would_do_nothing_is_refused(words, refused, unstarted):
    key = words.split()[-2].rpartition(".")[2]
    assert f".{key}: " in refused("train", *words.split(), "--preset", "tiny").partition("would ignore")[2]


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        *((name, {"model.encoder_lr": 0, "model.layer_decay": 0.5}) for name in ("star", "sqar", "mgcc", "finqanet")),
        ("sqar", {"model.in_batch": False, "model.negatives": 9}),
        ("sqar", {"model.cells": False}),  # The preset's own hide_cells is not the user's.
        ("transcharttext", {"model.variables": False, "model.pointers": False}),
    ],
)
def test_one_that_has_an_effect_is_not(name, settings, unstarted):
    with pytest.raises(Started):
        zoo.train(name, preset="tiny", settings=settings)


def test_a_file_is_refused_unless_it_only_repeats_the_default(tmp_path, unstarted):
    (file := tmp_path / "config.yaml").write_text(Request("t5", preset="tiny").resolve().to_yaml())
    assert "encoder_lr" in file.read_text()
    with pytest.raises(Started):
        zoo.train(config=file)
    file.write_text("name: t5\nmodel: {layer_decay: 0.8}")
    with pytest.raises(zoo.ConfigError, match=r"ignore model\.layer_decay"):
        zoo.train(config=file)
    file.write_text("name: sqar\nstages: {paraphrase: {model: {lr: 0.1}}}")
    with pytest.raises(zoo.ConfigError, match=r"paraphrase\.skip false"):
        zoo.train(config=file)


def test_a_preset_in_python_refuses_them_too():
    with pytest.raises(zoo.ConfigError, match="ignore encoder_lr"):
        TransChartText.from_preset("tiny", encoder_lr=1e-5)


def test_a_run_that_holds_one_resumes_loads_and_is_started_from(tmp_path, monkeypatch):
    short = {"trainer.max_steps": 1, "data.size": 4, "model.beam": 1}
    held = {"preset": "tiny", "out": tmp_path / "run", "settings": short | {"model.encoder_lr": 0.5}}
    monkeypatch.setattr(loop, "_score", lambda *_: None)
    with monkeypatch.context() as earlier:
        earlier.setattr(loop, "refuse_ignored", id)
        earlier.setattr(loop, "_complete", lambda *_: None)
        zoo.train("ws2017", **held)
    zoo.train("ws2017", **held, resume=True)
    zoo.train("ws2017", preset="tiny", init=tmp_path / "run", out=tmp_path / "next", settings=short)
    assert [zoo.load(tmp_path / name).hparams["encoder_lr"] for name in ("run", "next")] == [0.5, 0.5]


@pytest.mark.parametrize(
    ("study", "accepted"),
    [
        ({"model": "t5", "grid": {"model.encoder_lr": [0.1, 0.2]}}, False),
        ({"settings": {"model.negatives": 9}, "cells": {"a": {}, "b": {"model.lr": 0.1}}}, False),
        ({"settings": {"model.negatives": 9}, "cells": {"a": {}, "b": {"model.in_batch": False}}}, True),
    ],
)
def test_a_study_refuses_what_no_cell_has_a_use_for(study, accepted, tmp_path, unstarted, refused):
    (file := tmp_path / "own.yaml").write_text(yaml.safe_dump({"model": "sqar"} | study))
    words = "study", file, "--preset", "tiny", "--out", tmp_path / "out"
    if accepted:
        with pytest.raises(Started):
            refused(*words, "--only", "a")
    else:
        assert "would ignore" in refused(*words)
