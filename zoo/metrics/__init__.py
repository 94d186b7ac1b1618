"""Metric plugins: torchmetrics classes over whole examples."""

from typing import TYPE_CHECKING

from zoo.registry import lazy_exports

if TYPE_CHECKING:
    from zoo.metrics.base import ZooMetric
    from zoo.metrics.forms import LogicalForm, TableExecution
    from zoo.metrics.sql import ExactMatch, Execution

__all__ = ["ExactMatch", "Execution", "LogicalForm", "TableExecution", "ZooMetric"]

__getattr__ = lazy_exports(
    __name__,
    {"ExactMatch": "sql", "Execution": "sql", "LogicalForm": "forms", "TableExecution": "forms", "ZooMetric": "base"},
)
