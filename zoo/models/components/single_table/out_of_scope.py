"""Wordings that ask for more than WikiSQL's language can express. An answer to one gets a low confidence."""

from zoo.serving.confidence.wording import BEYOND_SQL, EXTREME, Beyond

_FEW = r"(\d\d?|two|three|four|five|ten)"

BEYOND_PATTERNS = (
    *BEYOND_SQL,
    Beyond(
        "the row with an extreme",
        rf"\b(who|which)\b[\w'\ ]*?\ (?<!at\ )(?P<word>{EXTREME})\b | \b(most|least)\ (common|frequent|popular)\b",
    ),
    Beyond(
        "groups",
        r"""\b(each|(for|in|by)\ every|(grouped|broken\ down)\ by|(?P<word>per)\ \w+)\b
        | ^(average|total|count|sum|number)\ (\w+\ ){1,2}by\ \w+\W*$""",
    ),
    Beyond(
        "an order",
        rf"""\b(sort(ed)?|order(ed)?|rank(ed)?)\ (\w+\ ){{0,3}}by\b
        | \b(in\ (\w+\ )?order|alphabetically|(a|de)scending)\b
        | \b(?P<word>top|bottom)\ {_FEW}\b | \b({_FEW}|to)\ {EXTREME}\b""",
    ),
    Beyond(
        "a negation or a choice",
        r"""(\b(?P<word>not|except|excluding|without|outside|other\ than|or)|n't)\b
        (?!\ (more|less|fewer|higher|lower))""",
    ),
    Beyond(
        "a comparison of two results",
        r"\b(than|above|below)\ (the\ )?average\b | \bhow\ (much|many)\ (more|(?P<word>\w+er)\ (is|was))\b",
    ),
    Beyond("several columns", r"\b(the|both)\ \w+(,\ \w+)*,?\ and\ (the\ )?\w+\ (of|for)\b"),
)
