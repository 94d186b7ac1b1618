"""What the official scorer forgets about a query before comparing it, which depends on where each part stands."""

from dataclasses import replace

from zoo.metrics.spider.form import Expression, Filter, Query, Term
from zoo.sql.schema import Schema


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
            operands = tuple(_erase_operands(each) if isinstance(each, Query) else None for each in condition.operands)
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
        return replace(old, conditions=tuple(replace(each, left=expression(each.left)) for each in old.conditions))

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
