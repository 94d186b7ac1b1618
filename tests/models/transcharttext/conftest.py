import pytest
import torch

from zoo.data import Chart, read_examples
from zoo.models import ZooModule
from zoo.models.registry import MODELS


@pytest.fixture
def boats():
    """Its years rise, its last is a forecast, and one cell is missing."""
    rows = (("2017", "1,352.46", "7%"), ("2018", "-", "9%"), ("2019", "980", "8.5%"), ("2020*", "1210", "6%"))
    caption = "Boat sales in New Holm fell from 1.35 billion in 2017 to 980 million euros in 2019 , by year ."
    return Chart(
        "boats", "Boat trade in New Holm 2017 to 2020", ("Year", "Sales in million euros", "Share"), rows, caption
    )


@pytest.fixture(scope="session")
def charts():
    return read_examples("chart-sample", "train")[:8]


@pytest.fixture
def built():
    def build(examples, name="transcharttext", **settings):
        torch.manual_seed(0)
        model = MODELS.find(name, ZooModule).from_preset("tiny", **settings)
        model.fit_vocabulary("own", examples)
        model.configure_model()
        return model.eval()

    return build


@pytest.fixture
def batch_of():
    def collate(model, examples):
        return model.featurizer.collate([model.featurizer.encode(example)[0] for example in examples], None)

    return collate
