"""The encoder-decoder that T5, PICARD and the question rewriters train."""

from collections.abc import Sequence
from typing import Any

import torch
import transformers
from lightning.pytorch.utilities import move_data_to_device
from torch import Tensor, nn
from torch.nn import functional

from zoo.models.components.seq2seq.decoding import CachedDecoder
from zoo.models.components.seq2seq.features import IGNORED, TextBatch, TextFeaturizer, TextPair
from zoo.models.components.seq2seq.tokenizer import describe_checkpoint
from zoo.models.components.seq2seq.writing import TextModel
from zoo.models.layers.huggingface import RANDOM, attention_mask, fetch_weights, quietly, stored_config


class Seq2Seq(TextModel):
    """A Hugging Face encoder-decoder, fine-tuned whole."""

    trains_in_fp16 = False  # T5 was pretrained in bf16, and its activations overflow fp16.

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.featurizer = TextFeaturizer(self.settings, self.pairs)

    def prepare(self) -> None:
        """Fetch and check the checkpoint."""
        describe_checkpoint(name := self.settings.encoder, self.settings.encoder_config or {}, ())
        if name != RANDOM:
            fetch_weights(transformers.AutoModelForSeq2SeqLM, name)

    def build(self, fresh: bool) -> None:
        """The network, with room for any tokens that were added."""
        described, name = self.featurizer.fitted["encoder"], self.settings.encoder
        config = stored_config(described["config"])
        size, kind = max(config.vocab_size, self.featurizer.tokens.size), transformers.AutoModelForSeq2SeqLM
        published = fresh and name != RANDOM
        if not published:
            config.vocab_size = size
        with quietly():
            network = fetch_weights(kind, name, config=config) if published else kind.from_config(config)
            head = network.get_output_embeddings().weight
            # Flan-T5 has output weights of its own. Its configuration does not say so, and resizing would tie them.
            tied = described.setdefault("tied", head is network.get_input_embeddings().weight)
            table = network.resize_token_embeddings(size).weight
        if not tied:
            network.get_output_embeddings().weight = nn.Parameter(torch.cat([head, table[len(head) :]]).detach())
        self.network = network
        start = getattr(config, "decoder_start_token_id", None)
        # mBART names none, and starts with the token that ends a target.
        self.first_token = self.featurizer.tokens.framed([])[-1] if start is None else start
        self.end_token = config.eos_token_id

    def logits(self, batch: TextBatch) -> Tensor:
        """[B, T, the vocabulary] of each target's tokens under teacher forcing, in float32."""
        before = functional.pad(batch.target[:, :-1].clamp(min=0), (1, 0), value=self.first_token)
        mask = attention_mask(self.network.config, batch.mask)
        return self.network(batch.source, attention_mask=mask, decoder_input_ids=before, use_cache=False).logits.float()

    def losses(self, batch: TextBatch) -> dict[str, Tensor]:
        """The mean cross-entropy of the targets' tokens."""
        logits = self.logits(batch).flatten(0, 1)
        return {"tokens": functional.cross_entropy(logits, batch.target.flatten(), ignore_index=IGNORED)}

    def decoder(self, sources: Sequence[list[int]], top_k: int) -> CachedDecoder:
        """The inputs are encoded once."""
        batch = move_data_to_device(TextBatch.of([TextPair(source, []) for source in sources]), self.device)
        return CachedDecoder(self.network, batch.source, batch.mask, top_k, self.stop_penalty)
