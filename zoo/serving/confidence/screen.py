"""How likely it is, by its words alone, that no query or program of a language answers a question.

This is a logistic regression over words and pairs of words. `python -m experiments.screen` learns its weights.
"""

import json
import math
from collections.abc import Container
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Literal

from zoo.sql.values import parse_number
from zoo.text.words import STOP_WORDS, split_words, word_key

Language = Literal["wikisql", "spider", "wide", "programs", "spans"]
LANGUAGES: dict[str, tuple[Language, ...]] = {"sql": ("wikisql", "spider", "wide"), "numeric": ("programs", "spans")}
"""Those of each task, the narrowest first."""
SURELY = 0.85
"""Above this a question is doubtful whatever its answer. Terse wording with synonyms often scores above one half."""
NAME, CELL, NUMBER, STRANGE, START = "<name>", "<cell>", "<number>", "<strange>", "<start>"


def blanked(question: str, names: Container[str], held: Container[str]) -> list[str]:
    """The keys of a question's words, with what is particular to its data blanked.

    So a column named `median` is no median. `names` and `held` are the keys of the data's names and contents.
    """

    def blank(word: str) -> str:
        if word.lower() in STOP_WORDS or word == "%":
            return word.lower()
        if word[0].isdigit() or parse_number(word) is not None:
            return NUMBER
        return NAME if (key := word_key(word)) in names else CELL if key in held else key

    return [blank(word.text) for word in split_words(question) if word.text[-1].isalnum() or word.text == "%"]


def cues(words: list[str], follows: bool, known: Container[str]) -> set[str]:
    """What the regression weighs of blanked words. A question that `follows` another need not name its subject."""
    words = [word if word in known else STRANGE for word in words]
    named, turn = min(words.count(NAME) + words.count(CELL), 3), "later" if follows else "first"
    summary = f"<{turn} turn, {named} named>", f"<{named} named, {min(words.count(STRANGE), 3)} strange>"
    return {*words, *map(" ".join, pairwise([START, *words])), *summary}


def weights_file(task: str) -> Path:
    """Each line has a cue, and then its weight in each of the task's languages."""
    return Path(__file__).with_name(f"screen-{task}.jsonl")


@cache
def _weights(task: str) -> dict[str, list[float]]:
    return {cue: weights for cue, *weights in map(json.loads, weights_file(task).read_bytes().splitlines())}


def unanswerable(words: list[str], follows: bool, language: Language) -> float:
    """From 0 to 1, how much a question seems to be about something else than its data, or to need a wider language.

    What a wider language lacks, a narrower one lacks too.
    """
    task = next(task for task, own in LANGUAGES.items() if language in own)
    weights = _weights(task)
    scores = map(
        math.fsum, zip(*(weights[cue] for cue in cues(words, follows, weights) if cue in weights), strict=True)
    )
    score = max([*scores][LANGUAGES[task].index(language) :], default=0.0)
    return (1 + math.tanh(score / 2)) / 2
