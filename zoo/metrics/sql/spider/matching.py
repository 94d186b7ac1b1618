"""Exact set match and the hardness levels, which the official scorer both takes from its parsed form of a query."""

from collections import Counter
from dataclasses import replace

from zoo.errors import QueryError
from zoo.metrics.sql.spider.form import Expression, Filter, Query, Term
from zoo.metrics.sql.spider.parser import fill_placeholders, parse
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


def normalize(query: Query, schema: Schema) -> Query:
    """Erase operands and DISTINCT, and merge columns that foreign keys link. Subqueries in FROM stay as they are."""
    merged = {
        column: leader
        for column, leader in _key_leaders(schema).items()
        if schema.columns[column].table in query.sources  # Set-operation branches go by this FROM, not by their own.
    }
    return _merge_columns(_erase_operands(query), merged)


def _key_leaders(schema: Schema) -> dict[int, int]:
    """The lowest column of each key's group. Groups are never joined, and a column in two follows the later one."""
    groups: list[set[int]] = []
    for pair in schema.key_pairs:
        if group := next((group for group in groups if not group.isdisjoint(pair)), None):
            group.update(pair)
        else:
            groups.append(set(pair))
    return {column: min(group) for group in groups for column in group}


def _erase_operands(query: Query) -> Query:
    """Drop the literals and columns on the right of conditions, also in branches and in the conditions' subqueries."""

    def erase(clause: Filter) -> Filter:
        conditions = []
        for condition in clause.conditions:
            operands = tuple(_erase_operands(side) if isinstance(side, Query) else None for side in condition.operands)
            conditions.append(replace(condition, operands=operands))
        return replace(clause, conditions=tuple(conditions))

    branch = query.branch and replace(query.branch, query=_erase_operands(query.branch.query))
    return replace(query, on=erase(query.on), where=erase(query.where), having=erase(query.having), branch=branch)


def _merge_columns(query: Query, merged: dict[int, int]) -> Query:
    """Replace columns and drop DISTINCT in a query and its branches, but in no subquery."""

    def term(old: Term) -> Term:
        return Term(None if old.column is None else merged.get(old.column, old.column), old.aggregate)

    def expression(old: Expression) -> Expression:
        return replace(old, terms=tuple(map(term, old.terms)))

    def clause(old: Filter) -> Filter:
        return replace(old, conditions=tuple(replace(test, left=expression(test.left)) for test in old.conditions))

    return replace(
        query,
        distinct=False,
        select=tuple(replace(item, expression=expression(item.expression)) for item in query.select),
        where=clause(query.where),
        group=tuple(map(term, query.group)),
        having=clause(query.having),
        order=query.order and replace(query.order, expressions=tuple(map(expression, query.order.expressions))),
        branch=query.branch and replace(query.branch, query=_merge_columns(query.branch.query, merged)),
    )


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
