"""SQL text to a query tree. sqlglot reads the text; names are resolved here, against the schema."""

import math
import re
from dataclasses import dataclass, field, replace
from itertools import product

import sqlglot
from sqlglot import exp

from zoo.errors import QueryError
from zoo.sql.lexing import check_depth
from zoo.sql.schema import Schema
from zoo.sql.tree import (
    Aggregate,
    Arithmetic,
    ColumnRef,
    Comparison,
    Condition,
    Item,
    Operand,
    Operator,
    Ordering,
    Query,
    SetOperator,
    Source,
    Value,
)

MAX_ALTERNATIVES = 64

_AGGREGATES: dict[type, Aggregate] = {
    exp.Count: "count",
    exp.Sum: "sum",
    exp.Avg: "avg",
    exp.Min: "min",
    exp.Max: "max",
}
_ARITHMETIC: dict[type, Arithmetic] = {exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/"}
_BINARY: dict[type, Operator] = {
    exp.EQ: "=",
    exp.NEQ: "!=",
    exp.LT: "<",
    exp.LTE: "<=",
    exp.GT: ">",
    exp.GTE: ">=",
    exp.Like: "like",
}
_NEGATED: dict[Operator, Operator] = {"=": "!=", "like": "not like", "in": "not in", "is null": "is not null"}
_SET_OPERATORS: dict[type, SetOperator] = {exp.Union: "union", exp.Intersect: "intersect", exp.Except: "except"}
_CLAUSES = {"expressions", "from_", "joins", "where", "group", "having", "order", "limit", "distinct"}
_SPACED_OPERATOR = re.compile(r"""('[^']*'|"[^"]*")|([<>!])\s+=""")


def parse_sql(sql: str, schema: Schema) -> Query:
    """Read one SQLite query. Raises QueryError for broken SQL, and for SQL that the tree cannot hold."""
    check_depth(sql)
    sql = _SPACED_OPERATOR.sub(lambda match: match[1] or f"{match[2]}=", sql)  # CoSQL writes "> =".
    try:
        statements = [s for s in sqlglot.parse(sql, read="sqlite") if s and not isinstance(s, exp.Semicolon)]
        if len(statements) != 1:
            raise QueryError("The text must hold exactly one query.")
        return _query(statements[0], schema)
    except RecursionError as error:
        raise QueryError("The SQL is nested too deeply to be parsed. Flatten it.") from error
    except (sqlglot.errors.SqlglotError, ValueError) as error:  # The second is for a number such as 71.1e.
        raise QueryError(f"The SQL cannot be parsed: {str(error).splitlines()[0]}") from error


def _unsupported(node: exp.Expr) -> QueryError:
    return QueryError(f"The query tree cannot express {node.sql('sqlite')}.")


def _query(node: exp.Expr, schema: Schema) -> Query:
    node = node.unnest()
    if isinstance(node, exp.Select) and not any(value for key, value in node.args.items() if key not in _CLAUSES):
        return _Block(schema).read(node)
    closing = any(node.args.get(key) for key in ("order", "limit", "offset", "with_"))
    if type(node) not in _SET_OPERATORS or closing or not node.args.get("distinct"):
        raise _unsupported(node)
    left, right = _query(node.this, schema), _query(node.expression, schema)
    # The tree is printed without brackets, which would change the meaning of these.
    if right.compound or any(arm.order_by or arm.limit is not None for arm in (left, right)):
        raise _unsupported(node)
    return _chain(left, _SET_OPERATORS[type(node)], right)


def _chain(left: Query, operator: SetOperator, right: Query) -> Query:
    if left.compound:
        return replace(left, compound=(left.compound[0], _chain(left.compound[1], operator, right)))
    return replace(left, compound=(operator, right))


@dataclass
class _Block:
    """Reads one SELECT. `sources` holds the name, table and copy of each table in its FROM."""

    schema: Schema
    sources: list[tuple[str, int, int]] = field(default_factory=list)
    named: dict[str, Item] = field(default_factory=dict)

    def read(self, node: exp.Select) -> Query:
        if not node.args.get("from_"):
            raise _unsupported(node)
        first, joins = node.args["from_"].this, node.args.get("joins") or []
        subquery = _query(first.this, self.schema) if isinstance(first, exp.Subquery) and not joins else None
        tables = () if subquery else self.tables(first, joins)
        select = tuple(self.item(selected.unalias()) for selected in node.expressions)
        aliased = zip(node.expressions, select, strict=True)
        self.named = {selected.alias.lower(): item for selected, item in aliased if selected.alias}
        where, group, having, order, limit = (node.args.get(k) for k in ("where", "group", "having", "order", "limit"))
        if limit and not limit.expression.is_int:
            raise _unsupported(limit)
        return Query(
            select,
            tables,
            subquery,
            distinct=bool(node.args.get("distinct")),
            where=self.condition(where.this) if where else (),
            group_by=tuple(self.column(key) for key in group.expressions) if group else (),
            having=self.condition(having.this) if having else (),
            order_by=tuple(Ordering(self.item(k.this), bool(k.args.get("desc"))) for k in order.expressions)
            if order
            else (),
            limit=limit.expression.to_py() if limit else None,
        )

    def tables(self, first: exp.Expr, joins: list[exp.Join]) -> tuple[Source, ...]:
        for node in (first, *(join.this for join in joins)):
            table = self.schema.find_table(node.name) if isinstance(node, exp.Table) else None
            if table is None:
                raise QueryError(f"There is no table {node.sql('sqlite')}.")
            self.sources.append((node.alias_or_name.lower(), table, sum(t == table for _, t, _ in self.sources)))
        places = {(table, copy): place for place, (_, table, copy) in enumerate(self.sources)}

        def place(column: ColumnRef) -> int:
            return places[self.schema.columns[column.id].table, column.copy]

        on: list[list[tuple[ColumnRef, ColumnRef]]] = [[] for _ in self.sources]
        for join in joins:
            for pair in self.equalities(join):
                earlier, later = sorted(pair, key=place)  # Gold queries often gather all equalities in the last ON.
                on[place(later)].append((earlier, later))
        return tuple(Source(table, tuple(pairs)) for (_, table, _), pairs in zip(self.sources, on, strict=True))

    def equalities(self, join: exp.Join) -> list[tuple[ColumnRef, ColumnRef]]:
        if join.side or join.method or join.args.get("using"):
            raise _unsupported(join)
        on = join.args.get("on")
        if on is None or on == exp.true():
            return []
        parts = list(on.flatten()) if isinstance(on, exp.And) else [on.unnest()]
        if not all(isinstance(part, exp.EQ) for part in parts):
            raise _unsupported(join)
        return [(self.column(part.this), self.column(part.expression)) for part in parts]

    def find(self, node: exp.Expr) -> ColumnRef | None:
        for name, table, copy in self.sources:
            column = self.schema.find_column(table, node.name)
            if column is not None and node.text("table").lower() in ("", name):
                return ColumnRef(column, copy)
        return None

    def column(self, node: exp.Expr) -> ColumnRef:
        node = node.unnest()
        if not isinstance(node, exp.Column):
            raise _unsupported(node)
        if (column := self.find(node)) is None:
            raise QueryError(f"There is no column {node.sql('sqlite')} in the query's tables.")
        return column

    def item(self, node: exp.Expr) -> Item:
        node = node.unnest()
        # As in SQLite, an alias hides a column of the same name in ORDER BY only.
        aliased = isinstance(node, exp.Column) and not node.table and node.name.lower() in self.named
        if aliased and (isinstance(node.parent, exp.Ordered) or not self.find(node)):
            return self.named[node.name.lower()]
        aggregate, distinct = _AGGREGATES.get(type(node)), False
        if aggregate:
            if node.expressions or node.this is None:
                raise _unsupported(node)
            node = node.this.unnest()
            if isinstance(node, exp.Distinct) and len(node.expressions) == 1:
                node, distinct = node.expressions[0].unnest(), True
        if isinstance(node, exp.Star) or (aggregate == "count" and node.is_int):
            return Item(None, aggregate)
        if type(node) in _ARITHMETIC:
            second = (_ARITHMETIC[type(node)], self.column(node.expression))
            real = (
                isinstance(node, exp.Div) and isinstance(node.this, exp.Cast) and node.this.is_type("float", "double")
            )
            return Item(self.column(node.this.this if real else node.this), aggregate, distinct, second)
        return Item(self.column(node), aggregate, distinct)

    def condition(self, node: exp.Expr) -> Condition:
        node = node.unnest()
        if not isinstance(node, exp.And | exp.Or):
            return ((self.comparison(node),),)
        left, right = self.condition(node.this), self.condition(node.expression)
        if len(left) * len(right) > MAX_ALTERNATIVES:
            raise QueryError(f"The condition has more than {MAX_ALTERNATIVES} alternatives.")
        return left + right if isinstance(node, exp.Or) else tuple(a + b for a, b in product(left, right))

    def comparison(self, node: exp.Expr) -> Comparison:
        operator: Operator
        if isinstance(node, exp.Not):
            return self.negated(self.comparison(node.this.unnest()), node)
        if isinstance(node, exp.Escape):
            return self.unescaped(node)
        if type(node) in _BINARY:
            operator, operands = _BINARY[type(node)], [node.expression]
        elif isinstance(node, exp.Between):
            operator, operands = "between", [node.args["low"], node.args["high"]]
        elif isinstance(node, exp.In) and (node.args.get("query") or node.expressions):
            operator, operands = "in", node.expressions or [node.args["query"]]
        elif isinstance(node, exp.Is) and isinstance(node.expression, exp.Null):
            operator, operands = "is null", []
        else:
            raise _unsupported(node)
        comparison = Comparison(self.item(node.this), operator, tuple(self.operand(operand) for operand in operands))
        return self.negated(comparison, node) if node.args.get("negate") else comparison

    def unescaped(self, node: exp.Escape) -> Comparison:
        """In a tree only the signs at a pattern's ends are wildcards, so all others must be escaped ones."""
        like, sign = self.comparison(node.this), re.escape(node.expression.name)
        pattern = like.operands[0].value if isinstance(like.operands[0], Value) else None
        whole = f"(%*)((?:{sign}.|(?!{sign})[^%_])*)(%*)"
        if not (
            isinstance(pattern, str) and len(node.expression.name) == 1 and (parts := re.fullmatch(whole, pattern))
        ):
            raise _unsupported(node)
        if (text := re.sub(f"{sign}(.)", r"\1", parts[2])) != text.strip("%"):
            raise _unsupported(node)
        return replace(like, operands=(Value(parts[1] + text + parts[3]),))

    def negated(self, comparison: Comparison, node: exp.Expr) -> Comparison:
        if comparison.operator not in _NEGATED:
            raise _unsupported(node)
        return replace(comparison, operator=_NEGATED[comparison.operator])

    def operand(self, node: exp.Expr) -> Operand:
        node = node.unnest()
        if node.is_string:
            return Value(node.name)
        if node.is_number and math.isfinite(node.to_py()):
            return Value(int(node.to_py()) if node.is_int else float(node.to_py()))
        if isinstance(node, exp.Query):
            return _query(node, self.schema)
        # As in SQLite, a double-quoted word is a string unless it names a column.
        if isinstance(node, exp.Column) and node.this.args.get("quoted") and not node.table and not self.find(node):
            return Value(node.name)
        return self.column(node)
