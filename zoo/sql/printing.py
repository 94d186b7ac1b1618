"""Query trees as text: one way for people and engines, and another for Spider's scorer."""

import re
import sqlite3
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product

from sqlglot.dialects.sqlite import SQLite

from zoo.sql.joins import partner_tests
from zoo.sql.lexing import one_line
from zoo.sql.schema import Schema, quote
from zoo.sql.tree import ColumnRef, Comparison, Condition, Item, Operand, Ordering, Part, Query, Value

MAX_ALTERNATIVES = 64
PARTS: dict[Part, str] = {
    "year": "STRFTIME('%Y', {})",
    "month": "STRFTIME('%Y-%m', {})",
    "day": "DATE({})",
    "days": "JULIANDAY({})",
}


@dataclass(frozen=True)
class AsNumber(ColumnRef):
    """A column read as numbers: without some `marks`, and with some `words` as NULL."""

    marks: tuple[str, ...] = ()
    words: tuple[str, ...] = ()


class OfMonths(ColumnRef):
    """A column of months such as 2024-03, which SQLite's functions do not take for dates."""


class LastIfNull(Ordering):
    """An ascending key, by which a row without a value is not the lowest."""


def to_sql(query: Query, schema: Schema) -> str:
    """The query as SQLite runs it and people read it. sqlglot reads it too."""
    return _Printer(schema).query(query)


def to_spider_sql(query: Query, schema: Schema) -> str:
    """The same query on one line, in the spelling that the official parser of Spider, SParC and CoSQL accepts."""
    return one_line(_SpiderPrinter(schema).query(query), schema)


def spelled(identifier: str) -> str:
    """A name as `to_sql` writes it: in quotes, unless it is plain."""
    plain = _is_plain(identifier) and identifier.upper() not in SQLite.Tokenizer.KEYWORDS
    return identifier if plain else quote(identifier)


@lru_cache(maxsize=10_000)
def _is_plain(identifier: str) -> bool:
    """Whether SQLite reads an identifier as a name without quotes. Python cannot list its keywords, so we ask it."""
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", identifier):
        return False
    probe = f"SELECT {identifier}, {identifier}.{identifier} FROM (SELECT 7 AS {quote(identifier)}) AS {identifier}"
    with closing(sqlite3.connect(":memory:")) as connection:
        try:
            return bool(connection.execute(probe).fetchone() == (7, 7))
        except sqlite3.Error:
            return False


class _Scope(dict[tuple[int, int], str]):
    """The prefix of the columns of each (table, copy) in a FROM clause, and whether that has an outer join."""

    outer = False


