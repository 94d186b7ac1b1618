"""An attentive LSTM decoder over records, and the base of the models that have it."""

from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid

from zoo.models.components.records.features import Batch, CopyFeaturizer, Inputs
from zoo.models.components.records.layers import RecordEmbedding
from zoo.models.components.records.lexicon import Lexicon
from zoo.models.components.records.losses import Scores, generation_loss
from zoo.models.components.records.model import RecordModel
from zoo.models.components.records.settings import RecurrentSettings
from zoo.models.components.search.tensors import State
from zoo.models.layers.tensors import masked, masked_mean


@dataclass
class Memory:
    """What is attended to [B, L, width] with its mask, and a `condition` [B, width] to add to every step's input.

    `places` [B, V] says which state each variable is copied from, or is 0.
    """

    states: Tensor
    mask: Tensor
    places: Tensor
    condition: Tensor | None = None


class RecurrentDecoder(nn.Module):
    """Stacked LSTMs with bilinear attention and input feeding (Luong et al., 2015).

    With `copies` it has a conditional copy (Gulcehre et al., 2016): a switch chooses between the words and the
    attention's weights.
    """

    def __init__(self, lexicon: Lexicon, width: int, depth: int, dropout: float, copies: bool) -> None:
        super().__init__()
        self.words = nn.Embedding(len(lexicon.words), width)
        self.first = nn.Linear(width, 2 * depth * width)
        self.cells = nn.ModuleList(nn.LSTMCell(width if layer else 2 * width, width) for layer in range(depth))
        self.query = nn.Linear(width, width, bias=False)
        self.combine = nn.Linear(2 * width, width)
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(width, len(lexicon.written))
        # The words stand in order of frequency, so this is Zipf's law. Left to learn the frequencies, the decoder
        # saturates its tanh to serve as a bias, and no gradient passes it again.
        self.output.bias = nn.Parameter(-torch.arange(1.0, len(lexicon.written) + 1).log())
        self.switch = nn.Linear(width, 1) if copies else None

    def forward(self, inputs: Inputs, memory: Memory, history: Tensor) -> Scores:
        """The scores after each token of whole captions [B, T]."""
        state: State = []
        steps = []
        for vector in self._embed(inputs, memory, history).split(1, 1):
            attention, state = self._advance(memory, vector, state)
            steps.append((state[-1], attention))
        outputs, attentions = (torch.cat(parts, 1) for parts in zip(*steps, strict=True))
        return self._scores(inputs, memory, outputs, attentions)

    def step(self, inputs: Inputs, memory: Memory, state: State, latest: Tensor) -> tuple[Scores, State]:
        """The scores after the latest token of each hypothesis [B, beam]."""
        attention, state = self._advance(memory, self._embed(inputs, memory, latest), state)
        return self._scores(inputs, memory, state[-1], attention), state

    def _embed(self, inputs: Inputs, memory: Memory, options: Tensor) -> Tensor:
        vectors = self.words(inputs.shapes(options))
        return self.dropout(vectors if memory.condition is None else vectors + memory.condition[:, None])

    def _advance(self, memory: Memory, vector: Tensor, state: State) -> tuple[Tensor, State]:
        """The state is each layer's hidden vector and cell, and then the last output."""
        if not state:
            first = self.first(masked_mean(memory.states, memory.mask)).tanh()[:, None].expand(-1, vector.shape[1], -1)
            state = [*first.chunk(2 * len(self.cells), -1), torch.zeros_like(vector)]
        below, following = torch.cat([vector, state[-1]], -1).flatten(0, 1), []
        for layer, cell in enumerate(self.cells):
            updated = cell(below, tuple(part.flatten(0, 1) for part in state[2 * layer : 2 * layer + 2]))
            following += [part.unflatten(0, vector.shape[:2]) for part in updated]
            below = self.dropout(updated[0])
        scores = self.query(following[-2]) @ memory.states.transpose(1, 2)
        attention = masked(scores.float(), memory.mask[:, None])
        output = self.combine(torch.cat([following[-2], attention.softmax(-1) @ memory.states], -1)).tanh()
        return attention, [*following, self.dropout(output)]

    def _scores(self, inputs: Inputs, memory: Memory, outputs: Tensor, attention: Tensor) -> Scores:
        words, places = self.output(outputs).float(), memory.places[:, None].expand(-1, outputs.shape[1], -1)
        copied = masked(attention.gather(2, places), places > 0)
        if self.switch is not None:
            switch = self.switch(outputs).float()
            words = words.log_softmax(-1) + logsigmoid(-switch)
            copied = masked(copied.log_softmax(-1) + logsigmoid(switch), places > 0)
        return Scores(words, copied, inputs.variables.option * (memory.places > 0))


class RecurrentModel(RecordModel):
    """Each record goes through one hidden layer, and an attentive LSTM writes. It copies if its featurizer does."""

    settings: RecurrentSettings
    loss_terms: ClassVar[tuple[str, ...]] = ("generation",)

    def build(self, fresh: bool) -> None:
        """The record encoder and the decoder."""
        lexicon, width, dropout = self.featurizer.lexicon, self.settings.width, self.settings.dropout
        self.records = RecordEmbedding(width, len(lexicon.words), self.settings.marks)
        self.hidden = nn.Sequential(nn.Dropout(dropout), nn.Linear(width, width), nn.ReLU())
        copies = isinstance(self.featurizer, CopyFeaturizer)
        self.decoder = RecurrentDecoder(lexicon, width, self.settings.decoder_layers, dropout, copies)

    def encode(self, inputs: Inputs) -> Memory:
        """Each record on its own."""
        return Memory(self.hidden(self.records(inputs.records)), inputs.records.mask, inputs.variables.record)

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        """Generation alone."""
        return {"generation": self.caption_loss(batch, self.encode(batch.inputs))}

    def caption_loss(self, batch: Batch, memory: Memory) -> Tensor:
        """A token that can be copied must be, which supervises the switch."""
        scores = self.decoder(batch.inputs, memory, batch.history)
        return generation_loss(scores, batch.inputs, batch.target, self.settings.smoothing)

    def step(self, inputs: Inputs, encoded: Memory, state: State, history: Tensor) -> tuple[Scores, State]:
        """Only the latest token is read."""
        return self.decoder.step(inputs, encoded, state, history[..., -1])
