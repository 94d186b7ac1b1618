"""Exact set match."""

from collections import Counter

from zoo.errors import QueryError
from zoo.metrics.spider.form import Query
from zoo.metrics.spider.normalizing import normalize
from zoo.metrics.spider.parser import parse
from zoo.metrics.spider.tokens import fill_placeholders
from zoo.sql.schema import Schema


def exact_match(gold: str, predicted: str, schema: Schema) -> bool:
    """Whether a prediction has the gold's clauses, literals aside.

    A prediction that the official grammar refuses does not match. A gold that it refuses raises QueryError.
    """
    expected = parse(gold, schema)
    try:
        found = parse(fill_placeholders(predicted), schema)
    except QueryError:
        return False
    return _compared(normalize(expected, schema)) == _compared(normalize(found, schema))


def _compared(query: Query) -> dict[str, object]:
    """The parts that must be equal. The subqueries inside them are compared whole and in order."""
    return {
        "select": Counter(query.select),
        "from": Counter(query.sources),
        "where": Counter(query.where.conditions),
        "connectors": set(query.where.connectors),
        "group": [term.column for term in query.group],
        "having": query.having,
        "order": query.order,
        "limit": query.limited,
        "branch": query.branch and (query.branch.operator, _compared(query.branch.query)),
        # These words are all that the official scorer sees of ON, so a wrong or missing join condition matches.
        "or": "or" in query.connectors,
        "not": any(condition.negated for condition in query.conditions),
        "in, like": {condition.operator for condition in query.conditions} & {"in", "like"},
    }
