"""Example types, readers and the DataModule."""

from typing import TYPE_CHECKING

from zoo.registry import lazy_exports

if TYPE_CHECKING:
    from zoo.data.datamodule import ZooDataModule
    from zoo.data.examples import Conversation, SQLPrediction, Turn
    from zoo.data.featurizer import Featurizer
    from zoo.data.names import read_examples
    from zoo.data.reader import Reader
    from zoo.sql.database import Database

__all__ = [
    "Conversation",
    "Database",
    "Featurizer",
    "Reader",
    "SQLPrediction",
    "Turn",
    "ZooDataModule",
    "read_examples",
]

__getattr__ = lazy_exports(
    __name__,
    {
        "Database": "examples",
        "Featurizer": "featurizer",
        "Conversation": "examples",
        "SQLPrediction": "examples",
        "Turn": "examples",
        "Reader": "reader",
        "ZooDataModule": "datamodule",
        "read_examples": "names",
    },
)
