"""The signs that a sentence is garbled, whatever it claims: a stranded word, a repeat, no subject or no end."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from zoo.captions.claims import vocabulary as words
from zoo.captions.claims.names import Names, lowered
from zoo.captions.claims.reading import Item
from zoo.captions.prose import STOPS, is_word
from zoo.captions.timeline import is_day

UNIT_WORDS = 4

_OPEN = frozenset(("the", "a", "an", "of", "in", "from", "to", "by", "for", "with", "at", "its", "between"))
_NEVER_NEXT = frozenset(("of", "from", "and", "was", "is", ",", ")", *STOPS))
_NEVER_FIRST = frozenset((",", ";", ":", ")", "and", "'s", *STOPS))
_ARTICLES = frozenset(("the", "a", "an", "its"))
_VERBS = frozenset(
    ("rose", "fell", "increased", "decreased", "grew", "declined", "led", "had", "was", "came", "ranked")
)


def garbled(items: list[Item], names: Names) -> Iterator[str]:
    """Each reason for which a sentence does not read as English."""
    texts = [item.text for item in items]
    for first, second in pairwise(texts):
        if (first, second) == ("same", "as"):
            yield "it is not clear what is the same"
        stranded = first in _OPEN and (second in _NEVER_NEXT or (first in _ARTICLES and second in _OPEN))
        if (stranded or first == second) and (first, second) not in names.pairs:
            yield f'"{first} {second}" is garbled'
    for item in items:
        following = (other.kind for other in items[item.place :] if other.kind != "word")
        if item.text == "amounted" and next(following, None) != "amount":
            yield '"amounted" has no amount'
        if item.kind == "amount" and texts[max(item.place - 2, 0) : item.place] == ["that", "of"]:
            yield f'"that of {item.text}" is garbled'
        if (
            item.kind == "row"
            and item.lead == "in"
            and not item.vague
            and item.numbers
            and all(is_day(names.sheet.rows[n][0]) for n in item.numbers)
        ):
            yield f'"in {item.text}" is garbled'
    # A unit, and what is counted, may come again after each amount.
    units = {item.place + step for item in items if item.kind == "amount" for step in range(1, UNIT_WORDS + 1)}
    said = Counter(item.text for item in items if item.kind == "word" and item.place not in units)
    title = Counter(lowered(names.sheet.title))
    for word, count in said.items():
        if (
            count > max(title[word], 1)
            and word.isalpha()
            and word not in words.OPTIONAL
            and (word not in words.KNOWN or word in title)
            and is_word(word)
        ):
            yield f'it repeats "{word}"'
    named = [item.kind for item in items[1:2]] in (["row"], ["series"])
    if texts[0] in ("for", "in") and named and not _VERBS.isdisjoint(texts[2:3]):
        yield f'"{" ".join(texts[:3])}" has no subject'
    if texts[0] in _NEVER_FIRST:
        yield f'it starts with "{texts[0]}"'
    if texts[-1] not in STOPS and not texts[-1].endswith("."):
        yield "it is cut off"
