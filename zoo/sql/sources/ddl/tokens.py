"""The tokens of a statement in a script, and a cursor over them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal


class UnreadableError(Exception):
    """A statement that makes no sense. The message is the cause."""


@dataclass(slots=True)
class Token:
    """A `word` is bare and a `name` is quoted. A `group` stands for brackets, and has what they hold as `inner`."""

    text: str
    kind: Literal["word", "name", "text", "mark", "group", "end", "broken", "database"]
    start: int = 0
    opens_line: bool = False
    inner: list["Token"] = field(default_factory=list, repr=False)

    @property
    def word(self) -> str:
        """In capitals, if it could be a keyword."""
        return self.text.upper() if self.kind == "word" else ""

    @property
    def mark(self) -> str:
        """Its text, if it is punctuation."""
        return self.text if self.kind == "mark" else ""

    @property
    def is_name(self) -> bool:
        """SQLite also takes a text in single quotes for one."""
        return self.kind in ("word", "name", "text")

    @property
    def key(self) -> bytes:
        """What it shares with the names that SQLite cannot tell from it."""
        return self.text.encode(errors="replace").lower()


Name = tuple[Token, ...]
"""The parts of `database.schema.table`, or the last ones."""

_NOTHING = Token("", "end")


class Cursor:
    """Reads tokens from left to right."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens, self.place = tokens, 0

    def __bool__(self) -> bool:
        return self.place < len(self.tokens)

    def peek(self, ahead: int = 0) -> Token:
        """A token that is yet to be read. Past the end it is of the kind `end`."""
        return self.tokens[self.place + ahead] if self.place + ahead < len(self.tokens) else _NOTHING

    def pop(self) -> Token:
        """Read any token."""
        self.place += 1
        return self.peek(-1)

    def take(self, *phrases: str) -> bool:
        """Read the first of some phrases that comes next, if one does."""
        first = self.peek().word or self.peek().mark
        for words in (phrase.split() for phrase in phrases if first and phrase.startswith(first)):
            if all(word == (self.peek(ahead).word or self.peek(ahead).mark) for ahead, word in enumerate(words)):
                self.place += len(words)
                return True
        return False

    def seek(self, phrase: str) -> bool:
        """Read up to the end of a phrase, or else everything."""
        while self:
            if self.take(phrase):
                return True
            self.place += 1
        return False

    def name(self) -> Token:
        """Read a name of one part."""
        if not self.peek().is_name:
            raise UnreadableError("a name is missing")
        return self.pop()

    def path(self) -> Name:
        """Read a name with those that qualify it."""
        parts = [self.name()]
        while self.take("."):
            parts.append(Token("dbo", "word") if self.peek().mark == "." else self.name())
        return tuple(parts)

    def group(self) -> list[list[Token]]:
        """Read the items in brackets, if brackets come next."""
        return items(self.pop().inner) if self.peek().kind == "group" else []

    def rest(self) -> Sequence[Token]:
        """The tokens that are yet to be read."""
        return self.tokens[self.place :]


def items(tokens: Sequence[Token]) -> list[list[Token]]:
    """What stands between commas, but for those inside a type such as `STRUCT<a INT, b INT>`."""
    found: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        if token.mark == "," and not depth:
            found.append([])
            continue
        if token.mark == "[" or (token.mark == "<" and found[-1] and found[-1][-1].word in ("ARRAY", "MAP", "STRUCT")):
            depth += 1
        elif token.mark in ("]", ">") and depth:
            depth -= 1
        found[-1].append(token)
    return [item for item in found if item]


def written(name: Name) -> str:
    """A name for a message."""
    return ".".join(part.text for part in name)
