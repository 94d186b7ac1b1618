"""IST-SQL's settings."""

from dataclasses import dataclass

from zoo.models.components.edit_decoder.settings import EditSettings
from zoo.models.settings import setting


@dataclass(frozen=True, kw_only=True)
class ISTSQLSettings(EditSettings):
    """The encoders of the states and of the utterance."""

    dropout: float = setting(
        0.5, "Dropout on the keywords' vectors, the decoder's output and between its layers.", at_least=0, below=1
    )
    mean_messages: bool = setting(False, "In the graph layer, average each relation's messages, and do not sum them.")
    diversity_weight: float = setting(1.0e-7, "The weight of the cosines between the attentions' weights.", at_least=0)