class _Printer:
    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.aliases = 0  # Counted over the whole text, since the official parser gives aliases no scope.

    def name(self, identifier: str) -> str:
        return spelled(identifier)

    def text(self, value: str) -> str:
        return "'" + value.replace("'", "''") + "'"

    def dividend(self, column: str) -> str:
        """SQLite would make 2 of 5 / 2."""
        return f"CAST({column} AS REAL)"

    def pattern(self, value: str) -> str:
        """Only the signs at its ends are wildcards. What stands between them is the user's text."""
        inner = value.strip("%")
        if not {"%", "_"} & set(inner):
            return self.text(value)
        return self.text(value.replace(inner, re.sub("[%_!]", r"!\g<0>", inner))) + " ESCAPE '!'"

    def query(self, query: Query) -> str:
        partners = partner_tests(query, self.schema)
        source, scope = (
            (f"({self.query(query.subquery)})", _Scope()) if query.subquery else self.tables(query, partners)
        )
        where = tuple(tuple(test for test in tests if test not in partners) for tests in query.where)
        clauses = {
            "SELECT DISTINCT" if query.distinct else "SELECT": ", ".join(self.item(i, scope) for i in query.select),
            "FROM": source,
            "WHERE": self.condition(where, scope),
            "GROUP BY": ", ".join(self.column(column, scope) for column in query.group_by),
            "HAVING": self.condition(query.having, scope),
            "ORDER BY": ", ".join(self.ordering(key, scope) for key in query.order_by),
            "LIMIT": "" if query.limit is None else str(query.limit),
        }
        if query.compound:
            clauses[query.compound[0].upper()] = self.query(query.compound[1])
        return " ".join(f"{keyword} {body}" for keyword, body in clauses.items() if body)

    def tables(self, query: Query, partners: dict[Comparison, int]) -> tuple[str, _Scope]:
        counts = Counter(source.table for source in query.tables)
        scope, parts = _Scope(), []
        for place, source in enumerate(query.tables):
            part = prefix = self.name(self.schema.tables[source.table].name)
            if counts[source.table] > 1:
                prefix = self.alias()
                part += f" AS {prefix}"
            copy = sum(table == source.table for table, _ in scope)
            scope[source.table, copy] = f"{prefix}." if len(query.tables) > 1 else ""
            scope.outer |= source.outer
            on = [f"{self.column(left, scope)} = {self.column(right, scope)}" for left, right in source.on]
            on += [self.comparison(test, scope) for test, owner in partners.items() if owner == place]
            parts += ["LEFT JOIN" if source.outer else "JOIN"] if place else []
            parts.append(f"{part} ON {' AND '.join(on)}" if on else part)
        return " ".join(parts), scope

    def alias(self) -> str:
        self.aliases += 1
        return f"T{self.aliases}" if self.schema.find_table(f"T{self.aliases}") is None else self.alias()

    def column(self, column: ColumnRef, scope: _Scope) -> str:
        declared = self.schema.columns[column.id]
        text = (scope[declared.table, column.copy] if scope else "") + self.name(declared.name)
        if isinstance(column, OfMonths):
            return {"year": f"SUBSTR({text}, 1, 4)", "days": f"JULIANDAY({text} || '-01')"}.get(str(column.part), text)
        if not isinstance(column, AsNumber):
            return PARTS[column.part].format(text) if column.part else text
        for word in column.words:
            text = f"NULLIF({text}, {self.text(word)})"
        for mark in column.marks:
            text = f"REPLACE({text}, {self.text(mark)}, '')"
        return f"CAST({text} AS DOUBLE)"

    def ordering(self, key: Ordering, scope: _Scope) -> str:
        text = self.item(key.item, scope) + (" DESC" if key.descending else "")
        return f"{text} NULLS LAST" if isinstance(key, LastIfNull) else text

    def item(self, item: Item, scope: _Scope) -> str:
        if item == item.base:
            return self.base(item, scope)
        text, then = self.term(item, scope), item.then
        if item.share is not None:
            whole = text if item.share else f"SUM({text}) OVER ()"
            text = self.quotient(self.base(item, scope, item.share) if item.share else text, whole, item.percent)
        elif then:
            second = self.term(then[1], scope) if isinstance(then[1], Item) else self.operand(then[1], scope)
            text = self.quotient(text, second, item.percent) if then[0] == "/" else f"{text} {then[0]} {second}"
            text = f"100.0 * ({text})" if item.percent and then[0] != "/" else text
        elif item.percent:
            text = f"100.0 * {text}"
        return text if item.digits is None else f"ROUND({text}, {item.digits})"

    def quotient(self, part: str, whole: str, percent: bool) -> str:
        return f"100.0 * {part} / {whole}" if percent else f"CAST({part} AS REAL) / {whole}"

    def term(self, item: Item, scope: _Scope) -> str:
        """An item's base, in brackets if it is arithmetic."""
        text = self.base(item, scope)
        return f"({text})" if item.arithmetic and not item.aggregate else text

    def base(self, item: Item, scope: _Scope, only: Condition = ()) -> str:
        """With `only`, the aggregate is that of the rows which meet this condition."""
        text = self.column(item.column, scope) if item.column else "1" if only else "*"
        if item.arithmetic:
            text = self.dividend(text) if item.arithmetic[0] == "/" else text
            text += f" {item.arithmetic[0]} {self.column(item.arithmetic[1], scope)}"
        if only:
            text = f"CASE WHEN {self.condition(only, scope)} THEN {text}{' ELSE 0' * (item.aggregate == 'sum')} END"
        if item.aggregate:
            text = f"{item.aggregate.upper()}({'DISTINCT ' if item.distinct else ''}{text})"
        return f"COALESCE({text}, 0)" if scope.outer and item.aggregate == "sum" else text

    def condition(self, condition: Condition, scope: _Scope) -> str:
        return " OR ".join(" AND ".join(self.comparison(c, scope) for c in alternative) for alternative in condition)

    def comparison(self, comparison: Comparison, scope: _Scope) -> str:
        operands = [self.operand(operand, scope) for operand in comparison.operands]
        if comparison.operator in ("like", "not like") and isinstance(pattern := comparison.operands[0], Value):
            operands = [self.pattern(str(pattern.value))]
        listed = comparison.operator in ("in", "not in") and not isinstance(comparison.operands[0], Query)
        right = f"({', '.join(operands)})" if listed else " AND ".join(operands)
        left = self.item(comparison.item, scope if operands else _Scope(scope))  # A test for NULL wants no 0 for it.
        return f"{left} {comparison.operator.upper()} {right}".rstrip()

    def operand(self, operand: Operand, scope: _Scope) -> str:
        if isinstance(operand, Value):
            return self.text(operand.value) if isinstance(operand.value, str) else repr(operand.value)
        return self.column(operand, scope) if isinstance(operand, ColumnRef) else f"({self.query(operand)})"


class _SpiderPrinter(_Printer):
    def name(self, identifier: str) -> str:
        # The scorer rejects quoted names, and rewrites a lower-case "value" to 1 wherever it stands.
        identifier = identifier.replace("value", "VALUE")
        return identifier if _is_plain(identifier) else quote(identifier)

    def dividend(self, column: str) -> str:
        return column

    def pattern(self, value: str) -> str:
        return self.text(value)

    def condition(self, condition: Condition, scope: _Scope) -> str:
        """The scorer has no lists, so IN becomes equalities, unless that would take too many."""
        spelled: list[tuple[Comparison, ...]] = []
        for tests in condition:
            for ways in product(*map(_without_list, tests)):
                spelled.append(sum(ways, ()))
                if len(spelled) > MAX_ALTERNATIVES:
                    return super().condition(condition, scope)
        return super().condition(tuple(spelled), scope)


def _without_list(test: Comparison) -> Condition:
    if test.operator not in ("in", "not in") or isinstance(test.operands[0], Query):
        return ((test,),)
    tests = tuple(replace(test, operator="=" if test.operator == "in" else "!=", operands=(o,)) for o in test.operands)
    return tuple((equality,) for equality in tests) if test.operator == "in" else (tests,)
