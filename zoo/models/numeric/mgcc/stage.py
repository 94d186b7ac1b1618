"""What the retriever and the generator share: how they lay out a page and read it."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from lightning.fabric.utilities import move_data_to_device

from zoo.data.numeric.examples import PageQuestion
from zoo.errors import ConfigError
from zoo.models.components.encoder import EncoderFeaturizer, EncoderModule
from zoo.models.components.linking.facts import Unit
from zoo.models.components.linking.overlap import Query
from zoo.models.numeric.mgcc.inputs import Inputs, PageEncoder
from zoo.models.numeric.mgcc.layout import GLUE, Input, Layout

INPUTS_PER_BATCH = 16


class PageFeaturizer(EncoderFeaturizer):
    """What the featurizers of both stages share."""

    shaping: tuple[str, ...] = ("unit", "compact", "marks", "max_length")
    """The settings that shape features."""

    def fit(self, examples: Sequence[PageQuestion]) -> None:
        """Fetch the tokenizer."""
        self.vocabulary = self.describe(_texts(examples))

    def fingerprint(self) -> str:
        """The settings that shape features."""
        return f"{type(self).__qualname__} {[self.settings[name] for name in self.shaping]}"

    def left_out(self, example: PageQuestion, encoded: Sequence[Any]) -> int:
        """The question, if it has no features."""
        return int(not encoded)

    def query(self, example: PageQuestion) -> Query:
        """The question beside its page's facts."""
        return Query(example, self.settings["unit"])

    @cached_property
    def layout(self) -> Layout:
        """The form of the input."""
        return Layout(self.pieces, *(self.settings[name] for name in ("compact", "marks", "max_length")))


class PageStage(EncoderModule):
    """A module that reads a question with facts from its page.

    Args:
        unit: Whether a table's facts are its `rows` or its `cells`.
        compact: Write a table's header once, and an amount as one piece, in place of a sentence for each cell.
        marks: Add learned vectors for what each word shares with the question, and for its place in a table.
        max_length: The most word pieces in an input. The lowest-ranked facts are left out to fit.
        dropout: Dropout on the encoder's output and in the layers above it.
    """

    task = "numeric"
    sample = "page-sample"
    shared_settings = ("encoder", "encoder_config", "unit", "compact", "marks")
    featurizer: Any

    def __init__(
        self,
        *,
        unit: Unit = "rows",
        compact: bool = False,
        marks: bool = False,
        max_length: int = 512,
        dropout: float = 0.1,
        **kwargs: Any,
    ) -> None:
        super().__init__(max_length=max_length, **kwargs)
        if unit not in ("rows", "cells") or max_length < 1 or not 0 <= dropout < 1:
            raise ConfigError("unit must be rows or cells, max_length at least 1, and dropout a share below 1.")
        self.save_hyperparameters()

    def build_reader(self, fresh: bool) -> None:
        """Create `reader`."""
        self.reader = PageEncoder(self.pretrained_encoder(fresh), self.hparams["marks"], self.hparams["dropout"])

    def batched(self, inputs: Sequence[Input]) -> Iterator[tuple[list[int], Inputs]]:
        """Inputs of like length as batches on the module's device, each with its members' positions."""
        order = sorted(range(len(inputs)), key=lambda place: len(inputs[place].pieces))
        for start in range(0, len(order), INPUTS_PER_BATCH):
            places = order[start : start + INPUTS_PER_BATCH]
            batch = Inputs.of([inputs[place] for place in places], self.featurizer.pieces.pad)
            yield places, move_data_to_device(batch, self.device)


def _texts(examples: Sequence[PageQuestion]) -> Iterator[str]:
    yield from (phrase.text for phrase in GLUE)
    yield from (example.question for example in examples)
    for page in dict.fromkeys(example.page for example in examples):
        yield from page.sentences
        yield from (" ".join(row) for table in page.tables for row in table.rows)
