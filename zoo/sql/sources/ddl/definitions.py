"""The columns, keys and indexes of a new table, from CREATE TABLE's brackets or from its query."""

from collections.abc import Callable, Collection, Sequence
from itertools import takewhile

from zoo.sql.schema import Kind
from zoo.sql.sources.ddl.catalog import Draft, Key, Scope
from zoo.sql.sources.ddl.tokens import Cursor, Name, Token, UnreadableError, items
from zoo.sql.sources.introspection import declared_kind


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_AFTER_FROM = _words("EXCEPT GROUP HAVING INTERSECT LIMIT ORDER UNION WHERE WINDOW WITH")
_UNKNOWN = "its columns are those of a query that does not name them all"
_AFTER_TYPE = _words(
    "AFTER AS AUTO_INCREMENT AUTOINCREMENT CHARSET CHECK COLLATE COMMENT CONSTRAINT DEFAULT ENCODE FIRST FOREIGN "
    "GENERATED IDENTITY NOT NULL ON PRIMARY REFERENCES UNIQUE USING"
)
_BEFORE_TYPE = _words("BIG LONG NATIONAL NATIVE SIGNED UNSIGNED VARYING")
_PLAIN_TYPES = _words(
    "BIGINT BOOL BOOLEAN CHAR DATE DATETIME DECIMAL DOUBLE FLOAT INT INTEGER NUMERIC NVARCHAR REAL SERIAL SMALLINT "
    "TEXT TIMESTAMP TINYINT VARCHAR"
)
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(_words("ARRAY INTERVAL LINESTRING MAP MULTILINESTRING MULTIPOINT POINT STRUCT"), "other"),
    **dict.fromkeys(_words("SET SYSNAME UNIQUEIDENTIFIER"), "text"),
    **dict.fromkeys(_words("BYTE FIXED LONG SHORT"), "number"),
}
"""The types that are named unlike what they hold."""
_INDEX_KINDS = _words("CLUSTERED COLUMNSTORE FULLTEXT HASH INVERTED NONCLUSTERED SPATIAL UNIQUE VECTOR")
_NO_COLUMN = (
    *("CONSTRAINT", "PRIMARY KEY", "FOREIGN KEY", "UNIQUE", "CHECK", "DEFAULT", "NOT NULL", "EXCLUDE USING"),
    *("PERIOD FOR", "SUPPLEMENTAL LOG", "SYSTEM VERSIONING", "SHARD KEY", "SORT KEY", "WATERMARK FOR"),
)

Columns = list[tuple[Token, Kind]]


def selected_columns(cursor: Cursor, source: Callable[[Name], Draft]) -> Columns:
    """From `AS SELECT ...` or `AS TABLE name`. Each column must have an alias, or be one of a table's."""
    while cursor and cursor.peek().word != "SELECT" and not cursor.take("AS"):
        cursor.pop()
    if cursor.peek().kind == "group":
        cursor = Cursor(cursor.peek().inner)
    if cursor.take("TABLE") or (cursor.peek().is_name and cursor.peek().word not in ("SELECT", "WITH", "VALUES")):
        return list(source(cursor.path()).columns.values())
    has_ctes = cursor.peek().word == "WITH"
    if not cursor.seek("SELECT"):
        raise UnreadableError("it lists no columns")
    if cursor.take("DISTINCT ON"):
        cursor.pop()
    cursor.take("DISTINCT", "ALL")
    shown = []
    while cursor and not cursor.take("FROM"):
        shown.append(cursor.pop())
    tables = {} if has_ctes else _tables(cursor, source)
    return [column for item in items(shown) for column in _columns(item, tables)]


def _tables(cursor: Cursor, source: Callable[[Name], Draft]) -> dict[bytes, Draft | None]:
    """Those of a FROM clause, by alias. None stands for a subquery, a view or a table that is not known."""
    tables: dict[bytes, Draft | None] = {}
    while cursor:
        name, table = cursor.peek(), None
        try:
            name = (path := cursor.path())[-1]
            table = source(path)
        except UnreadableError:
            cursor.group()
        cursor.take("AS")
        tables[name.key] = tables[cursor.peek().key if cursor.peek().is_name else name.key] = table
        while cursor and not cursor.take("JOIN", ","):
            if cursor.pop().word in _AFTER_FROM:
                return tables
    return tables


