"""The generator's features and batches."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from zoo.data.numeric.examples import NO_ANSWER, PageQuestion
from zoo.errors import ProgramError
from zoo.models.components.linking.facts import Fact
from zoo.models.components.linking.overlap import Query
from zoo.models.components.programs.decoder import CONSTANT_OF, FIXED, MAX_STEPS, OPTION
from zoo.models.components.programs.labels import KINDS, PROGRAM, Labels
from zoo.models.components.programs.layout import Input, Reading
from zoo.models.components.programs.reader import Inputs, PageFeaturizer
from zoo.models.components.programs.settings import GeneratorSettings
from zoo.models.layers.tensors import pad
from zoo.programs.equivalence import ordered
from zoo.programs.execution import literal_value
from zoo.programs.language import CLOSE, CONSTANTS, END, NONE, TABLE_OPERATIONS, Program

ONE_STEP = 5
"""The tokens of the shortest program."""

Ranker = Callable[[Sequence[Query]], list[list[Fact]]]


@dataclass
class ProgramFeatures:
    """An input, and the options that are right for each token of its program, or the mentions of its spans."""

    input: Input
    right: list[list[int]]
    kind: int
    mentions: list[list[int]]


@dataclass
class ProgramBatch:
    """`right` [P, T, O] is for the examples at `programs` [P]. `kinds` is [B], and `mentions` [B, M, 3]."""

    inputs: Inputs
    right: Tensor
    programs: Tensor
    kinds: Tensor
    mentions: Tensor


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

    def shortlists(self, queries: Sequence[Query], rank: Ranker) -> list[tuple[list[Fact], list[Fact]]]:
        """For each question the facts to read, and all its facts. Both start with the best."""
        excerpt, most = self.settings.excerpt, self.settings.facts
        pairs = zip(queries, rank(queries), strict=True)
        return [(query.excerpt(excerpt) if excerpt else ranked[:most], ranked) for query, ranked in pairs]

    def encode(self, example: PageQuestion) -> list[ProgramFeatures]:
        """The gold facts, topped up with the best-ranked wrong ones. Nothing if they lack an operand or a span."""
        labels = Labels(example, query := self.query(example))
        if labels.kind == PROGRAM and not 0 < len(labels.program) <= MAX_STEPS:
            return []
        ((shortlist, _),) = self.shortlists([query], self.rank)
        facts = [*dict.fromkeys([*labels.facts, *shortlist])]
        most = None if self.settings.excerpt else max(self.settings.facts, len(labels.facts))
        reading = self.layout.read(query, facts[:most])
        try:
            right = self._right(self._program(labels, reading), labels, reading) if labels.kind == PROGRAM else []
        except ProgramError:
            return []
        mentions = labels.mentions(reading)
        features = ProgramFeatures(reading.input, right, KINDS.index(labels.kind), mentions)
        learnable = all(right) if right else mentions or labels.kind == NO_ANSWER
        return [self.labelled(features, reading, labels)] if learnable else []

    def labelled(self, features: ProgramFeatures, reading: Reading, labels: Labels) -> ProgramFeatures:
        """A subclass may add targets for losses of its own."""
        return features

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
        # A batch without a program still runs the decoder once, since distributed training wants every weight used.
        programs = [row for row, example in enumerate(features) if example.right] or [0]
        length = max(len(example.right) for example in features) or ONE_STEP
        right = np.zeros((len(programs), length, len(FIXED) + inputs.pointers.shape[1]), dtype=bool)
        for row, place in enumerate(programs):
            for token, options in enumerate(features[place].right):
                right[row, token, options] = True
        kinds = torch.tensor([example.kind for example in features])
        mentions = pad([np.array(example.mentions or [[0, 0, 0]], dtype=np.int64) for example in features])
        return ProgramBatch(inputs, torch.from_numpy(right), torch.tensor(programs), kinds, mentions)
