"""Which cells mean the same as a typed text, and which only resemble it.

A cell means the same if it differs in spelling or number, or is the same truth value, sex, weather (sunny, sun) or
place (French, France).
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import accumulate

from rapidfuzz import fuzz, process

SUGGESTIONS = 5
RESEMBLANCE = 70
"""The least share of two texts' letters, in percent, that must be in common for one to be suggested for the other."""
FLAGS = {"1": 1, "t": 1, "true": 1, "y": 1, "yes": 1, "0": 0, "f": 0, "false": 0, "n": 0, "no": 0}

# Places whose adjective only adds an n, and then the other adjectives with their places.
_ADDING_N = """Africa Albania Algeria America Andorra Angola Antigua Armenia Asia Australia Austria Bolivia Bosnia
Bulgaria California Cambodia Colombia Costa_Rica Croatia Cuba Eritrea Estonia Ethiopia Eurasia Gambia Georgia
Guatemala Guinea India Indonesia Jamaica Kenya Korea Latin_America Latvia Liberia Libya Lithuania Macedonia Malaysia
Mauritania Moldova Mongolia Namibia Nicaragua Nigeria North_America North_Korea Oceania Romania Russia Rwanda Samoa
Scandinavia Serbia Slovakia Slovenia Somalia South_Africa South_America South_Korea Sri_Lanka Syria Tanzania Tonga
Tunisia Uganda Venezuela Zambia"""
_OTHER_DEMONYMS = """Afghan:Afghanistan American:United_States,United_States_of_America,USA,US Argentine:Argentina
Argentinian:Argentina Azerbaijani:Azerbaijan Bangladeshi:Bangladesh Belarusian:Belarus Belgian:Belgium
Brazilian:Brazil British:Britain,Great_Britain,United_Kingdom,UK Cameroonian:Cameroon Canadian:Canada Chilean:Chile
Chinese:China Cypriot:Cyprus Czech:Czechia,Czech_Republic Danish:Denmark Dutch:Netherlands,The_Netherlands
Ecuadorian:Ecuador Egyptian:Egypt Emirati:United_Arab_Emirates,UAE English:England European:Europe Fijian:Fiji
Filipino:Philippines Finnish:Finland French:France German:Germany Ghanaian:Ghana Greek:Greece Haitian:Haiti
Honduran:Honduras Hungarian:Hungary Icelandic:Iceland Iranian:Iran Iraqi:Iraq Irish:Ireland Israeli:Israel
Italian:Italy Japanese:Japan Jordanian:Jordan Kazakh:Kazakhstan Kuwaiti:Kuwait Lebanese:Lebanon Malian:Mali
Maltese:Malta Mexican:Mexico Moroccan:Morocco Nepalese:Nepal Nigerien:Niger Norwegian:Norway Omani:Oman
Pakistani:Pakistan Panamanian:Panama Paraguayan:Paraguay Peruvian:Peru Polish:Poland Portuguese:Portugal
Puerto_Rican:Puerto_Rico Qatari:Qatar Saudi:Saudi_Arabia Scottish:Scotland Senegalese:Senegal Singaporean:Singapore
Slovak:Slovakia Somali:Somalia Spanish:Spain Sudanese:Sudan Swedish:Sweden Swiss:Switzerland Taiwanese:Taiwan
Texan:Texas Thai:Thailand Turkish:Turkey,Turkiye Ukrainian:Ukraine Uruguayan:Uruguay Uzbek:Uzbekistan
Vietnamese:Vietnam Welsh:Wales Yemeni:Yemen Zimbabwean:Zimbabwe"""
# No rule tells these from party, which is not made of part.
_WEATHER = {"cloudy", "drizzly", "foggy", "frosty", "hazy", "misty", "rainy", "snowy", "stormy", "sunny", "windy"}
_SEXES = (
    {"f", "female", "females", "woman", "women"},
    {"m", "male", "males", "man", "men"},
)
_SEX_CODES = set("fmxuon")
_IRREGULAR = {"person": "people", "child": "children", "man": "men", "woman": "women", "mouse": "mice", "foot": "feet"}
_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "\u0131": "i", "æ": "ae", "œ": "oe", "\u2019": "'", "\u2013": "-"}
)
# In other scripts such a mark makes another letter.
_ACCENTS = re.compile("(?<=[a-z\u03b1-\u03c9])[\u0300-\u036f]+")
_LETTER = r"[^\W\d_]"
# Only marks that part words. Any other is part of the value, as in O-, C++, .NET and 1-2.
_SPACING = re.compile(
    rf"""(?<={_LETTER})(-|\ -\ |[.,']|\ ?\()(?=\w) | (?<={_LETTER})[.,)](?=\s|$) | (?<=\d)-(?={_LETTER})
    | [\s_"\u201c\u201d] | (?<=\w\w)[?!]$""",
    re.VERBOSE,
)

Words = tuple[str, ...]


@cache
def _places_by_adjective() -> dict[str, list[str]]:
    """In lower case, as `british` for `britain` and `uk`."""
    places: dict[str, list[str]] = {}
    for entry in (*(f"{name}n:{name}" for name in _ADDING_N.split()), *_OTHER_DEMONYMS.split()):
        adjective, names = entry.lower().replace("_", " ").split(":")
        places.setdefault(adjective, []).extend(names.split(","))
    return places


@lru_cache(maxsize=200_000)
def _words(text: str) -> Words:
    text = _ACCENTS.sub("", unicodedata.normalize("NFD", text.casefold())).translate(_LETTERS)
    return tuple(_SPACING.sub(" ", text).split())


