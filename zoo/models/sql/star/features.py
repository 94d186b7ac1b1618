"""STAR's input, in which each column is followed by its state in the previous query, and its pretraining batches."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from zoo.data.core.cache import remembered
from zoo.data.sql.examples import Conversation
from zoo.models.components.grammar_parser.batches import TurnBatch, turn_batch
from zoo.models.components.grammar_parser.features import TABLE_KIND, TurnFeatures
from zoo.models.components.grammar_parser.featurizer import ParserFeaturizer, TurnFeaturizer
from zoo.models.components.pretraining.column_labels import (
    KEYWORDS,
    column_labels,
    schema_state,
    state_classes,
    state_texts,
)
from zoo.models.components.pretraining.masked_words import BERT_SHARES, ELECTRA_SHARES, MaskedPieces, mask_pieces
from zoo.models.sql.star.losses import semantic_similarity, structural_similarity
from zoo.models.sql.star.settings import STARPretrainingSettings, STARSettings, StateSettings
from zoo.serving.chat import Context
from zoo.sql.schema import Schema
from zoo.sql.tree import Query

FREQUENT_STATES = 382


class StateFeaturizer(TurnFeaturizer):
    """Schema states: the previous query's as input, and this turn's as labels."""

    settings: StateSettings
    suffix_words = " ".join(KEYWORDS)

    def fit(self, examples: Sequence[Conversation]) -> None:
        """Also list the most frequent states."""
        super().fit(examples)
        states = remembered("states", examples, lambda: state_classes(examples, FREQUENT_STATES))
        self.vocabulary = self.fitted | {"states": states}

    @cached_property
    def _classes(self) -> dict[str, int]:
        return {state: index for index, state in enumerate(self.fitted["states"])}

    def item_suffixes(self, context: Context) -> list[str]:
        """What the previous query did with each column."""
        return state_texts(context.previous, context.database.schema)

    def item_labels(self, query: Query, schema: Schema) -> list[int]:
        """What this turn's query does with each column."""
        return column_labels(query, schema, self._classes)

    def augment(self, turn: TurnFeatures, rng: np.random.Generator) -> TurnFeatures:
        """With `state_noise`, a previous query that is absent, or wrong in one column, as a predicted one may be."""
        if rng.random() >= self.settings.state_noise:
            return turn
        states, kinds = list(turn.suffixes), turn.kinds
        filled = [item for item, state in enumerate(states) if state]
        if not filled or rng.random() < 0.5:
            return replace(turn, suffixes=[[] for _ in states], previous=[])
        wrong = int(rng.choice(filled))
        others = [item for item, kind in enumerate(kinds) if kind != TABLE_KIND and turn.owners[item] in turn.previous]
        other = int(rng.choice(others or [wrong]))
        states[wrong], states[other] = states[other], states[wrong]
        tables = [item for item in turn.previous if kinds[item] == TABLE_KIND]
        return replace(turn, suffixes=states, previous=tables + [item for item, state in enumerate(states) if state])


class STARFeaturizer(StateFeaturizer, ParserFeaturizer):
    """The parser's features, with schema states."""

    settings: STARSettings


@dataclass
class ConversationFeatures:
    """The turns of one conversation, and both similarities of each two of their queries."""

    turns: list[TurnFeatures]
    semantic: list[list[float]]
    structural: list[list[float]]
    database: int


@dataclass
class PretrainingBatch:
    """The T turns of some conversations."""

    turns: TurnBatch
    conversations: Tensor
    """[T] which conversation each turn is from."""
    semantic: Tensor
    """[T, T], zero between conversations."""
    structural: Tensor
    """[T, T], zero between conversations."""
    masked: MaskedPieces


class PretrainingFeaturizer(StateFeaturizer):
    """One set of features per conversation, since its turns are each other's positives."""

    settings: STARPretrainingSettings
    features: type = ConversationFeatures

    def encode(self, example: Conversation) -> list[ConversationFeatures]:
        """Compare the queries once, ahead of training."""
        turns = list(self.labelled_turns(example))
        states = [schema_state(turn.query) for turn in turns]
        features = ConversationFeatures(
            turns=[turn.features for turn in turns],
            semantic=[[semantic_similarity(a, b) for b in states] for a in states],
            structural=[[structural_similarity(a.query, b.query) for b in turns] for a in turns],
            database=zlib.crc32(example.database.name.encode()) >> 1,
        )
        return [features] if turns else []

    def left_out(self, example: Conversation, encoded: Sequence[ConversationFeatures]) -> int:
        """The turns whose SQL cannot be read."""
        return len(example.turns) - sum(len(features.turns) for features in encoded)

    def bucket(self, features: ConversationFeatures) -> int:
        """Conversations on one database share batches, or else the schema alone would give the positives away."""
        return sum(map(len, features.turns[0].names)) << 31 | features.database

    def collate(self, features: Sequence[ConversationFeatures], rng: np.random.Generator) -> PretrainingBatch:
        """Choose 15% of the utterances' pieces, and corrupt them as BERT or as ELECTRA does."""
        turns = [turn for row in features for turn in row.turns]
        batch = turn_batch(self.training_graphs(turns, [turn.used for turn in turns], rng), self.pieces, rng)
        in_utterance = batch.piece_nodes >= batch.item_mask.sum(1, keepdim=True)
        shares = ELECTRA_SHARES if self.settings.rtd else BERT_SHARES
        return PretrainingBatch(
            turns=batch,
            conversations=torch.tensor([number for number, row in enumerate(features) for _ in row.turns]),
            semantic=torch.block_diag(*(torch.tensor(row.semantic) for row in features)),
            structural=torch.block_diag(*(torch.tensor(row.structural) for row in features)),
            masked=mask_pieces(batch.pieces, in_utterance, self.pieces, shares, rng),
        )
