"""How the official scorer cuts a query into words: by the rules of English, not of SQL."""

import re

from zoo.errors import QueryError

# Stands for a string while the text around it is split. No other quote character is left by then.
_STRING = '"'

# `=`, `+`, `-` and `/` are no punctuation in English, so `a=30` is one word. So is `25,29`, read as one number.
_PUNCTUATION = re.compile(
    r"""
      [][(){}<>*;!?@\#$%&\u00ab\u00bb\u2012-\u2015\u2018\u2019\u201c-\u201e]
    | `+ | -- | \.{2,}
    | [,:](?!\d)
    | \.(?=[\s);]|$)
    """,
    re.VERBOSE,
)


def fill_placeholders(predicted: str) -> str:
    """The official scorer turns each `value` in a prediction into 1, even inside names and strings."""
    return predicted.replace("value", "1")


def tokenize(sql: str) -> list[str]:
    """Lower-cased words, and strings in double quotes with their case kept."""
    pieces = re.split("['\"]", sql)  # Either quote character closes either, and there are no escapes.
    if len(pieces) % 2 == 0:
        raise QueryError("A quote is left open. The official scorer allows no quote character inside a string.")
    strings = iter(pieces[1::2])
    tokens: list[str] = []
    for word in _PUNCTUATION.sub(r" \g<0> ", _STRING.join(pieces[::2])).lower().split():
        held = [next(strings) for _ in range(word.count(_STRING))]
        if word == _STRING:
            tokens.append(f'"{held[0]}"')
        elif word == "=" and tokens and tokens[-1] in ("<", ">", "!"):
            tokens[-1] += word
        else:
            tokens.append(word.replace(_STRING, "'...'"))
    return tokens


def is_string(token: str) -> bool:
    """Whether a token is a whole string. One that is glued to a word, as in `name='x'`, is not."""
    return token.startswith(_STRING)
