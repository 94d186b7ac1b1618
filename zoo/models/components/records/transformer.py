"""A Transformer over records, with a content-selection head. Its decoder keeps its keys and values between steps."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from zoo.models.components.records.features import Batch, Inputs
from zoo.models.components.records.layers import RecordEmbedding, TiedWords, sinusoids
from zoo.models.components.records.losses import Scores, generation_loss, selection_loss
from zoo.models.components.records.model import RecordModel
from zoo.models.components.records.settings import TransformerSettings
from zoo.models.components.search.tensors import State
from zoo.models.layers.attention import Attention, KeysValues, feed_forward
from zoo.models.layers.tensors import masked

STEPS_AHEAD = 16
"""The cache grows by room for so many steps at a time."""


class Layer(nn.Module):
    """Self-attention, attention to the records if it `decodes`, and a feed-forward block."""

    def __init__(self, width: int, heads: int, dropout: float, pre_norm: bool, decodes: bool) -> None:
        super().__init__()
        self.pre_norm = pre_norm
        self.attentions = nn.ModuleList(Attention(width, heads, dropout) for _ in range(1 + decodes))
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(2 + decodes))
        self.feed_forward = feed_forward(width, 4 * width, dropout)[1:]  # Without its own normalisation.

    def forward(self, states: Tensor, *attending: Callable[[Attention, Tensor], Tensor]) -> Tensor:
        """`attending` says how each attention is applied to its input."""
        blocks: list[Callable[[Tensor], Tensor]] = [*map(partial, attending, self.attentions), self.feed_forward]
        for block, norm in zip(blocks, self.norms, strict=True):
            states = states + block(norm(states)) if self.pre_norm else norm(states + block(states))
        return states


class Stack(nn.Module):
    """Some layers, and the last normalisation that pre-norm layers leave out."""

    decodes = False

    def __init__(self, depth: int, width: int, heads: int, dropout: float, pre_norm: bool) -> None:
        super().__init__()
        self.layers = nn.ModuleList(Layer(width, heads, dropout, pre_norm, self.decodes) for _ in range(depth))
        self.norm = nn.LayerNorm(width) if pre_norm else nn.Identity()


class Encoder(Stack):
    """Each record attends to all."""

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        """[B, L, width] and its mask [B, L], to the same shape."""
        for layer in self.layers:
            states = layer(states, lambda attention, x: attention(x, attention.remember(x), mask[:, None, None]))
        return self.norm(states)


class Decoder(Stack):
    """Each token attends to those before it, and to the records."""

    decodes = True

    def remember(self, records: Tensor) -> list[KeysValues]:
        """Each layer's keys and values of the encoded records."""
        return [layer.attentions[1].remember(records) for layer in self.layers]  # type: ignore[index, union-attr]

    def forward(self, states: Tensor, memory: list[KeysValues], mask: Tensor) -> Tensor:
        """Whole captions [B, T, width]."""
        return self._layers(states, memory, mask, lambda attention, x: attention(x, attention.remember(x), causal=True))

    def step(self, states: Tensor, memory: list[KeysValues], mask: Tensor, cache: list[Tensor], seen: Tensor) -> Tensor:
        """The latest token of each hypothesis [B, beam, width].

        `cache` starts empty, and gets the keys and values of every token that any hypothesis has read. They are never
        reordered: `seen` [B, beam, tokens] says which of them belong to each hypothesis.
        """
        places, beam, end = iter(range(2 * len(self.layers))), states.shape[1], seen.shape[-1]

        def cached(new: Tensor) -> Tensor:
            if (place := next(places)) == len(cache):
                cache.append(new[:, :, :0])
            if cache[place].shape[2] < end:
                cache[place] = pad(cache[place], (0, 0, 0, STEPS_AHEAD * beam))
            cache[place][:, :, end - beam : end] = new
            return cache[place][:, :, :end]

        def attend(attention: Attention, latest: Tensor) -> Tensor:
            keys, values = map(cached, attention.remember(latest))
            return attention(latest, (keys, values), seen[:, None])

        return self._layers(states, memory, mask, attend)

    def _layers(
        self, states: Tensor, memory: list[KeysValues], mask: Tensor, attend: Callable[[Attention, Tensor], Tensor]
    ) -> Tensor:
        for layer, source in zip(self.layers, memory, strict=True):
            states = layer(states, attend, lambda attention, x, keys=source: attention(x, keys, mask[:, None, None]))
        return self.norm(states)


