"""Metric plugins: torchmetrics classes over whole examples."""

from typing import TYPE_CHECKING

from zoo.registry import lazy_exports

if TYPE_CHECKING:
    from zoo.metrics.base import ZooMetric
    from zoo.metrics.sql import ExactMatch, Execution

__all__ = ["ExactMatch", "Execution", "ZooMetric"]

__getattr__ = lazy_exports(__name__, {"ExactMatch": "sql", "Execution": "sql", "ZooMetric": "base"})
