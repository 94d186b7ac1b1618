"""Metric plugins: torchmetrics classes over whole examples."""

from typing import TYPE_CHECKING

from zoo.registry import lazy_exports

if TYPE_CHECKING:
    from zoo.metrics.base import ZooMetric
    from zoo.metrics.caption.chart2text import CaptionOverlap, CellMentions
    from zoo.metrics.numeric.finqa import FactRecall, ProgramAccuracy
    from zoo.metrics.sql.plugins import ExactMatch, Execution
    from zoo.metrics.sql.wikisql import LogicalForm, TableExecution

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

__getattr__ = lazy_exports(__name__, __file__)
