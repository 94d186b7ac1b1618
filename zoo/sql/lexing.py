"""Work on SQL's text that needs no parser: limiting how deep it nests, and putting it on one line."""

import re

from zoo.errors import QueryError
from zoo.sql.schema import Schema

MAX_DEPTH = 100

_BRACKET = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`|--[^\n]*|/\*.*?(?:\*/|\Z)|([()])""", re.DOTALL)
# What any reader of lines may split at, and the tab, which ends the query in a line of Spider's format.
_BREAKS = "\t\n\v\f\r\x1c\x1d\x1e\x85\u2028\u2029"
_BREAK = re.compile(f"([{_BREAKS}]+)")
_LEXEME = re.compile(
    r"""(?P<alias>\bAS\s*)?(?P<quoted>(?:'[^']*')+|(?:"[^"]*")+|`[^`]*`|\[[^]]*])"""
    r"|(?P<gap>(?:\s|--[^\n]*|/\*.*?(?:\*/|\Z))+)",
    re.DOTALL | re.IGNORECASE,
)
_TEXT = r"'(?:[^']|'')*'"
SPLICED = re.compile(rf"\({_TEXT}(?: \|\| char\([\d, ]+\) \|\| {_TEXT})+\)")
"""What `one_line` makes of a text that has breaks."""


def check_depth(sql: str) -> None:
    """Refuse SQL whose brackets nest past the limit. Those in texts, names and comments do not count."""
    if sql.count("(") > MAX_DEPTH:
        depth = 0
        for match in _BRACKET.finditer(sql):
            if (depth := max(depth + (match[1] == "(") - (match[1] == ")"), 0)) > MAX_DEPTH:
                raise QueryError(f"The SQL is nested more than {MAX_DEPTH} deep, which is the limit. Flatten it.")


def one_line(sql: str, schema: Schema) -> str:
    """A query of one line stays as it is. Another loses its comments, and a break in a text becomes `char(10)`."""

    def flattened(found: re.Match[str]) -> str:
        if found["gap"]:
            return " "
        mark = found["quoted"][0]
        inner = found["quoted"][1:-1].replace(mark * 2, mark)
        if found["alias"] or not _BREAK.search(inner) or mark in "`[":
            return found[0]
        if mark == '"' and any(item.name == inner for item in schema.items):  # Otherwise SQLite takes it for a text.
            return found[0]
        return f"({' || '.join(map(_spliced, _BREAK.split(inner)))})"

    return _BREAK.sub(" ", _LEXEME.sub(flattened, sql)).strip() if _BREAK.search(sql) else sql


def _spliced(part: str) -> str:
    if _BREAK.match(part):
        return f"char({', '.join(str(ord(letter)) for letter in part)})"
    return "'" + part.replace("'", "''") + "'"
