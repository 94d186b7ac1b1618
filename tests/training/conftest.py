from unittest import mock

import pytest
import torch

import zoo
from zoo.artifacts.export import Export


@pytest.fixture(params=zoo.list_models())
def every_model(request):
    """The words that train a model through all its stages."""
    return ("sqar", "--stages.paraphrase.skip", "false") if request.param == "sqar" else (request.param,)


@pytest.fixture(scope="session")
def briefly():
    """Flags for six steps, with a checkpoint after every second."""
    sizes = "--trainer.max_steps", 6, "--data.size", 12, "--data.batch_size", 4, "--model.beam", 1
    return "--preset", "tiny", "--trainer.accelerator", "cpu", "--checkpoint_every", 2, *sizes


@pytest.fixture(scope="session")
def assert_same_weights():
    def check(first, second):
        torch.testing.assert_close(Export.find(first).weights(), Export.find(second).weights(), rtol=0, atol=0)

    return check


@pytest.fixture
def wandb_start(monkeypatch):
    """Takes the place of starting a W&B run, which is slow."""
    monkeypatch.setattr(
        "zoo.training.tracking.tracker._start", start := mock.Mock(return_value=mock.Mock(id="id", dir="dir"))
    )
    return start
