"""The attentive LSTM decoder that the recurrent baselines share."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid

from zoo.models.caption.transcharttext.inputs import Inputs
from zoo.models.caption.transcharttext.lexicon import Lexicon
from zoo.models.caption.transcharttext.scores import Scores
from zoo.models.components.search.tensors import State
from zoo.models.layers.tensors import masked


@dataclass
class Memory:
    """What is attended to [B, L, width] with its mask, and a vector [B, width] that every step is given.

    `places` [B, V] says where each variable stands in it, or is 0.
    """

    states: Tensor
    mask: Tensor
    places: Tensor
    topic: Tensor | None = None


class RecurrentDecoder(nn.Module):
    """Stacked LSTMs with bilinear attention and input feeding (Luong et al., 2015).

    With `copies` it has a conditional copy (Gulcehre et al., 2016): a switch chooses between the words and the
    attention's weights.
    """

    def __init__(self, lexicon: Lexicon, width: int, depth: int, dropout: float, copies: bool) -> None:
        super().__init__()
        self.words = nn.Embedding(len(lexicon.words), width)
        self.first = nn.Linear(width, 2 * depth * width)
        self.cells = nn.ModuleList(nn.LSTMCell(width * (1 + (not layer)), width) for layer in range(depth))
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
        for vector in self._read(inputs, memory, history).split(1, 1):
            attention, state = self._advance(memory, vector, state)
            steps.append((state[-1], attention))
        outputs, attentions = (torch.cat(each, 1) for each in zip(*steps, strict=True))
        return self._scores(inputs, memory, outputs, attentions)

    def step(self, inputs: Inputs, memory: Memory, state: State, latest: Tensor) -> tuple[Scores, State]:
        """The scores after the latest token of each hypothesis [B, beam]."""
        attention, state = self._advance(memory, self._read(inputs, memory, latest), state)
        return self._scores(inputs, memory, state[-1], attention), state

    def _read(self, inputs: Inputs, memory: Memory, options: Tensor) -> Tensor:
        vectors = self.words(inputs.shapes(options))
        return self.dropout(vectors if memory.topic is None else vectors + memory.topic[:, None])

    def _advance(self, memory: Memory, vector: Tensor, state: State) -> tuple[Tensor, State]:
        """The state is each layer's hidden vector and cell, and then the last output."""
        if not state:
            first = self.first(mean_of(memory.states, memory.mask)).tanh()[:, None].expand(-1, vector.shape[1], -1)
            state = [*first.chunk(2 * len(self.cells), -1), torch.zeros_like(vector)]
        below, following = torch.cat([vector, state[-1]], -1).flatten(0, 1), []
        for layer, cell in enumerate(self.cells):
            own = cell(below, tuple(each.flatten(0, 1) for each in state[2 * layer : 2 * layer + 2]))
            following += [each.unflatten(0, vector.shape[:2]) for each in own]
            below = self.dropout(own[0])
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


def mean_of(states: Tensor, mask: Tensor) -> Tensor:
    """The mean [B, width] of the states that a mask keeps."""
    return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
