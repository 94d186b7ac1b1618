"""TransChartText (Wang et al., 2022): DataTrans with variables, a position layer and diverse beam search."""

from collections.abc import Callable, Container
from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor

from zoo.captions.sheet import Sheet
from zoo.models.base import Published
from zoo.models.caption.transcharttext import network
from zoo.models.caption.transcharttext.features import VariableFeaturizer
from zoo.models.caption.transcharttext.settings import TransChartTextSettings
from zoo.models.components.records.features import Inputs
from zoo.models.components.records.losses import Scores
from zoo.models.components.records.transformer import Encoded, RecordTransformer

_BASELINE = {"bleu": 18.5, "cell_precision": 54.5, "cell_recall": 64.7}  # The cell scores are by our scorer.


@dataclass
class EncodedWithVariables(Encoded):
    """Also the vectors by which the variables are read and scored, and those of the retrieved tokens."""

    read: Tensor
    scored: Tensor
    retrieved: Tensor


class TransChartText(RecordTransformer):
    """Captions for charts. The paper's variants are settings of `variables`, `position_layer` and `beam`."""

    citation = (
        "Wang, Wang, Yan, Zhong and Zeng (2022). English Caption Generation Model Fused with Attention Mechanism of "
        "Spatial Position. Computer Engineering and Applications, 58(12)."
    )
    published: ClassVar[Published] = {"chart2text/test": {"Chart2Text's outputs, which never see the title": _BASELINE}}
    settings: TransChartTextSettings
    featurizer_class = VariableFeaturizer
    featurizer: VariableFeaturizer
    options: network.WordsAndVariables

    def ignored_settings(self) -> dict[str, str]:
        """Pointers point at variables, and the gates are the position layer's."""
        ignored = super().ignored_settings()
        if not self.settings.variables:
            ignored |= dict.fromkeys(("pointers", "facts"), "variables is off")
        if not self.settings.position_layer:
            ignored["gated"] = "there is no position layer"
        return ignored

    def usual_words(self, sheet: Sheet) -> Container[str]:
        """Those of the training captions whose titles are nearly this one."""
        return self.featurizer.usual_words(sheet) if self.settings.neighbours else ()

    def build(self, fresh: bool) -> None:
        """The Transformer, and the retrieval bias."""
        self.has_pointers = self.settings.variables and self.settings.pointers
        super().build(fresh)
        self.borrowing = network.RetrievalBias(self.settings.width) if self.settings.neighbours else None

    def build_position_layer(self) -> network.PositionLayer:
        """The sublayers that the settings list."""
        settings = self.settings
        return network.PositionLayer(settings.position_layer, settings.width, settings.dropout, settings.gated)

    def build_options(self) -> network.WordsAndVariables:
        """The decoder writes variables as well as words."""
        lexicon, settings = self.featurizer.lexicon, self.settings
        return network.WordsAndVariables(lexicon, settings.width, settings.variables, self.has_pointers)

    def encode(self, inputs: Inputs) -> EncodedWithVariables:
        """The records, and then the variables, whose vectors may draw on them."""
        records = self.encode_records(inputs)
        read, scored = self.options.variable_vectors(inputs, records)
        retrieved = self.options.embed(inputs, read, network.retrieved_tokens(inputs).option)
        return EncodedWithVariables(self.selection(records), self.decoder.remember(records), read, scored, retrieved)

    def decode(
        self, inputs: Inputs, encoded: EncodedWithVariables, prefixes: Tensor, decoder: Callable[[Tensor], Tensor]
    ) -> Scores:
        """One softmax over the words, the chart's variables and the retrieved tokens."""
        vectors = self.options.embed(inputs, encoded.read, prefixes[..., -1])
        if self.borrowing is not None:
            agreed = network.agreement(inputs, prefixes)
            vectors = vectors + self.borrowing.hint(inputs, encoded.retrieved, agreed)
        states = decoder(vectors)
        pointers = self.options.variable_logits(inputs, encoded.scored, states, prefixes)
        words, pointed = self.options.word_logits(states), inputs.variables.option
        if self.borrowing is not None:
            pointers = torch.cat([pointers, self.borrowing(inputs, states, words, pointers, agreed)], -1)
            pointed = torch.cat([pointed, network.retrieved_tokens(inputs).option], 1)
        return Scores(words, pointers, pointed, merged=self.has_pointers)
