"""HDTag."""

from torch import nn

from zoo.models.caption.transcharttext.inputs import Inputs
from zoo.models.caption.transcharttext.recurrent.decoder import Memory
from zoo.models.caption.transcharttext.recurrent.networks import RecurrentModel
from zoo.models.caption.transcharttext.recurrent.topics import TOPICS, TopicFeaturizer


class HDTag(RecurrentModel):
    """After Aoki et al. (2019), whose decoder is told a topic label. Here a topic is a cluster of titles."""

    featurizer_class = TopicFeaturizer

    def build(self, fresh: bool) -> None:
        """A vector for each topic."""
        super().build(fresh)
        self.topics = nn.Embedding(TOPICS, self.hparams["width"])

    def encode(self, inputs: Inputs) -> Memory:
        """The records, and the topic."""
        memory = super().encode(inputs)
        return Memory(memory.states, memory.mask, memory.places, self.topics(inputs.topic))
