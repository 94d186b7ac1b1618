"""From an expression that sqlglot has read to an item of the query tree. A share has many spellings, and one item."""

import sys
from abc import ABC, abstractmethod
from dataclasses import replace

from sqlglot import exp

from zoo.errors import QueryError
from zoo.sql.tree import Aggregate, Arithmetic, ColumnRef, Condition, Item, Part, Value

_AGGREGATES: dict[type, Aggregate] = {
    exp.Count: "count",
    exp.Sum: "sum",
    exp.Avg: "avg",
    exp.Min: "min",
    exp.Max: "max",
}
_ARITHMETIC: dict[type, Arithmetic] = {exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/"}
PERIOD_OF_FORMAT: dict[str, Part] = {"%Y": "year", "%Y-%m": "month", "%Y-%m-%d": "day"}


def unsupported(node: exp.Expr) -> QueryError:
    """The error for SQL that runs, but that no tree can hold."""
    return QueryError(f"The query tree cannot express {node.sql('sqlite')}.")


def date_part(node: exp.Expr) -> tuple[Part, exp.Expr] | None:
    """The part that one of SQLite's date functions takes, and its argument."""
    if isinstance(node, exp.TimeToStr) and (period := PERIOD_OF_FORMAT.get(node.text("format"))):
        return period, node.this.this if isinstance(node.this, exp.TsOrDsToTimestamp) else node.this
    if isinstance(node, exp.Date) and node.this and not any(node.args.get(key) for key in ("zone", "expressions")):
        return "day", node.this
    if isinstance(node, exp.Anonymous) and node.name.lower() == "julianday" and len(node.expressions) == 1:
        return "days", node.expressions[0]
    return None


class Formulas(ABC):
    """Reads the items of one SELECT. A subclass knows its names and its conditions."""

    outer = False
    """Whether the SELECT has an outer join."""

    @abstractmethod
    def named_column(self, node: exp.Column) -> ColumnRef:
        """The column of the schema that a name means."""

    @abstractmethod
    def condition(self, node: exp.Expr) -> Condition:
        """A test of rows."""

    def column(self, node: exp.Expr) -> ColumnRef:
        """A column, or a part of its dates."""
        part, inner = date_part(node := node.unnest()) or (None, node)
        if not isinstance(inner, exp.Column):
            raise unsupported(node)
        return replace(self.named_column(inner), part=part)

    def number(self, node: exp.Expr) -> Value | None:
        """The number that a node is, if it is one."""
        if not (node.is_number and abs(node.to_py()) < sys.float_info.max):
            return None
        return Value(int(node.to_py()) if node.is_int else float(node.to_py()))

    def item(self, node: exp.Expr) -> Item:
        """Anything that is shown, sorted by or compared."""
        node = node.unnest()
        if isinstance(node, exp.Round):
            inner, digits = self.item(node.this), node.args.get("decimals") or exp.Literal.number(0)
            if inner.digits is not None or not digits.is_int:
                raise unsupported(node)
            return replace(inner, digits=int(digits.to_py()))
        node, percent = _without_hundred(node)
        item = self._computed(node)
        if percent and (item.percent or item.digits is not None):
            raise unsupported(node)
        return replace(item, percent=True) if percent else item

    def _computed(self, node: exp.Expr) -> Item:
        if type(node) in _ARITHMETIC:
            return self._binary(node)
        summed = isinstance(node, exp.Coalesce) and isinstance(node.this, exp.Sum) and self.outer
        if summed and node.expressions == [exp.Literal.number(0)]:
            return self._computed(node.this)
        if type(node) in _AGGREGATES:
            return self._aggregate(node)
        return Item() if isinstance(node, exp.Star) else Item(self.column(node))

    def _binary(self, node: exp.Expr) -> Item:
        sign, left, right = _ARITHMETIC[type(node)], node.this.unnest(), node.expression.unnest()
        if sign == "/":
            left, right = _as_real(left), _as_real(right)
            if share := self._share(left, right):
                return share
        if sign in "+*" and left.is_number:
            left, right = right, left
        first, second = self.item(left), self.number(right) or self.item(right)
        if first != first.base or first == Item() or (isinstance(second, Item) and second != second.base):
            raise unsupported(node)
        if isinstance(second, Item) and second.column and (first, second) == (Item(first.column), Item(second.column)):
            return replace(first, arithmetic=(sign, second.column))
        return replace(first, then=(sign, second))

    def _share(self, part: exp.Expr, whole: exp.Expr) -> Item | None:
        if isinstance(whole, exp.Window):
            bare = isinstance(whole.this, exp.Sum) and whole == exp.Window(this=whole.this.copy(), over="OVER")
            if not bare or (item := self.item(part)) != item.base or self.item(whole.this.this) != item:
                raise unsupported(whole)
            return replace(item, share=())
        if (chosen := self._of_some_rows(part)) is None:
            return None
        if chosen.base != self.item(whole):
            raise unsupported(part)
        return chosen

    def _of_some_rows(self, node: exp.Expr) -> Item | None:
        """A count or a sum of the rows that meet a condition, with that condition as its share."""
        node = node.this if isinstance(node, exp.Coalesce) and self.outer else node
        if not isinstance(node, exp.Count | exp.Sum) or node.this is None:
            return None
        inner, distinct = _without_distinct(node.this)
        if isinstance(node, exp.Sum) and isinstance(inner, exp.Predicate | exp.Connector | exp.Not):
            return Item(None, "count", share=self.condition(inner))
        if not isinstance(inner, exp.Case):
            return None
        neutral = (None, exp.Null(), *([exp.Literal.number(0)] if isinstance(node, exp.Sum) else []))
        if inner.this or len(inner.args["ifs"]) != 1 or inner.args.get("default") not in neutral:
            raise unsupported(node)
        (branch,) = inner.args["ifs"]
        if self.number(branch.args["true"]) == Value(1) and not distinct:
            return Item(None, "count", share=self.condition(branch.this))
        if (item := self.item(branch.args["true"])).aggregate or item != item.base:
            raise unsupported(node)
        return replace(item, aggregate=_AGGREGATES[type(node)], distinct=distinct, share=self.condition(branch.this))

    def _aggregate(self, node: exp.Expr) -> Item:
        if node.expressions or node.this is None:
            raise unsupported(node)
        aggregate, (inner, distinct) = _AGGREGATES[type(node)], _without_distinct(node.this)
        if isinstance(inner, exp.Star) or (aggregate == "count" and inner.is_int):
            return Item(None, aggregate)
        item = self.item(inner)
        # A positive factor may as well stand outside the aggregate.
        factor = item.then[1].value if item.then and item.then[0] in "*/" and isinstance(item.then[1], Value) else 0
        scaled = replace(item.base, then=item.then if float(factor) > 0 else None, percent=item.percent)
        if item.aggregate or item != (item.base if aggregate == "count" else scaled):
            raise unsupported(node)
        return replace(item, aggregate=aggregate, distinct=distinct)


def _without_distinct(node: exp.Expr) -> tuple[exp.Expr, bool]:
    if isinstance(node := node.unnest(), exp.Distinct) and len(node.expressions) == 1:
        return node.expressions[0].unnest(), True
    return node, False


def _without_factor(node: exp.Expr, factor: int) -> exp.Expr | None:
    """The other side of a product with this number."""
    sides = (node.this.unnest(), node.expression.unnest()) if isinstance(node, exp.Mul) else ()
    return next((b for a, b in zip(sides, sides[::-1], strict=True) if a.is_number and a.to_py() == factor), None)


def _as_real(node: exp.Expr) -> exp.Expr:
    """A tree's division is never a whole number's, so what only prevents that is dropped."""
    if isinstance(node, exp.Cast) and node.is_type("float", "double"):
        return node.this.unnest()
    return _without_factor(node, 1) or node


def _without_hundred(node: exp.Expr) -> tuple[exp.Expr, bool]:
    """An expression without the factor that makes it a percentage, and whether it had one."""
    if inner := _without_factor(node, 100):
        return inner, True
    if isinstance(node, exp.Div) and (inner := _without_factor(node.this.unnest(), 100)):
        return exp.Div(this=inner.copy(), expression=node.expression.copy()), True
    return node, False
