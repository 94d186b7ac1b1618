"""The wordings that ask for what a model's language cannot express. Such a list is never whole."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from zoo.models.confidence.wording import subject_of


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
EXTREME = r"(most|least|fewest|best|worst|(?!(inter|fo?r|cont|requ|gu|harv|inv|prot|[nrtw]|\w*thw)est)\w+est)"
ORDINAL = r"(second|third|fourth|fifth|2nd|3rd|\dth)"

BEYOND_ALL = (
    Beyond(
        "that statistic",
        r"\b(?P<word>median|percentiles?|quartiles?|deviation|stdev|variance\ of|correlat\w+|regression|outliers?)\b",
    ),
    Beyond("reasons or forecasts", r"(^|[.?!,]\ )(why|explain|how\ come|should)\b | \b(?P<word>predict|recommend)\b"),
    Beyond("that request", rf"{REQUEST}(?P<word>plot|draw|chart|graph|visuali[sz]e|summari[sz]e|translate|write)\b"),
)

BEYOND_SQL = (
    *BEYOND_ALL,
    Beyond(
        "changes to the data",
        rf"""{REQUEST}((?P<word>delete|insert|update|truncate|erase|rename|set|mark)|add\ (a|an|new)
        | (change|raise|increase|reduce)\ .*\ (to|by) | (create|drop)\ (\w+\ ){{0,3}}table)\b""",
    ),
    Beyond(
        "a ratio of two results",
        r"""(?<!\d\ )\b(?P<word>percent(age)?|proportion|fraction|share|ratio)\ (of|change|increase|decrease|between)\b
        | \bas\ a\ (percent(age)?|share|fraction)\b | \b(growth\ rate|(year|month)[-\ ]o(ver|n)[-\ ](year|month))\b""",
    ),
    Beyond(
        "a figure over neighbouring rows",
        r"""\b(?P<word>cumulative|(running|moving|rolling)(?=\ (total|sum|count|average))
        |consecutive|rank(?=\ number))\b
        | \b(from|than|to|with)\ the\ (previous|prior|preceding)\b | \bwithin\ (each|every|their|its)\b
        | \b(their|its)\ own\b""",
    ),
    Beyond(
        "a part of a date",
        r"""\b((per|by|each|every|which|what)\ |day\ of\ the\ )(?P<word>month|week|quarter|weekday|hour)\b
        | \b(week(end|day)s?|(days|weeks|months|years)\ (\w+\ )?(between|since|until))\b""",
    ),
    Beyond(
        "a time from now",
        r"""\b(today|yesterday|tomorrow | (day|week|month|year)s?\ ago | (this|next)\ year
        | (this|next|past|(?<!the\ )last)\ (\d+\ )?(day|week|month|quarter)s? | (?<!the\ )last\ year)\b""",
    ),
    Beyond("a place other than the first", rf"\b{ORDINAL}[-\ ]{EXTREME}\b | \b(?P<word>skip(ping)?|random(ly)?)\b"),
    Beyond(
        "a change to the values shown",
        r"""\b(?P<word>(upper|lower)[-\ ]?case|capital\ letters|initials|concatenat\w+|separated|otherwise|rounded
        |decimal\ places?|nearest\ (whole|ten|hundred|thousand)|characters
        |(longest|shortest)(?=\ (\w+\ )?(name|title)s?\b)
        |^(label|classify|categori[sz]e|flag|round|convert|format|pivot))\b""",
    ),
)

BEYOND_PROGRAMS = (
    *BEYOND_ALL,
    Beyond(
        "an answer other than a number, yes or no",
        rf"""{REQUEST}(who|whose|where|list|name|describe|rank|sort|tell\ me\ about | how\ (was|were|is|are|did|does|do)
        | (in\ )?which | (in\ )?what\ (year|month|quarter|season|kinds?|sorts?|types?|currency|caused|happened|drove)
        | when\ (did|was|were|will|is) | what('s|\ is|\ was)\ the\ (name|reason|trend))\b""",
    ),
)
