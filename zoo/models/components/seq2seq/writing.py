"""What every text model shares: its search. `sql`, `numeric` and `caption` word its inputs and read its texts."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import torch

from zoo.models.base import ZooModule
from zoo.models.components.search.tensors import Accept, Beams, Search, Shortlist
from zoo.models.components.seq2seq.features import Part, TextFeaturizer
from zoo.models.components.seq2seq.settings import Seq2SeqSettings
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
"""All that the tasks need of a text model: `TextModel.write`, or a stand-in."""


class TextModel(ZooModule):
    """Text in and text out. A network gives `decoder` and its tokens. A task gives `pairs`, and predicts by `write`."""

    settings: Seq2SeqSettings
    featurizer: TextFeaturizer
    loss_terms: ClassVar[tuple[str, ...]] = ("tokens",)
    first_token: int
    """What a text starts from."""
    end_token: int

    @staticmethod
    @abstractmethod
    def pairs(example: Any) -> Iterable[tuple[list[Part], str | None]]:
        """Each input of a labelled example, with its target if the label can be written."""

    @abstractmethod
    def decoder(self, sources: Sequence[list[int]], top_k: int) -> Callable[[Beams], Shortlist]:
        """What gives the search the `top_k` likeliest next tokens for some inputs."""

    @property
    def stop_penalty(self) -> float:
        """What ending a text loses in log-probability. A query or a program has no length to choose."""
        return 0.0

    def ignored_settings(self) -> dict[str, str]:
        """Those of the beam, if there is none."""
        of_the_beam = ("greedy_first", "margin", "length_penalty") if self.settings.beam == 1 else ()
        return super().ignored_settings() | dict.fromkeys(of_the_beam, "beam is 1")

    def text_of(self, tokens: Sequence[int]) -> str:
        """What a hypothesis says."""
        return self.featurizer.tokens.text(tokens)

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
        settings, texts = self.settings, {}
        search = Search(beam, 1, 0.0, settings.max_target, self.end_token, margin=settings.margin, truncate=True)
        batches: list[list[int]] = []
        for number in sorted(sources, key=lambda number: len(sources[number])):
            if not batches or (len(batches[-1]) + 1) * beam * len(sources[number]) > TOKENS_AT_ONCE:
                batches.append([])
            batches[-1].append(number)
        for numbers in track(batches, "Writing"):
            decoder = self.decoder([sources[number] for number in numbers], top_k or beam)
            start = torch.full((len(numbers),), self.first_token, device=self.device)
            searched = search.run(decoder, start, accept and partial(_renumbered, accept, numbers))
            for number, hypotheses in zip(numbers, searched, strict=True):
                hypotheses.sort(key=lambda hypothesis: hypothesis.cost(settings.length_penalty))
                texts[number] = [(self.text_of(h.tokens), math.exp(h.score)) for h in hypotheses]
        return texts


def _renumbered(accept: Accept, numbers: list[int], row: int, tokens: tuple[int, ...]) -> bool:
    return accept(numbers[row], tokens)
