"""How deep SQL may nest. It is checked before any parser sees the text, since parsers recurse."""

import re

from zoo.errors import QueryError

MAX_DEPTH = 100

_BRACKET = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`|--[^\n]*|/\*.*?(?:\*/|\Z)|([()])""", re.DOTALL)


def check_depth(sql: str) -> None:
    """Refuse SQL whose brackets nest past the limit. Those in texts, names and comments do not count."""
    if sql.count("(") > MAX_DEPTH:
        depth = 0
        for match in _BRACKET.finditer(sql):
            if (depth := max(depth + (match[1] == "(") - (match[1] == ")"), 0)) > MAX_DEPTH:
                raise QueryError(f"The SQL is nested more than {MAX_DEPTH} deep, which is the limit. Flatten it.")
