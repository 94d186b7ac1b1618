"""The official scorer's grammar, which refuses much valid SQL and accepts some that is broken."""

import re
from collections.abc import Callable, Collection, Sequence
from itertools import pairwise
from typing import TypeVar

from zoo.errors import QueryError
from zoo.metrics.sql.spider.form import Branch, Condition, Expression, Filter, Operand, Ordering, Query, Selected, Term
from zoo.sql.schema import Schema

# Stands for a string while the text around it is split. No other quote character is left by then.
_STRING = '"'

# `=`, `+`, `-` and `/` are no punctuation in English, so `a=30` is one word. So is `25,29`, read as one number.
_PUNCTUATION = re.compile(
    r"""
      [][(){}<>*;!?@\#$%&\u00ab\u00bb\u2012-\u2015\u2018\u2019\u201c-\u201e]
    | `+ | -- | \.{2,}
    | [,:](?!\d)
    | \.(?=[\s);]|$)
    """,
    re.VERBOSE,
)


def fill_placeholders(predicted: str) -> str:
    """The official scorer turns each `value` in a prediction into 1, even inside names and strings."""
    return predicted.replace("value", "1")


def tokenize(sql: str) -> list[str]:
    """Lower-cased words, and strings in double quotes with their case kept."""
    pieces = re.split("['\"]", sql)  # Either quote character closes either, and there are no escapes.
    if len(pieces) % 2 == 0:
        raise QueryError("A quote is left open. The official scorer allows no quote character inside a string.")
    strings = iter(pieces[1::2])
    tokens: list[str] = []
    for word in _PUNCTUATION.sub(r" \g<0> ", _STRING.join(pieces[::2])).lower().split():
        held = [next(strings) for _ in range(word.count(_STRING))]
        if word == _STRING:
            tokens.append(f'"{held[0]}"')
        elif word == "=" and tokens and tokens[-1] in ("<", ">", "!"):
            tokens[-1] += word
        else:
            tokens.append(word.replace(_STRING, "'...'"))
    return tokens


def is_string(token: str) -> bool:
    """Whether a token is a whole string. One that is glued to a word, as in `name='x'`, is not."""
    return token.startswith(_STRING)


# Far above any gold query, and low enough that walking a parsed query cannot exhaust the stack.
MAX_DEPTH = 40

_END = ""
_AGGREGATES = {"max", "min", "count", "sum", "avg"}
_ARITHMETIC = {"+", "-", "*", "/"}
_COMPARISONS = {"=", "!=", "<", "<=", ">", ">=", "between", "in", "like", "is", "exists", "not"}
_SET_OPERATORS = {"intersect", "union", "except"}
# HAVING is missing from the official list, so it is only recognised straight after the columns of GROUP BY.
_CLAUSES = {"select", "from", "where", "group", "order", "limit", *_SET_OPERATORS}
_JOIN_WORDS = {"join", "on", "as"}
_CLAUSE_ENDS = {*_CLAUSES, ")", ";", _END}
_FILTER_ENDS = _CLAUSE_ENDS | _JOIN_WORDS
# OR is missing here, so `a = b OR c < 3` loses its second half.
_COLUMN_OPERAND_ENDS = {*_CLAUSES, *_JOIN_WORDS, "and", ",", ")", _END}

_Item = TypeVar("_Item")


def parse(sql: str, schema: Schema) -> Query:
    """Read a query, or raise QueryError. Whatever follows its last recognised clause is ignored."""
    tokens = tokenize(sql)
    return _Parser(tokens, schema, _aliases(tokens, schema)).query()


def _aliases(tokens: Sequence[str], schema: Schema) -> dict[str, str]:
    """Aliases have no scope: the last definition in the text holds everywhere, also before it."""
    aliases = {}
    for (name, word), alias in zip(pairwise(tokens), [*tokens[2:], _END], strict=False):
        if word == "as":
            if alias == _END or schema.find_table(alias) is not None:
                raise _refusal("an alias that is not a table's name", alias)
            aliases[alias] = name
    return aliases


def _refusal(wanted: str, found: str) -> QueryError:
    shown = "the end of the query" if found == _END else repr(found)
    return QueryError(f"The official scorer cannot read this query: it wants {wanted} and finds {shown}.")


