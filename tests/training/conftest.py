import pytest
import torch

import zoo
from zoo.models.export import Export

VARIANTS = {
    "sqar": ("sqar", "--stages.paraphrase.skip", "false"),
    "t5-numeric": ("t5", "--data", "page-sample"),
    "t5-caption": ("t5", "--data", "chart-sample"),
}


@pytest.fixture(params=dict.fromkeys([*zoo.list_models(), *VARIANTS]))
def every_model(request):
    """The words that train a model through all its stages."""
    return VARIANTS.get(request.param, (request.param,))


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
