"""The words that a report may use for those of a question: synonyms of accounting, and what initials stand for."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from zoo.text.words import STOP_WORDS, stem

_ALIKE = """revenue sales turnover; profit income earnings; expense cost spending spent expenditure; debt borrowings
loans; employees staff headcount workforce; inventory inventories; repurchase buyback; paid payments pay; owe payable;
stock shares; salaries wages pay compensation; begin opening start; end closing;
foreign international overseas abroad"""
_SHORT = {
    "rev": "revenue sales",
    "opex": "operating expenses",
    "capex": "capital expenditures property equipment",
    "cogs": "cost sales revenue",
    "eps": "earnings income per share",
    "ebit": "operating income profit",
    "pretax": "before taxes",
    "earn": "income earnings profit",
    "sell": "sales revenue",
    "sold": "sales revenue",
}
_GROUPS = [group.split() for group in _ALIKE.split(";")]
_MEANT = {stem(word): [w for group in _GROUPS if word in group for w in group] for g in _GROUPS for word in g}
_MEANT |= {stem(word): meant.split() for word, meant in _SHORT.items()}
_INITIALS = re.compile(r"\b(?:[a-z]{1,2} ?& ?[a-z]|[a-z]{3,5})\b")
_LETTERS = re.compile(r"[^\W\d_]+")


def meant_words(question: str, names: Iterable[str]) -> set[str]:
    """Further words that a question may mean. Initials such as R&D are sought at the start of the `names`."""
    question = question.lower()
    words = {word for typed in _LETTERS.findall(question) for word in _MEANT.get(stem(typed), ())}
    short = {re.sub(r"\W", "", typed) for typed in _INITIALS.findall(question)} - STOP_WORDS
    return words | {word for name in names for key, spelled in _initials(name) if key in short for word in spelled}


@lru_cache(maxsize=10_000)
def _initials(name: str) -> tuple[tuple[str, tuple[str, ...]], ...]:
    def found() -> Iterator[tuple[str, tuple[str, ...]]]:
        for part in name.lower().split(":"):
            words = [word for word in _LETTERS.findall(part) if word not in STOP_WORDS and word != "total"]
            for count in range(2, min(len(words), 5) + 1):
                yield "".join(word[0] for word in words[:count]), tuple(words[:count])

    return tuple(found())
