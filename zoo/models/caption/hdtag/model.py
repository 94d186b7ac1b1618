"""HDTag (Aoki et al., 2019)."""

from dataclasses import replace

from torch import nn

from zoo.models.caption.hdtag.features import TOPICS, TopicFeaturizer
from zoo.models.components.records.features import Inputs
from zoo.models.components.records.recurrent import Memory, RecurrentModel


class HDTag(RecurrentModel):
    """An attentive LSTM that is told a topic label at every step. Here a topic is a cluster of titles."""

    citation = (
        "Aoki et al. (2019). Controlling Contents in Data-to-Document Generation with Human-Designed Topic Labels. "
        "INLG."
    )
    featurizer_class = TopicFeaturizer

    def build(self, fresh: bool) -> None:
        """A vector for each topic."""
        super().build(fresh)
        self.topics = nn.Embedding(TOPICS, self.settings.width)

    def encode(self, inputs: Inputs) -> Memory:
        """The records, and the topic."""
        return replace(super().encode(inputs), condition=self.topics(inputs.extra[:, 0, 0]))
