"""How a page writes its numbers: its decimal mark, and whether spaces group digits, as in "1 200 units"."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from zoo.errors import DataError
from zoo.progress import log
from zoo.text.dates import MONTHS
from zoo.text.numbers import read_number, units

_SPACED = re.compile(r"(?<![\w.,])[1-9]\d{0,2}(?: \d{3})+(?!\d|-[a-z])")
_COMMAS = re.compile(r"(?<![\w.,])[1-9]\d{0,2}(,\d{3})+(?!\d)")
_NUMBERED = "|".join(
    [
        *(f"{month[:3]}(?:{month[3:]})?" for month in MONTHS),
        "week|day|month|quarter|year|period|phase|stage|round|step|level|grade|tier|class|type|group|zone|no|nr|number",
        "note|page|table|figure|item|section|chapter|room|floor|gate|route|line|plant|store|site|ward|age|aged|top|fy",
    ]
)
_QUANTIFIERS = (
    "about|around|over|under|least|most|nearly|almost|some|only|just|roughly|total|all|another|average|the|an?"
)
# The first number is then the name of something: "week 12", "at depot 7", "#4".
_NAMING = re.compile(
    rf"(?:\b(?:{_NUMBERED})\.? |\b(?:in|on|at|during) (?!(?:{_QUANTIFIERS}|\w+ly) )[a-z]+ |[#§] ?)$", re.IGNORECASE
)
_MARKED = re.compile(r"(?<![\w.,])\d+(?:[.,]\d+)+")
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")
_SCALE = re.compile(r" ?(per ?cent|prozent|[mb]illi|mio|mrd|bn\b|m\b)", re.IGNORECASE)
_NAMES = {".": "point", ",": "comma"}

Placed = tuple[int, str]
"""A text with the number of its line."""


def groups_with_commas(text: str, decimal: str) -> bool:
    """Whether a page writes 1,200, and so would not write 1 200."""
    return decimal == "." and bool(_COMMAS.search(text))


def grouped_digits(text: str, commas: bool = False) -> str:
    """The groups of one number get narrow spaces between them, by which they are read as one.

    On a page with `commas` between thousands, only a currency or a group such as 050 makes them one.
    """

    def grouped(match: re.Match[str]) -> str:
        first, *rest = match[0].split(" ")
        before, after = text[max(0, match.start() - 40) : match.start()], text[match.end() :][:4]
        if _NAMING.search(before) and rest[0][0] != "0":
            return f"{first} " + "\u202f".join(rest)
        evident = rest[0][0] == "0" or len(rest) > 1 or units(before[-4:]) or units(after) or match[0] == text
        return "\u202f".join([first, *rest]) if evident or not commas else match[0]

    return _SPACED.sub(grouped, text)


def decimal_mark(cells: Sequence[Placed], texts: Sequence[Placed], name: str, usual: str | None = ".") -> str:
    """The mark that the numbers show: cells decide, then amounts in text, then other numbers in text.

    Where none shows one, it is the `usual` mark. Without that, a cell such as 1.234 is refused.
    """
    in_cells: dict[str, Placed] = {}
    for line, cell in cells:
        for number in (cell, *(match[0] for match in _MARKED.finditer(cell) if _is_amount(match))):
            if mark := _shown(number):
                in_cells.setdefault(mark, (line, cell[:40]))
    if len(in_cells) > 1:
        (line, comma), (other, point) = in_cells[","], in_cells["."]
        raise DataError(
            f"{name}, line {line}: {comma!r} has a decimal comma, but {point!r} on line {other} is written for a "
            "decimal point. Write all numbers one way."
        )
    amounts: dict[str, Placed] = {}
    bare: dict[str, Placed] = {}
    thousands = False
    for line, text in (*cells, *texts):
        for match in _MARKED.finditer(text):
            thousands |= bool(_THOUSANDS.fullmatch(match[0]))
            if mark := _shown(match[0]):
                (amounts if _is_amount(match) else bare).setdefault(mark, (line, match[0]))
    # "Notes 3,4" is too little to turn every 1,200 into a fraction.
    shown = in_cells or amounts or ({} if thousands else bare)
    unclear = next(((line, cell) for line, cell in cells if len({read_number(cell, m) for m in _NAMES}) > 1), None)
    if unclear and not (shown or usual):
        raise DataError(
            f"{name}, line {unclear[0]}: {unclear[1]!r} may be {read_number(unclear[1], '.')} or "
            f"{read_number(unclear[1], ',')}. Write no marks between thousands."
        )
    chosen, other_mark = (",", ".") if set(shown or [usual]) == {","} else (".", ",")
    if odd := (bare | amounts).get(other_mark):
        log.warning(
            f"{name}, line {odd[0]}: {odd[1]!r} does not fit the decimal {_NAMES[chosen]} that the page is read with. "
            "If it is an amount, write all numbers one way."
        )
    return chosen


def commonest_mark(texts: Iterable[str]) -> str:
    """The decimal mark that most numbers show. A long report has a few codes and lists that look like the other."""
    shown = Counter(_shown(match[0]) for text in texts for match in _MARKED.finditer(text))
    return "," if shown[","] > shown["."] else "."


def _shown(text: str) -> str | None:
    """The decimal mark of a number that can be read with only one."""
    marks = [mark for mark in _NAMES if read_number(text, mark) is not None]
    return marks[0] if len(marks) == 1 else None


def _is_amount(match: re.Match[str]) -> bool:
    """A section, a version or a list of pages has no unit, and no marks between thousands."""
    text, (start, end) = match.string, match.span()
    marks = match[0].count(".") + match[0].count(",")
    return bool(marks > 1 or units(text[max(0, start - 4) : end + 4]) or _SCALE.match(text, end))
