"""Text in, text out: fitting an input's parts into its length, and padding pairs into batches."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from torch import Tensor

from zoo.models.base import ZooFeaturizer
from zoo.models.components.seq2seq.settings import Seq2SeqSettings
from zoo.models.components.seq2seq.tokenizer import Tokens, describe_checkpoint
from zoo.models.layers.tensors import pad

IGNORED = -100


class Part(NamedTuple):
    """A stretch of an input. Where not all fit, those of the lowest rank are kept.

    `under` is the place of a part without which this one would mislead, as a column does without its table.
    """

    text: str
    rank: float
    under: int | None = None


Pairs = Callable[[Any], Iterable[tuple[list[Part], str | None]]]
"""From a labelled example to each input with its target, or None where the label cannot be written."""


@dataclass
class TextPair:
    """An input and its target, as ids."""

    source: list[int]
    target: list[int]


@dataclass
class TextBatch:
    """B pairs."""

    source: Tensor
    """[B, L]"""
    mask: Tensor
    """[B, L]"""
    target: Tensor
    """[B, T], IGNORED after its end."""

    @classmethod
    def of(cls, pairs: Sequence[TextPair]) -> "TextBatch":
        """Padded to the longest."""
        return cls(
            source=pad([np.array(pair.source) for pair in pairs]),
            mask=pad([np.ones(len(pair.source), dtype=np.int64) for pair in pairs]),
            target=pad([np.array(pair.target, dtype=np.int64) for pair in pairs], IGNORED),
        )


class TextFeaturizer(ZooFeaturizer):
    """One featurizer for every task, which words its examples with `pairs`."""

    features: type = TextPair
    settings: Seq2SeqSettings

    def __init__(self, settings: Seq2SeqSettings, pairs: Pairs) -> None:
        super().__init__(settings)
        self.pairs = pairs

    def fit(self, examples: Sequence[Any]) -> None:
        """Fetch the tokenizer."""
        changes = self.settings.encoder_config or {}
        self.vocabulary = describe_checkpoint(self.settings.encoder, changes, self._texts(examples))

    def _texts(self, examples: Sequence[Any]) -> Iterator[str]:
        for parts, target in (pair for example in examples for pair in self.pairs(example)):
            yield " ".join([*(part.text for part in parts), target or ""])

    @cached_property
    def tokens(self) -> Tokens:
        """The tokenizer."""
        return Tokens(self.fitted)

    def fingerprint(self) -> str:
        """The task's wording and the lengths."""
        return f"{self.pairs.__module__}.{self.pairs.__qualname__} {self.settings.fingerprint()}"

    def read(self, parts: Sequence[Part]) -> tuple[list[int], list[bool]]:
        """The ids of the best parts that fit, in their given order, and which parts those are."""
        kept = self.fitting(parts, self.settings.max_length - len(self.tokens.framed([])))
        ids = (token for part, keep in zip(parts, kept, strict=True) if keep for token in self.tokens(part.text))
        return self.tokens.framed(ids), kept

    def fitting(self, parts: Sequence[Part], room: int) -> list[bool]:
        """Which parts are the best that fit into a number of tokens."""
        kept = [False] * len(parts)
        for place in sorted(range(len(parts)), key=lambda place: parts[place].rank):
            text, _, under = parts[place]
            if (under is None or kept[under]) and (size := len(self.tokens(text))) <= room:
                kept[place], room = True, room - size
        return kept

    def target(self, text: str) -> list[int]:
        """The ids that the model should write for a text, with its end."""
        return self.tokens.framed(self.tokens(text))

    def encode(self, example: Any) -> list[TextPair]:
        """A target past `max_target` is left out."""
        labelled = ((parts, self.target(target)) for parts, target in self.pairs(example) if target)
        return [TextPair(self.read(parts)[0], ids) for parts, ids in labelled if len(ids) <= self.settings.max_target]

    def left_out(self, example: Any, encoded: Sequence[TextPair]) -> int:
        """The pairs without features."""
        return len(list(self.pairs(example))) - len(encoded)

    def bucket(self, features: TextPair) -> int:
        """Both lengths. A token of the target costs about twice one of the input."""
        return len(features.source) + 2 * len(features.target)

    def collate(self, features: Sequence[TextPair], rng: np.random.Generator) -> Any:
        """Nothing in it is random."""
        return TextBatch.of(features)
