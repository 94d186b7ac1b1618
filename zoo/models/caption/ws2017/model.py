"""WS2017 (Wiseman, Shieber and Rush, 2017)."""

from zoo.models.components.records.features import CopyFeaturizer
from zoo.models.components.records.recurrent import RecurrentModel


class WS2017(RecurrentModel):
    """An attentive LSTM over records, with a conditional copy."""

    citation = "Wiseman, Shieber and Rush (2017). Challenges in Data-to-Document Generation. EMNLP."
    featurizer_class = CopyFeaturizer
