"""The decoder over grammar actions: one softmax over the rules and the encoder's nodes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from zoo.models.components.grammar_parser.pointer_bias import BiasMemory, PointerBias
from zoo.models.components.grammar_parser.settings import GrammarParserSettings
from zoo.models.layers.attention import Attention, KeysValues, feed_forward
from zoo.models.layers.tensors import rows_of
from zoo.sql.grammar.actions import PLACES, RULES, SPIDER_RULES

POSITIONS = 64


@dataclass
class Memory:
    """What the decoder needs of B encoded turns, computed once. A is the number of rules plus that of nodes, N."""

    inputs: Tensor
    """[B, A, D] what each action adds to the step after it."""
    keys: Tensor
    """[B, A, D] what each action is scored against."""
    layers: list[KeysValues]
    mask: Tensor
    """[B, 1, 1, N]"""
    pointer_bias: BiasMemory | None


@dataclass
class Past:
    """What B * K hypotheses have done so far."""

    layers: list[KeysValues]
    taken: Tensor
    """[B * K, A] how often each action was taken."""

    def of(self, rows: Tensor) -> "Past":
        """The past of each new hypothesis, given the row of its parent."""
        return Past([(keys[rows], values[rows]) for keys, values in self.layers], self.taken[rows])


class ActionDecoder(nn.Module):
    """A step's input is the action before it, its place in the grammar, and its position.

    `layer` is made and called as `TransformerLayer` is.
    """

    def __init__(self, settings: GrammarParserSettings, relations: int, layer: Callable[..., nn.Module]) -> None:
        super().__init__()
        width, heads, dropout = settings.width, settings.heads, settings.dropout
        rules = len(RULES if settings.grammar == "wide" else SPIDER_RULES)
        self.rule_inputs = nn.Parameter(0.5 * torch.randn(rules, width))
        self.rule_keys = nn.Parameter(0.5 * torch.randn(rules, width))
        self.places = nn.Embedding.from_pretrained(0.4 * torch.randn(PLACES, width), freeze=False)
        self.positions = nn.Embedding.from_pretrained(0.2 * torch.randn(POSITIONS, width), freeze=False)
        self.node_inputs = nn.Linear(width, width)
        self.node_keys = nn.Linear(width, width)
        self.dropout = nn.Dropout(dropout)
        self.layers = nn.ModuleList(layer(width, heads, dropout) for _ in range(settings.decoder_layers))
        self.norm = nn.LayerNorm(width)
        self.query = nn.Linear(width, width)
        self.cues = PointerBias(width, relations) if settings.pointer_cues else None

    def remember(self, nodes: Tensor, mask: Tensor, relations: Tensor) -> Memory:
        """Prepare nodes [B, N, D] for any number of steps."""
        unoffered = (0, 0, 0, len(RULES) - len(self.rule_keys))  # Actions have the same numbers in both grammars.
        inputs, keys = (functional.pad(rules, unoffered) for rules in (self.rule_inputs, self.rule_keys))
        return Memory(
            inputs=torch.cat([inputs.expand(len(nodes), -1, -1), self.node_inputs(nodes)], dim=1),
            keys=torch.cat([keys.expand(len(nodes), -1, -1), self.node_keys(nodes)], dim=1),
            layers=[cast(TransformerLayer, layer).reading.remember(nodes) for layer in self.layers],
            mask=mask[:, None, None, :],
            pointer_bias=self.cues.remember(nodes, mask, relations) if self.cues else None,
        )

    def forward(self, memory: Memory, before: Tensor, places: Tensor) -> Tensor:
        """All steps of known derivations in one causal pass: actions [B, T] and places [B, T, 4] give [B, T, A]."""
        states = self._embed(memory, before, places, torch.arange(before.shape[1], device=before.device))
        for layer, nodes in zip(self.layers, memory.layers, strict=True):
            states, _ = layer(states, places[..., -1], nodes, memory.mask, None)
        return self._score(memory, states, _one_hot(before, memory).cumsum(1))

    def step(self, memory: Memory, before: Tensor, places: Tensor, past: Past | None) -> tuple[Tensor, Past]:
        """One step of K hypotheses a turn: actions [B, K] and places [B, K, 4] give logits [B, K, A]."""
        position = before.new_tensor(past.layers[0][0].shape[2] if past else 0)
        states = self._embed(memory, before, places, position).flatten(0, 1)[:, None]
        present = Past([], _one_hot(before.flatten(), memory) + (past.taken if past else 0))
        parents = places[..., -1].reshape(-1, 1)
        for index, (layer, nodes) in enumerate(zip(self.layers, memory.layers, strict=True)):
            states, steps = layer(states, parents, nodes, memory.mask, past.layers[index] if past else None)
            present.layers.append(steps)
        return self._score(memory, states.view(*before.shape, -1), present.taken.view(*before.shape, -1)), present

    def _embed(self, memory: Memory, before: Tensor, places: Tensor, positions: Tensor) -> Tensor:
        actions, kinds = rows_of(memory.inputs, before), self.places(places[..., :-1]).sum(2)
        return self.dropout(actions + kinds + self.positions(positions.clamp(max=POSITIONS - 1)))

    def _score(self, memory: Memory, states: Tensor, taken: Tensor) -> Tensor:
        states = self.norm(states)
        logits = self.query(states) @ memory.keys.transpose(1, 2) * states.shape[-1] ** -0.5
        if self.cues is None or memory.pointer_bias is None:
            return logits
        bias = self.cues(states, memory.pointer_bias, taken[..., len(RULES) :])
        return logits + functional.pad(bias, (len(RULES), 0))


def _one_hot(actions: Tensor, memory: Memory) -> Tensor:
    return (actions[..., None] == torch.arange(memory.keys.shape[1], device=actions.device)).long()


class TransformerLayer(nn.Module):
    """Attends to the earlier steps, and by `reading` to the nodes."""

    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.recall_norm = nn.LayerNorm(width)
        self.recalling = Attention(width, heads, dropout)
        self.read_norm = nn.LayerNorm(width)
        self.reading = Attention(width, heads, dropout)
        self.feed_forward = feed_forward(width, 4 * width, dropout)

    def forward(
        self, states: Tensor, parents: Tensor, nodes: KeysValues, mask: Tensor, past: KeysValues | None
    ) -> tuple[Tensor, KeysValues]:
        """Steps [R, T, D] with their parents [R, T] give the same shape, and the next step's `past`.

        The first tensor of a past has the steps so far along its third axis.
        """
        normed = self.recall_norm(states)
        steps = self.recalling.remember(normed)
        if past is not None:
            steps = torch.cat([past[0], steps[0]], dim=2), torch.cat([past[1], steps[1]], dim=2)
        states = states + self.recalling(normed, steps, causal=past is None)
        # A turn's hypotheses read its nodes as so many queries, so the nodes are never copied per hypothesis.
        queries = self.read_norm(states).view(len(mask), -1, states.shape[-1])
        states = states + self.reading(queries, nodes, mask).view_as(states)
        return states + self.feed_forward(states), steps
