"""Words as questions, cells and identifiers spell them."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

_WORD = re.compile(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?(?!\w)|\d*\.\d+(?!\w)|[^\W_]+|[^\s\ufeff]")
_CASE_CHANGE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_IRREGULAR = {"people": "person", "children": "child", "men": "man", "women": "woman"}
_SUFFIXES = (("ies", "y"), ("sses", "ss"), ("ss", "ss"), ("us", "us"), ("ing", ""), ("ed", ""), ("es", ""), ("s", ""))

PREFIX = 5
"""Words that agree in this many first letters count as one, as "populous" and "population" do."""
STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about all also an and any are as at be been by can did do does each for from give had has have how i in
        is it its many me much not of on only or s show tell than that the their them there these they this those to
        was we were what when where which who whose with you""",
    )
)
_NUMBER_WORDS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred"""
NUMBERS = dict(zip(_NUMBER_WORDS.split(), (*range(20), *range(20, 101, 10)), strict=True))


@dataclass(frozen=True)
class Word:
    """A word or a punctuation mark, and where it stands in its text."""

    text: str
    start: int
    end: int


def split_words(text: str) -> list[Word]:
    """Cut a text into words and marks. A number such as 1,200.5 is one word."""
    return [Word(match.group(), match.start(), match.end()) for match in _WORD.finditer(text)]


def _folded(word: str) -> str:
    word = "".join(c for c in unicodedata.normalize("NFKD", word.casefold()) if not unicodedata.combining(c))
    return _IRREGULAR.get(word, word)


@lru_cache(maxsize=100_000)
def singular(word: str) -> str:
    """A key that a word shares only with its plural. Stems are too coarse for values: they make Jane of Jan."""
    return re.sub(r"(?<=..)ie$", "y", re.sub(r"(?<=..[^s])s$|(?<=ss|ch|sh|.x)es$", "", _folded(word)))


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """A key that a word shares with its plural and its verb forms, whatever their letter case and accents."""
    word = _folded(word)
    for suffix, ending in _SUFFIXES:
        if word.endswith(suffix) and len(word) - len(suffix) + len(ending) >= 3:
            word = word.removesuffix(suffix) + ending
            break
    return "id" if word == "ids" else word.removesuffix("e") if len(word) > 3 else word


def stems(text: str) -> tuple[str, ...]:
    """The keys of a text's words, without its punctuation."""
    return tuple(stem(word) for word in _WORD.findall(text) if word[-1].isalnum())


def word_key(word: str) -> str:
    """What a word is loosely matched by."""
    return stem(word)[:PREFIX]


def keys_of(text: str) -> set[str]:
    """What a text's words are loosely matched by."""
    return {word[:PREFIX] for word in stems(text)}


def readable(identifier: str) -> str:
    """An identifier as words: both `OrderDate` and `order_date` give "order date"."""
    return " ".join(_CASE_CHANGE.sub(" ", identifier).replace("_", " ").lower().split()) or identifier
