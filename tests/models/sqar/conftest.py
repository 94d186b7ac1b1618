import pytest

from zoo.data import Conversation, Turn
from zoo.models import SQAR
from zoo.sql.memory import TableDatabase

ROWS = [
    ("Zoë O'Neil", "Red Valley", 24, "1,108", "2024-03-04"),
    ("Tom Lee", "Valley", 31, 5, "2023-12-25"),
    ("Ana Paz", "Northgate", 5, 0.5, "2023-01-02"),
]


@pytest.fixture(scope="session")
def squad():
    header, kinds = ["Player", "Team", "Age", "Top 5", "Joined"], ["text", "text", "number", "number", "time"]
    return TableDatabase("squad", "squad", header, kinds, ROWS)


@pytest.fixture(scope="session")
def example(squad):
    def make(question, sql=None):
        return Conversation(question, squad, (Turn(question, sql),))

    return make


@pytest.fixture(scope="session")
def featurizer_of(example):
    """The featurizer of a tiny model with some settings changed. Unknown words fall apart into letters."""

    def make(**settings):
        featurizer = SQAR.from_preset("tiny", **settings).featurizer
        featurizer.fit([example("which who is has the of a in and with than more red valley")])
        return featurizer

    return make


@pytest.fixture(scope="session")
def featurizer(featurizer_of):
    return featurizer_of()


@pytest.fixture(scope="session")
def sqar_run(tiny_runs):
    return tiny_runs("sqar")
