"""Three of the paper's baselines: an encoder over records each, before the one recurrent decoder."""

from typing import Any

from torch import Tensor, nn

from zoo.errors import ConfigError
from zoo.models.caption.transcharttext.embedding import RecordEmbedding
from zoo.models.caption.transcharttext.inputs import Batch, Inputs
from zoo.models.caption.transcharttext.recurrent.decoder import Memory, RecurrentDecoder
from zoo.models.caption.transcharttext.scores import Scores, generation_loss
from zoo.models.caption.transcharttext.stage import ChartModel
from zoo.models.components.search.tensors import State


class RecurrentModel(ChartModel):
    """Each record goes through one hidden layer, and an attentive LSTM writes the caption.

    Args:
        decoder_layers: The number of stacked LSTMs.
    """

    def __init__(self, *, decoder_layers: int = 2, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.save_hyperparameters()
        if decoder_layers < 1:
            raise ConfigError("The decoder needs a layer.")

    def build(self, fresh: bool) -> None:
        """The record encoder and the decoder."""
        settings, lexicon = self.hparams, self.featurizer.lexicon
        width, dropout = settings["width"], settings["dropout"]
        self.records = RecordEmbedding(width, len(lexicon.words), settings["marks"])
        self.hidden = nn.Sequential(nn.Dropout(dropout), nn.Linear(width, width), nn.ReLU())
        self.decoder = RecurrentDecoder(lexicon, width, settings["decoder_layers"], dropout, self.offers() != "none")

    def encode(self, inputs: Inputs) -> Memory:
        """Each record on its own."""
        return Memory(self.hidden(self.records(inputs.records)), inputs.records.mask, inputs.variables.record)

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        """Generation alone."""
        return {"generation": self.generation(batch, self.encode(batch.inputs))}

    def generation(self, batch: Batch, memory: Memory) -> Tensor:
        """The caption's loss. A token that can be copied must be, which supervises the switch."""
        scores = self.decoder(batch.inputs, memory, batch.history)
        return generation_loss(scores, batch.inputs, batch.target, self.hparams["smoothing"])

    def step(self, inputs: Inputs, encoded: Memory, state: State, history: Tensor) -> tuple[Scores, State]:
        """Only the latest token is read."""
        return self.decoder.step(inputs, encoded, state, history[..., -1])
