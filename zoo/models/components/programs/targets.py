"""What a question's labels mean on its page, and the generator's features and batches."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from zoo.data.numeric.examples import PageQuestion
from zoo.errors import ProgramError
from zoo.models.components.linking.facts import Fact, Row
from zoo.models.components.linking.overlap import Query
from zoo.models.components.programs.decoder import CONSTANT_OF, FIXED, MAX_STEPS, OPTION
from zoo.models.components.programs.layout import Input, Part, Reading
from zoo.models.components.programs.reader import Inputs, PageFeaturizer
from zoo.models.components.programs.settings import GeneratorSettings
from zoo.programs.equivalence import ordered
from zoo.programs.execution import literal_value
from zoo.programs.language import CLOSE, CONSTANTS, END, NONE, TABLE_OPERATIONS, Program, parse_program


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


Ranker = Callable[[Sequence[Query]], list[list[Fact]]]


@dataclass
class ProgramFeatures:
    """An input, and the options that are right for each token of its program."""

    input: Input
    right: list[list[int]]


@dataclass
class ProgramBatch:
    """`right` is [B, T, O]."""

    inputs: Inputs
    right: Tensor


def by_overlap(queries: Sequence[Query]) -> list[list[Fact]]:
    """The ranking of a generator that has no retriever."""
    return [query.ranked for query in queries]


class ProgramFeaturizer(PageFeaturizer):
    """The generator's featurizer. Its module gives it the retriever's `rank`."""

    features: type = ProgramFeatures
    settings: GeneratorSettings
    rank: Ranker = staticmethod(by_overlap)

    def __getstate__(self) -> dict[str, Any]:
        # A loader's worker only collates, and need not be sent the retriever.
        return {name: value for name, value in vars(self).items() if name != "rank"}

    def encode(self, example: PageQuestion) -> list[ProgramFeatures]:
        """The gold facts, topped up with the best-ranked wrong ones. Nothing if they lack an operand."""
        labels = Labels(example, query := self.query(example))
        if not 0 < len(labels.program) <= MAX_STEPS:
            return []
        facts = [*dict.fromkeys([*labels.facts, *self.rank([query])[0]])]
        reading = self.layout.read(query, facts[: max(self.settings.facts, len(labels.facts))])
        try:
            right = self._right(self._program(labels, reading), labels, reading)
        except ProgramError:
            return []
        return [self.labelled(reading, right, labels)] if all(right) else []

    def labelled(self, reading: Reading, right: list[list[int]], labels: Labels) -> ProgramFeatures:
        """An example's features. A subclass may add targets for losses of its own."""
        return ProgramFeatures(reading.input, right)

    def _program(self, labels: Labels, reading: Reading) -> Program:
        def place(operand: str) -> int:
            """Where it stands on the page. Constants come last."""
            option = max(self._options(operand, labels, reading, False), default=0)
            return option if option >= len(FIXED) else option + len(FIXED) + len(reading.pointers)

        if not self.settings.any_order:
            return labels.program
        program = ordered(labels.program, place)
        return program if len(program) <= MAX_STEPS else labels.program

    def _right(self, program: Program, labels: Labels, reading: Reading) -> list[list[int]]:
        right, pointers = [], list(enumerate(reading.pointers, len(FIXED)))
        for number, (operation, *operands) in enumerate(program):
            if operation in TABLE_OPERATIONS:
                pair = [[o for o, p in pointers if p.value is None and p.operand == operands[0]], [OPTION[NONE]]]
            else:
                earlier, every = {f"#{step}" for step in range(number)}, self.settings.any_mention
                pair = [[OPTION[o]] if o in earlier else self._options(o, labels, reading, every) for o in operands]
            right += [[OPTION[operation]], *pair, [OPTION[CLOSE]]]
        return [*right, [OPTION[END]]]

    def _options(self, operand: str, labels: Labels, reading: Reading, every: bool) -> list[int]:
        """The option that is best to give a literal by, or `every` one that will do."""
        if (value := literal_value(operand)) is None:
            return []
        equal = {option: p.part for option, p in enumerate(reading.pointers, len(FIXED)) if p.value == value}
        gold = [option for option, part in equal.items() if part.fact is None or part.fact.key in labels.keys]
        constant = [OPTION[CONSTANT_OF[value]]] if value in CONSTANT_OF else []
        supporting = [option for option in gold if labels.supports(equal[option])]
        if every:  # An equal number in another row would give the right value and the wrong evidence.
            return (gold if supporting else constant + gold) or list(equal)
        return (supporting or (constant if operand in CONSTANTS else []) or gold or list(equal) or constant)[:1]

    def bucket(self, features: ProgramFeatures) -> int:
        """The input's length. The few long programs go together, since a batch decodes as long as its longest."""
        return len(features.input.pieces) + (self.settings.max_length if len(features.right) > 13 else 0)

    def collate(self, features: Sequence[ProgramFeatures], rng: np.random.Generator) -> ProgramBatch:
        """Nothing in it is random."""
        inputs = Inputs.of([example.input for example in features], self.pieces.pad)
        length = max(len(example.right) for example in features)
        right = np.zeros((len(features), length, len(FIXED) + inputs.pointers.shape[1]), dtype=bool)
        for row, example in enumerate(features):
            for token, options in enumerate(example.right):
                right[row, token, options] = True
        return ProgramBatch(inputs, torch.from_numpy(right))
