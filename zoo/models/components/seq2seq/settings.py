"""The settings of a text model."""

from dataclasses import dataclass
from typing import Any

from zoo.models.settings import Settings, setting


@dataclass(frozen=True, kw_only=True)
class Seq2SeqSettings(Settings):
    """Its checkpoint, its lengths and its search."""

    encoder: str = setting(
        "google-t5/t5-small", "A Hugging Face name or folder of a sequence-to-sequence model, or `random`.", "shared"
    )
    encoder_config: dict[str, Any] | None = setting(
        None, "Changes to that model's configuration, such as its dropout, or a random one's sizes.", "shared"
    )
    max_length: int = setting(512, "The most tokens in an input. Its least relevant parts go.", "features", at_least=8)
    max_target: int = setting(192, "The most tokens in an output.", "features", at_least=8)
    beam: int = setting(4, "Hypotheses for each input when predicting.", "decoding", at_least=1)
    greedy_first: bool = setting(True, "Use the beam only where the greedy text is no query or program.", "decoding")
    margin: float = setting(4.0, "Drop a hypothesis this many nats below the best of its length.", "decoding", above=0)
    length_penalty: float = setting(1.0, "The power of its length that divides a text's log-probability.", "decoding")
