"""From a paragraph to its sentences."""

import re
from itertools import pairwise

_END = re.compile(r"(.*)([.!?])[\"'\u201d\u2019)\]]*")
_OPENING = "\"'\u201c\u2018(["
_BULLETS = ("•", "◦", "▪")
_ABBREVIATION = re.compile(
    r"(?:[^\W\d]\.)*[^\W\d]|inc|corp|co|ltd|bros|dept|mr|mrs|ms|dr|prof|st|jr|sr|vs|cf|etc|approx|appr|ca|est|avg"
    r"|incl|excl|mio|mrd|bzw"
)
# These are also words or units, which may end a sentence.
_BEFORE_NUMBER = re.compile(
    r"nos?|nr|figs?|pp|vol|art|sec|para|ref|min|max|rs|jan|feb|mar|apr|ju[nl]|aug|sept?|oct|nov|dec"
)
_STARTER = re.compile(r"The|This|That|These|Those|It|Its|In|We|Our|They|Their|There|However,")


def split_sentences(text: str) -> list[str]:
    """The sentences, with single spaces. In doubt two stay together, since a cut parts a number from its subject."""
    sentences: list[list[str]] = [[]]
    for word, following in pairwise([*text.split(), ""]):
        if word not in _BULLETS:
            sentences[-1].append(word)
        if word in _BULLETS or _ends(word, following.lstrip(_OPENING)):
            sentences.append([])
    return [" ".join(words) for words in sentences if words]


def _ends(word: str, following: str) -> bool:
    if not (end := _END.fullmatch(word)) or following[:1].islower():
        return False
    if end[2] != ".":
        return True
    stem = end[1].lstrip(_OPENING).lower().rpartition("-")[2]
    if _ABBREVIATION.fullmatch(stem):
        return bool(_STARTER.fullmatch(following))
    return not (_BEFORE_NUMBER.fullmatch(stem) and following[:1].isdigit())
