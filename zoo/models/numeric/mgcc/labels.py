"""What an example's labels mean on its page: its gold facts, and the cells that support its program."""

from functools import cached_property

from zoo.data.numeric.examples import PageQuestion
from zoo.errors import ProgramError
from zoo.models.components.linking.facts import Fact, Row
from zoo.models.components.linking.overlap import Query
from zoo.programs.execution import literal_value
from zoo.programs.language import TABLE_OPERATIONS, Program, parse_program


class Labels:
    """The labels of one example. A program that cannot be read has no steps."""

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

    def holds_operand(self, fact: Fact) -> bool:
        """Whether a fact has a number or a row that the program uses."""
        named = fact.row is not None and fact.row.operand in self.rows
        return named or any(not self.values.isdisjoint(phrase.values) for phrase in fact.phrases)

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
