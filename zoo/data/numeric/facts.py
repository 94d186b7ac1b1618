"""The facts of a page that a label needs."""

from collections.abc import Iterable
from functools import lru_cache

from zoo.data.numeric.examples import PageQuestion
from zoo.errors import DataError
from zoo.programs.execution import literal_value
from zoo.programs.language import CONSTANTS, TABLE_OPERATIONS, Program
from zoo.tables.page import Page
from zoo.text.mentions import Mention, read_cell, read_mentions
from zoo.text.words import stems


def program_facts(example: PageQuestion, program: Program) -> tuple[str, ...]:
    """For each operand, the row or sentence that holds it and shares most words with the question."""
    page, asked = example.page, set(stems(example.question))
    rows = {f"table_{n}": row for n, row in enumerate(row for table in page.tables for row in table.rows)}
    held = {key: _values([word for cell in row for word in read_cell(cell, page.decimal)]) for key, row in rows.items()}
    texts = {key: " ".join(row) for key, row in rows.items()}
    for number, sentence in enumerate(page.sentences):
        held[f"text_{number}"], texts[f"text_{number}"] = _values(read_mentions(sentence, page.decimal)), sentence
    given = {*CONSTANTS.values(), *_values(read_mentions(example.question, page.decimal))}
    facts = []
    for operation, *operands in program:
        if operation in TABLE_OPERATIONS:
            facts += [key for key, row in rows.items() if operands[0] in (row[0], f"{row[0]} [{key}]")][-1:]
            continue
        for operand in operands:
            if operand in CONSTANTS or (value := literal_value(operand)) is None:
                continue
            if holders := [key for key, values in held.items() if value in values]:
                facts.append(max(holders, key=lambda key: len(asked & set(stems(texts[key])))))
            elif value not in given:
                raise DataError(f"The program uses {operand}, which is neither on the page nor in the question.")
    return tuple(sorted(set(facts)))


def as_quoted(page: Page, answer: str) -> str:
    """An answer that a sentence or a cell has, whatever its case and marks. A bare number gets the page's spelling."""
    written, numbers = _wording(page)
    words = read_cell(answer, page.decimal)
    if len(words) == 1 and words[0].literal and not words[0].year:
        value = literal_value(words[0].literal)
        if spellings := [word for word in numbers if value in (literal_value(word.literal), float(word.bare))]:
            return min(spellings, key=lambda word: literal_value(word.literal) != value).text
    elif not (spelled := _spelled(words)).isspace() and spelled in written:
        return answer
    raise DataError(f"The answer {answer[:60]!r} is in no sentence or cell. Quote the page, or give a program.")


@lru_cache(maxsize=4)
def _wording(page: Page) -> tuple[str, list[Mention]]:
    """A line for each sentence and cell, and the numbers among them."""
    cells = (read_cell(cell, page.decimal) for table in page.tables for row in table.rows for cell in row)
    texts = [*cells, *(read_mentions(text, page.decimal) for text in page.sentences)]
    return "\n".join(map(_spelled, texts)), [*dict.fromkeys(word for words in texts for word in words if word.literal)]


def _spelled(words: Iterable[Mention]) -> str:
    return f" {' '.join(word.spelling for word in words if word.spelling)} "


def _values(words: Iterable[Mention]) -> set[float | None]:
    return {literal_value(spelling) for word in words if word.literal for spelling in (word.literal, word.bare)}
