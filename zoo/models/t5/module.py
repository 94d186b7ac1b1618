"""One sequence-to-sequence module for every task. A task only words its inputs and reads the outputs."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
import transformers
from lightning.pytorch.utilities import move_data_to_device
from torch import Tensor, nn
from torch.nn import functional

from zoo.errors import ConfigError
from zoo.models.base import ZooModule
from zoo.models.layers.hub import RANDOM, fetch_weights, quietly
from zoo.models.t5.featurizer import IGNORED, Part, TextBatch, TextFeaturizer, TextPair
from zoo.models.t5.vocabulary import describe_checkpoint
from zoo.progress import track

HYPOTHESES_AT_ONCE = 64
TOO_LONG = "The question is longer than the model's whole input. Shorten it."


@dataclass(frozen=True)
class Written:
    """What the model wrote for one input: texts with their probabilities, the best first. `seen` is by part."""

    texts: list[tuple[str, float]]
    seen: list[bool]


class Seq2Seq(ZooModule):
    """A Hugging Face encoder-decoder, fine-tuned whole. A subclass writes `pairs`.

    Args:
        encoder: The Hugging Face name or folder of a sequence-to-sequence checkpoint, or `random` for an untrained T5.
        encoder_config: Changes to its configuration, such as its dropout, or a random one's sizes.
        max_length: The most tokens in an input. Its least relevant parts go first.
        max_target: The most tokens in an output.
        beam: Hypotheses for each input when predicting.
        length_penalty: The power of its length by which a finished hypothesis's log-probability is divided.
    """

    shared_settings = ("encoder", "encoder_config")
    decoding_settings = ("beam", "length_penalty")
    featurizer: TextFeaturizer

    def __init__(
        self,
        *,
        encoder: str = "google-t5/t5-small",
        encoder_config: dict[str, Any] | None = None,
        max_length: int = 512,
        max_target: int = 192,
        beam: int = 4,
        length_penalty: float = 1.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if min(max_length, max_target) < 8 or beam < 1:
            raise ConfigError("max_length and max_target must be at least 8, and beam at least 1.")
        self.save_hyperparameters(logger=False)
        self.featurizer = TextFeaturizer(self.hparams, self.pairs)

    @staticmethod
    @abstractmethod
    def pairs(example: Any) -> Iterable[tuple[list[Part], str | None]]:
        """Each input of a labelled example, with its target if the label can be written."""

    def prepare(self) -> None:
        """Fetch and check the checkpoint."""
        describe_checkpoint(name := self.hparams["encoder"], self.hparams["encoder_config"] or {}, ())
        if name != RANDOM:
            fetch_weights(transformers.AutoModelForSeq2SeqLM, name)

    def build(self, fresh: bool) -> None:
        """The network, with room for any tokens that were added."""
        assert self.featurizer.vocabulary is not None
        described, name = self.featurizer.vocabulary["encoder"], self.hparams["encoder"]
        config: Any = transformers.AutoConfig.for_model(**described["config"])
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
        special = {key: getattr(config, key) for key in ("decoder_start_token_id", "eos_token_id", "pad_token_id")}
        self.network.generation_config = transformers.GenerationConfig(**special)

    def losses(self, batch: TextBatch) -> dict[str, Tensor]:
        """The mean cross-entropy of the targets' tokens."""
        return {"tokens": self._surprise(batch, self._encode(batch)).sum() / (batch.target != IGNORED).sum()}

    def write(self, inputs: Sequence[Sequence[Part]]) -> list[Written]:
        """Inputs of like length are searched together."""
        read = [self.featurizer.read(parts) for parts in inputs]
        order = sorted(range(len(read)), key=lambda number: len(read[number][0]))
        texts: dict[int, list[tuple[str, float]]] = {}
        step = max(HYPOTHESES_AT_ONCE // self.hparams["beam"], 1)
        for start in track(range(0, len(order), step), "Writing"):
            some = order[start : start + step]
            texts.update(zip(some, self._search([read[number][0] for number in some]), strict=True))
        return [Written(texts[number], seen) for number, (_, seen) in enumerate(read)]

    def _encode(self, batch: TextBatch) -> Any:
        return self.network.get_encoder()(input_ids=batch.source, attention_mask=batch.mask, return_dict=True)

    def _surprise(self, batch: TextBatch, encoded: Any) -> Tensor:
        """[B] the negative log-probability of each target."""
        before = self.network.prepare_decoder_input_ids_from_labels(batch.target)
        found = self.network(
            encoder_outputs=encoded, attention_mask=batch.mask, decoder_input_ids=before, use_cache=False
        )
        each = functional.cross_entropy(found.logits.flatten(0, 1).float(), batch.target.flatten(), reduction="none")
        return each.view_as(batch.target).sum(1)

    def _search(self, sources: list[list[int]]) -> list[list[tuple[str, float]]]:
        batch = move_data_to_device(TextBatch.of([TextPair(source, []) for source in sources]), self.device)
        beam, encoded = self.hparams["beam"], self._encode(batch)
        found = self.network.generate(
            encoder_outputs=type(encoded)(last_hidden_state=encoded.last_hidden_state),  # It widens this in place.
            attention_mask=batch.mask,
            max_new_tokens=self.hparams["max_target"],
            num_beams=beam,
            num_return_sequences=beam,
            **{"length_penalty": self.hparams["length_penalty"]} if beam > 1 else {},
        )[:, 1:]
        # `generate` gives probabilities only with every step's whole scores, which take gigabytes.
        ended = found == self.network.generation_config.eos_token_id
        targets = found.masked_fill(ended.cumsum(1) > ended, IGNORED).unflatten(0, (-1, beam))
        surprises = [
            self._surprise(TextBatch(batch.source, batch.mask, each.clone()), encoded) for each in targets.unbind(1)
        ]
        return [
            [
                (self.featurizer.tokens.text(ids[ids != IGNORED].tolist()), math.exp(-surprise[row]))
                for ids, surprise in zip(own, surprises, strict=True)
            ]
            for row, own in enumerate(targets)
        ]
