"""What CREATE, ALTER and DROP do to the tables of a catalog."""

from collections.abc import Sequence
from dataclasses import replace

from zoo.sql.schema import Kind
from zoo.sql.sources.ddl.catalog import Catalog, Draft
from zoo.sql.sources.ddl.definitions import check_commas, is_column, keys_of, kind_of, selected_columns
from zoo.sql.sources.ddl.scripts import OPEN_BRACKET, Statement
from zoo.sql.sources.ddl.tokens import Cursor, Name, Token, UnreadableError, items, written

_MODIFIERS = (
    *("OR REPLACE", "OR ALTER", "GLOBAL", "LOCAL", "PRIVATE", "TEMP", "TEMPORARY", "UNLOGGED", "FOREIGN", "EXTERNAL"),
    *("TRANSIENT", "VOLATILE", "MULTISET", "SET", "COLUMN", "ROW", "CACHED", "MEMORY", "HYBRID", "ICEBERG", "DYNAMIC"),
    *("VIRTUAL", "IGNORE", "ONLINE", "ROWSTORE", "TRANSACTIONAL", "MANAGED"),
)
_VERBS = {"ADD", "ALTER", "CHANGE", "DROP", "MODIFY", "RENAME", "RESET", "SET"}
_IN_OPTIONS = {"ALWAYS", "BY", "CONSTRAINT", "IDENTITY", "KEYS", "ON", "ROW", "RULE", "SET", "TO", "TRIGGER"}
"""The second words of actions such as OWNER TO and ENABLE ROW LEVEL SECURITY."""


def _is_option(action: Cursor) -> bool:
    second = action.peek(1)
    return second.kind in ("mark", "text") or second.word in _IN_OPTIONS or action.peek().word in ("COLLATE", "FORCE")


def _has_query(cursor: Cursor) -> bool:
    """A SELECT that opens a line without AS is the next statement, in a script without semicolons."""
    after = Cursor(cursor.rest())
    return after.seek("SELECT") and (
        not after.peek(-1).opens_line or any(t.word == "AS" for t in cursor.rest()[: after.place])
    )


