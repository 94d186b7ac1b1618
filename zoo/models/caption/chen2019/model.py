"""Chen2019 (Chen et al., 2019)."""

from dataclasses import replace

from zoo.models.caption.chen2019.settings import Chen2019Settings
from zoo.models.components.records.features import Inputs
from zoo.models.components.records.layers import GatedConvolution, ResidualStack
from zoo.models.components.records.recurrent import Memory, RecurrentModel


class Chen2019(RecurrentModel):
    """Convolutions and an attentive LSTM. The original's convolutions read the chart's image, and these its records."""

    citation = "Chen et al. (2019). Neural Caption Generation over Figures. UbiComp/ISWC Adjunct."
    settings: Chen2019Settings

    def build(self, fresh: bool) -> None:
        """Three gated convolutions."""
        super().build(fresh)
        settings, width = self.settings, self.settings.width
        sublayers = [GatedConvolution(width) for _ in range(3)]
        self.convolutions = ResidualStack(sublayers, width, settings.dropout, settings.gated)

    def encode(self, inputs: Inputs) -> Memory:
        """Each record with its neighbours."""
        memory = super().encode(inputs)
        return replace(memory, states=self.convolutions(memory.states, memory.mask))
