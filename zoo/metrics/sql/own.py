"""Spider's metrics for users' own data, whose names and SQL the official scorer would misread."""

from dataclasses import replace

from zoo.errors import QueryError
from zoo.metrics.sql import spider
from zoo.metrics.sql.plugins import ExactMatch, Execution, TurnMetric
from zoo.metrics.sql.spider.execution import compare_results
from zoo.sql.database import Database
from zoo.sql.lexing import SPLICED
from zoo.sql.parsing import parse_sql
from zoo.sql.printing import to_spider_sql
from zoo.sql.schema import Schema
from zoo.sql.tree import Comparison, Value, map_blocks, map_comparisons


def _plain(schema: Schema) -> Schema:
    tables = tuple(replace(table, name=f"table{number}") for number, table in enumerate(schema.tables))
    columns = tuple(replace(column, name=f"column{number}") for number, column in enumerate(schema.columns))
    return replace(schema, tables=tables, columns=columns)


def _respelled(sql: str, schema: Schema) -> str:
    """A query over the plain names. Its literals are 1, since they do not count and some break the official parser."""

    def blanked(old: Comparison) -> Comparison:
        if not old.operands:  # The official parser has no NULL, so it stands as one more literal.
            return Comparison(old.item, "=" if old.operator == "is null" else "!=", (Value(1),))
        operands = old.operands if old.operator == "between" else old.operands[:1]
        return replace(old, operands=tuple(Value(1) if isinstance(operand, Value) else operand for operand in operands))

    query = map_blocks(parse_sql(SPLICED.sub("''", sql), schema), lambda block: map_comparisons(block, blanked))
    return to_spider_sql(query, _plain(schema))


class _Respelling(TurnMetric):
    def hardness(self, gold: str, schema: Schema) -> str:
        return spider.hardness(_respelled(gold, schema), _plain(schema))


class QueryMatch(_Respelling, ExactMatch):
    """Question match, once both queries are respelled with plain names."""

    def matches(self, gold: str, predicted: str, schema: Schema) -> bool:
        """A prediction that no tree can hold does not match."""
        try:
            return spider.exact_match(_respelled(gold, schema), _respelled(predicted, schema), _plain(schema))
        except QueryError:
            return False


class SameRows(_Respelling, Execution):
    """Execution match of the queries as they are written. The official one drops DISTINCT and rewrites `value`."""

    def compared(self, gold: str, predicted: str, database: Database) -> spider.ExecutionVerdict:
        """Whether both give the same rows."""
        return compare_results(gold, predicted, database)

    def on_test_suite(self, gold: str, predicted: str, database: Database) -> bool | None:
        """The files beside a user's database are none of its variants."""
        return None