def _columns(item: Sequence[Token], tables: dict[bytes, Draft | None]) -> Columns:
    last, before = item[-1], item[-2] if len(item) > 1 else None
    qualified = before is not None and before.mark == "." and len(item) > 2
    sources = [tables.get(item[-3].key)] if qualified else list(dict.fromkeys(tables.values()))
    if last.mark == "*":
        if not sources or None in sources:
            raise UnreadableError(_UNKNOWN)
        return [column for table in sources if table for column in table.columns.values()]
    aliased = before is not None and not before.mark and last.word != "END"
    plain = all(token.mark == "." for token in item[1::2])
    if not last.is_name or last.word.isdigit() or not (aliased or plain):
        raise UnreadableError(_UNKNOWN)
    shown = item[: -2 if before and before.word == "AS" else -1] if aliased else item
    if shown and shown[0].word in ("COUNT", "SUM", "AVG"):
        return [(last, "number")]
    name = shown[-1].key if shown and all(token.mark == "." for token in shown[1::2]) else b""
    return [(last, next((table.columns[name][1] for table in sources if table and name in table.columns), "other"))]


def is_column(item: Sequence[Token], columns: Collection[bytes]) -> bool:
    """Whether it is no constraint or index. `KEY date (date)` lists one of the `columns`, and `key char(9)` none."""
    cursor = Cursor(item)
    if cursor.take(*_NO_COLUMN):
        return False
    if not cursor.peek().is_name:
        raise UnreadableError("a column has no name")
    first = cursor.pop().word
    if first in _INDEX_KINDS and cursor.take("KEY", "INDEX"):
        return False
    if first not in ("KEY", "INDEX", "EXCLUDE", "FULLTEXT", "SPATIAL"):
        return True
    if cursor.peek().kind == "group" or cursor.take("IF NOT EXISTS", "USING"):
        return False
    name = cursor.pop()
    if cursor.take("USING", "CLUSTERED", "NONCLUSTERED", "UNIQUE CLUSTERED", "UNIQUE NONCLUSTERED"):
        return False
    if not (listed := cursor.group()) or name.word in _AFTER_TYPE:
        return True
    inner = listed[0][0]
    length = inner.word == "MAX" and name.key.endswith((b"char", b"binary"))
    return length or not (inner.kind in ("group", "name") or (inner.kind == "word" and inner.key in columns))


def kind_of(declared: Sequence[Token], types: dict[bytes, Kind]) -> Kind:
    """The kind that the tokens after a column's name give it. `types` are those that the script has defined."""
    tokens = list(takewhile(lambda token: token.word not in _AFTER_TYPE, declared))
    if not tokens or not tokens[0].is_name or any(token.mark == "[" or token.word == "ARRAY" for token in tokens):
        return "other"
    cursor = Cursor(tokens)
    *schema, name = cursor.path()
    while name.word in _BEFORE_TYPE and cursor.peek().word:
        name = cursor.pop()
    if name.word in ("NULLABLE", "LOWCARDINALITY") and cursor.peek().inner:
        name = cursor.peek().inner[0]
    if name.key in types:
        return types[name.key]
    if schema and name.key != b"citext" and schema[-1].key not in (b"pg_catalog", b"sys"):
        return "other"  # A type of the user's own, whose name says nothing: `appointment` has "int" in it.
    return _KINDS.get(name.text.upper()) or declared_kind(name.text)


def check_commas(item: Sequence[Token]) -> None:
    """Refuse an item that has a second column on a line of its own, which would be lost without a word."""
    for before, name, declared in zip(item, item[1:], item[2:], strict=False):
        keyword = name.word in _AFTER_TYPE or name.word in _BEFORE_TYPE or before.word in ("CONSTRAINT", "REFERENCES")
        if name.opens_line and name.is_name and not keyword and declared.word in _PLAIN_TYPES:
            raise UnreadableError(f"a comma is missing before {name.text}")


def keys_of(item: Sequence[Token], column: Token | None, scope: Scope) -> list[Key]:
    """The keys in a constraint, or in what follows the name of a `column`."""
    cursor, keys, name = Cursor(item), [], None
    children = implied = [column] if column else []
    while cursor:
        if cursor.peek().word not in ("CONSTRAINT", "PRIMARY", "FOREIGN", "REFERENCES"):
            cursor.pop()
        elif cursor.take("CONSTRAINT"):
            name = None if cursor.peek().word in ("PRIMARY", "FOREIGN") else cursor.pop()
        elif cursor.take("PRIMARY KEY"):
            keys.append(Key(name, _listed(cursor, bool(column)) or implied))
        elif cursor.take("FOREIGN KEY"):
            children = _listed(cursor, bool(column)) or implied
        elif cursor.take("REFERENCES"):
            keys.append(Key(name, children, cursor.path(), _listed(cursor, True), scope))
        else:
            cursor.pop()
    return keys


def _listed(cursor: Cursor, at_once: bool) -> list[Token]:
    """The columns in the next brackets. Unless those come `at_once`, words such as NONCLUSTERED are passed over."""
    while not at_once and cursor.peek().is_name and cursor.peek().word != "REFERENCES":
        cursor.pop()
    return [item[0] for item in items(cursor.pop().inner)] if cursor.peek().kind == "group" else []
