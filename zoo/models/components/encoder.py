"""What every stage with a pretrained encoder shares: its settings, its tokenizer, and how it is built."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from zoo.models.base import ENCODER_RATES, ZooFeaturizer, ZooModule
from zoo.models.layers.pretrained import Pieces, PretrainedEncoder, describe_encoder, prepare_encoder
from zoo.models.settings import Settings, setting

MINILM = "sentence-transformers/all-MiniLM-L6-v2"


@dataclass(frozen=True, kw_only=True)
class EncoderSettings(Settings):
    """Those of a pretrained encoder."""

    encoder: str = setting(MINILM, "A Hugging Face name or folder of a BERT-like encoder, or `random`.", "shared")
    encoder_config: dict[str, Any] | None = setting(
        None, "Changes to that encoder's configuration, such as its dropout, or a random one's sizes.", "shared"
    )
    train_embeddings: bool = setting(True, "Whether the encoder's embedding layer is trained.")
    max_length: int = setting(512, "The most word pieces in an input.", "features", at_least=1)


class EncoderModule(ZooModule):
    """A module that reads its input with a BERT-like encoder."""

    settings: EncoderSettings

    def ignored_settings(self) -> dict[str, str]:
        """The encoder has rates of its own."""
        return {name: reason for name, reason in super().ignored_settings().items() if name not in ENCODER_RATES}

    def prepare(self) -> None:
        """Fetch and check the encoder."""
        prepare_encoder(self.settings.encoder, self.settings.encoder_config or {}, self.settings.max_length)

    def pretrained_encoder(self, fresh: bool) -> PretrainedEncoder:
        """The encoder, with its published weights if `fresh`."""
        vocabulary, settings = self.featurizer.vocabulary, self.settings
        assert vocabulary is not None
        source = settings.encoder if fresh else None
        # A stored model opens with the length that it has. One on RoBERTa may have 514, which few inputs reach.
        stored = not fresh and (self._start is None or self._start.settings.get("max_length") == settings.max_length)
        length = None if stored else settings.max_length
        return PretrainedEncoder(vocabulary, source, length, settings.train_embeddings)


class EncoderFeaturizer(ZooFeaturizer):
    """The base of such a module's featurizer."""

    settings: EncoderSettings

    def describe(self, texts: Iterable[str]) -> dict[str, Any]:
        """The encoder and its tokenizer, as entries of a vocabulary."""
        return describe_encoder(self.settings.encoder, self.settings.encoder_config or {}, texts)

    @cached_property
    def pieces(self) -> Pieces:
        """The tokenizer."""
        return Pieces(self.fitted)
