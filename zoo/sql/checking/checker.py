"""An incremental checker of SQL text, with the modes of PICARD (Scholak et al., 2021)."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from string import ascii_lowercase, ascii_uppercase
from typing import Literal, NamedTuple

from zoo.sql.checking.scopes import Scope, Scoping
from zoo.sql.checking.syntax import END, Syntax, advance, beginning, fixed_words
from zoo.sql.printing import spelled
from zoo.sql.schema import Schema, quote

Mode = Literal["off", "lex", "parse", "guards"]
"""Each demands what the one before does, and more.

- `off`: nothing.
- `lex`: keywords, signs, literals, aliases and the database's names, in any order.
- `parse`: the grammar. A qualified column is in its table, and no name is bound twice.
- `guards`: FROM binds each qualifier, and exactly one of its tables has each bare column.
"""

_FOLDED = str.maketrans(ascii_uppercase, ascii_lowercase)  # SQLite ignores the case of ASCII letters only.
_ITEM = re.compile(
    r"""[ \t\r\n]*(?:(?P<item>
        '(?:[^']|'')*'? | "(?:[^"]|"")*"?    # a text or a name in quotes, perhaps still open
        | [0-9](?:e[+-]|[\w.])*              # a number, with any letters that spoil it
        | \w+ | <> | .
    )|\Z)""",
    re.VERBOSE | re.DOTALL,
)
_ALIAS = re.compile(r"t[0-9]+")
_LITERALS = {
    "TEXT": re.compile(r"'(?:[^']|'')*'"),
    "INTEGER": re.compile(r"[0-9]+"),
    "REAL_NUMBER": re.compile(r"[0-9]+(?:\.[0-9]+)?(?:e[+-]?[0-9]+)?"),
}


class Parse(NamedTuple):
    """One way to read the whole items so far."""

    syntax: Syntax
    scope: Scope


class Prefix(NamedTuple):
    """What is known of an accepted text. It is immutable, so hypotheses may share and extend it."""

    parses: tuple[Parse, ...]
    """There are several while the next item must tell, say, the column `count` from the function."""
    item: str = ""
    """The last word, literal or sign, which more text may extend: `name` can still become `name_id`."""

    @property
    def in_quotes(self) -> bool:
        """Whether it ends within a text or a quoted name."""
        return self.item.startswith(("'", '"')) and self.item.count(self.item[0]) % 2 == 1


class Checker:
    """Judges texts against one schema. It holds no state, so threads may share it."""

    def __init__(self, schema: Schema, mode: Mode = "guards") -> None:
        self.mode = mode
        self.start = Prefix((Parse(beginning(), Scope()),))
        """The empty text."""
        columns = {
            table.name.translate(_FOLDED): frozenset(
                schema.columns[column].name.translate(_FOLDED) for column in schema.columns_of(number)
            )
            for number, table in enumerate(schema.tables)
        }
        self._scoping = Scoping(columns, guards=mode == "guards")
        self._roles = _roles_of(self._scoping)
        self._words = sorted(self._roles)

    def feed(self, prefix: Prefix, text: str) -> Prefix | None:
        """The prefix with more text, cut anywhere, or None if that is rejected."""
        if self.mode == "off":
            return prefix
        parses, text, item = prefix.parses, prefix.item + text.translate(_FOLDED), ""
        for found in _ITEM.finditer(text):
            if found.end() == len(text):
                item = found["item"] or ""
                break
            if not (parses := self._after(parses, found["item"])):
                return None
        possible = not item or any(self._after(parses, whole) for whole in self._completions(item, parses))
        return Prefix(parses, item) if possible else None

    def is_complete(self, prefix: Prefix) -> bool:
        """Whether the text may end here."""
        parses = self._after(prefix.parses, prefix.item) if prefix.item else prefix.parses
        return self.mode == "off" or any(self._advance(parse, END, "") for parse in parses)

    def accepts(self, sql: str) -> bool:
        """Whether a whole text passes."""
        prefix = self.feed(self.start, sql)
        return prefix is not None and self.is_complete(prefix)

    def _after(self, parses: tuple[Parse, ...], item: str) -> tuple[Parse, ...]:
        """The parses that go on with a whole item, in each role that it can have."""
        roles = [*self._roles.get(item, ()), *((kind, "") for kind, form in _LITERALS.items() if form.fullmatch(item))]
        if _ALIAS.fullmatch(item):
            roles += [("ALIAS", item), ("QUALIFIER", item)]
        following = (self._advance(parse, terminal, name) for parse in parses for terminal, name in roles)
        return tuple(dict.fromkeys(filter(None, following)))

    def _advance(self, parse: Parse, terminal: str, name: str) -> Parse | None:
        if self.mode == "lex":
            return parse
        if (syntax := advance(parse.syntax, terminal)) is None:
            return None
        scope = self._scoping.advance(parse.scope, terminal, name)
        return None if scope is None else Parse(syntax, scope)

    def _completions(self, item: str, parses: tuple[Parse, ...]) -> Iterator[str]:
        """Whole items that begin with an unfinished one. Of the endless literals and aliases, one stands for all."""
        yield item
        if item[0] == "'" or item[0].isdigit():
            yield item + ("'" if item[0] == "'" else "0")
        for place in range(bisect_left(self._words, item), len(self._words)):
            if not self._words[place].startswith(item):
                break
            yield self._words[place]
        if _ALIAS.fullmatch(f"{item}0"):
            bound = {name for parse in parses for name, _ in parse.scope.sources if name and name.startswith(item)}
            yield from bound
            yield next(alias for number in count() if (alias := f"{item}{number}") not in bound)


def _roles_of(scoping: Scoping) -> dict[str, list[tuple[str, str]]]:
    """For each spelling of a keyword, sign, table or column: the terminals that it can be, each with its name."""
    keywords = fixed_words()
    roles = defaultdict(list, {word: [(terminal, "")] for word, terminal in keywords.items()})
    roles["("].append(("OPEN_QUERY", ""))
    roles[")"].append(("CLOSE_QUERY", ""))
    named = [(terminal, table) for table in scoping.columns for terminal in ("TABLE", "RENAMED_TABLE", "QUALIFIER")]
    named += [("COLUMN", column) for column in frozenset[str]().union(*scoping.columns.values())]
    for terminal, name in named:
        # `spelled` also quotes names such as `year`, which a model may write bare and still be understood.
        bare = name if re.fullmatch("[a-z_][a-z0-9_]*", name) and name not in keywords else spelled(name)
        for spelling in {bare, quote(name)}:
            roles[spelling].append((terminal, name))
    return dict(roles)
