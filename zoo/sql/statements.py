"""The schema in a file of CREATE TABLE statements, as any database dumps them."""

import logging
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from sqlite3 import Error as SQLiteError

from sqlglot import Dialect, exp
from sqlglot.errors import ParseError, TokenError
from sqlglot.tokens import Token, TokenType

from zoo.errors import DataError, QueryError
from zoo.progress import log
from zoo.sql.database import empty_copy
from zoo.sql.introspection import declared_kind
from zoo.sql.nesting import check_depth
from zoo.sql.schema import Column, ForeignKey, Schema, Table
from zoo.sql.words import readable
from zoo.tables.limits import Limit
from zoo.tables.text import decoded

LIMIT = Limit(10**7, 0, "Dump the schema without its rows.")
# The first that reads every table is taken. SQLite's comes late, since it lets nearly anything be a name or a type.
DIALECTS = ("postgres", "mysql", "sqlite", "tsql", "oracle", "snowflake", "bigquery", "duckdb")

# Lines that are for a database's client: psql's commands and the rows after COPY, and SQL Server's GO.
_FOR_CLIENT = re.compile(r"^COPY .* FROM stdin;\n(?s:.*?)^\\\.$|^\\.*|^GO[ \t]*$", re.MULTILINE | re.IGNORECASE)
_ADDING = re.compile(
    r"(PRIMARY|FOREIGN) KEY| ADD (?!(CONSTRAINT|UNIQUE|CHECK|INDEX|KEY|DEFAULT|GENERATED) )", re.IGNORECASE
)
_CHANGING = re.compile(r"\bALTER\s+TABLE\b[^;]{0,200}?\b(RENAME|DROP\s+COLUMN)\b", re.IGNORECASE)
_DERIVED = {TokenType.ALIAS, TokenType.PARTITION, TokenType.LIKE}
_ROWS = re.compile(r"^\s*(INSERT|COPY)\b", re.MULTILINE | re.IGNORECASE)


def read_statements(path: Path) -> Schema:
    """Tables with their columns, and the keys that CREATE TABLE or ALTER TABLE gives them. Nothing is executed."""
    text = decoded(path, LIMIT, "SQL")
    if _ROWS.search(text):
        log.info(f"{path}: its rows are not read. To get rows in answers, load it into a SQLite file.")
    if _CHANGING.search(text):
        log.warning(f"{path}: its renamings and dropped columns are not applied. Dump the schema as it now stands.")
    text = _FOR_CLIENT.sub(lambda match: ";" + "\n" * match[0].count("\n"), text)
    failures: list[tuple[int, str]] = []
    for dialect in map(Dialect.get_or_raise, DIALECTS):
        try:
            return _checked(_schema(list(_parsed(text, dialect)), path), path)
        except TokenError:
            failures.append((0, ": a quote or a comment is never closed. Close it."))
        except _UnreadableError as error:
            failures.append((error.line, f", line {error.line}: {error}"))
    raise DataError(f"{path}{max(failures, key=lambda failure: failure[0])[1]}")


class _UnreadableError(Exception):
    def __init__(
        self, line: int, cause: str = "this statement cannot be read. Mend it, or keep only its columns."
    ) -> None:
        super().__init__(cause)
        self.line = line


def _statements(tokens: list[Token]) -> Iterator[list[Token]]:
    """Those that create or alter a table. Each ends at a semicolon, or where the next begins."""
    starts = [place for place, token in enumerate(tokens) if token.token_type in (TokenType.CREATE, TokenType.ALTER)]
    for start, stop in zip(starts, [*starts[1:], len(tokens)], strict=False):
        kinds = [token.token_type for token in tokens[start:stop]]
        end = kinds.index(TokenType.SEMICOLON) if TokenType.SEMICOLON in kinds else len(kinds)
        words = {token.text.upper() for token in tokens[start : start + 2]}
        if TokenType.TABLE in kinds[: min(end, 5)] and not words & {"VIRTUAL", "FUNCTION", "TYPE"}:
            yield tokens[start : start + end]


def _parsed(text: str, dialect: Dialect) -> Iterator[exp.Expr]:
    for tokens in _statements(dialect.tokenize(text)):
        line, creates = tokens[0].line, tokens[0].token_type == TokenType.CREATE
        kinds = [token.token_type for token in tokens]
        if not creates and not _ADDING.search(" ".join(token.text for token in tokens)):
            continue
        if creates and (TokenType.L_PAREN not in kinds or _DERIVED & set(kinds[: kinds.index(TokenType.L_PAREN)])):
            log.info(f"The table on line {line} lists no columns, and is left out.")
            continue
        try:
            check_depth(text[tokens[0].start : tokens[-1].end + 1])
            with _quietly():
                (statement,) = dialect.parser().parse(tokens[: _end_of_columns(kinds)] if creates else tokens, text)
        except QueryError as error:
            raise _UnreadableError(line, str(error)) from error
        except (ParseError, RecursionError) as error:
            raise _UnreadableError(line) from error
        if statement is None or not isinstance(statement.this, exp.Schema if creates else exp.Table):
            raise _UnreadableError(line)
        yield statement


