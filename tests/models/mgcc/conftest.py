import pytest
import torch

from zoo.data import Page, PageQuestion, PageTable
from zoo.models import MGCC


@pytest.fixture
def growth():
    """A question whose row has two supporting cells and a distractor. 90 also stands in another row."""
    rows = (
        ("in millions", "2019", "2018", "2017"),
        ("net sales", "$ 120", "$ 90", "$ 75"),
        ("other costs", "-32 ( 32 )", "90", "41"),
        ("margin", "22% ( 22 % )", "", "n/a"),
    )
    sentences = ("the firm sells boats .", ".", "rent was $ 14 and $ 11 in 2019 and 2018 , respectively .")
    page = Page(sentences, (PageTable(rows, after=2),))
    question = "by what percent did net sales grow from 2018 to 2019?"
    return PageQuestion("growth", page, question, "subtract(120, 90), divide(#0, 90)", 0.33333, ("table_1",))


@pytest.fixture
def built():
    def build(examples, cls=MGCC, **settings):
        torch.manual_seed(0)
        model = cls.from_preset("tiny", **settings)
        model.fit_vocabulary("own", examples)
        model.configure_model()
        return model.eval()

    return build
