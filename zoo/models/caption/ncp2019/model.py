"""Neural content planning (Puduppully, Dong and Lapata, 2019): choose and order the records, then write from them."""

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, pad

from zoo.models.caption.transcharttext.inputs import Batch, Inputs
from zoo.models.caption.transcharttext.position import Recurrent, outputs_of
from zoo.models.caption.transcharttext.recurrent.decoder import Memory, mean_of
from zoo.models.caption.transcharttext.recurrent.networks import RecurrentModel
from zoo.models.layers.tensors import masked, rows_of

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
        outputs = outputs_of(self.lstm, rows_of(records, before), self._first(records, mask))
        logits = masked((self.query(outputs) @ records.transpose(1, 2)).float(), mask[:, None])
        counted = pad(plan[:, :-1] > 0, (1, 0), value=True)
        return cross_entropy(logits.transpose(1, 2), plan.masked_fill(~counted, -100))

    def plan(self, records: Tensor, mask: Tensor) -> Tensor:
        """Greedy plans [B, M], padded with 0."""
        state, free = self._first(records, mask), mask.clone()
        steps = [torch.zeros(len(mask), 1, dtype=torch.long, device=mask.device)]
        while len(steps) == 1 or (len(steps) <= MAX_PLAN and steps[-1].any()):
            output, state = self.lstm(rows_of(records, steps[-1]), state)
            chosen = masked(self.query(output) @ records.transpose(1, 2), free[:, None]).argmax(-1)
            steps.append(chosen * (steps[-1] > 0) if len(steps) > 1 else chosen)
            free.scatter_(1, chosen, chosen == 0)
        return torch.cat(steps[1:], 1)

    def _first(self, records: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        mean = mean_of(records, mask)[None]
        return mean, torch.zeros_like(mean)


class NCP2019(RecurrentModel):
    """The decoder sees only the plan, and copies only from it. It trains on the records that the caption mentions."""

    def offers(self) -> str:
        """It copies a record's value as it stands."""
        return "records"

    def build(self, fresh: bool) -> None:
        """The gate, the planner, and a bidirectional LSTM over the plan."""
        super().build(fresh)
        width = self.hparams["width"]
        self.gate, self.planner, self.plan_encoder = SelectionGate(width), Planner(width), Recurrent(width)

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        """The plan's and the caption's."""
        records = self._selected(batch.inputs)
        return {
            "generation": self.generation(batch, self._planned(batch.inputs, records, batch.mentions)),
            "plan": self.planner.loss(records, batch.inputs.records.mask, batch.mentions),
        }

    def encode(self, inputs: Inputs) -> Memory:
        """The model's own plan."""
        records = self._selected(inputs)
        return self._planned(inputs, records, self.planner.plan(records, inputs.records.mask))

    def _selected(self, inputs: Inputs) -> Tensor:
        return self.gate(super().encode(inputs).states, inputs.records.mask)

    def _planned(self, inputs: Inputs, records: Tensor, plan: Tensor) -> Memory:
        mask, plan = pad(plan > 0, (1, 0), value=True), pad(plan, (1, 0))
        places = (inputs.variables.record[..., None] == plan[:, None]).int().argmax(-1)
        return Memory(self.plan_encoder(rows_of(records, plan), mask), mask, places)