class Changes:
    """Applies a script's statements in turn. One that cannot be read is noted in the catalog as left out."""

    def __init__(self) -> None:
        self.catalog = Catalog()
        self.types: dict[bytes, Kind] = {}
        self.row_types: dict[bytes, list[list[Token]]] = {}
        self.line = 0
        self.subject = ""

    def apply(self, statement: Statement) -> None:
        """Statements about anything but tables, and the types and schemas that tables need, change nothing."""
        self.line, self.subject = statement.line, ""
        try:
            self._apply(statement)
        except UnreadableError as error:
            if self.subject:
                self.catalog.left_out.append((self.line, self.subject, statement.flaw or str(error)))
                return
        if statement.flaw not in ("", OPEN_BRACKET):  # A stray quote may have hidden a table.
            self.catalog.left_out.append((self.line, "a statement", statement.flaw))

    def _apply(self, statement: Statement) -> None:
        cursor, flaw = Cursor(statement.tokens), statement.flaw
        verb, modifiers = cursor.pop().word, set()
        while cursor.take(*_MODIFIERS):
            modifiers.add(cursor.peek(-1).word)
        if verb in ("CREATE", "ALTER") and cursor.take("TABLE"):
            self.subject = "a table" if verb == "CREATE" else "a change to a table"
            optional = cursor.take("IF NOT EXISTS", "IF EXISTS")
            cursor.take("ONLY")
            if cursor.take("#"):  # SQL Server's temporary tables
                return
            name = cursor.path()
            self.subject = f"the change to {written(name)}" if verb == "ALTER" else written(name)
            if flaw or "VIRTUAL" in modifiers:
                raise UnreadableError(flaw or "it is a virtual table")
            if verb == "CREATE":
                self._create(name, cursor, optional, bool({"REPLACE", "ALTER"} & modifiers))
            elif table := self.catalog.find(name):
                self._alter(table, cursor)
        elif verb == "CREATE":
            self._create_other(cursor)
        elif verb in ("DROP", "RENAME") and cursor.take("TABLE IF EXISTS", "TABLE"):
            for item in map(Cursor, items(cursor.rest())):
                if (table := self.catalog.find(item.path())) and verb == "DROP":
                    table.dropped = True
                elif table and item.take("TO"):
                    self._rename(table, item.path())
        elif verb == "SP_RENAME":
            self._sp_rename([token.text for token in cursor.rest() if token.kind == "text"])
        elif verb == "USE":
            self._use(cursor, statement.has_schemas)
        elif verb == "SET" and cursor.take("SEARCH_PATH TO", "SEARCH_PATH =", "SCHEMA"):
            names = (item[0] for item in items(cursor.rest()) if item[0].word != "DEFAULT")
            schemas = tuple(name for name in names if name.text not in ("", "$user", "pg_catalog"))
            self.catalog.scope = replace(self.catalog.scope, schemas=schemas)

    def _use(self, cursor: Cursor, has_schemas: bool) -> None:
        if cursor.take("SCHEMA"):
            self.catalog.scope = replace(self.catalog.scope, schemas=cursor.path()[-1:])
        elif not cursor.take("ROLE", "WAREHOUSE", "INDEX"):
            has_schemas |= cursor.take("DATABASE")
            self.catalog.use(cursor.name(), has_schemas)

    def _create_other(self, cursor: Cursor) -> None:
        if cursor.take("TYPE", "DOMAIN"):
            name = cursor.path()[-1]
            cursor.take("AS", "FROM")
            self.types[name.key] = kind_of(cursor.rest(), self.types)
            self.row_types[name.key] = cursor.group()
        elif cursor.seek("VIEW") and (table := self.catalog.find(cursor.path())):
            table.dropped = False  # phpMyAdmin gives a view's columns as a table, and drops that to create the view.

    def _create(self, name: Name, cursor: Cursor, optional: bool, replaces: bool) -> None:
        table = self.catalog.draft(self.line, name)
        if (twin := self.catalog.twin(table)) and not (twin.dropped or replaces):
            if optional:
                return
            raise UnreadableError(f"it was created already on line {twin.line}")
        parents, listed = [], []
        if cursor.take("ON CLUSTER"):
            cursor.pop()
        if cursor.take("PARTITION OF"):
            parents.append(self._source(cursor.path()))
            table.keys += map(replace, parents[0].keys)
        elif cursor.take("OF"):
            self._define(table, self.row_types.get(cursor.path()[-1].key, []))
        elif cursor.take("LIKE", "CLONE"):
            self._copy(table, self._source(cursor.path()), primary=True)
        if not (cursor.peek().inner and cursor.peek().inner[0].word == "SELECT"):
            listed = cursor.group()
        if cursor.peek().mark in (",", ")"):
            raise UnreadableError("a bracket is closed too early")
        if cursor.take("INHERITS"):
            parents += self._parents(cursor.group())
        for parent in parents:
            self._copy(table, parent, primary=False)
        self._define(table, listed)
        if (after := Cursor(cursor.rest())).seek("PARTITIONED BY"):  # Hive defines these columns nowhere else.
            self._define(table, [item for item in after.group() if item[1:] and item[1].is_name], optional=True)
        # MySQL adds a query's columns to those that are listed. Elsewhere a list without types renames them.
        adds = any(item[1:] for item in listed) and _has_query(cursor)
        if adds or (cursor and not (table.columns or listed)):
            self._select(table, cursor)
        for parent in parents:
            parent.heirs.append(table)
        self.catalog.add(table)

    def _select(self, table: Draft, cursor: Cursor) -> None:
        try:
            for name, kind in selected_columns(cursor, self._source):
                table.columns.setdefault(name.key, (name, kind))
        except UnreadableError as error:
            if not table.columns:
                raise
            self.catalog.left_out.append((self.line, f"what {self.subject} selects", str(error)))

    def _parents(self, listed: list[list[Token]]) -> list[Draft]:
        """A table keeps its own columns even if its parent is not in the file."""
        parents = []
        for name in (Cursor(item).path() for item in listed):
            try:
                parents.append(self._source(name))
            except UnreadableError as error:
                self.catalog.left_out.append((self.line, f"what {self.subject} inherits", str(error)))
        return parents

    def _source(self, name: Name) -> Draft:
        if (table := self.catalog.find(name)) is None:
            raise UnreadableError(f"it takes its columns from {written(name)}, which is not among the tables before it")
        return table

    def _copy(self, table: Draft, source: Draft, primary: bool) -> None:
        table.columns |= source.columns
        table.keys += (replace(key) for key in source.keys if primary and not key.target)

    def _define(self, table: Draft, listed: Sequence[Sequence[Token]], optional: bool = False) -> None:
        """Add columns and keys. A column that the table inherits, or that is `optional`, may be there already."""
        names = {*table.columns, *(item[0].key for item in listed)}
        inherited = set(table.columns)
        for item in listed:
            check_commas(item)
            name, cursor = item[0], Cursor(item[1:])
            if name.word == "LIKE" and (self.catalog.find(cursor.path()) or kind_of(item[1:], self.types) == "other"):
                words = " ".join(token.word for token in cursor.rest())
                self._copy(table, self._source(Cursor(item[1:]).path()), "ING ALL" in words or "ING INDEXES" in words)
            elif not is_column(item, names):
                table.keys += keys_of(item, None, self.catalog.scope)
            elif name.key in table.columns and name.key not in inherited and not optional:
                cause = "another column has its name, in this or another case"
                self.catalog.left_out.append((self.line, written((*table.path, name)), cause))
            else:
                for member in table.family():
                    member.columns.setdefault(name.key, (name, kind_of(item[1:], self.types)))
                table.keys += keys_of(item[1:], name, self.catalog.scope)

    def _alter(self, table: Draft, cursor: Cursor) -> None:
        cursor.take("*", "WITH CHECK", "WITH NOCHECK")
        verb = ""
        for action in map(Cursor, items(cursor.rest())):
            if action.peek().word in _VERBS:
                verb = action.pop().word
            elif verb not in ("ADD", "DROP") or _is_option(action):  # SQL Server says these once for a whole list.
                continue
            if verb == "RENAME":
                self._rename_part(table, action)
            elif verb == "SET" and action.take("SCHEMA"):
                self.catalog.move(table, action.name(), table.name)
            elif verb == "DROP":
                self._drop_part(table, action)
            elif verb == "ADD" and not action.take("PARTITION", "IF NOT EXISTS PARTITION", "ROW ACCESS"):
                action.take("COLUMN", "COLUMNS")
                optional = action.take("IF NOT EXISTS")
                self._define(table, action.group() or items(action.rest()), optional)
            elif verb in ("ALTER", "CHANGE", "MODIFY"):
                action.take("COLUMN")
                action.take("IF EXISTS")
                for item in action.group() or items(action.rest()):
                    self._redefine(table, verb, Cursor(item))

    def _redefine(self, table: Draft, verb: str, cursor: Cursor) -> None:
        if (name := cursor.pop()).key not in table.columns:
            return
        if verb == "CHANGE":
            self._rename_column(table, name, name := cursor.name())
        if verb == "ALTER" and not cursor.take("TYPE", "SET DATA TYPE") and cursor.peek().word in _VERBS:
            return
        if (kind := kind_of(cursor.rest(), self.types)) != "other":
            for member in table.family():
                if name.key in member.columns:
                    member.columns[name.key] = member.columns[name.key][0], kind
        table.keys += keys_of(cursor.rest(), name, self.catalog.scope)

    def _drop_part(self, table: Draft, cursor: Cursor) -> None:
        if cursor.take("PRIMARY KEY"):
            table.keys = [key for key in table.keys if key.target]
        elif cursor.take("CONSTRAINT", "FOREIGN KEY"):
            cursor.take("IF EXISTS")
            name = cursor.name()
            table.keys = [key for key in table.keys if not (key.name and key.name.key == name.key)]
        elif cursor.take("COLUMN") or not (cursor.peek().word in ("INDEX", "KEY", "PARTITION") and cursor.peek(1).text):
            cursor.take("IF EXISTS")
            for name in [item[0] for item in cursor.group()] or [cursor.name()]:
                for member in table.family():
                    member.columns.pop(name.key, None)
                    member.keys = [key for key in member.keys if all(column.key != name.key for column in key.columns)]

    def _rename_part(self, table: Draft, cursor: Cursor) -> None:
        if cursor.take("TO", "AS") or not cursor.peek(1).text:
            self._rename(table, cursor.path())
        elif cursor.take("COLUMN") or cursor.peek(1).word == "TO":
            old = cursor.name()
            cursor.take("TO")
            self._rename_column(table, old, cursor.name())

    def _sp_rename(self, texts: list[str]) -> None:
        if len(texts) < 2:
            return
        old = tuple(Token(part.strip("[]"), "word") for part in texts[0].split("."))
        new = Token(texts[1], "name")
        if table := self.catalog.find(old):
            self._rename(table, (new,))
        elif old[1:] and "INDEX" not in map(str.upper, texts[2:]) and (table := self.catalog.find(old[:-1])):
            self._rename_column(table, old[-1], new)

    def _rename(self, table: Draft, name: Name) -> None:
        self.catalog.move(table, self.catalog.draft(self.line, name).schema if name[1:] else table.schema, name[-1])

    def _rename_column(self, table: Draft, old: Token, new: Token) -> None:
        def renamed(name: Token) -> Token:
            return new if name.key == old.key else name

        for member in table.family():
            member.columns = {renamed(name).key: (renamed(name), kind) for name, kind in member.columns.values()}
            for key in member.keys:
                key.columns = list(map(renamed, key.columns))
            for key in self.catalog.keys_to(member):
                key.referred = list(map(renamed, key.referred))
