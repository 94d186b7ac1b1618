"""NCP's content-selection gate and its planner."""

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, pad

from zoo.models.layers.tensors import lstm_outputs, masked, masked_mean, rows_of

MAX_PLAN = 80


class SelectionGate(nn.Module):
    """r_j <- sigmoid(W [r_j; c_j]) r_j, where c_j attends from record j to the others."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.query, self.gate = nn.Linear(width, width, bias=False), nn.Linear(2 * width, width)

    def forward(self, records: Tensor, mask: Tensor) -> Tensor:
        """[B, L, width] and its mask, to the same shape."""
        others = mask[:, None] & ~torch.eye(mask.shape[1], dtype=torch.bool, device=mask.device)
        context = masked(self.query(records) @ records.transpose(1, 2), others).softmax(-1) @ records
        return self.gate(torch.cat([records, context], -1)).sigmoid() * records


class Planner(nn.Module):
    """A pointer network. Record 0 both starts and ends a plan, which names no record twice."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.lstm, self.query = nn.LSTM(width, width, batch_first=True), nn.Linear(width, width, bias=False)

    def loss(self, records: Tensor, mask: Tensor, plan: Tensor) -> Tensor:
        """The mean cross-entropy of each step of the plans [B, M], up to their end."""
        before = pad(plan[:, :-1], (1, 0))
        outputs = lstm_outputs(self.lstm, rows_of(records, before), self._first_state(records, mask))
        logits = masked((self.query(outputs) @ records.transpose(1, 2)).float(), mask[:, None])
        counted = pad(plan[:, :-1] > 0, (1, 0), value=True)
        return cross_entropy(logits.transpose(1, 2), plan.masked_fill(~counted, -100))

    def plan(self, records: Tensor, mask: Tensor) -> Tensor:
        """Greedy plans [B, M], padded with 0."""
        state, free = self._first_state(records, mask), mask.clone()
        steps = [torch.zeros(len(mask), 1, dtype=torch.long, device=mask.device)]
        while len(steps) == 1 or (len(steps) <= MAX_PLAN and steps[-1].any()):
            output, state = self.lstm(rows_of(records, steps[-1]), state)
            chosen = masked(self.query(output) @ records.transpose(1, 2), free[:, None]).argmax(-1)
            steps.append(chosen.masked_fill(steps[-1] == 0, 0) if len(steps) > 1 else chosen)
            free.scatter_(1, chosen, chosen == 0)
        return torch.cat(steps[1:], 1)

    def _first_state(self, records: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        mean = masked_mean(records, mask)[None]
        return mean, torch.zeros_like(mean)
