"""A chart's features as they are cached, and batches of them as tensors."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import torch
from torch import Tensor

from zoo.models.caption.transcharttext.lexicon import PAD
from zoo.models.caption.transcharttext.records import BAG, MARKS
from zoo.models.layers.tensors import pad


def packed(rows: Iterable[Sequence[int]]) -> bytes:
    """A table of whole numbers. As bytes it is read from the cache many times faster than as lists."""
    return np.array(list(rows), dtype="<i4").tobytes()


def _unpacked(tables: Iterable[bytes], width: int) -> Tensor:
    return pad([np.frombuffer(table, "<i4").reshape(-1, width).astype(np.int64) for table in tables])


@dataclass
class Input:
    """The packed rows of `Records`, `Variables` and `Borrowings`, and the chart's topic."""

    records: bytes
    variables: bytes
    borrowed: bytes
    topic: int


@dataclass
class Labelled:
    """An input, its caption as options up to the end, and the records that the caption mentions, in order."""

    input: Input
    target: list[int]
    mentions: list[int]


@dataclass
class Records:
    """`heading` and `value` are [B, L, BAG], `marks` [B, L, MARKS], and the others [B, L]."""

    heading: Tensor
    value: Tensor
    marks: Tensor
    position: Tensor
    line: Tensor
    mask: Tensor


@dataclass
class Variables:
    """Each is [B, V], and number 0 is the blank. All are 0 where there is nothing to name.

    `option` is that by which the variable's text is written, and `word` the vocabulary's word of the same text.
    `record` is its source. `row` counts the cells' rows from 1, and `column` is that of an amount or its header.
    """

    option: Tensor
    word: Tensor
    slot: Tensor
    form: Tensor
    shape: Tensor
    record: Tensor
    row: Tensor
    column: Tensor


@dataclass
class Borrowings:
    """The fields of `Borrowed`, each [B, N]."""

    option: Tensor
    shape: Tensor
    nearness: Tensor
    source: Tensor
    place: Tensor
    sentence: Tensor


@dataclass
class Inputs:
    """A batch of charts. `words` is the number of options that are words."""

    records: Records
    variables: Variables
    borrowed: Borrowings
    topic: Tensor
    words: int

    @classmethod
    def of(cls, inputs: Sequence[Input], words: int) -> Self:
        """Unpack and pad."""
        table = _unpacked((each.records for each in inputs), 2 * BAG + MARKS + 2)
        heading, value, marks, rest = table.split([BAG, BAG, MARKS, 2], -1)
        return cls(
            Records(heading, value, marks, rest[..., 0], rest[..., 1], value[..., 0] != PAD),
            Variables(*_unpacked((each.variables for each in inputs), len(fields(Variables))).unbind(-1)),
            Borrowings(*_unpacked((each.borrowed for each in inputs), len(fields(Borrowings))).unbind(-1)),
            torch.tensor([each.topic for each in inputs]),
            words,
        )

    def of_variable(self, field: Tensor, options: Tensor) -> Tensor:
        """A field of `variables` for options [B, ...]. A word gets the blank's."""
        return field.gather(1, (options - self.words).clamp(min=0).flatten(1)).view_as(options)

    def shapes(self, options: Tensor) -> Tensor:
        """The ids of the words that options [B, ...] are read as."""
        return torch.where(options < self.words, options, self.of_variable(self.variables.shape, options))


@dataclass
class Batch:
    """`history` [B, T] is `target` a step behind. `mentions` [B, M] ends in at least one 0."""

    inputs: Inputs
    history: Tensor
    target: Tensor
    mentions: Tensor
