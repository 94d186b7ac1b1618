"""A query as the official scorer sees it. Tables and columns are ids in the schema."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Term:
    """A column, or None for `*`, perhaps inside an aggregate."""

    column: int | None
    aggregate: str | None = None
    distinct: bool = False


@dataclass(frozen=True)
class Expression:
    """One term, or two with an arithmetic operator between them."""

    terms: tuple[Term, ...]
    operator: str | None = None


@dataclass(frozen=True)
class Selected:
    """An item of SELECT."""

    aggregate: str | None
    expression: Expression


@dataclass(frozen=True)
class Condition:
    """A comparison. BETWEEN has two operands and the rest one; an erased operand is None."""

    left: Expression
    negated: bool
    operator: str
    operands: tuple[Operand, ...]


@dataclass(frozen=True)
class Filter:
    """The conditions of ON, WHERE or HAVING, and the connectors between them. There is no precedence."""

    conditions: tuple[Condition, ...] = ()
    connectors: tuple[str, ...] = ()


@dataclass(frozen=True)
class Ordering:
    """ORDER BY, with one direction for all its expressions."""

    direction: str
    expressions: tuple[Expression, ...]


@dataclass(frozen=True)
class Branch:
    """A set operator and the query on its right."""

    operator: str
    query: Query


@dataclass(frozen=True)
class Query:
    """A SELECT. `sources` are the items of FROM, and `on` holds the conditions of all its joins."""

    distinct: bool
    select: tuple[Selected, ...]
    sources: tuple[int | Query, ...]
    on: Filter
    where: Filter
    group: tuple[Term, ...]
    having: Filter
    order: Ordering | None
    limited: bool
    branch: Branch | None

    @property
    def conditions(self) -> tuple[Condition, ...]:
        """The conditions of ON, WHERE and HAVING."""
        return self.on.conditions + self.where.conditions + self.having.conditions

    @property
    def connectors(self) -> tuple[str, ...]:
        """The connectors of ON, WHERE and HAVING."""
        return self.on.connectors + self.where.connectors + self.having.connectors


Operand = Query | Term | str | float | None
