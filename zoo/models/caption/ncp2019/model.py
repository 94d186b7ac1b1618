"""Neural content planning (Puduppully, Dong and Lapata, 2019): choose and order the records, then write from them."""

from torch import Tensor
from torch.nn.functional import pad

from zoo.models.caption.ncp2019.network import Planner, SelectionGate
from zoo.models.components.records.features import Batch, CopyFeaturizer, Inputs
from zoo.models.components.records.layers import BidirectionalLSTM
from zoo.models.components.records.recurrent import Memory, RecurrentModel
from zoo.models.layers.tensors import rows_of


class NCP2019(RecurrentModel):
    """The decoder sees only the plan, and copies only from it. It trains on the records that the caption mentions."""

    citation = "Puduppully, Dong and Lapata (2019). Data-to-Text Generation with Content Selection and Planning. AAAI."
    loss_terms = ("generation", "plan")
    featurizer_class = CopyFeaturizer

    def build(self, fresh: bool) -> None:
        """The gate, the planner, and a bidirectional LSTM over the plan."""
        super().build(fresh)
        width = self.settings.width
        self.gate, self.planner, self.plan_encoder = SelectionGate(width), Planner(width), BidirectionalLSTM(width)

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        """The plan's and the caption's."""
        records = self._selected(batch.inputs)
        return {
            "generation": self.caption_loss(batch, self._planned(batch.inputs, records, batch.mentions)),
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
