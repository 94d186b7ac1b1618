"""SQL text to a query tree. sqlglot reads the text; names are resolved here, against the schema."""

import re
from dataclasses import replace
from itertools import product

import sqlglot
from sqlglot import exp

from zoo.errors import QueryError
from zoo.sql.formulas import Formulas, unsupported
from zoo.sql.joins import partner_tests, place_of
from zoo.sql.lexing import check_depth
from zoo.sql.printing import MAX_ALTERNATIVES
from zoo.sql.schema import Schema
from zoo.sql.tree import (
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


def _query(node: exp.Expr, schema: Schema) -> Query:
    node = node.unnest()
    if isinstance(node, exp.Select) and not any(value for key, value in node.args.items() if key not in _CLAUSES):
        return _Block(schema).read(node)
    closing = any(node.args.get(key) for key in ("order", "limit", "offset", "with_"))
    if type(node) not in _SET_OPERATORS or closing or not node.args.get("distinct"):
        raise unsupported(node)
    left, right = _query(node.this, schema), _query(node.expression, schema)
    # The tree is printed without brackets, which would change the meaning of these.
    if right.compound or any(arm.order_by or arm.limit is not None for arm in (left, right)):
        raise unsupported(node)
    return _chain(left, _SET_OPERATORS[type(node)], right)


def _chain(left: Query, operator: SetOperator, right: Query) -> Query:
    if left.compound:
        return replace(left, compound=(left.compound[0], _chain(left.compound[1], operator, right)))
    return replace(left, compound=(operator, right))


class _Block(Formulas):
    """Reads one SELECT. `sources` holds the name, table and copy of each table in its FROM."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.sources: list[tuple[str, int, int]] = []
        self.named: dict[str, Item] = {}
        self.beside_keys: dict[Comparison, int] = {}
        """What the ON clauses have beside equalities of columns, each with the place of its table in FROM."""

    def read(self, node: exp.Select) -> Query:
        if not node.args.get("from_"):
            raise unsupported(node)
        first, joins = node.args["from_"].this, node.args.get("joins") or []
        subquery = _query(first.this, self.schema) if isinstance(first, exp.Subquery) and not joins else None
        tables = () if subquery else self.tables(first, joins)
        self.outer = any(source.outer for source in tables)
        select = tuple(self.item(selected.unalias()) for selected in node.expressions)
        aliased = zip(node.expressions, select, strict=True)
        self.named = {selected.alias.lower(): item for selected, item in aliased if selected.alias}
        where, group, having, order, limit = (node.args.get(k) for k in ("where", "group", "having", "order", "limit"))
        if limit and not limit.expression.is_int:
            raise unsupported(limit)
        query = Query(
            select,
            tables,
            subquery,
            distinct=bool(node.args.get("distinct")),
            where=self.condition(where.this) if where else (),
            group_by=tuple(self.group(key, select) for key in group.expressions) if group else (),
            having=self.condition(having.this) if having else (),
            order_by=tuple(Ordering(self.key(k.this, select), bool(k.args.get("desc"))) for k in order.expressions)
            if order
            else (),
            limit=limit.expression.to_py() if limit else None,
        )
        return self.with_join_tests(query, node)

    def with_join_tests(self, query: Query, node: exp.Select) -> Query:
        """The tests of ON join those of WHERE. An outer join is refused if a tree would give it another meaning."""
        if not (self.outer or self.beside_keys):
            return query
        outer = {test: place for test, place in self.beside_keys.items() if query.tables[place].outer}
        if partner_tests(query, self.schema):  # In WHERE such a test drops the rows without a partner.
            if outer or sum(source.outer for source in query.tables) > 1:
                raise unsupported(node)
            query = replace(query, tables=tuple(replace(source, outer=False) for source in query.tables))
        if self.beside_keys:
            query = replace(query, where=tuple((*tests, *self.beside_keys) for tests in query.where or ((),)))
        if partner_tests(query, self.schema) != outer:
            raise unsupported(node)
        return query

    def key(self, node: exp.Expr, select: tuple[Item, ...]) -> Item:
        """A key of GROUP BY or ORDER BY, which may be the number of a selected item."""
        if not node.is_int:
            return self.item(node)
        if Item() in select or not 1 <= int(node.to_py()) <= len(select):
            raise unsupported(node)
        return select[int(node.to_py()) - 1]

    def group(self, node: exp.Expr, select: tuple[Item, ...]) -> ColumnRef:
        if (item := self.key(node, select)).column is None or item != Item(item.column):
            raise unsupported(node)
        return item.column

    def tables(self, first: exp.Expr, joins: list[exp.Join]) -> tuple[Source, ...]:
        for node in (first, *(join.this for join in joins)):
            table = self.schema.find_table(node.name) if isinstance(node, exp.Table) else None
            if table is None:
                raise QueryError(f"There is no table {node.sql('sqlite')}.")
            self.sources.append((node.alias_or_name.lower(), table, sum(t == table for _, t, _ in self.sources)))
        tables = [Source(table) for _, table, _ in self.sources]

        def place(column: ColumnRef) -> int:
            return place_of(column, tables, self.schema)

        for joined, join in enumerate(joins, 1):
            if join.side not in ("", "LEFT") or join.method:
                raise unsupported(join)
            tables[joined] = replace(tables[joined], outer=bool(join.side))
            for pair in self.equalities(join, joined):
                earlier, later = sorted(pair, key=place)  # Gold queries often gather all equalities in the last ON.
                if place(later) != joined and (join.side or tables[place(later)].outer):
                    raise unsupported(join)
                tables[place(later)] = replace(tables[place(later)], on=(*tables[place(later)].on, (earlier, later)))
        return tuple(tables)

    def equalities(self, join: exp.Join, joined: int) -> list[tuple[ColumnRef, ColumnRef]]:
        """The pairs of columns by which a table is joined. Any further test is kept for WHERE."""
        pairs = [self.namesakes(name, joined) for name in join.args.get("using") or ()]
        if (on := join.args.get("on")) is None or on == exp.true():
            return pairs
        for part in on.flatten() if isinstance(on, exp.And) else [on]:
            test = self.comparison(part.unnest())
            if test.operator == "=" and test.item.column and isinstance(other := test.operands[0], ColumnRef):
                if not (test.item.is_column and Item(other).is_column):
                    raise unsupported(join)
                pairs.append((test.item.column, other))
            else:
                self.beside_keys[test] = joined
        return pairs

    def namesakes(self, name: exp.Expr, joined: int) -> tuple[ColumnRef, ColumnRef]:
        """The two columns that USING means."""
        _, table, copy = self.sources[joined]
        near, far = self.find(name), self.schema.find_column(table, name.name)
        if near is None or far is None or near == ColumnRef(far, copy):
            raise QueryError(f"There is no column {name.sql('sqlite')} on both sides of USING.")
        return near, ColumnRef(far, copy)

    def find(self, node: exp.Expr) -> ColumnRef | None:
        for name, table, copy in self.sources:
            column = self.schema.find_column(table, node.name)
            if column is not None and node.text("table").lower() in ("", name):
                return ColumnRef(column, copy)
        return None

    def named_column(self, node: exp.Column) -> ColumnRef:
        if (column := self.find(node)) is None:
            raise QueryError(f"There is no column {node.sql('sqlite')} in the query's tables.")
        return column

    def item(self, node: exp.Expr) -> Item:
        node = node.unnest()
        # As in SQLite, an alias hides a column of the same name in ORDER BY only.
        aliased = isinstance(node, exp.Column) and not node.table and node.name.lower() in self.named
        if aliased and (isinstance(node.parent, exp.Ordered) or not self.find(node)):
            return self.named[node.name.lower()]
        return super().item(node)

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
            raise unsupported(node)
        comparison = Comparison(self.item(node.this), operator, tuple(self.operand(operand) for operand in operands))
        if len(operands) > 1 and operator == "in" and not all(isinstance(o, Value) for o in comparison.operands):
            raise unsupported(node)
        return self.negated(comparison, node) if node.args.get("negate") else comparison

    def unescaped(self, node: exp.Escape) -> Comparison:
        """In a tree only the signs at a pattern's ends are wildcards, so all others must be escaped ones."""
        like, sign = self.comparison(node.this), re.escape(node.expression.name)
        pattern = like.operands[0].value if isinstance(like.operands[0], Value) else None
        whole = f"(%*)((?:{sign}.|(?!{sign})[^%_])*)(%*)"
        if not (
            isinstance(pattern, str) and len(node.expression.name) == 1 and (parts := re.fullmatch(whole, pattern))
        ):
            raise unsupported(node)
        if (text := re.sub(f"{sign}(.)", r"\1", parts[2])) != text.strip("%"):
            raise unsupported(node)
        return replace(like, operands=(Value(parts[1] + text + parts[3]),))

    def negated(self, comparison: Comparison, node: exp.Expr) -> Comparison:
        if comparison.operator not in _NEGATED:
            raise unsupported(node)
        return replace(comparison, operator=_NEGATED[comparison.operator])

    def operand(self, node: exp.Expr) -> Operand:
        node = node.unnest()
        if node.is_string:
            return Value(node.name)
        if number := self.number(node):
            return number
        if isinstance(node, exp.Query):
            return _query(node, self.schema)
        # As in SQLite, a double-quoted word is a string unless it names a column.
        if isinstance(node, exp.Column) and node.this.args.get("quoted") and not node.table and not self.find(node):
            return Value(node.name)
        return self.column(node)
