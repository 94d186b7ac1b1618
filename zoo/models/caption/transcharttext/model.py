"""TransChartText (Wang et al.): a Transformer over records, with variables, a position layer and content selection."""

from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from zoo.errors import ConfigError
from zoo.models.caption.transcharttext.borrowing import Agreement, Borrowing, agreement
from zoo.models.caption.transcharttext.embedding import RecordEmbedding, sinusoids
from zoo.models.caption.transcharttext.inputs import Batch, Inputs
from zoo.models.caption.transcharttext.options import Options
from zoo.models.caption.transcharttext.position import SUBLAYERS, PositionLayer, Sublayer
from zoo.models.caption.transcharttext.scores import Scores, generation_loss, selection_loss
from zoo.models.caption.transcharttext.stage import ChartModel
from zoo.models.caption.transcharttext.transformer import Decoder, Encoder
from zoo.models.components.search.tensors import State
from zoo.models.layers.attention import KeysValues


@dataclass
class Encoded:
    """The records' selection logits and memory, the variables as they are read and scored, and the borrowed tokens."""

    selection: Tensor
    memory: list[KeysValues]
    read: Tensor
    scored: Tensor
    borrowed: Tensor
    cache: list[Tensor] = field(default_factory=list)
    """The decoder's own keys and values, which a search fills."""


