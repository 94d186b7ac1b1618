"""One sequence-to-sequence module for every task. A task only words its inputs and reads the outputs."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
import transformers
from lightning.pytorch.utilities import move_data_to_device
from torch import Tensor, nn
from torch.nn import functional

from zoo.errors import ConfigError
from zoo.models.base import ZooModule
from zoo.models.components.search.tensors import Search
from zoo.models.layers.huggingface import RANDOM, attention_mask, fetch_weights, quietly
from zoo.models.t5.featurizer import IGNORED, Part, TextBatch, TextFeaturizer, TextPair
from zoo.models.t5.search import CachedDecoder
from zoo.models.t5.vocabulary import describe_checkpoint
from zoo.progress import track

TOKENS_AT_ONCE = 8_000
"""Of input, over all hypotheses. Each holds its own copy of its input's keys and values."""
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
        greedy_first: Search the beam only where the greedy text is no query or program, which is much faster.
        margin: A hypothesis is dropped once its log-probability is this far below the best of its length.
        length_penalty: The power of its length by which a finished hypothesis's log-probability is divided.
    """

    shared_settings = ("encoder", "encoder_config")
    decoding_settings = ("beam", "greedy_first", "margin", "length_penalty")
    trains_in_fp16 = False  # T5 was pretrained in bf16, and its activations overflow fp16.
    featurizer: TextFeaturizer

    def __init__(
        self,
        *,
        encoder: str = "google-t5/t5-small",
        encoder_config: dict[str, Any] | None = None,
        max_length: int = 512,
        max_target: int = 192,
        beam: int = 4,
        greedy_first: bool = True,
        margin: float = 4.0,
        length_penalty: float = 1.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if min(max_length, max_target) < 8 or beam < 1 or margin <= 0:
            raise ConfigError("max_length and max_target must be at least 8, beam at least 1, and margin above 0.")
        self.save_hyperparameters()
        self.featurizer = TextFeaturizer(self.hparams, self.pairs)

    @staticmethod
    @abstractmethod
    def pairs(example: Any) -> Iterable[tuple[list[Part], str | None]]:
        """Each input of a labelled example, with its target if the label can be written."""

    def ignored_settings(self) -> dict[str, str]:
        """Those of the beam, if there is none."""
        of_the_beam = ("greedy_first", "margin", "length_penalty") if self.hparams["beam"] == 1 else ()
        return super().ignored_settings() | dict.fromkeys(of_the_beam, "beam is 1")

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
        start = getattr(config, "decoder_start_token_id", None)
        # mBART names none, and starts with the token that ends a target.
        self._first: int = self.featurizer.tokens.framed([])[-1] if start is None else start

    def losses(self, batch: TextBatch) -> dict[str, Tensor]:
        """The mean cross-entropy of the targets' tokens."""
        before = functional.pad(batch.target[:, :-1].clamp(min=0), (1, 0), value=self._first)
        mask = attention_mask(self.network.config, batch.mask)
        found = self.network(batch.source, attention_mask=mask, decoder_input_ids=before, use_cache=False)
        logits = found.logits.flatten(0, 1).float()
        return {"tokens": functional.cross_entropy(logits, batch.target.flatten(), ignore_index=IGNORED)}

    def write(
        self, inputs: Sequence[Sequence[Part]], usable: Callable[[int, str], bool] | None = None
    ) -> list[Written]:
        """`usable` tells, by an input's number, whether a text could be its answer."""
        read, beam = [self.featurizer.read(parts) for parts in inputs], self.hparams["beam"]
        sources, texts = {number: source for number, (source, _) in enumerate(read)}, {}
        if usable and self.hparams["greedy_first"] and beam > 1:
            texts = self._search_all(sources, 1)
            sources = {number: own for number, own in sources.items() if not usable(number, texts[number][0][0])}
        texts |= self._search_all(sources, beam)
        return [Written(texts[number], seen) for number, (_, seen) in enumerate(read)]

    def _search_all(self, sources: dict[int, list[int]], beam: int) -> dict[int, list[tuple[str, float]]]:
        """Inputs of like length are searched together."""
        batches: list[list[int]] = []
        for number in sorted(sources, key=lambda number: len(sources[number])):
            if not batches or (len(batches[-1]) + 1) * beam * len(sources[number]) > TOKENS_AT_ONCE:
                batches.append([])
            batches[-1].append(number)
        return {
            number: texts
            for some in track(batches, "Writing")
            for number, texts in zip(some, self._search([sources[number] for number in some], beam), strict=True)
        }

    def _search(self, sources: list[list[int]], beam: int) -> list[list[tuple[str, float]]]:
        batch = move_data_to_device(TextBatch.of([TextPair(source, []) for source in sources]), self.device)
        decoder = CachedDecoder(self.network, batch.source, batch.mask, beam)
        margin, longest, power = (self.hparams[key] for key in ("margin", "max_target", "length_penalty"))
        search = Search(beam, 1, 0.0, longest, self.network.config.eos_token_id, margin=margin, truncate=True)
        return [
            [
                (self.featurizer.tokens.text(each.tokens), math.exp(each.score))
                for each in sorted(own, key=lambda each: each.cost(power))
            ]
            for own in search.run(decoder, batch.source.new_full((len(sources),), self._first))
        ]
