"""What every turn must satisfy: SQL that a grammar-based parser can write, from literals that were said."""

import re
from collections.abc import Iterator

from zoo.sql.schema import Schema
from zoo.sql.synthesis.joins import prune, tables_of
from zoo.sql.tree import Comparison, Item, Query, Value, blocks, comparisons

MAX_ITEMS = 6
MAX_COMPARISONS = 4
COUNT = Item(None, "count")


def in_grammar(query: Query, schema: Schema) -> bool:
    """Whether every SELECT of a query keeps to the forms that the parser writes."""
    return all(_clauses_fit(block) and _joins_fit(block, schema) for block in blocks(query))


def is_grounded(query: Query, said: str) -> bool:
    """Whether the text holds each of the query's literals as whole words, in any letter case."""
    said = said.lower()
    return all(_occurs(literal.lower(), said) for literal in _literals(query))


def _occurs(literal: str, said: str) -> bool:
    ends = ((found.start(), found.start() + len(literal)) for found in re.finditer(r"(?<!\w)", said))
    return bool(literal) and any(
        said[start:end] == literal and not said[end : end + 1].isalnum() for start, end in ends
    )


def _literals(query: Query) -> Iterator[str]:
    for block in blocks(query):
        if block.limit not in (None, 1):
            yield str(block.limit)
        for test in comparisons(block):
            for operand in test.operands:
                if isinstance(operand, Value):
                    yield str(operand.value).strip("%" if "like" in test.operator else "")


def _joins_fit(query: Query, schema: Schema) -> bool:
    pairs = [(left.id, right.id) for source in query.tables for left, right in source.on]
    return (
        len(set(tables_of(query))) == len(query.tables)
        and all(source.on for source in query.tables[1:])
        and all(pair in schema.key_pairs or pair[::-1] in schema.key_pairs for pair in pairs)
        and prune(query, schema) == query
    )


def _clauses_fit(query: Query) -> bool:
    if query.subquery:
        return query == Query((COUNT,), subquery=query.subquery)
    if query.compound:
        arms = (query, query.compound[1])
        if len(query.select) != len(arms[1].select) or any(arm.order_by or Item() in arm.select for arm in arms):
            return False
    needs_groups = bool(query.having) or any(key.item.aggregate for key in query.order_by)
    return (
        len(query.select) <= MAX_ITEMS
        and len(list(comparisons(query))) <= MAX_COMPARISONS
        and all(_operands_fit(test) for test in comparisons(query))
        and not any(test.item.aggregate for alternative in query.where for test in alternative)
        and (bool(query.group_by) or not needs_groups)
        and (bool(query.order_by) or query.limit is None)
    )


def _operands_fit(comparison: Comparison) -> bool:
    nested = [operand for operand in comparison.operands if isinstance(operand, Query)]
    if comparison.operator in ("in", "not in") and not nested:
        return False
    return all(len(query.select) == 1 and query.select != (Item(),) for query in nested)
