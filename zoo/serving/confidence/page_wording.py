"""What a question about a page is about, and which of its words ask for more than a program can express."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from zoo.sql.values import parse_number
from zoo.text.dates import MONTHS
from zoo.text.words import STOP_WORDS, split_words, stem, word_key

UNKNOWN_TOO_MANY = 4

_PLAIN_TALK = """
    above across add after again against ahead along alphabetical alphabetically already among amongst amount another
    anyone anything apart appear arrange ascend ascending associated available average back because before begin being
    belong below best between bigger biggest both bottom but calculate call cheap cheaper cheapest combined come common
    compare compute contain correspond could count currently data database dearest decrease descend descending detail
    difference different display distinct don down during earlier earliest either else end entry equal ever every
    everyone everything exactly exceed except exclude exist expensive few fewer fewest field filter find first follow
    frequent frequently get go good got great greater greatest group he heaviest hello her here hi high higher highest
    him his if include increase info information instead into involve just keep kind know large larger largest last
    later latest least less let letter lexicographical lightest like list long longer longest look low lower lowest made
    make max maximum mean meant might min minimum more most my name need neither never new newest next no none nor now
    number occur often oh ok okay old older oldest once ones order other our out over overall own per please previous
    provide rank rather re recent record related remove report respective respectively result return reverse right row
    same say see select she short shorter shortest small smaller smallest so some sorry sort specific start still
    substring such sum sure t table take tallest thank then thing time too top total under unique up us use value very
    want well while whom why will within without word worst would yes young younger youngest your
"""
PLAIN_TALK = frozenset(map(stem, (*STOP_WORDS, *MONTHS, *_PLAIN_TALK.split())))
"""The words of asking, counting and ordering, which fit any data."""


def subject_of(question: str, talk: frozenset[str] = PLAIN_TALK) -> set[str]:
    """The keys of the words that say what a question is about. Numbers are none of them."""
    words = (word.text for word in split_words(question) if word.text[-1].isalnum())
    return {word_key(word) for word in words if stem(word) not in talk and parse_number(word) is None}


def is_unrelated(subject: set[str], known: set[str]) -> bool:
    """Whether the data has none of a subject's words, or just one among several."""
    return bool(subject) and len(subject & known) <= (len(subject) >= UNKNOWN_TOO_MANY)


def share(part: Iterable[object], whole: set[str]) -> float:
    """Of the words of a subject, from 0 to 1."""
    return len(list(part)) / len(whole) if whole else 0.0


@dataclass(frozen=True)
class Beyond:
    """What is asked for, and a verbose pattern for it. The group `word` has words that may be a name in the data."""

    what: str
    pattern: str


def objection_to(question: str, limits: Iterable[Beyond], names: set[str]) -> str | None:
    """Why the model cannot express a question, if its wording shows that. A column named `median` is no median."""
    text = " ".join(question.lower().replace("\u2019", "'").split())
    for limit in limits:
        for match in re.finditer(limit.pattern, text, re.VERBOSE):
            if not subject_of(match.groupdict().get("word") or "", frozenset()) & names:
                return f'The model cannot express {limit.what} ("{match[0].strip(" .?!,")}").'
    return None


REQUEST = r"^(please\ |(can|could)\ you\ (please\ )?)?"

BEYOND_PROGRAMS = (
    Beyond(
        "that statistic",
        r"\b(?P<word>median|percentiles?|quartiles?|deviation|stdev|variance\ of|correlat\w+|regression|outliers?)\b",
    ),
    Beyond("reasons or forecasts", r"(^|[.?!,]\ )(why|explain|how\ come|should)\b | \b(?P<word>predict|recommend)\b"),
    Beyond("that request", rf"{REQUEST}(?P<word>plot|draw|chart|graph|visuali[sz]e|summari[sz]e|translate|write)\b"),
    Beyond(
        "an answer other than a number, yes or no",
        rf"""{REQUEST}(who|whose|where|list|name|describe|rank|sort|tell\ me\ about | how\ (was|were|is|are|did|does|do)
        | (in\ )?which | (in\ )?what\ (year|month|quarter|season|kinds?|sorts?|types?|currency|caused|happened|drove)
        | when\ (did|was|were|will|is) | what('s|\ is|\ was)\ the\ (name|reason|trend))\b""",
    ),
)
