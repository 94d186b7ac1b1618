"""The official hardness levels."""

from zoo.metrics.sql.spider.form import Query
from zoo.metrics.sql.spider.parser import parse
from zoo.sql.schema import Schema


def hardness(gold: str, schema: Schema) -> str:
    """The level of a gold query: easy, medium, hard or extra. One that the grammar refuses raises QueryError."""
    query = parse(gold, schema)
    clauses, nested, plurals = _clauses(query), _nested(query), _plurals(query)
    simple = clauses <= 1 and plurals == 0
    if nested:
        return "hard" if nested == 1 and simple else "extra"
    if simple:
        return "easy"
    if (clauses <= 1 and plurals <= 2) or (clauses <= 2 and plurals <= 1):
        return "medium"
    if (clauses <= 2 and plurals >= 3) or (clauses == 3 and plurals <= 2):
        return "hard"
    return "extra"


def _clauses(query: Query) -> int:
    """Optional clauses, joins, ORs and LIKEs."""
    present = sum(map(bool, (query.where.conditions, query.group, query.order, query.limited)))
    likes = sum(condition.operator == "like" for condition in query.conditions)
    return present + len(query.sources[1:]) + query.connectors.count("or") + likes


def _nested(query: Query) -> int:
    """Subqueries in conditions, and the set operation. Subqueries in FROM and deeper levels do not count."""
    subqueries = sum(isinstance(operand, Query) for condition in query.conditions for operand in condition.operands)
    return subqueries + (query.branch is not None)


def _plurals(query: Query) -> int:
    """How many of these there are several of: aggregates, selected items, WHERE conditions, GROUP BY columns."""
    counts = (_aggregates(query), len(query.select), len(query.where.connectors) + 1, len(query.group))
    return sum(count > 1 for count in counts)


def _aggregates(query: Query) -> int:
    ordered = [term for expression in query.order.expressions for term in expression.terms] if query.order else []
    real = sum(item.aggregate is not None for item in query.select)
    real += sum(term.aggregate is not None for term in (*query.group, *ordered))
    # An official bug: in WHERE and HAVING it counts negations, and HAVING's connectors, in place of aggregates.
    negations = sum(condition.negated for condition in query.where.conditions + query.having.conditions)
    return real + negations + len(query.having.connectors)
