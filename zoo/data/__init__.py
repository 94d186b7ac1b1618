"""Example types, readers and the DataModule."""

from typing import TYPE_CHECKING

from zoo.registry import lazy_exports

if TYPE_CHECKING:
    from zoo.data.charts import CaptionPrediction, Chart
    from zoo.data.datamodule import ZooDataModule
    from zoo.data.examples import Conversation, SQLPrediction, Turn
    from zoo.data.featurizer import Featurizer
    from zoo.data.names import read_examples
    from zoo.data.numeric import NumericPrediction, PageQuestion
    from zoo.data.reader import Reader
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
]

__getattr__ = lazy_exports(
    __name__,
    {
        "CaptionPrediction": "charts",
        "Chart": "charts",
        "Database": ".sql.database",
        "NumericPrediction": "numeric",
        "Page": ".tables.page",
        "PageQuestion": "numeric",
        "PageTable": ".tables.page",
        "Featurizer": "featurizer",
        "Conversation": "examples",
        "SQLPrediction": "examples",
        "Turn": "examples",
        "Reader": "reader",
        "ZooDataModule": "datamodule",
        "read_examples": "names",
        "read_page": ".tables.reports",
    },
)
