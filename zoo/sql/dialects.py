"""A query as other engines spell it."""

import re
from functools import cache

import sqlglot
from sqlglot import Dialect, exp
from sqlglot.dialects.dialect import Dialects
from sqlglot.errors import ErrorLevel, SqlglotError

from zoo.errors import ConfigError, QueryError
from zoo.sql.dialect_dates import translate_dates
from zoo.sql.schema import Schema, own_name, qualifiers

# The others that sqlglot lists are no SQL, and it cannot write them.
NAMES = tuple(dialect.value for dialect in Dialects if dialect.value not in ("", "dax", "prql", "tableau"))
_OTHER_NAMES = {"postgresql": "postgres", "mariadb": "mysql", "mssql": "tsql", "sqlserver": "tsql"}
_ROWS = "found"


def dialect_name(name: str) -> str:
    """sqlglot's name for an engine."""
    spelled = _OTHER_NAMES.get(spelled := "".join(name.lower().split()), spelled)
    if spelled not in NAMES:
        raise ConfigError(f"There is no dialect {name!r}. Choose from: {', '.join(NAMES)}.")
    return spelled


def translate(sql: str, schema: Schema, dialect: str) -> str:
    """Our own SQLite query, with the same meaning in an engine that is stricter or spells it differently."""
    if dialect == "sqlite":
        return sql
    try:
        query = sqlglot.parse_one(sql, read="sqlite")
        for select in list(query.find_all(exp.Select)):
            _name_source(select)
            _group_strictly(select, schema)
        for like in query.find_all(exp.Like):
            _match_as_sqlite(like)
        for division in list(query.find_all(exp.Div)):
            if not isinstance(division.this, exp.Cast):  # Some engines give 100.0 * a / b one decimal.
                division.set("this", exp.cast(division.this, "DOUBLE"))
        _qualify(query, schema)
        for name in query.find_all(exp.Identifier):
            _spell(name, schema, Dialect.get_or_raise(dialect))
        translate_dates(query, dialect)
        return query.sql(dialect, unsupported_level=ErrorLevel.IGNORE)
    except SqlglotError as error:
        raise QueryError(f"The query cannot be written for {dialect}: {str(error).splitlines()[0]}") from error


def _qualify(query: exp.Expr, schema: Schema) -> None:
    """Name each table as its own engine does. One that shares that name gets an alias for its columns to go by."""
    prefixes = [column for column in query.find_all(exp.Column) if column.table]
    for node in list(query.find_all(exp.Table)):
        table = schema.tables[schema.find_table(node.name) or 0]
        if own_name(table) != table.name:
            if not node.alias and (node.parent_select or query).args.get("joins"):
                alias = re.sub(r"\W+", "_", table.name).lower()
                while schema.find_table(alias) is not None:
                    alias += "_"
                node.set("alias", exp.TableAlias(this=exp.to_identifier(alias)))
                for column in prefixes:
                    if column.table == table.name:
                        column.set("table", exp.to_identifier(alias))
            node.set("this", exp.to_identifier(own_name(table)))
        for part, name in zip(("db", "catalog"), reversed(qualifiers(table)), strict=False):
            node.set(part, exp.to_identifier(name))


def _match_as_sqlite(like: exp.Like) -> None:
    """Its LIKE ignores case. A pattern without letters may be for dates or numbers, which it reads as text."""
    if (pattern := like.expression.name).lower() == pattern.upper():
        like.set("this", exp.cast(like.this, "VARCHAR(255)"))
    else:
        like.set("this", exp.Lower(this=like.this))
        like.set("expression", exp.Literal.string(pattern.lower()))


def _name_source(select: exp.Select) -> None:
    if isinstance(source := select.args["from_"].this, exp.Subquery):
        source.set("alias", exp.TableAlias(this=exp.to_identifier(_ROWS)))


def _group_strictly(select: exp.Select, schema: Schema) -> None:
    """SQLite lets a group show a column that it is not grouped by, and takes it from any of the group's rows.

    Beside a lone MIN or MAX it takes the row that has it. No other engine does, so there the column stays as it is.
    """
    aggregates = [node for node in select.find_all(exp.AggFunc) if node.parent_select is select and _groups(node)]
    group = select.args.get("group")
    if not (aggregates or group) or (len(set(aggregates)) == 1 and isinstance(aggregates[0], exp.Min | exp.Max)):
        return
    select.set("expressions", [column for item in select.expressions for column in _expanded(item, select, schema)])
    keys = set(group.expressions) if group else set()
    for clause in filter(None, (*select.expressions, select.args.get("having"), select.args.get("order"))):
        for column in list(clause.find_all(exp.Column)):
            if column.parent_select is select and not _is_settled(column, keys):
                chosen = exp.AnyValue(this=column.copy())
                column.replace(exp.alias_(chosen, column.this.copy()) if column is clause else chosen)


def _groups(node: exp.Expr) -> bool:
    """Whether a node aggregates the rows of a group. Over a window, it takes those of the result."""
    return isinstance(node, exp.AggFunc) and not isinstance(node.parent, exp.Window)


def _is_settled(node: exp.Expr | None, keys: set[exp.Expr]) -> bool:
    """Whether a column has one value in a group: it stands in a key, or in an aggregate."""
    if node is None or isinstance(node, exp.Select):
        return False
    return node in keys or _groups(node) or _is_settled(node.parent, keys)


def _expanded(item: exp.Expr, select: exp.Select, schema: Schema) -> list[exp.Expr]:
    """The columns that a `*` stands for."""
    if not isinstance(item, exp.Star):
        return [item]
    sources = [table for table in select.find_all(exp.Table) if table.parent_select is select]
    return [
        exp.column(schema.columns[column].name, source.alias_or_name if len(sources) > 1 else None)
        for source in sources
        for column in schema.columns_of(schema.find_table(source.name) or 0)
    ]


def _spell(name: exp.Identifier, schema: Schema, dialect: Dialect) -> None:
    """A name is quoted if an engine could fold its case or take it for a keyword.

    One that CREATE TABLE wrote bare was folded there too, so it stays bare, or is quoted as the engine folds it.
    """
    safe = name.name.isascii() and name.name.isidentifier() and name.name.lower() not in _reserved()
    bare = name.name in schema.unquoted
    name.set("quoted", False)
    if bare and not safe:
        dialect.normalize_identifier(name)
    name.set("quoted", not (safe and (bare or name.name.islower())))


@cache
def _reserved() -> frozenset[str]:
    """sqlglot lists reserved words for only some engines, and these three together cover PostgreSQL's."""
    generators = (Dialect.get_or_raise(name).generator_class for name in ("duckdb", "mysql", "redshift"))
    return frozenset(word.lower() for generator in generators for word in generator.RESERVED_KEYWORDS)
