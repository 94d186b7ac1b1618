"""Metric plugins: torchmetrics classes over whole examples."""

from typing import TYPE_CHECKING

from zoo.registry import lazy_exports

if TYPE_CHECKING:
    from zoo.metrics.base import ZooMetric
    from zoo.metrics.captions import CaptionOverlap, CellMentions
    from zoo.metrics.forms import LogicalForm, TableExecution
    from zoo.metrics.numeric import FactRecall, ProgramAccuracy
    from zoo.metrics.sql import ExactMatch, Execution

__all__ = [
    "CaptionOverlap",
    "CellMentions",
    "ExactMatch",
    "Execution",
    "FactRecall",
    "LogicalForm",
    "ProgramAccuracy",
    "TableExecution",
    "ZooMetric",
]

__getattr__ = lazy_exports(
    __name__,
    {
        "CaptionOverlap": "captions",
        "CellMentions": "captions",
        "ExactMatch": "sql",
        "Execution": "sql",
        "FactRecall": "numeric",
        "LogicalForm": "forms",
        "ProgramAccuracy": "numeric",
        "TableExecution": "forms",
        "ZooMetric": "base",
    },
)
