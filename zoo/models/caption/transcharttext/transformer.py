"""The Transformer's two stacks. The decoder keeps its keys and values from step to step."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from zoo.models.components.search.tensors import State
from zoo.models.layers.attention import Attention, KeysValues, feed_forward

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
        blocks: list[tuple[Any, nn.Module]] = [
            *zip(attending, self.attentions, strict=True),
            (nn.Module.__call__, self.feed_forward),
        ]
        for (apply, block), norm in zip(blocks, self.norms, strict=True):
            states = states + apply(block, norm(states)) if self.pre_norm else norm(states + apply(block, states))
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
        return self._through(
            states, memory, mask, lambda attention, x: attention(x, attention.remember(x), causal=True)
        )

    def step(
        self, states: Tensor, memory: list[KeysValues], mask: Tensor, cache: list[Tensor], ancestors: State
    ) -> tuple[Tensor, State]:
        """The latest token of each hypothesis [B, beam, width].

        `cache` gets the keys and values of every token that any hypothesis has read. They are never reordered: each
        hypothesis has a mask of its `ancestors` among them. Both start empty.
        """
        count, beam = states.shape[:2]
        itself = torch.eye(beam, dtype=torch.bool, device=states.device).expand(count, -1, -1)
        seen = torch.cat([*ancestors, itself], -1)
        places, end = iter(range(2 * len(self.layers))), seen.shape[-1]

        def kept(new: Tensor) -> Tensor:
            if (place := next(places)) == len(cache):
                cache.append(new[:, :, :0])
            if cache[place].shape[2] < end:
                cache[place] = pad(cache[place], (0, 0, 0, STEPS_AHEAD * beam))
            cache[place][:, :, end - beam : end] = new
            return cache[place][:, :, :end]

        def attend(attention: Attention, latest: Tensor) -> Tensor:
            keys, values = map(kept, attention.remember(latest))
            return attention(latest, (keys, values), seen[:, None])

        return self._through(states, memory, mask, attend), [seen]

    def _through(
        self, states: Tensor, memory: list[KeysValues], mask: Tensor, attend: Callable[[Attention, Tensor], Tensor]
    ) -> Tensor:
        for layer, own in zip(self.layers, memory, strict=True):
            states = layer(states, attend, lambda attention, x, own=own: attention(x, own, mask[:, None, None]))
        return self.norm(states)
