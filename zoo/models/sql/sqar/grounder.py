"""The grounder: an LSTM pointer network that fills a pattern's slots. It has no weights of any one pattern."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from zoo.models.layers.tensors import masked, pad
from zoo.models.sql.sqar.abstractor import Abstract
from zoo.models.sql.sqar.cues import Cue, cues_of
from zoo.models.sql.sqar.filling import Filling, Slot
from zoo.models.sql.sqar.inputs import ELEMENTS


@dataclass
class Pointings:
    """S steps to be scored, which lie on P paths through the slots of B questions."""

    fed: Tensor  # [P, T]
    question: Tensor  # [P]
    path: Tensor  # [S]
    time: Tensor  # [S]: the last of `fed` that the step has read
    slot: Tensor  # [S]
    allowed: Tensor  # [S, N]
    cues: Tensor  # [S, N, cues]


def pointings(paths: Sequence[Sequence[Filling]], questions: Sequence[int]) -> Pointings:
    """The next step of every filling. Each filling of a path continues the one before it."""
    steps = [(number, filling) for number, path in enumerate(paths) for filling in path]
    return Pointings(
        fed=pad([np.array(path[-1].fed()) for path in paths]),
        question=torch.tensor(questions),
        path=torch.tensor([number for number, _ in steps]),
        time=torch.tensor([len(filling.fed()) - 1 for _, filling in steps]),
        slot=torch.tensor([filling.step.slot.value for _, filling in steps]),
        allowed=pad([filling.allowed() for _, filling in steps]),
        cues=pad([cues_of(filling) for _, filling in steps]),
    )


@dataclass
class Ground:
    """What the grounder computes once for each question."""

    inputs: Tensor  # [B, 14 + N, size]
    keys: Tensor  # [B, N, size]
    state: Tensor  # [2, B, size]


class Grounder(nn.Module):
    """Node i scores v . tanh(A e_i + B h_t). The LSTM starts from g, and reads each element or node that is taken."""

    def __init__(self, width: int, size: int, dropout: float, own_elements: bool, cues: bool) -> None:
        super().__init__()
        self.elements = nn.Parameter(torch.randn(len(ELEMENTS), width) / 2) if own_elements else None
        self.dropout = nn.Dropout(dropout)
        self.input = nn.Linear(width, size)
        self.lstm = nn.LSTM(size, size, batch_first=True)
        self.key = nn.Linear(width, size, bias=False)
        self.query = nn.Linear(size, size)
        self.score = nn.Linear(size, 1, bias=False)
        self.cues = nn.Parameter(torch.zeros(len(Slot), len(Cue))) if cues else None

    def remember(self, abstract: Abstract) -> Ground:
        """Project the encoder's vectors."""
        nodes = self.dropout(abstract.nodes)
        elements = abstract.elements if self.elements is None else self.elements.expand(len(nodes), -1, -1)
        state = abstract.lexical.unflatten(-1, (2, -1)).transpose(0, 1)
        return Ground(self.input(torch.cat([elements, nodes], 1)), self.key(nodes), state)

    def forward(self, ground: Ground, steps: Pointings) -> Tensor:
        """[S, N] log-probabilities."""
        hidden, cell = ground.state[:, steps.question].split(1)
        with torch.autocast(hidden.device.type, enabled=False):
            read, _ = self.lstm(ground.inputs[steps.question[:, None], steps.fed].float(), (hidden, cell))
        query = self.query(self.dropout(read[steps.path, steps.time]))
        keys = ground.keys[steps.question[steps.path], : steps.allowed.shape[1]]
        scores = self.score(torch.tanh(keys + query[:, None])).squeeze(-1).float()
        if self.cues is not None:
            scores = scores + (steps.cues * self.cues[steps.slot, None]).sum(-1)
        return masked(scores, steps.allowed).log_softmax(-1)
