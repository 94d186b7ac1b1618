"""What a chart is about, as words that fit into a sentence: its subject, its measure and its unit."""

import re

from zoo.captions.amounts import PERCENT, POWERS, stated_unit
from zoo.captions.periods import MONTHS, YEAR
from zoo.captions.sheet import Sheet

LONGEST_TITLE = 200
LONGEST_TOPIC = 4
LONGEST_MEASURE = 6

_SCALE = rf"(?:{'|'.join(POWERS)})s?"
_NOUNS = """dollars euros pounds yen yuan rupees francs kroner kronor pesos cents pence usd eur gbp tons tonnes kg
    kilograms grams km kilometers kilometres miles meters metres m cm mm millimeters millimetres feet inches liters
    litres gallons barrels hectares acres years months days hours minutes seconds kwh mwh gwh twh megawatts gigawatts
    celsius fahrenheit °c °f points units mph km/h ms gb"""
UNIT_NOUNS = frozenset(_NOUNS.split())
_UNIT = re.compile(
    rf"""(?:\s*,?\s*\(\s*(?:in\ )?|,?\s+in\ )
    (?:{_SCALE}(?:\ of)?(?P<counted>(?:\ [^\W\d][\w.-]*){{0,4}})
      | (?P<noun>(?:(?!(?:in|by|of|per)\ )[^\W\d][\w.]*\ ){{0,2}}(?:{"|".join(_NOUNS.split())})(?:\ per\ \w+)?)
      | (?P<sign>[$€£%])\ ?(?:k|m|bn)? | percent)
    \s*(?:\)|$)""",
    re.IGNORECASE | re.VERBOSE,
)
CURRENCIES = {"$": "dollars", "€": "euros", "£": "pounds"}
_TIME = rf"(?:(?:{'|'.join(MONTHS)}|Q[1-4]|FY) ?)?(?:{YEAR.pattern})(?:/\d\d(?:\d\d)?)?"
_PERIOD = re.compile(
    rf"(?:\s*[,-])?\s+(?P<lead>(?:in|from|between|for|as of|since) )?(?P<first>{_TIME})"
    rf"(?:\s*(?:-|\u2013|to|and)\s*(?P<last>{_TIME}|\d\d))?(?=\s*(?:,|$| by ))"
)
_ENDS_IN_A_TIME = re.compile(r"\b(this|last|next) (year|quarter|month|week|season|term)$", re.IGNORECASE)
_SENTENCE = re.compile(r"[?!]|^(how|what|why|wh\w+)\b|\b(is|are|was|were|has|have|do|does|will|should)\b", re.I)
_COMMON = re.compile(
    r"""(number|share|total|average|median|mean|most|least|top|leading|best|major|main|net|gross|daily|annual|global
    | price|cost|rate|value|volume|size|level|amount|change|growth|sale|revenue|income|profit|budget|debt|tax|wage|pay
    | export|import|trade|market|retail|online|internet|mobile|public|private|national|household|consumer|customer|car
    | house|home|rent|energy|water|oil|gas|fuel|food|health|life|death|birth|crime|student|employee|user|visitor|visit
    | passenger|ticket|order|call|score|result|return|reason|source|use|cash|rainfall|traffic|countr|cit|compan|player
    | regular|per|youth|urban|forecast|\w{3,}(tion|sion|ment|ing|ity|ly|est|age|ance|ence|ure|ship|ed))(s|y|ies|es)?""",
    re.VERBOSE,
)
_COUNTED = re.compile(r"\w+(ers|ors|ees|ents|ls|ts)(?<!costs)(?<!ports)(?<!profits)(?<!results)(?<!assets)")
_NO_SERIES = re.compile(r"(grand |sub)?total|all|overall|rank(ing)?|pos(ition)?|id|no\.?|#|index", re.IGNORECASE)
_VAGUE = ("", "value", "values", "amount", "count", "number", "total", "data", "y")


def unit_of(sheet: Sheet, column: int) -> str:
    """What follows a column's numbers, such as "million U.S. dollars", less what neither header nor title states."""
    scale = next((cell.unit for cell in sheet.columns[column] if cell.unit), "")
    if scale == PERCENT:
        return scale
    # A title that names one of several columns gives the unit of that one.
    titled = [other for other in sheet.amounts if sheet.header[other].lower() in sheet.title.lower()]
    if titled and column not in titled and not stated_unit(sheet.header[column]):
        scale = ""
    found = _UNIT.search(sheet.header[column]) or (
        _UNIT.search(sheet.title) if column in (titled or [column]) else None
    )
    noun = (found["counted"] or found["noun"] or CURRENCIES.get(found["sign"], "")) if found else ""
    return f"{scale} {noun.strip()}".strip()