@dataclass
class Encoded:
    """The records' selection logits [B, L, 1], their keys and values, and the decoder's cache, which a search fills."""

    selection: Tensor
    memory: list[KeysValues]
    cache: list[Tensor] = field(default_factory=list, kw_only=True)


class RecordTransformer(RecordModel):
    """It writes only words. A subclass may add a position layer, and further options in `decode`."""

    settings: TransformerSettings
    loss_terms = ("generation", "selection")

    def build(self, fresh: bool) -> None:
        """The encoder, the selection head and the decoder."""
        settings, width = self.settings, self.settings.width
        shape = width, settings.heads, settings.dropout, settings.pre_norm
        words = None if settings.tied_words else len(self.featurizer.lexicon.words)
        self.records = RecordEmbedding(width, words, settings.marks)
        self.entries = nn.ModuleList(nn.Sequential(nn.LayerNorm(width), nn.Dropout(settings.dropout)) for _ in range(2))
        self.position = self.build_position_layer()
        self.encoder = Encoder(settings.encoder_layers, *shape)
        self.selection = nn.Linear(width, 1)
        self.options = self.build_options()
        self.decoder = Decoder(settings.decoder_layers, *shape)

    def build_position_layer(self) -> nn.Module | None:
        """What the records and their mask pass through before the attention layers."""
        return None

    def build_options(self) -> TiedWords:
        """The embeddings of all that the decoder can write."""
        return TiedWords(self.featurizer.lexicon, self.settings.width)

    def encode_records(self, inputs: Inputs) -> Tensor:
        """[B, L, width]."""
        mask, vectors = inputs.records.mask, self.records(inputs.records, self.options.words)
        positions = torch.arange(mask.shape[1], device=mask.device)
        vectors = self.entries[0](vectors + sinusoids(positions, vectors.shape[-1]))
        return self.encoder(vectors if self.position is None else self.position(vectors, mask), mask)

    def encode(self, inputs: Inputs) -> Encoded:
        """What the selection loss and the decoder need."""
        records = self.encode_records(inputs)
        return Encoded(self.selection(records), self.decoder.remember(records))

    def decode(self, inputs: Inputs, encoded: Any, prefixes: Tensor, decoder: Callable[[Tensor], Tensor]) -> Scores:
        """The scores after prefixes [B, T, P]. `decoder` turns the vectors of their last options into states."""
        words = self.options.word_logits(decoder(self.options.embed_words(prefixes[..., -1])))
        blank = inputs.variables.option
        return Scores(words, masked(torch.zeros_like(words[..., :1]), blank[:, None] > 0), blank)

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        """Generation and content selection, on the same batch."""
        inputs, length, mask = batch.inputs, batch.history.shape[1], batch.inputs.records.mask
        encoded, prefixes = self.encode(inputs), pad(batch.history, (length - 1, 0)).unfold(1, length, 1)

        def decoder(vectors: Tensor) -> Tensor:
            vectors = self._positioned(vectors, torch.arange(length, device=mask.device))
            return self.decoder(vectors, encoded.memory, mask)

        scores = self.decode(inputs, encoded, prefixes, decoder)
        return {
            "generation": generation_loss(scores, inputs, batch.target, self.settings.smoothing),
            "selection": selection_loss(encoded.selection[..., 0].float(), batch.mentions, mask),
        }

    def total_loss(self, losses: dict[str, Tensor]) -> Tensor:
        """L = L_generation + w L_selection."""
        return losses["generation"] + self.settings.selection_weight * losses["selection"]

    def step(self, inputs: Inputs, encoded: Encoded, state: State, history: Tensor) -> tuple[Scores, State]:
        """The state says which of the cached tokens belong to each hypothesis."""
        count, beam, length = history.shape
        seen = torch.cat([*state, torch.eye(beam, dtype=torch.bool, device=history.device).expand(count, -1, -1)], -1)

        def decoder(vectors: Tensor) -> Tensor:
            vectors = self._positioned(vectors, history.new_full((1,), length - 1))
            return self.decoder.step(vectors, encoded.memory, inputs.records.mask, encoded.cache, seen)

        return self.decode(inputs, encoded, history, decoder), [seen]

    def _positioned(self, vectors: Tensor, positions: Tensor) -> Tensor:
        return self.entries[1](vectors + sinusoids(positions, vectors.shape[-1]))
