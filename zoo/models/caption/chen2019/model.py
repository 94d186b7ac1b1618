"""Chen2019 (Chen et al., 2019)."""

from dataclasses import replace

from zoo.models.components.records.features import Inputs
from zoo.models.components.records.layers import GatedConvolution, ResidualStack
from zoo.models.components.records.recurrent import Memory, RecurrentModel


class Chen2019(RecurrentModel):
    """Convolutions and an attentive LSTM. The original's convolutions read the chart's image, and these its records."""

    citation = "Chen et al. (2019). Neural Caption Generation over Figures. UbiComp/ISWC Adjunct."

    def build(self, fresh: bool) -> None:
        """Three gated convolutions."""
        super().build(fresh)
        width = self.settings.width
        self.convolutions = ResidualStack([GatedConvolution(width) for _ in range(3)], width, self.settings.dropout)

    def encode(self, inputs: Inputs) -> Memory:
        """Each record with its neighbours."""
        memory = super().encode(inputs)
        return replace(memory, states=self.convolutions(memory.states, memory.mask))
