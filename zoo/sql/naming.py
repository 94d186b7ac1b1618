"""From the headers and names in a user's files to identifiers and labels."""

from collections.abc import Sequence

from zoo.sql.schema import Column, Kind, Table
from zoo.text.words import readable


def named_columns(table: int, header: Sequence[str], kinds: Sequence[Kind]) -> tuple[Column, ...]:
    """A blank or repeated header gets an identifier of its own, and keeps its label."""
    described = zip(_distinct([_printable(text) for text in header], "column"), header, kinds, strict=True)
    return tuple(Column(table, identifier, _label(text), kind) for identifier, text, kind in described)


def named_table(name: str, earlier: Sequence[Table]) -> Table:
    """A name is changed only where SQLite would refuse it."""
    name = _printable(name)
    name = f"_{name}" if name.lower().startswith("sqlite_") else name
    name = _distinct([*(table.name for table in earlier), name], "table")[-1]
    return Table(name, readable(name))


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text).strip()


def _label(header: str) -> str:
    """A header is in words already, unless it is one identifier or a path of them."""
    parts = header.split(".")
    return readable(" ".join(parts)) if all(map(str.isidentifier, parts)) else " ".join(header.lower().split())


def _distinct(texts: Sequence[str], blank: str) -> list[str]:
    given = {text.lower() for text in texts}
    names: dict[str, str] = {}
    for place, text in enumerate(texts, 1):
        name = first = text or f"{blank} {place}"
        number = 1
        while name.lower() in names or (name != text and name.lower() in given):
            name = f"{first} {(number := number + 1)}"
        names[name.lower()] = name
    return list(names.values())