def _end_of_columns(kinds: list[TokenType]) -> int:
    """What follows the columns is about storage, and is where dialects differ most."""
    depth = 0
    for place, kind in enumerate(kinds, 1):
        depth += (kind == TokenType.L_PAREN) - (kind == TokenType.R_PAREN)
        if kind == TokenType.R_PAREN and not depth:
            return place
    return len(kinds)


@contextmanager
def _quietly() -> Iterator[None]:
    """sqlglot warns of each statement that a dialect cannot read."""
    logger, dropping = logging.getLogger("sqlglot"), logging.Filter("nothing")
    logger.addFilter(dropping)
    try:
        yield
    finally:
        logger.removeFilter(dropping)


def _schema(statements: list[exp.Expr], path: Path) -> Schema:
    tables: dict[str, tuple[exp.Table, list[exp.Expr]]] = {}
    for statement in statements:
        own = statement.this.find(exp.Table)
        if isinstance(statement, exp.Create):
            if own.name.lower() in tables:
                raise DataError(f"{path} creates two tables named {own.name}. Keep one.")
            if not own.name.lower().startswith("sqlite_"):
                tables[own.name.lower()] = (own, list(statement.this.expressions))
        elif own.name.lower() in tables:
            tables[own.name.lower()][1].extend(statement.args.get("actions") or ())
    columns, bare = (
        [],
        {name.name for own, _ in tables.values() for name in own.find_all(exp.Identifier) if not name.quoted},
    )
    for index, (_, parts) in enumerate(tables.values()):
        for part in parts:
            if isinstance(part, exp.ColumnDef | exp.Identifier) and not _is_index(part):
                kind = part.args.get("kind")
                columns.append(Column(index, part.name, readable(part.name), declared_kind(kind.sql() if kind else "")))
                bare |= {part.name} if not getattr(part.find(exp.Identifier), "quoted", True) else set()
    named = tuple(Table(own.name, readable(own.name), own.db) for own, _ in tables.values())
    return _with_keys(Schema(named, tuple(columns), unquoted=frozenset(bare)), [parts for _, parts in tables.values()])


def _is_index(part: exp.Expr) -> bool:
    """Other dialects read MySQL's `KEY by_name (name)` as a column of a type of the user's own."""
    kind = part.args.get("kind")
    return part.name.upper() in ("KEY", "INDEX") and kind is not None and kind.this == exp.DataType.Type.USERDEFINED


def _with_keys(schema: Schema, definitions: list[list[exp.Expr]]) -> Schema:
    def found(table: int, node: exp.Expr) -> list[int | None]:
        """The columns that a constraint lists, or else the one that it stands on."""
        owner = node.find_ancestor(exp.ColumnDef)
        names = [each.find(exp.Identifier, exp.Literal) for each in node.expressions] or [owner] * bool(owner)
        return [name and schema.find_column(table, name.name) for name in names]

    def nodes(*kinds: type[exp.Expr]) -> Iterator[tuple[int, exp.Expr]]:
        return ((t, node) for t, parts in enumerate(definitions) for part in parts for node in part.find_all(*kinds))

    primary = {t: found(t, _listing(node)) for t, node in nodes(exp.PrimaryKey, exp.PrimaryKeyColumnConstraint)}
    keys = []
    for table, reference in nodes(exp.Reference):
        target = reference.find(exp.Table)
        if (parent := schema.find_table(target.name if target else "")) is not None:
            children = found(table, reference.parent if isinstance(reference.parent, exp.ForeignKey) else reference)
            parents = found(parent, reference.this) if reference.this.expressions else primary.get(parent, [])
            pairs = [(a, b) for a, b in zip(children, parents, strict=False) if a is not None and b is not None]
            keys += [ForeignKey(tuple(pairs))] * (0 < len(pairs) == len(children) == len(parents))
    marked = {column for own in primary.values() for column in own}
    columns = tuple(replace(column, primary=index in marked) for index, column in enumerate(schema.columns))
    return replace(schema, columns=columns, foreign_keys=tuple(keys))


def _listing(key: exp.Expr) -> exp.Expr:
    """SQL Server lists a primary key's columns after the word CLUSTERED, which is a node of its own."""
    if key.expressions or key.find_ancestor(exp.ColumnDef) or key.parent is None:
        return key
    return exp.Tuple(expressions=[each.copy() for each in key.parent.find_all(exp.Ordered)])


def _checked(schema: Schema, path: Path) -> Schema:
    if not schema.tables:
        raise DataError(f"{path} has no CREATE TABLE statement with columns. Give a dump of the schema.")
    try:
        with closing(empty_copy(schema)):
            return schema
    except SQLiteError as error:
        raise DataError(f"{path} has a table that cannot be queried: {error}. Mend or remove it.") from error
