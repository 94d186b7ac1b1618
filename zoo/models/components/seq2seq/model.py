"""One sequence-to-sequence module for every task. `sql`, `numeric` and `caption` word its inputs and read its texts."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import torch
import transformers
from lightning.pytorch.utilities import move_data_to_device
from torch import Tensor, nn
from torch.nn import functional

from zoo.models.base import ZooModule
from zoo.models.components.search.tensors import Accept, Search
from zoo.models.components.seq2seq.decoding import CachedDecoder
from zoo.models.components.seq2seq.features import IGNORED, Part, TextBatch, TextFeaturizer, TextPair
from zoo.models.components.seq2seq.settings import Seq2SeqSettings
from zoo.models.components.seq2seq.tokenizer import describe_checkpoint
from zoo.models.layers.huggingface import RANDOM, attention_mask, fetch_weights, quietly, stored_config
from zoo.progress import track

TOKENS_AT_ONCE = 8_000
"""The most input tokens in one search, over all hypotheses. Each holds its own copy of its input's keys and values."""
TOO_LONG = "The question is longer than the model's whole input. Shorten it."


@dataclass(frozen=True)
class Written:
    """One input's texts with their probabilities, the best first. `seen` says which parts fit."""

    texts: list[tuple[str, float]]
    seen: list[bool]


Usable = Callable[[int, str], bool]
"""Whether a text could be the answer to the input of that number."""
Write = Callable[[Sequence[Sequence[Part]], Usable | None], list[Written]]
"""All that the tasks need of a text model: `Seq2Seq.write`, or another model's."""


class Seq2Seq(ZooModule):
    """A Hugging Face encoder-decoder, fine-tuned whole. A subclass gives `pairs`, and predicts with `write`."""

    settings: Seq2SeqSettings
    featurizer: TextFeaturizer
    loss_terms: ClassVar[tuple[str, ...]] = ("tokens",)
    trains_in_fp16 = False  # T5 was pretrained in bf16, and its activations overflow fp16.

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.featurizer = TextFeaturizer(self.settings, self.pairs)

    @staticmethod
    @abstractmethod
    def pairs(example: Any) -> Iterable[tuple[list[Part], str | None]]:
        """Each input of a labelled example, with its target if the label can be written."""

    @property
    def stop_penalty(self) -> float:
        """What ending a text loses in log-probability. A query or a program has no length to choose."""
        return 0.0

    def ignored_settings(self) -> dict[str, str]:
        """Those of the beam, if there is none."""
        of_the_beam = ("greedy_first", "margin", "length_penalty") if self.settings.beam == 1 else ()
        return super().ignored_settings() | dict.fromkeys(of_the_beam, "beam is 1")

    def prepare(self) -> None:
        """Fetch and check the checkpoint."""
        describe_checkpoint(name := self.settings.encoder, self.settings.encoder_config or {}, ())
        if name != RANDOM:
            fetch_weights(transformers.AutoModelForSeq2SeqLM, name)

    def build(self, fresh: bool) -> None:
        """The network, with room for any tokens that were added."""
        assert self.featurizer.vocabulary is not None
        described, name = self.featurizer.vocabulary["encoder"], self.settings.encoder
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
        self._first: int = self.featurizer.tokens.framed([])[-1] if start is None else start

    def logits(self, batch: TextBatch) -> Tensor:
        """[B, T, the vocabulary] of each target's tokens under teacher forcing, in float32."""
        before = functional.pad(batch.target[:, :-1].clamp(min=0), (1, 0), value=self._first)
        mask = attention_mask(self.network.config, batch.mask)
        return self.network(batch.source, attention_mask=mask, decoder_input_ids=before, use_cache=False).logits.float()

    def losses(self, batch: TextBatch) -> dict[str, Tensor]:
        """The mean cross-entropy of the targets' tokens."""
        logits = self.logits(batch).flatten(0, 1)
        return {"tokens": functional.cross_entropy(logits, batch.target.flatten(), ignore_index=IGNORED)}

    def write(
        self,
        inputs: Sequence[Sequence[Part]],
        usable: Usable | None = None,
        accept: Accept | None = None,
        top_k: int | None = None,
    ) -> list[Written]:
        """The texts for each input. With `greedy_first`, the beam is spared where the greedy text is `usable`.

        A hypothesis goes on only with its `top_k` likeliest next tokens, by default as many as the beam is wide.
        `accept` may reject any of them, and an input has no text if it rejects them all.
        """
        read, beam = [self.featurizer.read(parts) for parts in inputs], self.settings.beam
        sources, texts = {number: source for number, (source, _) in enumerate(read)}, {}
        if usable and self.settings.greedy_first and beam > 1:
            texts = self._search_all(sources, 1, accept, top_k)
            sources = {n: ids for n, ids in sources.items() if not any(usable(n, text) for text, _ in texts[n])}
        texts |= self._search_all(sources, beam, accept, top_k)
        return [Written(texts[number], seen) for number, (_, seen) in enumerate(read)]

    def _search_all(
        self, sources: dict[int, list[int]], beam: int, accept: Accept | None, top_k: int | None
    ) -> dict[int, list[tuple[str, float]]]:
        """Inputs of like length are searched together."""
        settings, end, texts = self.settings, self.network.config.eos_token_id, {}
        search = Search(beam, 1, 0.0, settings.max_target, end, margin=settings.margin, truncate=True)
        batches: list[list[int]] = []
        for number in sorted(sources, key=lambda number: len(sources[number])):
            if not batches or (len(batches[-1]) + 1) * beam * len(sources[number]) > TOKENS_AT_ONCE:
                batches.append([])
            batches[-1].append(number)
        for numbers in track(batches, "Writing"):
            batch = move_data_to_device(TextBatch.of([TextPair(sources[n], []) for n in numbers]), self.device)
            decoder = CachedDecoder(self.network, batch.source, batch.mask, top_k or beam, self.stop_penalty)
            start = batch.source.new_full((len(numbers),), self._first)
            searched = search.run(decoder, start, accept and partial(_renumbered, accept, numbers))
            for number, hypotheses in zip(numbers, searched, strict=True):
                hypotheses.sort(key=lambda hypothesis: hypothesis.cost(settings.length_penalty))
                texts[number] = [(self.featurizer.tokens.text(h.tokens), math.exp(h.score)) for h in hypotheses]
        return texts


def _renumbered(accept: Accept, numbers: list[int], row: int, tokens: tuple[int, ...]) -> bool:
    return accept(numbers[row], tokens)