def respellings(text: str, cells: Sequence[str]) -> list[str]:
    """The cells that differ from a text at most in letter case and padding."""
    folded = text.strip().casefold()
    return [cell for cell in cells if cell.strip().casefold() == folded]


def closest_cell(text: str, cells: Sequence[str], plurals: bool = True) -> str | None:
    """The cell that means the same as a text, by the strictest rule that finds any. None if that rule finds several."""
    if text in cells:
        return text
    for found in _by_rule(text, cells, plurals):
        if found:
            return found[0] if respellings(found[0], found) == found else None
    return None


def _by_rule(text: str, cells: Sequence[str], plurals: bool) -> Iterator[list[str]]:
    yield respellings(text, cells)
    words = _words(text)
    if not words:
        return
    yield [cell for cell in cells if _spaced_alike(words, _words(cell))]
    yield _same_truth(phrase := " ".join(words), cells)
    yield _same_sex(phrase, cells)
    yield [cell for cell in cells if plurals and _differ_in_number(text, cell)]
    meant = {*_places(phrase), *(_roots(phrase) if phrase in _WEATHER else ())}
    yield [cell for cell in cells if " ".join(_words(cell)) in meant]


def _places(adjective: str) -> list[str]:
    return _places_by_adjective().get(adjective) or _places_by_adjective().get(adjective.removesuffix("s"), [])


def _roots(word: str) -> set[str]:
    """What an adjective in -y or -ed may be made of, as fog for foggy and refund for refunded."""
    if not (match := re.fullmatch(r"([a-z]{2,}[^aeiou])(y|ed)", word)):
        return set()
    start = match[1]
    if re.fullmatch(r"[^aeiou]+[aeiou][^aeiouwxy]", start):  # A short vowel would have doubled the last letter.
        return {f"{start}e"}
    return {start, f"{start}e", start[:-1] if start[-1] == start[-2] else start}


def kindred(text: str) -> set[str]:
    """In lower case, the cells that a text may stand for by its meaning. It is a hint, looser than `closest_cell`."""
    phrase = " ".join(_words(text))
    sexes = (name for sex in _SEXES if phrase in sex and len(phrase) > 1 for name in sex)
    numbers = (phrase.removesuffix("s"), phrase.removesuffix("es"), re.sub("ies$", "y", phrase), f"{phrase}s")
    return {*sexes, *_places(phrase), *_roots(phrase), *(form for form in numbers if len(form) > 2)} - {phrase}


def _spaced_alike(one: Words, other: Words) -> bool:
    """One may lack spaces of the other. Ann Alee is not Anna Lee, and 1 2 is not 12."""
    if (letters := "".join(one)) != "".join(other):
        return False
    gaps, others = (set(accumulate(map(len, words))) for words in (one, other))
    return (gaps <= others or others <= gaps) and not any(letters[at - 1 : at + 1].isdigit() for at in gaps ^ others)


def _same_truth(text: str, cells: Sequence[str]) -> list[str]:
    """F may stand for female, so it is not taken for 0, and a column of only F is no column of truths."""
    text = "no" if text in ("not", "non") else text  # As in "not paid", of a column named paid.
    filled = {cell: folded for cell in cells if (folded := cell.strip().casefold())}
    if text not in FLAGS or not set(filled.values()) <= FLAGS.keys() or set(filled.values()) == {"f"}:
        return []
    return [cell for cell, flag in filled.items() if FLAGS[flag] == FLAGS[text] and (text != "f" or flag == "false")]


def _same_sex(text: str, cells: Sequence[str]) -> list[str]:
    """Beside S and L, M is a size."""
    names = next((sex for sex in _SEXES if text in sex), None)
    if names is None or {cell.strip().casefold() for cell in cells if len(cell.strip()) == 1} - _SEX_CODES:
        return []
    return [cell for cell in cells if cell.strip().casefold() in names]


def _differ_in_number(text: str, cell: str) -> bool:
    """Whether one has a plural for the other's singular. An S in a code, as in HTTPS or iPhone 5s, makes none."""
    one, other = _words(text), _words(cell)
    if len(one) != len(other) or ((longer := max(text, cell, key=len)).isupper() and len(longer) <= 5):
        return False
    abbreviated = any(re.search(r"[A-Z]{2}s\b", side) for side in (text, cell))
    return all(
        a == b or _is_plural(a, b, abbreviated) or _is_plural(b, a, abbreviated)
        for a, b in zip(one, other, strict=True)
    )


def _is_plural(word: str, singular: str, abbreviated: bool) -> bool:
    if not word.startswith(singular[:1]) or not singular.isalpha():
        return False
    if abbreviated and word == f"{singular}s":
        return True
    if len(singular) < 3 or not re.search("[aeiouy]", singular):
        return False
    endings = (
        ("es",) if re.search("([sxz]|sh)$", singular) else ("s", "es") if re.search("(ch|o)$", singular) else ("s",)
    )
    changed = re.sub("(?<=[^aeiou])y$", "ies", singular), re.sub("fe?$", "ves", singular), _IRREGULAR.get(singular)
    return word in (*(singular + ending for ending in endings), *changed)


def resembling(text: str, cells: Sequence[str]) -> list[str]:
    """The few cells that are spelt most like a text, or have its words and more, the likeliest first."""
    typed = set(re.findall(r"\w+", spelled := " ".join(_words(text))))
    spellings = [" ".join(_words(cell)) for cell in cells]
    scored = process.extract(spelled, spellings, scorer=fuzz.ratio, limit=None)

    def shares_words(other: str) -> bool:
        words = set(re.findall(r"\w+", other))
        return bool(typed and words) and (typed <= words or words <= typed)

    return [cells[at] for other, score, at in scored if score >= RESEMBLANCE or shares_words(other)][:SUGGESTIONS]
