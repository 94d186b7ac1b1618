"""What a question's labels mean on its page: the gold facts, the supporting cells, and where its answer is written."""

from functools import cached_property

from zoo.data.numeric.examples import COUNT, NO_ANSWER, SPAN, SPANS, PageQuestion
from zoo.errors import ProgramError
from zoo.models.components.linking.facts import Fact, Row
from zoo.models.components.linking.overlap import Query
from zoo.models.components.linking.phrases import Span, span_of
from zoo.models.components.programs.layout import Part, Reading
from zoo.programs.execution import literal_value
from zoo.programs.language import TABLE_OPERATIONS, Program, parse_program
from zoo.text.mentions import amount_in, read_cell

PROGRAM = "program"
KINDS = (PROGRAM, SPAN, SPANS, COUNT, NO_ANSWER)
LONG_SPAN = 5
"""From this many words on, a span is also sought without its first or last word, which annotators often cut."""


def kind_of(example: PageQuestion) -> str:
    """One of the `KINDS`."""
    return example.kind if example.kind in KINDS else PROGRAM


class Labels:
    """The labels of one example. A program that cannot be read has no steps.

    `spans` are the words to quote. Where the example names no facts for them, the likeliest that hold them are gold.
    """

    def __init__(self, example: PageQuestion, query: Query) -> None:
        self.query = query
        self.keys = set(example.facts)
        try:
            self.program: Program = parse_program(example.program or "")
        except ProgramError:
            self.program = ()
        self.rows = {step.first for step in self.program if step.operation in TABLE_OPERATIONS}
        operands = (operand for step in self.program if step.first not in self.rows for operand in step[1:])
        self.values = {value for operand in operands if (value := literal_value(operand)) is not None}
        self.kind, self._given = kind_of(example), bool(example.facts)
        texts = example.quoted
        self.spans = list(dict.fromkeys(map(self._written, texts)))
        quoted = (literal_value(amount_in(read_cell(text, example.page.decimal))) for text in texts)
        self.values |= {value for value in quoted if value is not None}
        if not self._given:
            self.keys = {fact.key for span in self.spans for fact in self._holders(span)[:1]}

    def holds_operand(self, fact: Fact) -> bool:
        """Whether a fact has a number or a row that the program uses, or a span."""
        named = fact.row is not None and fact.row.operand in self.rows
        quoted = any(any(phrase.mentions(span)) for span in self.spans for phrase in fact.phrases)
        return named or quoted or any(not self.values.isdisjoint(phrase.values) for phrase in fact.phrases)

    @cached_property
    def supporting(self) -> set[tuple[Row, int]]:
        """The cells of gold rows that a table operation reduces or that hold an operand, as rows and columns.

        Where several hold the same operand, those stay whose column's name shares most words with the question.
        """
        cells = [(f.row, column) for f in self.query.facts if f.row and f.key in self.keys for column in f.columns]
        found = {(row, column) for row, column in cells if row.operand in self.rows}
        for value in self.values:
            holders = {
                (row, column): len(row.header[column].keys & self.query.question.keys)
                for row, column in cells
                if value in row.cells[column].values
            }
            found |= {cell for cell, shared in holders.items() if shared == max(holders.values())}
        return found

    def supports(self, part: Part) -> bool:
        """Whether a part of the input is a supporting cell."""
        return part.fact is not None and (part.fact.row, part.column) in self.supporting

    @cached_property
    def facts(self) -> list[Fact]:
        """The gold facts. Of a gold row that is several facts, those with a supporting cell, if any has one."""
        supported = {row for row, _ in self.supporting}
        return [
            fact
            for fact in self.query.facts
            if fact.key in self.keys
            and (fact.row not in supported or any((fact.row, column) in self.supporting for column in fact.columns))
        ]

    def mentions(self, reading: Reading) -> list[list[int]]:
        """For each mention of a span, that span's number from 1 and the pieces of its first and last word.

        Nothing, unless every span is in the input.
        """
        pieces = {(part, place): piece for piece, (part, place) in reading.words.items()}
        parts = dict.fromkeys(
            part for part, _ in pieces if not self._given or (part.fact and part.fact.key in self.keys)
        )
        found = [
            [[number, pieces[p, first], pieces[p, last]] for p in parts for first, last in p.phrase.mentions(span)]
            for number, span in enumerate(self.spans, 1)
        ]
        return [mention for own in found for mention in own] if all(found) else []

    def _written(self, text: str) -> Span:
        """An answer's words, as the page has them if it does."""
        words = span_of(text, self.query.page.decimal)
        trimmed = (words, words[1:], words[:-1], words[1:-1]) if len(words) >= LONG_SPAN else ()
        return next((span for span in trimmed if self._holders(span)), words)

    def _holders(self, span: Span) -> list[Fact]:
        """The facts that have a span, the likeliest first."""
        return [fact for fact in self.query.ranked if any(any(phrase.mentions(span)) for phrase in fact.phrases)]
