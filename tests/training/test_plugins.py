"""A model, a reader and a metric from outside the package, by class path."""

import shutil
import sys

import pytest

import zoo

PLUGINS = """
import torch
from torchmetrics import Metric

from zoo.data.sample.conversations import ConversationSample
from zoo.models import STAR


class Answered(Metric):
    def __init__(self):
        super().__init__()
        self.add_state("count", torch.tensor(0), "sum")

    def update(self, predictions, examples):
        self.count += sum(len(turns) for turns in predictions)

    def compute(self):
        return self.count


class Few(ConversationSample):
    name = "few"

    def examples(self, split):
        return super().examples(split)[:3]


class Mine(STAR):
    def __init__(self, *, note: str = "", **kwargs):
        super().__init__(**kwargs)
        self.save_hyperparameters(logger=False)
"""


def test_outside_classes_train_and_load_only_when_trusted(tmp_path, monkeypatch):
    (tmp_path / "outside.py").write_text(PLUGINS)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "own.yaml").write_text(
        "name: outside.Mine\npreset: tiny\ndata: outside.Few\nmodel: {note: hello}\nmetrics: [outside.Answered]"
    )
    run = zoo.train(config=tmp_path / "own.yaml", out=tmp_path / "run", settings={"trainer.max_steps": 2})
    assert run.scores["Answered"] == run.scores["turns"]

    del sys.modules["outside"]
    with pytest.raises(zoo.RunError, match="trust"):
        zoo.load(run.path)
    assert "outside" not in sys.modules
    shutil.rmtree(run.path / "stages")
    assert zoo.load(run.path, trust=True).hparams["note"] == "hello"
