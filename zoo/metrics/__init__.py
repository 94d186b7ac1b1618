"""Metric plugins: torchmetrics classes over whole examples."""

from typing import TYPE_CHECKING

from zoo.registry import lazy_exports

if TYPE_CHECKING:
    from zoo.metrics.base import ZooMetric as ZooMetric
    from zoo.metrics.caption.chart2text import CaptionOverlap as CaptionOverlap
    from zoo.metrics.caption.chart2text import CellMentions as CellMentions
    from zoo.metrics.numeric.finqa import FactRecall as FactRecall
    from zoo.metrics.numeric.finqa import ProgramAccuracy as ProgramAccuracy
    from zoo.metrics.sql.plugins import ExactMatch as ExactMatch
    from zoo.metrics.sql.plugins import Execution as Execution
    from zoo.metrics.sql.wikisql import LogicalForm as LogicalForm
    from zoo.metrics.sql.wikisql import TableExecution as TableExecution

__getattr__ = lazy_exports(__name__, __file__)
