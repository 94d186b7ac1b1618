"""WikiSQL's metrics, with its official scorer's quirks. A malformed record is wrong."""

import json
import re
import sqlite3
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from decimal import Decimal, InvalidOperation
from functools import lru_cache
from typing import Any, NamedTuple

from zoo.data.sql.examples import Conversation, SQLPrediction, text_or_tree
from zoo.data.sql.wikisql import Predictions, Record, gold_record, submission_record
from zoo.errors import DataError
from zoo.metrics.base import Scores, Verdict, ZooMetric, percent
from zoo.sql.memory import TableDatabase, Template
from zoo.sql.patterns import AGGREGATES, MAX_CONDITIONS, OPERATORS
from zoo.sql.printing import to_sql
from zoo.tables.table import Cell

_OPERATORS = (*OPERATORS, "OP")
"""The official list ends in a placeholder that is no SQL. Like the aggregates, it can be indexed from the end."""
_FIRST_NUMBER = re.compile(r"[-+]?\d*\.\d+|\d+")
"""A whole number loses its sign."""
_MALFORMED = (LookupError, TypeError, ValueError, OverflowError, sqlite3.Error)


class _Compared(NamedTuple):
    column: Any
    aggregate: Any
    conditions: set[tuple[Any, Any, str]]

    @property
    def pattern(self) -> tuple[Any, Counter[Any]]:
        return self.aggregate, Counter(operator for _, operator, _ in self.conditions)


def logical_form_match(gold: Record, predicted: Record) -> bool:
    """Whether column, aggregate and the set of conditions agree. Values are compared as lower-cased text."""
    return (found := _compared(predicted)) is not None and found == _compared(gold)


def pattern_match(gold: Record, predicted: Record) -> bool:
    """Whether the aggregate and the distinct conditions' operators agree. This is not an official measure."""
    wanted, found = _compared(gold), _compared(predicted)
    return wanted is not None and found is not None and wanted.pattern == found.pattern


def execution_match(gold: Record, predicted: Record, table: TableDatabase) -> bool:
    """Whether both run and give equal lists: order and repeats count, and floats have no tolerance."""
    wanted, found = results(table, gold, predicted)
    return found is not None and found == wanted


def results(table: TableDatabase, *records: Record) -> list[list[Cell] | None]:
    """What each record gives on the official copy of a table, or None if it does not run."""
    types, template = _official_copy(table)
    with closing(template.copy()) as connection:
        return [_result(record, types, connection) for record in records]


@lru_cache(maxsize=1)  # The questions on one table follow each other.
def _official_copy(table: TableDatabase) -> tuple[dict[str, str], Template]:
    types = {f"col{i}": "real" if column.kind == "number" else "text" for i, column in enumerate(table.schema.columns)}
    # Cells are not cleaned, so "1,108" stays text in a real column. Integers go as text, which cannot overflow.
    rows = ([str(cell).lower() if isinstance(cell, (str, int)) else cell for cell in row] for row in table.rows or ())
    connection = sqlite3.connect(":memory:")
    connection.execute(f"CREATE TABLE official ({', '.join(map(' '.join, types.items()))})")
    connection.executemany(f"INSERT INTO official VALUES ({', '.join('?' * len(types))})", rows)
    return types, Template(connection)


def _query(record: Record) -> Any:
    """An error overrules a query on the same line."""
    return None if record.get("error") else record["query"]


def _compared(record: Record) -> _Compared | None:
    try:
        query = _query(record)
        conditions = {(column, operator, str(value).lower()) for column, operator, value in query["conds"]}
        return _Compared(query["sel"], query["agg"], conditions)
    except _MALFORMED:
        return None


