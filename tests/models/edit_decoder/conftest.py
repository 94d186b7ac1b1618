import numpy as np
import pytest
import torch

from zoo.data import Conversation, Turn
from zoo.sql.database import Database
from zoo.sql.schema import Column, ForeignKey, Schema, Table

COLUMNS = [(0, "name", "text"), (0, "band_id", "number"), (1, "id", "number"), (1, "age", "number")]
SCHEMA = Schema(
    (Table("singer", "singer"), Table("band", "band")),
    tuple(Column(table, name, name.replace("_", " "), kind) for table, name, kind in COLUMNS),
    (ForeignKey(((1, 2),)),),
)
"""A network sees its items as *, singer.*, name, band_id, band.*, id, age."""
TURNS = (
    ("Name the singers", "SELECT name FROM singer"),
    ("Bands older than 30", "SELECT id FROM band WHERE age > 30"),
    ("How many", "SELECT COUNT(*) FROM band WHERE age > 30"),
)


@pytest.fixture
def conversation():
    def make(turns=TURNS):
        return Conversation("one", Database("music", SCHEMA, None), tuple(Turn(*turn) for turn in turns))

    return make


@pytest.fixture
def untrained(conversation):
    def make(cls, **settings):
        torch.manual_seed(0)
        model = cls.from_preset("tiny", **settings)
        model.fit_vocabulary("music", [conversation()])
        model.configure_model()
        return model.eval()

    return make


@pytest.fixture
def batch_of(conversation):
    def make(model, *examples):
        features = [each for example in examples or [conversation()] for each in model.featurizer.encode(example)]
        return model.featurizer.collate(features, np.random.default_rng(0))

    return make


@pytest.fixture
def depends():
    """For each vector of an input [..., D], whether an output changes with it."""

    def find(output, source):
        (gradient,) = torch.autograd.grad(output.sum(), source, retain_graph=True)
        return gradient.any(-1).tolist()

    return find
