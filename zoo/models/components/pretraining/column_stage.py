"""A stage that teaches an encoder what SQL does with each column, on a corpus that the stage makes up itself."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from zoo.data.core.cache import remembered
from zoo.data.sql.examples import Conversation
from zoo.errors import ConfigError
from zoo.models.components.grammar_parser.batches import TurnBatch, turn_batch
from zoo.models.components.grammar_parser.encoder import Encoded
from zoo.models.components.grammar_parser.features import NO_LABEL, TurnFeatures
from zoo.models.components.grammar_parser.featurizer import TurnFeaturizer
from zoo.models.components.grammar_parser.model import TurnModule
from zoo.models.components.grammar_parser.settings import TurnSettings
from zoo.models.components.pretraining.column_labels import (
    NONE_STATE,
    OTHER_STATE,
    column_label_loss,
    column_labels,
    state_classes,
)
from zoo.models.components.pretraining.masked_words import (
    BERT_SHARES,
    MaskedPieces,
    mask_pieces,
    masked_word_loss,
    prediction_head,
)
from zoo.models.layers.tensors import rows_of
from zoo.models.settings import setting
from zoo.serving.chat import Context
from zoo.sql.database import Database
from zoo.sql.schema import Schema
from zoo.sql.synthesis.profile import Profile
from zoo.sql.tree import Query, blocks

FREQUENT_STATES = 561
"""With none and "other", that gives as many classes as GraPPa has."""
NONE_WEIGHT = 0.3


@dataclass(frozen=True, kw_only=True)
class CorpusSettings(TurnSettings):
    """The size of the corpus, and how its rows are written."""

    draws: int = setting(1, "Synthetic examples for each training example, over its database.", "features", at_least=1)
    separators: bool = setting(
        True, "Classify a schema item at a separator before it. Without, by its pooled pieces.", "features"
    )


@dataclass
class CorpusBatch:
    """Rows of the corpus. A real row has no labels."""

    turns: TurnBatch
    masked: MaskedPieces


class CorpusFeaturizer(TurnFeaturizer):
    """Makes rows for each training example over that example's database, and so over no other. None has a query."""

    settings: CorpusSettings
    entries: ClassVar[tuple[str, ...]] = ("states",)
    """What `fit` adds to the encoder's vocabulary."""

    def __init__(self, settings: CorpusSettings) -> None:
        super().__init__(settings)
        self._profiles: dict[Database, Profile] = {}

    def fit(self, examples: Sequence[Conversation]) -> None:
        """Also list the commonest states of the training queries."""
        super().fit(examples)
        states = remembered("corpus states", examples, lambda: state_classes(examples, FREQUENT_STATES))
        self.vocabulary = self.fitted | {"states": states}

    @cached_property
    def _classes(self) -> dict[str, int]:
        return {state: index for index, state in enumerate(self.fitted["states"])}

    def profile(self, database: Database) -> Profile:
        """A database's roles and sample values, read once."""
        if database not in self._profiles:
            self._profiles[database] = Profile(database)
        return self._profiles[database]

    def source(self, example: Conversation) -> tuple[Profile, Random]:
        """What an example's draws are made from. They are cached, so they depend on nothing but the example."""
        return self.profile(example.database), Random(ascii((example.id, example.database.name)))

    def item_labels(self, query: Query, schema: Schema) -> list[int]:
        """Each column's state. A table in FROM counts as selected."""
        labels = column_labels(query, schema, self._classes)
        used = {source.table for block in blocks(query) for source in block.tables}
        for table in range(len(schema.tables)):
            labels[1 + table] = self._classes.get("select", OTHER_STATE) if table in used else NONE_STATE
        return labels

    def row(self, database: Database, utterances: Sequence[str], query: Query | None = None) -> TurnFeatures:
        """Some utterances, the oldest first, with the labels of the last one's query if that is given."""
        _, turn = self.read(Context(database, tuple(utterances), None))
        if self.settings.separators:
            turn.names = [[self.pieces.sep, *name] for name in turn.names]
        if query is not None:
            turn.labels = self.item_labels(query, database.schema)
            turn.used = [item for item, label in enumerate(turn.labels) if label != NONE_STATE]
        return turn

    def left_out(self, example: Conversation, encoded: Sequence[Any]) -> int:
        """None, since no label of a training example is learned here."""
        return 0

    def length(self, turn: TurnFeatures) -> int:
        """About how long a row's input will be."""
        return turn.history_length + min(turn.schema_length, self.settings.schema_sample or self.settings.max_length)

    def batch(self, rows: Sequence[TurnFeatures], masking: Sequence[bool], rng: np.random.Generator) -> CorpusBatch:
        """In the rows that are `masking`, 15% of the pieces of words and names are chosen. No separator is."""
        turns = turn_batch(self.training_graphs(rows, [row.used for row in rows], rng), self.pieces, rng)
        maskable = (turns.piece_nodes >= 0) & (turns.pieces != self.pieces.sep) & torch.tensor(masking)[:, None]
        return CorpusBatch(turns, mask_pieces(turns.pieces, maskable, self.pieces, BERT_SHARES, rng))


