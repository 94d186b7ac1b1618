"""The wordings that ask for more than one column of one table under simple filters."""

from zoo.models.confidence.queries import BEYOND_SQL
from zoo.models.confidence.wording import Beyond

_EXTREME = r"""(?<!at\ )(?P<word>most|least|fewest|best|worst
    | (high|low|larg|small|bigg|great|long|short|tall|old|young|new|lat|earli|cheap|heavi|light|fast|slow)est)"""

BEYOND_PATTERNS = (
    *BEYOND_SQL,
    Beyond(
        rf"^(who|which\ \w+(\ \w+)?)\ (\w+\ ){{1,2}}{_EXTREME}\b(?!.*\b(with|when|that|and|for|where)\b)",
        "the row with an extreme",
    ),
    Beyond(r"\b(for|in|of|by)\ (each|every)\b | \b(grouped|broken\ down)\ by\b | \b(?P<word>per)\ \w+", "groups"),
    Beyond(
        r"\b(sort(ed)?|order(ed)?|rank(ed)?)\ (\w+\ ){0,3}by\b | \b(?P<word>top|bottom)\ (\d+|three|five|ten)\b",
        "an order",
    ),
    Beyond(
        r"\b(?P<word>not|except|without|other\ than|or)\b(?!\ (more|less|fewer|higher|lower))", "a negation or a choice"
    ),
)
