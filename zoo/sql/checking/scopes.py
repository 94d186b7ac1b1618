"""What a grammar cannot check: which table a name stands for, and whether it has a column."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from zoo.sql.checking.syntax import END

_ENDS_BLOCK = {"UNION", "INTERSECT", "EXCEPT", "CLOSE_QUERY", "SEMICOLON"}
_ENDS_FROM = {"WHERE", "GROUP", "HAVING", "ORDER", "LIMIT", END, *_ENDS_BLOCK}
_NAMES = {"TABLE", "RENAMED_TABLE", "ALIAS", "QUALIFIER", "COLUMN"}


class Scope(NamedTuple):
    """One SELECT. It cannot see the tables of an `outer` one, since the query tree has no correlated subqueries."""

    outer: "Scope | None" = None
    sources: tuple[tuple[str | None, str], ...] = ()
    """(the name that it goes by, table) for each table in FROM so far. The name is None until its alias is read."""
    debts: frozenset[tuple[str | None, str]] = frozenset()
    """(qualifier, column) for each column that was used before FROM ended."""
    qualifier: str | None = None
    """That of the column which comes next."""
    closed: bool = False
    """Whether FROM has ended."""


@dataclass(frozen=True)
class Scoping:
    """The rules for one database, whose `columns` are given by table.

    A qualified column must be in its table, and no name is bound twice. With `guards`, FROM must also bind every
    qualifier, and have exactly one table with each bare column.
    """

    columns: Mapping[str, frozenset[str]]
    guards: bool

    def advance(self, scope: Scope, terminal: str, name: str) -> Scope | None:
        """The scope after a terminal that the grammar has accepted, or None if it breaks a rule."""
        if terminal == "SELECT":
            return Scope(outer=scope)
        if terminal in _NAMES:
            return self._named(scope, terminal, name)
        if terminal in _ENDS_FROM and not scope.closed and not self._is_sound(scope := scope._replace(closed=True)):
            return None
        return scope.outer if terminal in _ENDS_BLOCK else scope

    def _named(self, scope: Scope, terminal: str, name: str) -> Scope | None:
        bound = any(known == name for known, _ in scope.sources)
        if terminal == "QUALIFIER":
            return scope._replace(qualifier=name) if bound or not (self.guards and scope.closed) else None
        if terminal == "COLUMN":
            if not self._resolves(scope, scope.qualifier, name):
                return None
            debts = scope.debts if scope.closed else scope.debts | {(scope.qualifier, name)}
            return scope._replace(debts=debts, qualifier=None)
        if terminal == "RENAMED_TABLE":
            sources = (*scope.sources, (None, name))
        elif bound:
            return None
        elif terminal == "ALIAS":
            sources = (*scope.sources[:-1], (name, scope.sources[-1][1]))
        else:
            sources = (*scope.sources, (name, name))
        return scope if self._is_sound(scope := scope._replace(sources=sources)) else None

    def _is_sound(self, scope: Scope) -> bool:
        return all(self._resolves(scope, qualifier, column) for qualifier, column in scope.debts)

    def _resolves(self, scope: Scope, qualifier: str | None, column: str) -> bool:
        """Whether a column has its table, or may yet get it."""
        if qualifier is None:
            holders = sum(column in self.columns[table] for _, table in scope.sources)
            return not self.guards or holders == 1 or (holders == 0 and not scope.closed)
        table = next((table for name, table in scope.sources if name == qualifier), None)
        if table is None and self.guards and scope.closed:
            return False
        columns = self.columns.get(table or qualifier)
        return columns is None or column in columns
