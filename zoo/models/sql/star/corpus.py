"""The pretraining featurizer: whole conversations, with the similarity of their queries and masked words."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from zoo.data.sql.examples import Conversation
from zoo.models.sql.star.features import TurnFeatures
from zoo.models.sql.star.featurizer import TurnFeaturizer
from zoo.models.sql.star.inputs import TurnBatch, turn_batch
from zoo.models.sql.star.similarity import semantic_similarity, structural_similarity
from zoo.models.sql.star.state import schema_state

MASKED_SHARE = 0.15
FATES = {False: (0.8, 0.9), True: (0.85, 0.85)}
"""By `rtd`: the share of chosen pieces that is masked, and that which is masked or replaced at random."""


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
    corrupted: Tensor
    """[T, L] the pieces after masking."""
    masked: Tensor
    """The positions of the chosen pieces in the flattened [T * L]."""
    draws: Tensor
    """A uniform number for each of them, which decides a generator's sample."""


class PretrainingFeaturizer(TurnFeaturizer):
    """One set of features per conversation, since its turns are each other's positives."""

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
        turns = [turn for each in features for turn in each.turns]
        batch = turn_batch(self.sampling.graphs(turns, [turn.used for turn in turns], rng), self.pieces, rng)
        spoken = np.flatnonzero(batch.piece_nodes >= batch.item_mask.sum(1, keepdim=True))
        masked = np.sort(rng.choice(spoken, int(np.ceil(MASKED_SHARE * len(spoken))), replace=False))
        corrupted = batch.pieces.numpy().flatten()
        fate = rng.random(len(masked))
        replacements = [np.array(self.pieces.mask), rng.integers(self.pieces.size, size=len(masked))]
        corrupted[masked] = np.select(
            [fate < share for share in FATES[self.settings["rtd"]]], replacements, corrupted[masked]
        )
        return PretrainingBatch(
            turns=batch,
            conversations=torch.tensor([number for number, each in enumerate(features) for _ in each.turns]),
            semantic=torch.block_diag(*(torch.tensor(each.semantic) for each in features)),
            structural=torch.block_diag(*(torch.tensor(each.structural) for each in features)),
            corrupted=torch.from_numpy(corrupted).view_as(batch.pieces),
            masked=torch.from_numpy(masked),
            draws=torch.from_numpy(rng.random(len(masked), dtype=np.float32)),
        )