class _Parser:
    """Recursive descent. `scope` is always the tables in the FROM of the query being read."""

    def __init__(self, tokens: Sequence[str], schema: Schema, aliases: dict[str, str]) -> None:
        self.tokens = tokens
        self.schema = schema
        self.aliases = aliases
        self.position = 0
        self.depth = 0

    def query(self) -> Query:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise QueryError(f"The query nests or chains more than {MAX_DEPTH} SELECTs.")
        bracketed = self._accept("(")
        self._expect("select")
        distinct = self._accept("distinct")

        # FROM is read first, because it gives the selected columns their tables.
        select_start = self.position
        self._skip_to({"from", _END})
        self._expect("from")
        scope: list[int] = []
        sources, on = self._sources(scope)
        from_end, self.position = self.position, select_start
        select = self._select(scope)
        self.position = from_end

        where = self._filter(scope) if self._accept("where") else Filter()
        group = self._list(lambda: self._term(scope)) if self._accept("group") else ()
        having = self._filter(scope) if self._accept("having") else Filter()
        order = self._ordering(scope) if self._accept("order") else None
        limited = self._accept("limit")
        if limited:
            self._take()
        self._skip_semicolons()
        self._close(bracketed)
        self._skip_semicolons()
        operator = self._accept_any(_SET_OPERATORS)
        branch = Branch(operator, self.query()) if operator else None
        self.depth -= 1
        return Query(distinct, select, sources, on, where, group, having, order, limited, branch)

    def _select(self, scope: list[int]) -> tuple[Selected, ...]:
        items = []
        while self._next not in _CLAUSES:
            items.append(Selected(self._accept_any(_AGGREGATES), self._expression(scope)))
            self._accept(",")
        return tuple(items)

    def _sources(self, scope: list[int]) -> tuple[tuple[int | Query, ...], Filter]:
        """The items of FROM and their ON conditions. JOIN is optional before a table, and refused before a subquery."""
        sources: list[int | Query] = []
        conditions: list[Condition] = []
        connectors: list[str] = []
        while self._next != _END:
            bracketed = self._accept("(")
            if self._next == "select":
                sources.append(self.query())
            else:
                self._accept("join")
                scope.append(self._table(self._take()))
                sources.append(scope[-1])
                if self._accept("as"):
                    self._take()
            if self._accept("on"):
                on = self._filter(scope)
                connectors += ("and", *on.connectors) if conditions else on.connectors
                conditions += on.conditions
            self._close(bracketed)
            if self._next in _CLAUSE_ENDS:
                break
        return tuple(sources), Filter(tuple(conditions), tuple(connectors))

    def _ordering(self, scope: list[int]) -> Ordering:
        directions = ["asc"]

        def key() -> Expression:
            expression = self._expression(scope)
            if direction := self._accept_any(("asc", "desc")):
                directions.append(direction)
            return expression

        expressions = self._list(key)
        return Ordering(directions[-1], expressions)

    def _list(self, read: Callable[[], _Item]) -> tuple[_Item, ...]:
        """BY, and the items after it."""
        self._expect("by")
        items = []
        while self._next not in _CLAUSE_ENDS:
            items.append(read())
            if not self._accept(","):
                break
        return tuple(items)

    def _filter(self, scope: list[int]) -> Filter:
        conditions, connectors = [], []
        while self._next != _END:
            conditions.append(self._condition(scope))
            while self._next not in _FILTER_ENDS and self._next not in ("and", "or"):
                # The official scorer mistakes a condition with no connector before it for a connector.
                self._condition(scope)
                connectors.append("unconnected")
            if not (connector := self._accept_any(("and", "or"))):
                break
            connectors.append(connector)
        return Filter(tuple(conditions), tuple(connectors))

    def _condition(self, scope: list[int]) -> Condition:
        left = self._expression(scope)
        negated = self._accept("not")
        if not (operator := self._accept_any(_COMPARISONS)):
            raise _refusal("a comparison", self._next)
        operands = [self._operand(scope)]
        if operator == "between":
            self._expect("and")
            operands.append(self._operand(scope))
        return Condition(left, negated, operator, tuple(operands))

    def _operand(self, scope: list[int]) -> Operand:
        bracketed = self._accept("(")
        operand = self.query() if self._next == "select" else self._literal()
        if operand is not None:
            self._close(bracketed)
            return operand
        if bracketed or self._next in _AGGREGATES:
            raise _refusal("a subquery, a literal or a bare column", self._next)
        column = self._plain_term(scope)
        self._skip_to(_COLUMN_OPERAND_ENDS)
        return column

    def _literal(self) -> str | float | None:
        if is_string(self._next):
            return self._take()
        try:
            number = float(self._next)
        except ValueError:
            return None
        self._take()
        return number

    def _expression(self, scope: list[int]) -> Expression:
        bracketed = self._accept("(")
        terms = [self._term(scope)]
        if operator := self._accept_any(_ARITHMETIC):
            terms.append(self._term(scope))
        self._close(bracketed)
        return Expression(tuple(terms), operator)

    def _term(self, scope: list[int]) -> Term:
        bracketed = self._accept("(")
        aggregate = self._accept_any(_AGGREGATES)
        if aggregate:
            self._expect("(")
        term = self._plain_term(scope, aggregate)
        # One bracket is closed at most: the official scorer leaves open one that stands around an aggregate.
        self._close(bracketed or aggregate is not None)
        return term

    def _plain_term(self, scope: list[int], aggregate: str | None = None) -> Term:
        distinct = self._accept("distinct")
        return Term(self._column(self._take(), scope), aggregate, distinct)

    def _column(self, word: str, scope: list[int]) -> int | None:
        if word == "*":
            return None
        qualifier, dot, name = word.rpartition(".")
        for table in [self._table(qualifier)] if dot else scope:
            if (column := self.schema.find_column(table, name)) is not None:
                return column
        raise _refusal("a column", word)

    def _table(self, word: str) -> int:
        table = self.schema.find_table(self.aliases.get(word, word))
        if table is None:
            raise _refusal("a table", word)
        return table

    @property
    def _next(self) -> str:
        return self.tokens[self.position] if self.position < len(self.tokens) else _END

    def _take(self) -> str:
        if (token := self._next) == _END:
            raise _refusal("another word", token)
        self.position += 1
        return token

    def _accept_any(self, words: Collection[str]) -> str | None:
        return self._take() if self._next in words else None

    def _accept(self, word: str) -> bool:
        return self._accept_any((word,)) is not None

    def _expect(self, word: str) -> None:
        if not self._accept(word):
            raise _refusal(repr(word), self._next)

    def _close(self, bracketed: bool) -> None:
        if bracketed:
            self._expect(")")

    def _skip_to(self, words: Collection[str]) -> None:
        while self._next not in words:
            self.position += 1

    def _skip_semicolons(self) -> None:
        while self._next == ";":
            self.position += 1
