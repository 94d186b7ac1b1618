"""Example types, readers and the DataModule."""

from typing import TYPE_CHECKING

from zoo.registry import lazy_exports

if TYPE_CHECKING:
    from zoo.data.caption.examples import CaptionPrediction as CaptionPrediction
    from zoo.data.caption.examples import Chart as Chart
    from zoo.data.core.featurizer import Featurizer as Featurizer
    from zoo.data.core.reader import Reader as Reader
    from zoo.data.datamodule import ZooDataModule as ZooDataModule
    from zoo.data.memory import to_dataset as to_dataset
    from zoo.data.numeric.examples import NumericPrediction as NumericPrediction
    from zoo.data.numeric.examples import PageQuestion as PageQuestion
    from zoo.data.registry import read_examples as read_examples
    from zoo.data.sql.examples import Conversation as Conversation
    from zoo.data.sql.examples import SQLPrediction as SQLPrediction
    from zoo.data.sql.examples import Turn as Turn
    from zoo.sql.database import Database as Database
    from zoo.tables.page import Page as Page
    from zoo.tables.page import PageTable as PageTable
    from zoo.tables.reports import read_page as read_page

__getattr__ = lazy_exports(__name__, __file__)
