"""The tables that a script has made so far, and the schema that they come to."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from zoo.sql.schema import Column, ForeignKey, Kind, Schema, Table, quote
from zoo.sql.sources.ddl.tokens import Name, Token, written
from zoo.tables.limits import MAX_COLUMNS
from zoo.text.words import readable

_USUAL_SCHEMAS = (b"public", b"dbo", b"main")


@dataclass(frozen=True)
class Scope:
    """What a name without qualifiers means, after USE and SET search_path."""

    database: Token | None = None
    schemas: tuple[Token, ...] = ()


@dataclass(eq=False)
class Key:
    """A primary key or, with a `target`, a foreign one. That is looked up at the end, since it may come later."""

    name: Token | None
    columns: list[Token]
    target: Name = ()
    referred: list[Token] = field(default_factory=list)
    scope: Scope = Scope()


@dataclass(eq=False)
class Draft:
    """A table as it stands so far. Its `heirs` inherit from it or are its partitions.

    `in_full` says that CREATE TABLE named its database, as MySQL's `shop.users` does.
    """

    line: int
    database: Token | None
    schema: Token | None
    name: Token
    in_full: bool = False
    columns: dict[bytes, tuple[Token, Kind]] = field(default_factory=dict)
    keys: list[Key] = field(default_factory=list)
    heirs: list["Draft"] = field(default_factory=list, repr=False)
    dropped: bool = False

    @property
    def path(self) -> Name:
        """Its name as CREATE TABLE would write it."""
        return (self.schema, self.name) if self.schema else (self.name,)

    @property
    def primary(self) -> list[Token]:
        """The columns of its primary key."""
        return next((key.columns for key in reversed(self.keys) if not key.target), [])

    def family(self) -> Iterator["Draft"]:
        """The table and all that follow its columns."""
        waiting = [self]
        while waiting:
            yield (table := waiting.pop())
            waiting += table.heirs


def _key(name: Token | None) -> bytes:
    return name.key if name else b""


def _schema_key(name: Token | None) -> bytes:
    return b"" if _key(name) in _USUAL_SCHEMAS else _key(name)


class Catalog:
    """Tables by name, and what is left out as (line, name, cause)."""

    def __init__(self) -> None:
        self.scope = Scope()
        self.tables: list[Draft] = []
        self.left_out: list[tuple[int, str, str]] = []
        self._named: dict[bytes, list[Draft]] = defaultdict(list)
        self._placed: dict[tuple[bytes, bytes, bytes], list[Draft]] = defaultdict(list)
        self._databases: set[bytes] = set()

    def use(self, database: Token, has_schemas: bool) -> None:
        """Go on in another database. Unless it `has_schemas`, its name may stand right before a table's."""
        self.scope = Scope(database)
        if not has_schemas:
            self._databases.add(database.key)

    def draft(self, line: int, name: Name) -> Draft:
        """A table where this name would put it."""
        database, schema = self._home(name, self.scope)
        in_full = len(name) == 2 and not schema
        return Draft(line, database, schema or next(iter(self.scope.schemas), None), name[-1], in_full)

    def twin(self, table: Draft) -> Draft | None:
        """The table that has this one's name already. PostgreSQL tells `"Users"` from `users`."""
        for other in self._at(table.database, table.schema, table.name):
            if other.dropped or other.name.text == table.name.text or _spelling(other.name) == _spelling(table.name):
                return other
        return None

    def add(self, table: Draft) -> None:
        """A new table takes the place of its twin."""
        if twin := self.twin(table):
            for listing in self._listings(twin):
                listing.remove(twin)
        for listing in self._listings(table):
            listing.append(table)

    def move(self, table: Draft, schema: Token | None, name: Token) -> None:
        """Rename a table. The keys that refer to it follow."""
        referring = list(self.keys_to(table))
        for listing in self._listings(table):
            listing.remove(table)
        table.schema, table.name = schema, name
        self.add(table)
        for key in referring:
            key.target = table.path

    def keys_to(self, table: Draft) -> Iterator[Key]:
        """The foreign keys that refer to a table."""
        for other in self.tables:
            named = (key for key in other.keys if key.target and key.target[-1].key == table.name.key)
            yield from (key for key in named if self.find(key.target, key.scope, other) is table)

    def find(self, name: Name, scope: Scope | None = None, beside: Draft | None = None) -> Draft | None:
        """A bare name is looked for on the search path, in the usual schema, `beside` a table, and then in any."""
        scope = scope or self.scope
        database, schema = self._home(name, scope)
        schemas = [schema] if len(name) > 1 else [*scope.schemas, None, beside.schema if beside else None]
        found = next((tables for schema in schemas if (tables := self._at(database, schema, name[-1]))), [])
        if not found:
            homes = (b"", _key(database))
            found = [t for t in self._named[name[-1].key] if _key(t.database) in homes]
            found = [t for t in found if len(name) == 1 or _schema_key(t.schema) == _schema_key(schema)]
            return found[0] if len(found) == 1 else None
        return min(found, key=lambda table: _spelling(table.name) != _spelling(name[-1]), default=None)

    def _at(self, database: Token | None, schema: Token | None, name: Token) -> list[Draft]:
        return self._placed[_key(database), _schema_key(schema), name.key]

    def _listings(self, table: Draft) -> tuple[list[Draft], ...]:
        return self.tables, self._named[table.name.key], self._at(table.database, table.schema, table.name)

    def _home(self, name: Name, scope: Scope) -> tuple[Token | None, Token | None]:
        """The database and the schema that a name gives. In MySQL they are one thing."""
        if len(name) > 2:
            return name[-3], name[-2]
        if len(name) == 1:
            return scope.database, None
        if name[0].key in self._databases and not self._is_schema(name[0], name[1]):
            return name[0], None
        return scope.database, name[0]

    def _is_schema(self, qualifier: Token, name: Token) -> bool:
        return qualifier.key in _USUAL_SCHEMAS or any(_key(t.schema) == qualifier.key for t in self._named[name.key])

    def schema(self) -> Schema:
        """The tables that SQLite can hold, with the keys whose both ends are there."""
        named = self._tables()
        ids: dict[Draft, dict[bytes, int]] = {}
        columns: list[Column] = []
        for index, table in enumerate(named):
            ids[table] = {key: len(columns) + place for place, key in enumerate(table.columns)}
            primary = {name.key for name in table.primary}
            for name, kind in table.columns.values():
                columns.append(Column(index, name.text, readable(name.text), kind, name.key in primary))
        keys = filter(None, (self._foreign_key(key, table, ids) for table in named for key in table.keys))
        names = (name for t in named for name in (t.database, *t.path, *(name for name, _ in t.columns.values())))
        bare = frozenset(name.text for name in names if name and name.kind == "word")
        return Schema(tuple(named.values()), tuple(columns), tuple(dict.fromkeys(keys)), bare)

    def _standing(self) -> Iterator[Draft]:
        """A script that drops all its tables is only tidying up, or has its migrations' way back."""
        tidied = all(table.dropped for table in self.tables)
        for table in self.tables:
            if table.dropped and not tidied:
                self.left_out.append((table.line, written(table.path), "it is dropped later"))
            elif not 0 < len(table.columns) <= MAX_COLUMNS:
                cause = f"it has more than {MAX_COLUMNS:,} columns" if table.columns else "it has no columns"
                self.left_out.append((table.line, written(table.path), cause))
            elif not table.name.key.startswith(b"sqlite_"):
                yield table

    def _tables(self) -> dict[Draft, Table]:
        """SQLite has one namespace. Of tables with one name, that of the usual schema keeps it, if there is one."""
        tables = list(self._standing())
        several = len({_key(table.database) for table in tables}) > 1
        alike = Counter(table.name.key for table in tables)
        named, taken = {}, set()
        for table in tables:
            database = table.database if several or table.in_full else None
            qualifiers = [part.text for part in (database, table.schema) if part]
            namespace = ".".join(quote(part) if {".", '"'} & set(part) else part for part in qualifiers)
            name = table.name
            usual = not database and not _schema_key(table.schema)
            if namespace and alike[name.key] > 1 and (name.key in taken or not usual):
                name = Token(f"{namespace}.{name.text}", "name")
            if name.key in taken:
                self.left_out.append((table.line, written(table.path), "another table has its name in another case"))
                continue
            taken.add(name.key)
            label = " ".join([*qualifiers * (name is not table.name), table.name.text])
            named[table] = Table(name.text, readable(label), namespace)
        return named

    def _foreign_key(self, key: Key, table: Draft, ids: dict[Draft, dict[bytes, int]]) -> ForeignKey | None:
        parent = self.find(key.target, key.scope, table) if key.target else None
        if parent is None or parent not in ids:
            return None
        children = [ids[table].get(name.key, -1) for name in key.columns]
        parents = [ids[parent].get(name.key, -1) for name in key.referred or parent.primary]
        whole = 0 < len(children) == len(parents) and -1 not in (*children, *parents)
        return ForeignKey(tuple(zip(children, parents, strict=True))) if whole else None


def _spelling(name: Token) -> str:
    return name.text.lower() if name.kind == "word" else name.text
