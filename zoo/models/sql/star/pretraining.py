"""STAR's first stage: continued pretraining of an encoder on conversations with SQL."""

from pathlib import Path
from typing import Any, Literal

import torch
import transformers
from torch import Tensor, nn
from torch.nn import functional

from zoo.errors import ConfigError
from zoo.models.layers.huggingface import RANDOM, fetch_weights
from zoo.models.layers.tensors import AttentionPooling
from zoo.models.sql.star.corpus import PretrainingBatch, PretrainingFeaturizer
from zoo.models.sql.star.encoder import Encoded, prediction_head
from zoo.models.sql.star.losses import homoscedastic_loss, relevance_loss, weighted_contrastive_loss
from zoo.models.sql.star.replacing import ReplacedTokens, describe_generator
from zoo.models.sql.star.stage import STARStage

SIGMA_LR = 1.0e-3


class STARPretraining(STARStage):
    """Schema state tracking, utterance dependency tracking and masked words (Cai et al., 2022).

    To add an objective, extend `objectives`, `build` and `terms`. It gets a learned weight like the others.

    Args:
        sst: Predict each column's state in the turn's query.
        udt: Draw the turns of a conversation together, by how alike their queries are.
        mlm: Predict masked words of the utterances, and which schema items the query uses.
        rtd: Give `mlm` ELECTRA's form: a generator fills the masks, and the encoder detects the replaced tokens.
        generator: That generator's Hugging Face name or folder, or `random`.
        semantic_share: The share of the Jaccard similarity in UDT's weights. The rest is the tree kernel's.
        temperature: The temperature of UDT's softmax.
        two_views: Encode each turn both clean and masked. One pass, over the masked input, takes half the time.
        weighting: Learn the homoscedastic weights of the objectives, or keep them at one half.
    """

    featurizer: PretrainingFeaturizer

    def __init__(
        self,
        *,
        sst: bool = True,
        udt: bool = True,
        mlm: bool = True,
        rtd: bool = False,
        generator: str = RANDOM,
        semantic_share: float = 0.5,
        temperature: float = 0.05,
        two_views: bool = True,
        weighting: Literal["learned", "fixed"] = "learned",
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if not 0 <= semantic_share <= 1 or temperature <= 0:
            raise ConfigError("semantic_share must be between 0 and 1, and temperature above 0.")
        self.save_hyperparameters()
        self.featurizer = PretrainingFeaturizer(self.hparams)
        if not self.objectives():
            raise ConfigError("Every pretraining objective is off. To go without, use --stages.pretrain.skip true.")

    def objectives(self) -> list[str]:
        """The names of the terms that are switched on."""
        return [name for name in ("sst", "udt", "mlm") if self.hparams[name]]

    def ignored_settings(self) -> dict[str, str]:
        """Those of the objectives that are off."""
        ignored = super().ignored_settings()
        if not self.hparams["udt"]:
            ignored |= dict.fromkeys(("semantic_share", "temperature"), "udt is off")
        if not self.hparams["rtd"]:
            ignored["generator"] = "rtd is off"
        if not self.hparams["mlm"]:
            ignored |= dict.fromkeys(("rtd", "generator"), "mlm is off")
        return ignored

    def prepare(self) -> None:
        """Fetch the generator too."""
        super().prepare()
        if self.hparams["mlm"] and self.hparams["rtd"] and (name := self.hparams["generator"]) != RANDOM:
            describe_generator(name, self.featurizer.describe(())["encoder"]["config"])
            fetch_weights(transformers.ElectraForMaskedLM, name, "generator")

    def build(self, fresh: bool) -> None:
        """The encoder, a head for each objective, and the objectives' weights."""
        self.build_encoder(fresh, states=self.hparams["sst"])
        width, embeddings = self.turn_encoder.width, self.turn_encoder.pretrained.embeddings
        masking, replacing = (self.hparams["mlm"] and self.hparams["rtd"] == rtd for rtd in (False, True))
        if not (self.hparams["sst"] or masking):
            self.turn_encoder.pooling.requires_grad_(False)
        if self.hparams["udt"]:
            self.turn_projection = nn.Sequential(nn.Linear(width, width), nn.Tanh())
            self.turn_pooling = AttentionPooling(width)
        self.replacing = self._replaced_tokens(fresh) if replacing else None
        if masking:
            self.word_head = prediction_head(width, embeddings.embedding_dim)
            self.word_bias = nn.Parameter(torch.zeros(embeddings.num_embeddings))
            self.used_head = prediction_head(width, 1)
        learned = self.hparams["weighting"] == "learned"
        self.log_sigma = nn.Parameter(torch.zeros(len(self.objectives())), requires_grad=learned)

    def _replaced_tokens(self, fresh: bool) -> ReplacedTokens:
        vocabulary, sources = self.featurizer.fitted, (self.hparams["generator"], self.hparams["encoder"])
        if "generator" not in vocabulary:
            vocabulary["generator"] = describe_generator(sources[0], vocabulary["encoder"]["config"])
        return ReplacedTokens(self.turn_encoder.pretrained, vocabulary["generator"], sources if fresh else None)

    def losses(self, batch: PretrainingBatch) -> dict[str, Tensor]:
        """Encode the turns once or twice, and compute each objective."""
        turns, pieces = batch.turns, batch.corrupted if self.hparams["mlm"] else batch.turns.pieces
        if self.replacing:
            pieces, generating = self.replacing.fill(turns, pieces, batch.masked, batch.draws)
        last = self.turn_encoder(turns, pieces)
        terms = self.terms([self.turn_encoder(turns), last] if self.hparams["two_views"] else [last], batch)
        if self.replacing:
            terms["mlm"] = generating + self.replacing.detection_loss(last.pieces, turns, pieces)
        return terms

    def terms(self, views: list[Encoded], batch: PretrainingBatch) -> dict[str, Tensor]:
        """One loss per objective. The last view is the masked one."""
        terms = {}
        if self.hparams["sst"]:
            terms["sst"] = torch.stack([self.schema_state(view, batch.turns) for view in views]).mean()
        if self.hparams["udt"]:
            terms["udt"] = self.utterance_dependency(views, batch)
        if self.hparams["mlm"] and not self.replacing:
            terms["mlm"] = self.masked_words(views[-1], batch)
        return terms

    def utterance_dependency(self, views: list[Encoded], batch: PretrainingBatch) -> Tensor:
        """UDT: contrast each turn's vector with those of its own and of other conversations."""
        everything = batch.turns.piece_mask[:, None]
        first, *second = (self.turn_pooling(self.turn_projection(view.pieces), everything)[:, 0] for view in views)
        similarity = torch.lerp(batch.structural, batch.semantic, self.hparams["semantic_share"])
        return weighted_contrastive_loss(
            first, second[0] if second else None, batch.conversations, similarity, self.hparams["temperature"]
        )

    def masked_words(self, encoded: Encoded, batch: PretrainingBatch) -> Tensor:
        """MLM at the chosen positions only, and the schema relevance that the authors' code folds into it."""
        turns, embeddings = batch.turns, self.turn_encoder.pretrained.embeddings
        chosen = self.word_head(encoded.pieces.flatten(0, 1)[batch.masked])
        logits = functional.linear(chosen, embeddings.weight, self.word_bias)
        words = functional.cross_entropy(logits.float(), turns.pieces.flatten()[batch.masked])
        used = self.used_head(encoded.nodes[:, : turns.used.shape[1]]).squeeze(-1)
        return words + relevance_loss(used, turns.used, turns.item_mask)

    def total_loss(self, losses: dict[str, Tensor]) -> Tensor:
        """Weigh the objectives by their homoscedastic uncertainty."""
        names = self.objectives()
        if set(names) != set(losses):
            raise ConfigError(f"objectives() lists {names}, but the terms are {list(losses)}. Extend both.")
        self.extra_logs |= {
            f"sigma/{name}": sigma for name, sigma in zip(names, self.log_sigma.detach().exp(), strict=True)
        }
        return homoscedastic_loss(torch.stack([losses[name] for name in names]), self.log_sigma)

    def own_rates(self) -> dict[str, float]:
        """At an encoder's rate the weights would hardly move."""
        return {"log_sigma": SIGMA_LR}

    def export_extras(self, folder: Path) -> None:
        """Add `encoder/`, which `AutoModel` and `AutoTokenizer` open."""
        self.turn_encoder.pretrained.save_pretrained(folder / "encoder")
