"""ELECTRA's objective (Clark et al., 2020): a generator fills the masks, and the encoder spots what it changed."""

from typing import Any

import transformers
from torch import Tensor, nn
from torch.nn import functional
from transformers.models.electra.modeling_electra import ElectraDiscriminatorPredictions

from zoo.errors import ConfigError
from zoo.models.components.pretraining.masked_words import MaskedPieces
from zoo.models.layers.huggingface import RANDOM, attention_mask, config_json, fetch, fetch_weights, stored_config
from zoo.models.layers.pretrained import PretrainedEncoder

DETECTION_WEIGHT = 5.0
NARROWER = 4
"""A random generator has the encoder's depth and this fraction of its width, as that of ELECTRA-large does."""


def describe_generator(name: str, encoder: dict[str, Any]) -> dict[str, Any]:
    """The configuration of a generator that can share the embeddings of an encoder with this configuration."""
    wide = stored_config(encoder)  # It knows BERT's names for DistilBERT's sizes.
    shared = {"vocab_size": wide.vocab_size, "embedding_size": getattr(wide, "embedding_size", wide.hidden_size)}
    if name == RANDOM:
        heads = max(wide.num_attention_heads // NARROWER, 1)
        width = heads * (wide.hidden_size // wide.num_attention_heads)
        sizes = {"hidden_size": width, "num_attention_heads": heads, "intermediate_size": 4 * width}
        return config_json(transformers.ElectraConfig(), shared | sizes | {"num_hidden_layers": wide.num_hidden_layers})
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
        config = stored_config(described)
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

    def fill(self, pieces: Tensor, piece_mask: Tensor, masked: MaskedPieces) -> tuple[Tensor, Tensor]:
        """The pieces [B, L] with a sample of the generator at each chosen place, and its cross-entropy there.

        No gradient passes through the samples.
        """
        mask, places = attention_mask(self.generator.config, piece_mask), masked.places
        # The whole generator would give the embeddings arguments that DistilBERT's do not take.
        embedded = self.generator.embeddings(input_ids=masked.corrupted)
        if hasattr(self.generator, "embeddings_project"):
            embedded = self.generator.embeddings_project(embedded)
        states = self.generator.encoder(embedded, attention_mask=mask)[0].flatten(0, 1)[places]
        table = self.generator.get_input_embeddings().weight
        logits = functional.linear(self.word_head(states), table, self.word_bias).float()
        samples = (logits.detach().softmax(-1).cumsum(-1) < masked.draws[:, None]).sum(-1).clamp(max=len(table) - 1)
        real = pieces.flatten()
        return real.index_put((places,), samples).view_as(pieces), functional.cross_entropy(logits, real[places])

    def detection_loss(self, states: Tensor, replaced: Tensor, piece_mask: Tensor) -> Tensor:
        """5 times the mean binary cross-entropy of whether each piece is `replaced` [B, L]. states: [B, L, D]."""
        logits = self.detector(states).float()
        per_piece = functional.binary_cross_entropy_with_logits(logits, replaced.float(), reduction="none")
        return DETECTION_WEIGHT * (per_piece * piece_mask).sum() / piece_mask.sum()
