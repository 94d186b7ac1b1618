"""A cell of a table that is laid out for the eye, and the signs that belong to its number.

A cell's `left` and `right` are columns in HTML and points in a PDF, so only their overlaps count.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

FOOTNOTE_MARK = re.compile(r"(\s*(\(?(\d\d?|[a-z])\)|\d\d?(?!\d)|[*†‡§®™]),?){1,5}\s*")
"""What is left out if it is raised."""
UNIT_NOTE = re.compile(r"\b(thousand|million|billion)s?\b|^\(\D*\)$|[$€£'\u2019]000s?\b", re.IGNORECASE)

_CURRENCY = re.compile(r"[A-Z]{0,2}\$|[€£¥₹]")
_OPENING = re.compile(rf"({_CURRENCY.pattern}) ?\(?|\(")
_CLOSING = re.compile(r"\).{0,5}|% ?\)?")
_DASH = r"[-\u2012-\u2015\u2212]"
_FIGURE = re.compile(
    rf"""({_CURRENCY.pattern}|USD|EUR|GBP|CHF|[(+\ ]|{_DASH}){{0,6}} (\.?\d[\d.,'\u2019\ ]{{0,30}}|{_DASH})
    [%)\ ]{{0,4}} ([xpc¢€£]|[kmb]n?|bps|pts?|[mb]illion)? [)*]{{0,4}} (\ ?\(\w\))?""",
    re.VERBOSE,
)
_PERIOD = re.compile(r"(\d\d?\.\d\d?\.)?(19[5-9]|20[0-5])\d\** ?(\(\w\))?|[$€£] ?'?000")


@dataclass(frozen=True)
class Cell:
    """A cell that is not empty. `indent` is how far its text starts to the right, in points."""

    text: str
    left: float
    right: float
    indent: float = 0.0

    def overlaps(self, other: "Cell") -> bool:
        """Whether one stands over the other."""
        return self.left < other.right and other.left < self.right


Line = Sequence[Cell]


def is_figure(text: str) -> bool:
    """A number with its signs, or a dash in the place of one."""
    return bool(_FIGURE.fullmatch(text))


def is_amount(text: str) -> bool:
    """A figure other than a year, a date or a unit."""
    return is_figure(text) and not _PERIOD.fullmatch(text)


def with_signs(line: Line) -> list[Cell]:
    """A currency sign or a bracket in a cell of its own joins its number, which keeps its place."""
    joined: list[Cell] = []
    trailing = len(line) > 2 and bool(_CURRENCY.fullmatch(line[-1].text)) and not _OPENING.fullmatch(line[1].text)
    for cell in line:
        closing = _CLOSING.fullmatch(cell.text) or (trailing and _CURRENCY.fullmatch(cell.text))
        if joined and _OPENING.fullmatch(joined[-1].text) and is_figure(cell.text):
            joined[-1] = replace(cell, text=joined[-1].text + cell.text)
        elif joined and closing and is_amount(joined[-1].text):
            joined[-1] = replace(joined[-1], text=joined[-1].text + cell.text)
        else:
            joined.append(cell)
    if has_amounts(joined):  # A sign that is left has no figure.
        joined = [cell for cell in joined if not _CURRENCY.fullmatch(cell.text)]
    return [replace(cell, text=_closed_up(cell.text)) if is_figure(cell.text) else cell for cell in joined]


def _closed_up(figure: str) -> str:
    return re.sub(r"(?<=[$€£¥₹(]) | (?=[%)])", "", figure)


def has_amounts(line: Line) -> bool:
    """Whether it is a row of data. A first cell may be a name, such as a note's number."""
    return any(is_amount(cell.text) for cell in line[1:])
