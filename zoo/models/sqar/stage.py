"""What SQAR's two stages share: the encoder and the abstractor over it."""

from typing import Any

from zoo.errors import ConfigError
from zoo.models.base import ZooModule
from zoo.models.layers.pretrained import PretrainedEncoder, prepare_encoder
from zoo.models.sqar.abstractor import Abstractor


class SQARStage(ZooModule):
    """A module that abstracts a question as SQAR does.

    Args:
        encoder: A Hugging Face name or folder of a BERT-like encoder, or `random`.
        encoder_config: Changes to that encoder's configuration, such as its dropout, or a random one's sizes.
        train_embeddings: Whether the encoder's embedding layer is trained.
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
        encoder: str = "sentence-transformers/all-MiniLM-L6-v2",
        encoder_config: dict[str, Any] | None = None,
        train_embeddings: bool = True,
        elements: bool = True,
        max_length: int = 256,
        syntax_size: int = 256,
        decoder_size: int = 100,
        negatives: int = 5,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if min(max_length, syntax_size, decoder_size, negatives) < 1 or syntax_size % 2:
            raise ConfigError("Sizes and negatives must be at least 1, and syntax_size even.")
        self.save_hyperparameters(logger=False)

    def prepare(self) -> None:
        """Fetch and check the encoder."""
        prepare_encoder(self.hparams["encoder"], self.hparams["encoder_config"] or {}, self.hparams["max_length"])

    def build_abstractor(self, fresh: bool, marks: bool) -> None:
        """Create `abstractor`."""
        vocabulary, settings = self.featurizer.vocabulary, self.hparams
        assert vocabulary is not None
        source = settings["encoder"] if fresh else None
        encoder = PretrainedEncoder(vocabulary, source, settings["max_length"], settings["train_embeddings"])
        self.abstractor = Abstractor(encoder, settings["syntax_size"], 2 * settings["decoder_size"], marks)