class ColumnPretraining(TurnModule, ABC):
    """The heads for column labels and masked words. A subclass sets `featurizer` and writes `losses`."""

    settings: CorpusSettings

    @property
    @abstractmethod
    def masks_words(self) -> bool:
        """Whether masked words are among its objectives."""

    def start_from(self, path: str | Path) -> None:
        """Refuse an export that lacks the classes or the grammar of this stage."""
        super().start_from(path)
        assert isinstance(self.featurizer, CorpusFeaturizer)
        if missing := [key for key in self.featurizer.entries if key not in self.featurizer.fitted]:
            raise ConfigError(f"{path} has no {missing[0]}. Start from an export of {type(self).__name__}.")

    def build(self, fresh: bool) -> None:
        """The encoder, and a head for each objective."""
        assert self.featurizer.vocabulary is not None
        self.build_encoder(fresh)
        width, embeddings = self.turn_encoder.width, self.turn_encoder.pretrained.embeddings
        self.turn_encoder.pooling.requires_grad_(not self.settings.separators)
        self.column_head = prediction_head(width, len(self.featurizer.vocabulary["states"]))
        if self.masks_words:
            self.word_head = prediction_head(width, embeddings.embedding_dim)
            self.word_bias = nn.Parameter(torch.zeros(embeddings.num_embeddings))

    def item_vectors(self, encoded: Encoded, turns: TurnBatch) -> Tensor:
        """[B, M, D] the output at the separator before each schema item, or else the item's pooled pieces."""
        count = turns.labels.shape[1]
        if not self.settings.separators:
            return encoded.nodes[:, :count]
        items = torch.arange(count, device=turns.labels.device)
        first_pieces = (turns.piece_nodes[:, None, :] == items[:, None]) & (turns.piece_roles == 1)[:, None, :]
        return rows_of(encoded.pieces, first_pieces.byte().argmax(-1))

    def column_loss(self, encoded: Encoded, turns: TurnBatch) -> Tensor:
        """Predict each schema item's state, in the rows that have labels."""
        logits = self.column_head(self.item_vectors(encoded, turns))
        # Nearly all items are NONE, so plain accuracy would say nothing.
        labelled = turns.labels != NO_LABEL
        filled = labelled & (turns.labels != NONE_STATE)
        right = (logits.argmax(-1) == turns.labels) & filled
        self.extra_logs["accuracy/filled_slots"] = right.sum() / filled.sum().clamp(min=1)
        return torch.where(labelled.any(), column_label_loss(logits, turns.labels, NONE_WEIGHT), 0.0)

    def word_loss(self, encoded: Encoded, batch: CorpusBatch) -> Tensor:
        """Predict the chosen pieces, if there are any."""
        places, embeddings = batch.masked.places, self.turn_encoder.pretrained.embeddings
        if not len(places):
            return self.word_bias.new_zeros(())
        predicted = self.word_head(encoded.pieces.flatten(0, 1)[places])
        return masked_word_loss(predicted, embeddings.weight, self.word_bias, batch.turns.pieces.flatten()[places])

    def export_extras(self, folder: Path) -> None:
        """Add `encoder/`, which `AutoModel` and `AutoTokenizer` open."""
        self.turn_encoder.pretrained.save_pretrained(folder / "encoder")
