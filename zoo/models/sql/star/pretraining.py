"""STAR's first stage: continued pretraining of an encoder on conversations with SQL."""

from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor, nn
from torch.nn import functional

from zoo.errors import ConfigError
from zoo.models.components.grammar_parser.batches import TurnBatch
from zoo.models.components.grammar_parser.encoder import Encoded
from zoo.models.components.grammar_parser.losses import relevance_loss
from zoo.models.components.pretraining.electra import ReplacedTokens, describe_generator
from zoo.models.components.pretraining.loss_weights import WeightedObjectives
from zoo.models.components.pretraining.masked_words import masked_word_loss, prediction_head
from zoo.models.layers.huggingface import RANDOM, fetch_weights
from zoo.models.layers.tensors import AttentionPooling
from zoo.models.sql.star.features import PretrainingBatch, PretrainingFeaturizer
from zoo.models.sql.star.losses import weighted_contrastive_loss
from zoo.models.sql.star.network import StateTracking
from zoo.models.sql.star.settings import STARPretrainingSettings


class STARPretraining(StateTracking, WeightedObjectives):
    """Schema state tracking, utterance dependency tracking and masked words (Cai et al., 2022).

    To add an objective, extend `objectives`, `build` and `terms`. It gets a learned weight like the others.
    """

    settings: STARPretrainingSettings
    featurizer: PretrainingFeaturizer
    loss_terms = ("sst", "udt", "mlm")

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.featurizer = PretrainingFeaturizer(self.settings)
        if not self.objectives():
            raise ConfigError("Every pretraining objective is off. To go without, use --stages.pretrain.skip true.")

    def objectives(self) -> list[str]:
        """The names of the terms that are switched on."""
        return [name for name in ("sst", "udt", "mlm") if getattr(self.settings, name)]

    def tracks_states(self) -> bool:
        """Whether SST is among them."""
        return self.settings.sst

    def ignored_settings(self) -> dict[str, str]:
        """Those of the objectives that are off."""
        ignored = super().ignored_settings()
        if not self.settings.udt:
            ignored |= dict.fromkeys(("semantic_share", "temperature"), "udt is off")
        if not self.settings.rtd:
            ignored["generator"] = "rtd is off"
        if not self.settings.mlm:
            ignored |= dict.fromkeys(("rtd", "generator"), "mlm is off")
        return ignored

    def prepare(self) -> None:
        """Fetch the generator too."""
        super().prepare()
        if self.settings.mlm and self.settings.rtd and (name := self.settings.generator) != RANDOM:
            describe_generator(name, self.featurizer.describe(())["encoder"]["config"])
            fetch_weights(transformers.ElectraForMaskedLM, name, "generator")

    def build(self, fresh: bool) -> None:
        """The encoder, a head for each objective, and the objectives' weights."""
        self.build_encoder(fresh)
        width, embeddings = self.turn_encoder.width, self.turn_encoder.pretrained.embeddings
        masking, electra = self.settings.mlm and not self.settings.rtd, self.settings.mlm and self.settings.rtd
        if not (self.settings.sst or masking):
            self.turn_encoder.pooling.requires_grad_(False)
        if self.settings.udt:
            self.turn_projection = nn.Sequential(nn.Linear(width, width), nn.Tanh())
            self.turn_pooling = AttentionPooling(width)
        self.replacing = self._replaced_tokens(fresh) if electra else None
        if masking:
            self.word_head = prediction_head(width, embeddings.embedding_dim)
            self.word_bias = nn.Parameter(torch.zeros(embeddings.num_embeddings))
            self.used_head = prediction_head(width, 1)
        self.build_weights(learned=self.settings.weighting == "learned")

    def _replaced_tokens(self, fresh: bool) -> ReplacedTokens:
        vocabulary, sources = self.featurizer.fitted, (self.settings.generator, self.settings.encoder)
        if "generator" not in vocabulary:
            vocabulary["generator"] = describe_generator(sources[0], vocabulary["encoder"]["config"])
        return ReplacedTokens(self.turn_encoder.pretrained, vocabulary["generator"], sources if fresh else None)

    def losses(self, batch: PretrainingBatch) -> dict[str, Tensor]:
        """Encode the turns once or twice, and compute each objective."""
        turns, pieces = batch.turns, batch.masked.corrupted if self.settings.mlm else batch.turns.pieces
        if self.replacing:
            pieces, generating = self.replacing.fill(turns.pieces, turns.piece_mask, batch.masked)
        last = self.turn_encoder(turns, pieces)
        terms = self.terms([self.turn_encoder(turns), last] if self.settings.two_views else [last], batch)
        if self.replacing:
            replaced = torch.ne(pieces, turns.pieces) | _of_unused_items(turns)
            terms["mlm"] = generating + self.replacing.detection_loss(last.pieces, replaced, turns.piece_mask)
        return terms

    def terms(self, views: list[Encoded], batch: PretrainingBatch) -> dict[str, Tensor]:
        """One loss per objective. The last view is the masked one."""
        terms = {}
        if self.settings.sst:
            terms["sst"] = torch.stack([self.schema_state(view, batch.turns) for view in views]).mean()
        if self.settings.udt:
            terms["udt"] = self.utterance_dependency(views, batch)
        if self.settings.mlm and not self.replacing:
            terms["mlm"] = self.masked_words(views[-1], batch)
        return terms

    def utterance_dependency(self, views: list[Encoded], batch: PretrainingBatch) -> Tensor:
        """UDT: contrast each turn's vector with those of its own and of other conversations."""
        everything = batch.turns.piece_mask[:, None]
        first, *second = (self.turn_pooling(self.turn_projection(view.pieces), everything)[:, 0] for view in views)
        similarity = torch.lerp(batch.structural, batch.semantic, self.settings.semantic_share)
        return weighted_contrastive_loss(
            first, second[0] if second else None, batch.conversations, similarity, self.settings.temperature
        )

    def masked_words(self, encoded: Encoded, batch: PretrainingBatch) -> Tensor:
        """MLM at the chosen positions only, and the schema relevance that the authors' code folds into it."""
        turns, places, embeddings = batch.turns, batch.masked.places, self.turn_encoder.pretrained.embeddings
        predicted = self.word_head(encoded.pieces.flatten(0, 1)[places])
        words = masked_word_loss(predicted, embeddings.weight, self.word_bias, turns.pieces.flatten()[places])
        used = self.used_head(encoded.nodes[:, : turns.used.shape[1]]).squeeze(-1)
        return words + relevance_loss(used, turns.used, turns.item_mask)

    def export_extras(self, folder: Path) -> None:
        """Add `encoder/`, which `AutoModel` and `AutoTokenizer` open."""
        self.turn_encoder.pretrained.save_pretrained(folder / "encoder")


def _of_unused_items(turns: TurnBatch) -> Tensor:
    """[T, L] the pieces of the schema items that the query lacks, which the authors' code counts as replaced."""
    unused = functional.pad(turns.item_mask & ~turns.used, (1, turns.node_mask.shape[1]))  # Place 0 is for no node.
    return unused.gather(1, turns.piece_nodes + 1)