def _result(record: Record, types: dict[str, str], connection: sqlite3.Connection) -> list[Cell] | None:
    try:
        query = _query(record)
        if (selected := f"col{query['sel']}") not in types:
            return None
        where, values = ["TRUE"], {}
        for column, operator, value in query["conds"]:
            # Values are bound by column, so of two conditions on one column the last value serves both.
            name = f"col{column}"
            values[name] = _bound(value, types[name])
            where.append(f"{name} {_OPERATORS[operator]} :{name}")
        sql = f"SELECT {AGGREGATES[query['agg']] or ''}({selected}) FROM official WHERE {' AND '.join(where)}"
        return [cell for (cell,) in connection.execute(sql, values)]
    except _MALFORMED:
        return None


def _bound(value: Any, column_type: str) -> Any:
    """The official scorer reads numbers in the process's locale. This is how it reads them in en_US."""
    if column_type == "text" or isinstance(value, int | float):
        return value.lower() if isinstance(value, str) else value
    if not isinstance(value, str):
        raise TypeError("A real column is compared with a number or a text.")
    try:
        return float(Decimal(value.replace(",", "")))
    except InvalidOperation:
        return float(_FIRST_NUMBER.findall(value)[0])


_AGGREGATES = tuple(aggregate or "none" for aggregate in AGGREGATES)


def _question(predictions: Predictions, example: Conversation) -> tuple[Verdict, Record, Record]:
    """What every verdict starts with, the gold record, and the predicted one."""
    predicted, gold = submission_record(predictions, example), gold_record(example)
    shown = predictions[0] if isinstance(predictions[0], dict) else text_or_tree(predictions[0])
    if isinstance(shown, SQLPrediction) and shown.query:
        shown = to_sql(shown.query, example.database.schema)
    verdict = {
        "database": example.database.name,
        "utterance": example.turns[0].utterance,
        "gold": example.turns[0].sql,
        "predicted": shown if isinstance(shown, str) else json.dumps(predicted),
        "conditions": len(gold["query"]["conds"]),
        "aggregate": _AGGREGATES[gold["query"]["agg"]],
    }
    return verdict, gold, predicted


def _with_breakdowns(verdicts: list[list[Verdict]], name: str, *more: str) -> Scores:
    questions = [question for (question,) in verdicts]

    def by(field: str, keys: Iterable[object]) -> Scores:
        groups = {str(key): [question[name] for question in questions if question[field] == key] for key in keys}
        return {key: {"questions": len(some), name: percent(some)} for key, some in groups.items() if some}

    return {score: percent([question[score] for question in questions]) for score in (name, *more)} | {
        "questions": len(questions),
        "by_conditions": by("conditions", range(MAX_CONDITIONS + 1)),
        "by_aggregate": by("aggregate", _AGGREGATES),
    }


class LogicalForm(ZooMetric):
    """The official logical-form accuracy, and the share of predictions with the right aggregate and operators."""

    def judge(self, prediction: Predictions, example: Conversation) -> list[Verdict]:
        """The order of conditions does not count."""
        verdict, *records = _question(prediction, example)
        matches = {"logical_form": logical_form_match(*records), "pattern": pattern_match(*records)}
        return [verdict | matches]

    def summarize(self, verdicts: list[list[Verdict]]) -> Scores:
        """Both scores, and the logical form by the gold query's number of conditions and its aggregate."""
        return _with_breakdowns(verdicts, "logical_form", "pattern")


class TableExecution(ZooMetric):
    """The official execution accuracy."""

    def judge(self, prediction: Predictions, example: Conversation) -> list[Verdict]:
        """Without rows, there is no verdict."""
        if not isinstance(table := example.database, TableDatabase):
            raise DataError(
                f"table_execution needs a single table held in memory, but {example.id} is over the database "
                f"{table.name}. Score it with the metric execution."
            )
        verdict, gold, predicted = _question(prediction, example)
        return [verdict | {"execution": execution_match(gold, predicted, table) if table.has_rows else None}]

    def summarize(self, verdicts: list[list[Verdict]]) -> Scores:
        """The score, also by the gold query's number of conditions and its aggregate."""
        return _with_breakdowns(verdicts, "execution")
