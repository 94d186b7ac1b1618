"""A sequence-to-sequence checkpoint's configuration and tokenizer, held as JSON like an encoder's."""

import json
import re
import string
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors

from zoo.errors import ConfigError
from zoo.models.layers.huggingface import RANDOM, config_json, fetch, fetch_tokenizer, tokenizer_json

RANDOM_WORDS = 1_000
_SIGNS = string.ascii_letters + string.digits + string.punctuation
_DROPOUT = "dropout_rate"
"""T5's one rate, which the presets set. Other networks have several."""


def describe_checkpoint(name: str, changes: dict[str, Any], texts: Iterable[str]) -> dict[str, Any]:
    """The `encoder` and `tokenizer` entries of a vocabulary. `texts` are read only for a random network."""
    config: Any
    if name == RANDOM:
        tokenizer = random_tokenizer(texts)
        config = transformers.AutoConfig.for_model(
            "t5", vocab_size=tokenizer.get_vocab_size(), decoder_start_token_id=0
        )
    else:
        config = fetch(transformers.AutoConfig, name)
        if not config.is_encoder_decoder:
            raise ConfigError(f"{name} has no decoder. Give a sequence-to-sequence checkpoint, such as a T5 or a BART.")
        tokenizer = fetch_tokenizer(name).backend_tokenizer
    if _DROPOUT in changes and not hasattr(config, _DROPOUT):
        rates = {key: changes[_DROPOUT] for key in config.to_dict() if key.endswith(("dropout", "layerdrop"))}
        changes = rates | {key: value for key, value in changes.items() if key != _DROPOUT}
    # T5 cannot write "<", which SQL needs.
    tokenizer.add_tokens([sign for sign in _SIGNS if tokenizer.decode(tokenizer.encode(sign).ids).strip() != sign])
    return {"encoder": {"config": config_json(config, changes)}, "tokenizer": tokenizer_json(tokenizer)}


def random_tokenizer(texts: Iterable[str]) -> Tokenizer:
    """The commonest words and single signs, with T5's special tokens in their places."""
    counts = Counter(word.replace(" ", "▁") for text in texts for word in re.findall(r" ?\w+| ?\S", f" {text}"))
    special = ["<pad>", "</s>", "<unk>"]
    pieces = dict.fromkeys([*special, "▁", *_SIGNS, *dict(counts.most_common(RANDOM_WORDS))])
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=2))
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
    tokenizer.post_processor = processors.TemplateProcessing(single="$A </s>", special_tokens=[("</s>", 1)])
    tokenizer.add_special_tokens(special)
    return tokenizer


class Tokens:
    """Between text and ids, by the tokenizer in a vocabulary."""

    def __init__(self, vocabulary: dict[str, Any]) -> None:
        self.tokenizer = Tokenizer.from_str(json.dumps(vocabulary["tokenizer"]))
        self.tokenizer.encode_special_tokens = True  # A "</s>" that a user types is text.
        self.size: int = self.tokenizer.get_vocab_size()
        probe = self.tokenizer.encode("a")
        plain = [place for place, special in enumerate(probe.special_tokens_mask) if not special]
        self._before, self._after = probe.ids[: plain[0]], probe.ids[plain[-1] + 1 :]

    def __call__(self, text: str) -> Sequence[int]:
        """The ids of a text that follows a space."""
        return _encode(self.tokenizer, f" {text}")

    def whole(self, text: str) -> list[int]:
        """The ids of a text that follows nothing."""
        return list(_encode(self.tokenizer, text))

    def framed(self, ids: Iterable[int]) -> list[int]:
        """With the special tokens that the checkpoint has around a sequence."""
        return [*self._before, *ids, *self._after]

    def text(self, ids: Sequence[int]) -> str:
        """Without special tokens."""
        return self.decode(ids).strip()

    def decode(self, ids: Sequence[int]) -> str:
        """The same with the spaces at its ends, which tell whether the last word is over."""
        return str(self.tokenizer.decode(ids))


@lru_cache(maxsize=20_000)
def _encode(tokenizer: Tokenizer, text: str) -> tuple[int, ...]:
    return tuple(tokenizer.encode(text.encode(errors="replace").decode(), add_special_tokens=False).ids)
