"""From a labelled question to the generator's features, and from those to batches."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from zoo.data.numeric.examples import PageQuestion
from zoo.errors import ProgramError
from zoo.models.components.linking.facts import Fact
from zoo.models.components.linking.overlap import Query
from zoo.models.layers.tensors import pad
from zoo.models.numeric.mgcc.grammar import CONSTANT_OF, FIXED, MAX_STEPS, OPTION
from zoo.models.numeric.mgcc.inputs import Inputs
from zoo.models.numeric.mgcc.labels import Labels
from zoo.models.numeric.mgcc.layout import Input, Part, Reading
from zoo.models.numeric.mgcc.stage import PageFeaturizer
from zoo.programs.equivalence import ordered
from zoo.programs.execution import literal_value
from zoo.programs.language import CLOSE, CONSTANTS, END, NONE, TABLE_OPERATIONS, Program

GRAINS = ("sem", "row", "col", "val")
Ranker = Callable[[Sequence[Query]], list[list[Fact]]]


@dataclass
class Labelled:
    """An input, the options that are right for each token of its program, and how each cell counts in the contrast.

    A cell has a sign for each of the `GRAINS`: 1 if it is a positive, -1 if it is a negative, and 0 if neither.
    """

    input: Input
    right: list[list[int]]
    signs: list[list[int]]


@dataclass
class Batch:
    """`right` is [B, T, O], `signs` [B, C, 4], and `draws` [B, C] puts the cells in a random order."""

    inputs: Inputs
    right: Tensor
    signs: Tensor
    draws: Tensor


def by_overlap(queries: Sequence[Query]) -> list[list[Fact]]:
    """The ranking of a generator that has no retriever."""
    return [query.ranked for query in queries]


class ProgramFeaturizer(PageFeaturizer):
    """The generator's featurizer. Its module gives it the retriever's `rank`."""

    features: type = Labelled
    shaping = (*PageFeaturizer.shaping, "facts", "any_order", "any_mention")
    rank: Ranker = staticmethod(by_overlap)

    def __getstate__(self) -> dict[str, Any]:
        # A loader's worker only collates, and need not be sent the retriever.
        return {name: value for name, value in vars(self).items() if name != "rank"}

    def encode(self, example: PageQuestion) -> list[Labelled]:
        """The gold facts, topped up with the best-ranked wrong ones. Nothing if they lack an operand."""
        labels = Labels(example, query := self.query(example))
        if not 0 < len(labels.program) <= MAX_STEPS:
            return []
        facts = [*dict.fromkeys([*labels.facts, *self.rank([query])[0]])]
        reading = self.layout.read(query, facts[: max(self.settings["facts"], len(labels.facts))])
        try:
            right = self._right(self._program(labels, reading), labels, reading)
        except ProgramError:
            return []
        return [Labelled(reading.input, right, _signs(reading.cells, labels))] * all(right)

    def _program(self, labels: Labels, reading: Reading) -> Program:
        def place(operand: str) -> int:
            """Where it stands on the page. Constants come last."""
            option = max(self._options(operand, labels, reading, False), default=0)
            return option if option >= len(FIXED) else option + len(FIXED) + len(reading.pointers)

        if not self.settings["any_order"]:
            return labels.program
        program = ordered(labels.program, place)
        return program if len(program) <= MAX_STEPS else labels.program

    def _right(self, program: Program, labels: Labels, reading: Reading) -> list[list[int]]:
        right, pointers = [], list(enumerate(reading.pointers, len(FIXED)))
        for number, (operation, *operands) in enumerate(program):
            if operation in TABLE_OPERATIONS:
                own = [[o for o, p in pointers if p.value is None and p.operand == operands[0]], [OPTION[NONE]]]
            else:
                earlier, every = {f"#{step}" for step in range(number)}, self.settings["any_mention"]
                own = [[OPTION[o]] if o in earlier else self._options(o, labels, reading, every) for o in operands]
            right += [[OPTION[operation]], *own, [OPTION[CLOSE]]]
        return [*right, [OPTION[END]]]

    def _options(self, operand: str, labels: Labels, reading: Reading, every: bool) -> list[int]:
        """The option that is best to give a literal by, or `every` one that will do."""
        if (value := literal_value(operand)) is None:
            return []
        equal = {option: each.part for option, each in enumerate(reading.pointers, len(FIXED)) if each.value == value}
        gold = [option for option, part in equal.items() if part.fact is None or part.fact.key in labels.keys]
        constant = [OPTION[CONSTANT_OF[value]]] if value in CONSTANT_OF else []
        supporting = [option for option in gold if _supports(equal[option], labels)]
        if every:  # An equal number in another row would give the right value and the wrong evidence.
            return (gold if supporting else constant + gold) or list(equal)
        return (supporting or constant * (operand in CONSTANTS) or gold or list(equal) or constant)[:1]

    def bucket(self, features: Labelled) -> int:
        """The input's length. The few long programs go together, since a batch decodes as long as its longest."""
        return len(features.input.pieces) + self.settings["max_length"] * (len(features.right) > 13)

    def collate(self, features: Sequence[Labelled], rng: np.random.Generator) -> Batch:
        """Pad, and draw the order in which cells are taken into the contrast."""
        inputs = Inputs.of([each.input for each in features], self.pieces.pad)
        shape = len(features), max(len(each.right) for each in features), len(FIXED) + inputs.pointers.shape[1]
        right = np.zeros(shape, dtype=bool)
        for own, each in zip(right, features, strict=True):
            for token, options in zip(own, each.right, strict=False):
                token[options] = True
        signs = pad([np.array(each.signs or [[0] * len(GRAINS)]) for each in features])
        return Batch(inputs, torch.from_numpy(right), signs, torch.from_numpy(rng.random(signs.shape[:2], np.float32)))


def _supports(part: Part, labels: Labels) -> bool:
    return part.fact is not None and (part.fact.row, part.column) in labels.supporting


def _signs(cells: list[Part], labels: Labels) -> list[list[int]]:
    """A distractor is no negative in a grain whose words it shares with a supporting cell."""
    elements = [
        (cell, row.cells[0].words, row.header[cell.column].words, cell.phrase.words)
        for cell in cells
        if cell.fact and (row := cell.fact.row)
    ]
    pulled = {each for own in elements if _supports(own[0], labels) for each in enumerate(own)}
    return [
        [
            0 if not each else 1 if _supports(own[0], labels) else -((grain, each) not in pulled)
            for grain, each in enumerate(own)
        ]
        for own in elements
    ]
