"""The labels that a formula such as `(B3-C3)/C3` gives on a page of one table.

`B3` is a cell, with the header as row 0 and the rows' names as column A. `S4.2` is the second number of sentence 4,
years aside. Names joined by semicolons are quoted, and a hyphen means that the page has no answer.
"""

import re
from dataclasses import replace
from typing import NamedTuple

from zoo.data.numeric.examples import NO_ANSWER, SPAN, SPANS, PageQuestion
from zoo.errors import DataError, ProgramError
from zoo.programs.execution import execute, literal_value
from zoo.programs.infix import from_infix
from zoo.programs.language import print_program
from zoo.tables.page import Page
from zoo.text.mentions import amount_in, read_cell, read_mentions

_NAME = re.compile(r"S(\d+)\.(\d+)|([A-H])(\d+)")


class _Named(NamedTuple):
    fact: str
    text: str
    literal: str


def with_formula(example: PageQuestion, formula: str) -> PageQuestion:
    """Raises DataError if the page lacks something that the formula names."""
    if formula == "-":
        return replace(example, kind=NO_ANSWER)
    try:
        named = {match[0]: _named(match, example.page) for match in _NAME.finditer(formula)}
        example = replace(example, facts=tuple(sorted({each.fact for each in named.values()})))
        if not _NAME.sub("", formula).strip("; "):
            texts, (first, *others) = tuple(each.text for each in named.values()), named.values()
            value = None if others else literal_value(first.literal)
            return replace(example, value=value, answer=texts, kind=SPANS if others else SPAN)
        program = from_infix(_NAME.sub(lambda match: f"({named[match[0]].literal})", formula))
        return replace(example, program=print_program(program), value=execute(program, {}))
    except (LookupError, ValueError, ProgramError) as error:
        raise DataError(f"The formula {formula} does not fit the page of {example.id}.") from error


def _named(match: re.Match[str], page: Page) -> _Named:
    if match[1]:
        words = read_mentions(page.sentences[int(match[1])])
        place = [place for place, word in enumerate(words) if word.literal and not word.year][int(match[2]) - 1]
        said = words[place : place + 1 + bool(amount_in(words[place : place + 2]))]
        text = " ".join(word.text for word in said if word.spelling)
        return _Named(f"text_{match[1]}", text, words[place].literal)
    row, column = int(match[4]), ord(match[3]) - ord("A")
    words = read_cell(text := page.tables[0].rows[row][column])
    if row and column:
        return _Named(f"table_{row}", text, [word.literal for word in words if word.literal][0])  # noqa: RUF015
    years = [word.text for word in words if word.year and not row]
    return _Named(f"table_{row}", years[-1] if years else text, "")
