"""Example types, readers and the DataModule."""

from typing import TYPE_CHECKING

from zoo.registry import lazy_exports

if TYPE_CHECKING:
    from zoo.data.caption.examples import CaptionPrediction, Chart
    from zoo.data.core.featurizer import Featurizer
    from zoo.data.core.reader import Reader
    from zoo.data.datamodule import ZooDataModule
    from zoo.data.memory import to_dataset
    from zoo.data.numeric.examples import NumericPrediction, PageQuestion
    from zoo.data.registry import read_examples
    from zoo.data.sql.examples import Conversation, SQLPrediction, Turn
    from zoo.sql.database import Database
    from zoo.tables.page import Page, PageTable
    from zoo.tables.reports import read_page

__all__ = [
    "CaptionPrediction",
    "Chart",
    "Conversation",
    "Database",
    "Featurizer",
    "NumericPrediction",
    "Page",
    "PageQuestion",
    "PageTable",
    "Reader",
    "SQLPrediction",
    "Turn",
    "ZooDataModule",
    "read_examples",
    "read_page",
    "to_dataset",
]

__getattr__ = lazy_exports(__name__, __file__)
