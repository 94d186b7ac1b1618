"""Chen2019."""

from zoo.models.caption.transcharttext.inputs import Inputs
from zoo.models.caption.transcharttext.position import PositionLayer
from zoo.models.caption.transcharttext.recurrent.decoder import Memory
from zoo.models.caption.transcharttext.recurrent.networks import RecurrentModel


class Chen2019(RecurrentModel):
    """After Chen et al. (2019), whose convolutions read the chart's image. These read its records."""

    def build(self, fresh: bool) -> None:
        """Three gated convolutions."""
        super().build(fresh)
        self.convolutions = PositionLayer(["convolutional"] * 3, self.hparams["width"], self.hparams["dropout"])

    def encode(self, inputs: Inputs) -> Memory:
        """Each record with its neighbours."""
        memory = super().encode(inputs)
        return Memory(self.convolutions(memory.states, memory.mask), memory.mask, memory.places)
