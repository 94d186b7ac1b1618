"""Between text as people write it and the benchmarks' tokens."""

import re
from collections.abc import Iterable
from functools import lru_cache

Tokens = tuple[str, ...]

STOPS = (".", "!", "?")
FILLERS = frozenset("a an and as at be but by can for from in is it of on or the to with".split())  # noqa: SIM905

_TOKEN = re.compile(
    r"""(?:non-)?(?:[^\W\d_]{1,2}\.){2,}(?:-\w+)?(?!\w) | \b(?:Inc|Co|Corp|Ltd|St|Jr|Mr|Dr|vs)\. | -[lr][rs]b-
    | `` | '' | 's\b | n't\b | (?<!\w)'\d\d\b | \w+(?=n't\b)
    | (?:(?<!\S)-(?=\d))? [£€]? \w+ (?: (?: [-/.] | (?<=\d)[,:](?=\d) | '(?!s\b) ) \w+ )* \+?
    | \S""",
    re.VERBOSE,
)
_SIGNS = {"``": '"', "''": '"', "-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]"}
_OPENING = {"(", "[", "$", "#", "``", "-lrb-", "-lsb-"}
_CLOSING = {*STOPS, *",;:%)]'", "'s", "n't", "''", "-rrb-", "-rsb-"}


@lru_cache(maxsize=20_000)
def tokenize(text: str) -> Tokens:
    """The tokens of any text. Text that is in tokens already stays as it is."""
    return tuple(_TOKEN.findall(text.replace("\u2019s", "'s")))


def is_word(token: str) -> bool:
    """Whether a token says something: it is no filler and no punctuation."""
    return token.lower() not in FILLERS and any(map(str.isalnum, token)) and token != "'s"


def join_pieces(pieces: Iterable[str]) -> str:
    """Ordinary punctuation and capitals, from tokens and from phrases that are to stay as they are."""
    text, before = "", "."
    for piece in pieces:
        shown = _SIGNS.get(piece, piece)
        if before in STOPS and shown.partition(" ")[0].islower():  # Leaves "eBay" alone.
            shown = shown[0].upper() + shown[1:]
        if not (piece == "." and text.endswith(".")):
            text += f" {shown}" if text and piece not in _CLOSING and before not in _OPENING else shown
        before = piece
    return text
