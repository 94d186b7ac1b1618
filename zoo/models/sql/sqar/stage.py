"""What SQAR's two stages share: the encoder and the abstractor over it."""

from typing import Any

from torch import Tensor

from zoo.artifacts.export import Export
from zoo.errors import ConfigError
from zoo.models.components.encoder import EncoderModule
from zoo.models.sql.sqar.abstractor import Abstractor


class SQARStage(EncoderModule):
    """A module that abstracts a question as SQAR does.

    Args:
        elements: Put the words for SQL's 14 elements in the input. Otherwise the grounder learns a vector for each.
        max_length: The most word pieces in an input. A longer one is refused, never cut.
        syntax_size: The size of q, by which questions are retrieved.
        decoder_size: The size of the grounder's LSTM. g, its first state, is twice that.
        negatives: How many questions of other patterns are drawn for each one.
    """

    shared_settings = ("encoder", "encoder_config", "elements", "syntax_size", "decoder_size")

    def __init__(
        self,
        *,
        elements: bool = True,
        max_length: int = 256,
        syntax_size: int = 256,
        decoder_size: int = 100,
        negatives: int = 5,
        **kwargs: Any,
    ) -> None:
        super().__init__(max_length=max_length, **kwargs)
        if min(max_length, syntax_size, decoder_size, negatives) < 1 or syntax_size % 2:
            raise ConfigError("Sizes and negatives must be at least 1, and syntax_size even.")
        self.save_hyperparameters()

    def inherited_parts(self, export: Export) -> tuple[str, ...] | None:
        """From the other stage, the abstractor."""
        return None if export.task == self.task else ("abstractor",)

    def starting_weights(self, export: Export) -> dict[str, Tensor]:
        """Paraphrases have no marks, so those do not pass between the stages."""
        weights, marks = super().starting_weights(export), "abstractor.marks"
        if export.task == self.task:
            return weights
        own = {name: weight for name, weight in self.state_dict().items() if name == marks}
        return {name: weight for name, weight in weights.items() if name != marks} | own

    def build_abstractor(self, fresh: bool, marks: bool) -> None:
        """Create `abstractor`."""
        encoder, settings = self.pretrained_encoder(fresh), self.hparams
        self.abstractor = Abstractor(encoder, settings["syntax_size"], 2 * settings["decoder_size"], marks)
