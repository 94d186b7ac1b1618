"""ELECTRA's objective (Clark et al., 2020): a generator fills the masks, and the encoder spots what it changed."""

from typing import Any

import torch
import transformers
from torch import Tensor, nn
from torch.nn import functional
from transformers.models.electra.modeling_electra import ElectraDiscriminatorPredictions

from zoo.errors import ConfigError
from zoo.models.layers.huggingface import RANDOM, attention_mask, config_json, fetch, fetch_weights
from zoo.models.layers.pretrained import PretrainedEncoder
from zoo.models.sql.star.inputs import TurnBatch

DETECTION_WEIGHT = 5.0
NARROWER = 4
"""A random generator has the encoder's depth and this fraction of its width, as that of ELECTRA-large does."""


def describe_generator(name: str, encoder: dict[str, Any]) -> dict[str, Any]:
    """The configuration of a generator that can share the embeddings of an encoder with this configuration."""
    own: Any = transformers.AutoConfig.for_model(**encoder)  # It knows BERT's names for DistilBERT's sizes.
    shared = {"vocab_size": own.vocab_size, "embedding_size": getattr(own, "embedding_size", own.hidden_size)}
    if name == RANDOM:
        heads = max(own.num_attention_heads // NARROWER, 1)
        width = heads * (own.hidden_size // own.num_attention_heads)
        sizes = {"hidden_size": width, "num_attention_heads": heads, "intermediate_size": 4 * width}
        return config_json(transformers.ElectraConfig(), shared | sizes | {"num_hidden_layers": own.num_hidden_layers})
    config = config_json(fetch(transformers.AutoConfig, name, "generator"), {})
    if config["model_type"] != "electra" or not shared.items() <= config.items():
        raise ConfigError(
            f"{name} is no ELECTRA generator with the encoder's embeddings. "
            f"Give its own, or `{RANDOM}`, as --stages.pretrain.model.generator."
        )
    return config


class ReplacedTokens(nn.Module):
    """The generator, which shares the encoder's embeddings, and the head that tells its pieces from the real ones.

    `sources` name the generator and the encoder whose published heads are taken. Without them all is random.
    """

    def __init__(self, encoder: PretrainedEncoder, described: dict[str, Any], sources: tuple[str, str] | None) -> None:
        super().__init__()
        generator, discriminator = sources or (RANDOM, RANDOM)
        config: Any = transformers.AutoConfig.for_model(**described)
        kind = transformers.ElectraForMaskedLM
        whole = kind(config) if generator == RANDOM else fetch_weights(kind, generator, "generator", config=config)
        whole.electra.embeddings = encoder.model.embeddings
        self.generator, self.word_head = whole.electra, whole.generator_predictions
        self.word_bias = whole.generator_lm_head.bias
        self.detector = ElectraDiscriminatorPredictions(transformers.ElectraConfig(hidden_size=encoder.width))
        if discriminator != RANDOM and encoder.model.config.model_type == "electra":
            head = ("discriminator_predictions.",)  # An encoder that was saved by itself has none.
            published = fetch_weights(transformers.ElectraForPreTraining, discriminator, new=head)
            self.detector = published.discriminator_predictions

    def fill(self, turns: TurnBatch, corrupted: Tensor, masked: Tensor, draws: Tensor) -> tuple[Tensor, Tensor]:
        """The pieces [T, L] with a sample of the generator at each `masked` place, and its cross-entropy there.

        `draws` are uniform on [0, 1), one for each place. No gradient passes through the samples.
        """
        mask = attention_mask(self.generator.config, turns.piece_mask)
        # The whole generator would give the embeddings arguments that DistilBERT's do not take.
        embedded = self.generator.embeddings(input_ids=corrupted)
        if hasattr(self.generator, "embeddings_project"):
            embedded = self.generator.embeddings_project(embedded)
        states = self.generator.encoder(embedded, attention_mask=mask)[0].flatten(0, 1)[masked]
        table = self.generator.get_input_embeddings().weight
        logits = functional.linear(self.word_head(states), table, self.word_bias).float()
        samples = (logits.detach().softmax(-1).cumsum(-1) < draws[:, None]).sum(-1).clamp(max=len(table) - 1)
        real = turns.pieces.flatten()
        return real.index_put((masked,), samples).view_as(corrupted), functional.cross_entropy(logits, real[masked])

    def detection_loss(self, states: Tensor, turns: TurnBatch, filled: Tensor) -> Tensor:
        """5 times the mean binary cross-entropy of whether each piece counts as replaced. states: [T, L, D]."""
        logits, labels = self.detector(states).float(), replaced_pieces(turns, filled).float()
        each = functional.binary_cross_entropy_with_logits(logits, labels, reduction="none")
        return DETECTION_WEIGHT * (each * turns.piece_mask).sum() / turns.piece_mask.sum()


def replaced_pieces(turns: TurnBatch, filled: Tensor) -> Tensor:
    """[T, L] the pieces that the generator changed and, as in the authors' code, those of items the query lacks."""
    unused = functional.pad(turns.item_mask & ~turns.used, (1, turns.node_mask.shape[1]))  # Place 0 is for no node.
    return torch.ne(filled, turns.pieces) | unused.gather(1, turns.piece_nodes + 1)
