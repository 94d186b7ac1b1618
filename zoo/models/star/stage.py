"""What STAR's two stages share: the input, the pretrained encoder and the schema state head."""

from typing import Any

from torch import Tensor

from zoo.models.base import ZooModule
from zoo.models.layers.pretrained import PretrainedEncoder, prepare_encoder
from zoo.models.star.encoder import Encoded, TurnEncoder, prediction_head
from zoo.models.star.features import NO_STATE, NONE_STATE
from zoo.models.star.inputs import Sampling, TurnBatch
from zoo.models.star.losses import schema_state_loss


class STARStage(ZooModule):
    """A module that reads a turn as STAR does.

    Args:
        encoder: A Hugging Face name or folder of a BERT-like encoder, or `random`.
        encoder_config: Changes to that encoder's configuration, such as its dropout, or a random one's sizes.
        train_embeddings: Whether the encoder's embedding layer is trained.
        type_words: Write each column's type, and the word "table", before its name.
        marks: Add learned vectors for types, keys and links to the encoder's input.
        max_length: The most word pieces in an input. Older utterances go first, then the least relevant schema items.
        schema_sample: In training, show only about this many pieces of the schema: what the query uses, and decoys.
        state_noise: The share of training turns whose previous state is blanked or has a wrong column.
    """

    task = "sql"
    shared_settings = ("encoder", "encoder_config", "type_words", "marks")

    def __init__(
        self,
        *,
        encoder: str = "sentence-transformers/all-MiniLM-L6-v2",
        encoder_config: dict[str, Any] | None = None,
        train_embeddings: bool = True,
        type_words: bool = True,
        marks: bool = False,
        max_length: int = 512,
        schema_sample: int | None = None,
        state_noise: float = 0.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.save_hyperparameters(logger=False)
        self._input_settings: dict[str, Any] = {
            "sampling": Sampling(max_length, schema_sample, state_noise),
            "encoder": encoder,
            "encoder_config": encoder_config or {},
            "type_words": type_words,
        }

    def prepare(self) -> None:
        """Fetch and check the encoder."""
        prepare_encoder(self.hparams["encoder"], self.hparams["encoder_config"] or {}, self.hparams["max_length"])

    def build_encoder(self, fresh: bool, states: bool) -> None:
        """Create `turn_encoder`, and `state_head` if states are to be tracked."""
        vocabulary, settings = self.featurizer.vocabulary, self.hparams
        assert vocabulary is not None
        source = settings["encoder"] if fresh else None
        pretrained = PretrainedEncoder(vocabulary, source, settings["max_length"], settings["train_embeddings"])
        self.turn_encoder = TurnEncoder(pretrained, settings["marks"])
        if states:
            self.state_head = prediction_head(self.turn_encoder.width, len(vocabulary["states"]))

    def schema_state(self, encoded: Encoded, batch: TurnBatch) -> Tensor:
        """SST: predict each column's state in this turn's query."""
        logits = self.state_head(encoded.nodes[:, : batch.slots.shape[1]])
        # Nearly all slots are NONE, so plain accuracy would say nothing.
        right, real = logits.argmax(-1) == batch.slots, batch.slots != NO_STATE
        filled = real & (batch.slots != NONE_STATE)
        self.noted["accuracy/filled_slots"] = (right & filled).sum() / filled.sum().clamp(min=1)
        self.noted["accuracy/whole_state"] = (right | ~real).all(-1).float().mean()
        return schema_state_loss(logits, batch.slots)
