"""The verdicts of the official Spider, SParC and CoSQL scorer, quirks included."""

from zoo.metrics.sql.spider.execution import ExecutionVerdict, execution_match, variants
from zoo.metrics.sql.spider.matching import exact_match, hardness

__all__ = ["ExecutionVerdict", "exact_match", "execution_match", "hardness", "variants"]
