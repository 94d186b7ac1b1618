"""The little English grammar that questions need: number, articles, lists and choices between phrasings."""

import re
from collections.abc import Sequence
from random import Random

_CHOICE = re.compile(r"\[([^\[\]]*)\]")
_QUALIFIED = re.compile(r"(.+?)( (?:of|in|per|for|to|by|at|on|from) .+)")
_PLURALS = {"person": "people", "child": "children", "man": "men", "woman": "women", "staff": "staff members"}
_SINGULARS = {"people": "person", "children": "child", "men": "man", "women": "woman", "staff": "staff member"}
_UNCOUNTED = re.compile(
    r".*(aircraft|data|equipment|info|information|news|series|software|species|weather|[^e]ed)"
    r"|born|built|held|lost|made|paid|sold|won"
)


def phrase(rng: Random, *templates: str, **slots: object) -> str:
    """One of the templates, with each `[this|that]` decided and each `{slot}` filled."""
    text, found = rng.choice(templates), 1
    while found:
        text, found = _CHOICE.subn(lambda choice: rng.choice(choice[1].split("|")), text)
    return text.format(**slots)


def plural(label: str) -> str:
    """The plural, as in "dates of birth". Labels that are plural already, or are no nouns, stay as they are."""
    if label.startswith(("has ", "how ", "if ", "is ")):
        return label
    if qualified := _QUALIFIED.fullmatch(label):
        return plural(qualified[1]) + qualified[2]
    start, space, word = label.rpartition(" ")
    if word in _PLURALS:
        return start + space + _PLURALS[word]
    if word in _SINGULARS or _UNCOUNTED.fullmatch(word) or not word.isalpha() or (len(word) < 3 and word != "id"):
        return label
    if word.endswith(("ss", "us", "x", "sh", "ch")):
        return label + "es"
    if re.search(r"[^aeiou]y$", word):
        return label[:-1] + "ies"
    return label if word.endswith("s") else label + "s"


def singular(label: str) -> str:
    """The singular of a label that may be a plural."""
    if qualified := _QUALIFIED.fullmatch(label):
        return singular(qualified[1]) + qualified[2]
    start, space, word = label.rpartition(" ")
    if word in _SINGULARS:
        return start + space + _SINGULARS[word]
    if len(word) < 4 or word.endswith(("ss", "us", "is")) or _UNCOUNTED.fullmatch(word):
        return label
    if word.endswith("ies") and word not in ("movies", "cookies", "calories"):
        return label[:-3] + "y"
    return label[:-2] if word.endswith(("sses", "xes", "shes", "ches", "puses", "tuses")) else label.removesuffix("s")


def indefinite(label: str) -> str:
    """A label with "a" or "an", unless it is a plural."""
    if plural(label) == label:
        return label
    return ("an " if re.match(r"[aeio]|u(?!ni|s[ae])|hour", label) else "a ") + label


def series(parts: Sequence[str]) -> str:
    """Parts listed with commas, and "and" before the last."""
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