def compared_columns(sheet: Sheet) -> list[int]:
    """Its amounts, without totals, ranks and ids unless it has no others."""
    return [column for column in sheet.amounts if not _NO_SERIES.fullmatch(sheet.header[column])] or sheet.amounts


def row_label(sheet: Sheet, row: int) -> str:
    """A label that another row has too comes with the row's other words, and a bare number with its unit or header."""
    label, cells = sheet.rows[row][0], sheet.rows[row]
    if sheet.label_counts[label.text] > 1:
        return ", ".join(cell.text for cell in cells if cell is label or (cell.text and cell.value is None))
    numbered = label.value is not None and not YEAR.fullmatch(label.text)
    if numbered and label.text[-1].isdigit() and _UNIT.search(sheet.header[0]) and (unit := unit_of(sheet, 0)):
        return f"{label.text} {unit}"
    return f"{sheet.header[0]} {label.text}".strip() if numbered else label.text


def series_name(sheet: Sheet, column: int) -> str:
    """Its header without the unit."""
    return _UNIT.sub("", sheet.header[column]).strip() or sheet.header[column]


def measure_of(sheet: Sheet, column: int) -> str:
    """The header as a noun, or nothing if it is vague, long or a name."""
    name = series_name(sheet, column)
    first, *others = name.split() or [""]
    plain = (
        all(word.islower() or word.isupper() for word in others) and first.isalpha() and len(others) < LONGEST_MEASURE
    )
    known = (
        first.islower() or first.isupper() or _COMMON.fullmatch(first.lower()) or first.lower() in sheet.title.split()
    )
    fits = plain and known and name.lower() not in _VAGUE and re.fullmatch(r"[\w -]+", name)
    counted = _COUNTED.fullmatch(name.lower()) and unit_of(sheet, column) in ("", *POWERS)
    return (
        " ".join(["number of"] * bool(counted) + [first if first.isupper() else first.lower(), *others]) if fits else ""
    )


def subject_of(sheet: Sheet, span: str) -> str:
    """The title as the object of "shows", with a `span` such as "from 2010 to 2020" in place of its own years.

    Nothing, if it is a sentence or has a form that cannot be turned.
    """
    title = _UNIT.sub("", sheet.title).strip(" .")
    words = [word for word in title.split()[1:] if word.isalpha()]
    if (
        not title
        or len(title) > LONGEST_TITLE
        or _SENTENCE.search(title)
        or (words[2:] and all(map(str.istitle, words)))
    ):
        return ""
    own, tail = _PERIOD.search(title), ""
    if own:
        title, tail = title[: own.start()], title[own.end() :]
        said = f"from {own['first']} to {own['last']}" if own["last"] else f"{own['lead'] or 'in '}{own['first']}"
        span = span or said
    span = "" if _ENDS_IN_A_TIME.search(title) else span
    *topics, name = re.split(r" ?: | - ", title)
    if topics[1:] or (topics and len(topics[0].split()) > LONGEST_TOPIC) or not name.strip():
        return ""
    if topics and topics[0].lower() == "forecast":
        topics, name = [], f"the forecast for {_with_article(name)}"
    about = " ".join([_with_article(name), *(f"for {topic}" for topic in topics), span]).strip()
    about = re.sub(r"in the U\.S\.?(?= (?:from|in|by|as)\b| ?,|$)", "in the United States", about)
    return re.sub(r" (?=[,)])|(?<=\() ", "", f"{about}{tail}")  # The benchmarks' titles are cut into tokens.


def _with_article(name: str) -> str:
    """A first word that may be a name keeps its capital, and takes no article."""
    first, _, rest = name.strip().partition(" ")
    if first.lower() == "the":
        return f"the {rest}"
    common = first.islower() or (first.istitle() and _COMMON.fullmatch(first.lower()) and not rest[:1].isupper())
    return f"the {first.lower()} {rest}".strip() if common and not rest.startswith("'") else name.strip()