class ChartTransformer(ChartModel):
    """The Transformer with a content-selection head that TransChartText and DataTrans both are.

    Args:
        heads: The number of attention heads.
        encoder_layers: The number of attention layers in the encoder.
        decoder_layers: The number of layers in the decoder.
        selection_weight: The weight of the content-selection loss.
        pre_norm: Normalise the input of each block, and not its sum with the output.
        tied_words: The encoder reads words by the decoder's vectors.
    """

    def __init__(
        self,
        *,
        heads: int = 8,
        encoder_layers: int = 6,
        decoder_layers: int = 6,
        selection_weight: float = 1.0,
        pre_norm: bool = False,
        tied_words: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.save_hyperparameters()
        if min(heads, encoder_layers, decoder_layers) < 1 or self.hparams["width"] % heads:
            raise ConfigError("heads must divide width, and the encoder and the decoder each need a layer.")

    def build(self, fresh: bool) -> None:
        """The parts that only TransChartText has settings for are off without them."""
        settings, lexicon = self.hparams, self.featurizer.lexicon
        width, dropout, variables = settings["width"], settings["dropout"], settings.get("variables", False)
        shape = width, settings["heads"], dropout, settings["pre_norm"]
        self.pointing = variables and settings["pointers"]
        self.records = RecordEmbedding(width, None if settings["tied_words"] else len(lexicon.words), settings["marks"])
        self.entries = nn.ModuleList(nn.Sequential(nn.LayerNorm(width), nn.Dropout(dropout)) for _ in range(2))
        self.position = PositionLayer(settings.get("position_layer", ()), width, dropout)
        self.encoder = Encoder(settings["encoder_layers"], *shape)
        self.selection = nn.Linear(width, 1)
        self.options = Options(lexicon, width, variables, self.pointing)
        self.decoder = Decoder(settings["decoder_layers"], *shape)
        self.borrowing = Borrowing(width) if settings.get("neighbours") else None

    def encode(self, inputs: Inputs) -> Encoded:
        """Embed the records, and pass them through the position layer and the attention layers."""
        mask, vectors = inputs.records.mask, self.records(inputs.records, self.options.words)
        vectors = vectors + sinusoids(torch.arange(mask.shape[1], device=mask.device), vectors.shape[-1])
        records = self.encoder(self.position(self.entries[0](vectors), mask), mask)
        read, scored = self.options.variables(inputs, records)
        borrowed = self.options.read(inputs, read, inputs.borrowed.option)
        return Encoded(self.selection(records)[..., 0].float(), self.decoder.remember(records), read, scored, borrowed)

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        """Generation and content selection, on the same batch."""
        inputs, length = batch.inputs, batch.history.shape[1]
        encoded, prefixes = self.encode(inputs), pad(batch.history, (length - 1, 0)).unfold(1, length, 1)
        vectors, agreed = self._read(inputs, encoded, prefixes, torch.arange(length, device=prefixes.device))
        states = self.decoder(vectors, encoded.memory, inputs.records.mask)
        scores = self._scores(inputs, encoded, states, prefixes, agreed)
        return {
            "generation": generation_loss(scores, inputs, batch.target, self.hparams["smoothing"]),
            "selection": selection_loss(encoded.selection, batch.mentions, inputs.records.mask),
        }

    def total_loss(self, losses: dict[str, Tensor]) -> Tensor:
        """L = L_generation + w L_selection."""
        return losses["generation"] + self.hparams["selection_weight"] * losses["selection"]

    def step(self, inputs: Inputs, encoded: Encoded, state: State, history: Tensor) -> tuple[Scores, State]:
        """The state says which of the cached tokens are each hypothesis's own."""
        vectors, agreed = self._read(inputs, encoded, history, history.new_full((1,), history.shape[-1] - 1))
        states, state = self.decoder.step(vectors, encoded.memory, inputs.records.mask, encoded.cache, state)
        return self._scores(inputs, encoded, states, history, agreed), state

    def _read(
        self, inputs: Inputs, encoded: Encoded, prefixes: Tensor, places: Tensor
    ) -> tuple[Tensor, Agreement | None]:
        """The decoder's input for the last option of each prefix [B, T, P]."""
        vectors, agreed = self.options.read(inputs, encoded.read, prefixes[..., -1]), None
        if self.borrowing is not None:
            vectors = vectors + self.borrowing.hint(inputs, encoded.borrowed, agreed := agreement(inputs, prefixes))
        return self.entries[1](vectors + sinusoids(places, vectors.shape[-1])), agreed

    def _scores(
        self, inputs: Inputs, encoded: Encoded, states: Tensor, prefixes: Tensor, agreed: Agreement | None
    ) -> Scores:
        words, pointers = self.options(inputs, encoded.scored, states, prefixes)
        meant = inputs.variables.option
        if self.borrowing is not None:
            pointers = torch.cat([pointers, self.borrowing(inputs, states, words, pointers, agreed)], -1)
            meant = torch.cat([meant, inputs.borrowed.option], 1)
        return Scores(words, pointers, meant, self.pointing)


class TransChartText(ChartTransformer):
    """Captions for charts. The paper's variants are settings of `variables`, `position_layer` and `beam`.

    Args:
        variables: Write variables for what the chart holds, and fill them afterwards.
        position_layer: The position layer's sublayers, in order. With none there is no such layer.
        pointers: A variable's vector also comes from its record and its word, and the decoder sees which cells it has
            cited. A word counts for the variable that has its text.
        neighbours: Borrow from the captions of so many training charts with the nearest titles.
        beam: How many hypotheses the search keeps.
        groups: Into how many equal groups they fall. With 1 it is ordinary beam search.
    """

    def __init__(
        self,
        *,
        variables: bool = True,
        position_layer: list[Sublayer] = ["recurrent", "convolutional", "feed_forward"],  # noqa: B006 - never changed
        pointers: bool = False,
        neighbours: int = 0,
        beam: int = 6,
        groups: int = 3,
        **kwargs: Any,
    ) -> None:
        super().__init__(beam=beam, groups=groups, **kwargs)
        self.save_hyperparameters()
        if neighbours < 0 or not SUBLAYERS.keys() >= set(position_layer):
            raise ConfigError(f"neighbours cannot be negative, and position_layer lists any of {', '.join(SUBLAYERS)}.")

    def ignored_settings(self) -> dict[str, str]:
        """Pointers point at variables."""
        return super().ignored_settings() | ({} if self.hparams["variables"] else {"pointers": "variables is off"})

    def offers(self) -> str:
        """All of them, or none."""
        return "all" if self.hparams["variables"] else "none"
