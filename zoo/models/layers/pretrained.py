"""A Hugging Face encoder and its tokenizer, held as JSON so that a saved model never needs the hub again."""

import json
import math
import string
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub.errors import StrictDataclassError
from tokenizers import Tokenizer
from tokenizers.pre_tokenizers import BertPreTokenizer
from torch import Tensor, nn

from zoo.errors import ConfigError
from zoo.models.layers.huggingface import (
    RANDOM,
    attention_mask,
    config_json,
    fetch,
    fetch_tokenizer,
    fetch_weights,
    quietly,
    stored_config,
    tokenizer_json,
)

RANDOM_WORDS = 4_000
PIECES_AT_ONCE = 1_536
"""A CPU predicts a batch in parts of like length and this size. They have less padding, and stay in its cache."""

_SPECIAL = ("cls_token", "sep_token", "mask_token", "pad_token", "unk_token")


def prepare_encoder(name: str, changes: dict[str, Any], length: int) -> None:
    """Put an encoder in the Hugging Face cache, and check that it can be built and reads `length` pieces."""
    vocabulary = describe_encoder(name, changes, ())
    with torch.device("meta"):
        PretrainedEncoder(vocabulary, None, length)
    if name != RANDOM:
        PretrainedEncoder(vocabulary, name, length)


def describe_encoder(name: str, changes: dict[str, Any], texts: Iterable[str]) -> dict[str, Any]:
    """The `encoder` and `tokenizer` entries of a vocabulary. `texts` are read only for a random encoder."""
    config: Any
    tokenizer: Any
    if name == RANDOM:
        pieces = _pieces(texts)
        tokenizer = transformers.BertTokenizer(vocab={piece: index for index, piece in enumerate(pieces)})
        config = transformers.BertConfig(vocab_size=len(pieces))
    else:
        config, tokenizer = fetch(transformers.AutoConfig, name), fetch_tokenizer(name)
    special = {key: getattr(tokenizer, key) for key in _SPECIAL}
    if None in special.values():
        raise ConfigError(f"The encoder {name} lacks [CLS], [SEP] or [MASK]. Choose one of BERT's kind.")
    return {
        "encoder": {"config": config_json(config, changes), "special_tokens": special},
        "tokenizer": tokenizer_json(tokenizer.backend_tokenizer),
    }


def _pieces(texts: Iterable[str]) -> list[str]:
    splitter = BertPreTokenizer()
    counts = Counter(word for text in texts for word, _ in splitter.pre_tokenize_str(text.lower()))
    characters = string.ascii_lowercase + string.digits
    fixed = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *string.punctuation, *characters]
    return list(dict.fromkeys([*fixed, *(f"##{c}" for c in characters), *dict(counts.most_common(RANDOM_WORDS))]))


class Pieces:
    """Text to word-piece ids, by the tokenizer in a vocabulary."""

    def __init__(self, vocabulary: dict[str, Any]) -> None:
        self.tokenizer = Tokenizer.from_str(json.dumps(vocabulary["tokenizer"]))
        self.tokenizer.encode_special_tokens = True  # A "[SEP]" that a user types is text.
        special = vocabulary["encoder"]["special_tokens"]
        ids = self.tokenizer.get_vocab()
        self.cls, self.sep, self.mask, self.pad, self.unknown = (ids[special[key]] for key in _SPECIAL)
        self.size: int = self.tokenizer.get_vocab_size()

    def __call__(self, text: str) -> list[int]:
        """At least one piece."""
        return list(_encode(self.tokenizer, text)) or [self.unknown]

    def with_offsets(self, text: str) -> tuple[list[int], list[tuple[int, int]], list[int]]:
        """The pieces, which may be none; the start and end of each in the text; and which of them start a word."""
        encoded = self.tokenizer.encode(" " + text.encode(errors="replace").decode(), add_special_tokens=False)
        words = encoded.word_ids
        starts = [place for place, word in enumerate(words) if not place or word != words[place - 1]]
        return encoded.ids, [(max(start - 1, 0), max(end - 1, 0)) for start, end in encoded.offsets], starts


@lru_cache(maxsize=50_000)
def _encode(tokenizer: Tokenizer, text: str) -> tuple[int, ...]:
    # The space makes byte-level tokenizers treat the text as the start of a word; WordPiece ignores it.
    return tuple(tokenizer.encode(" " + text.encode(errors="replace").decode(), add_special_tokens=False).ids)


def _positions(model: Any) -> float:
    """How many pieces a network can read. RoBERTa numbers them from after its padding's id, so 512 of its 514."""
    padding = getattr(getattr(model.embeddings, "position_embeddings", None), "padding_idx", None)
    return getattr(model.config, "max_position_embeddings", math.inf) - (0 if padding is None else padding + 1)


class PretrainedEncoder(nn.Module):
    """The encoder that a vocabulary describes, with the weights of `source`, or random ones if there is none.

    `length` is the most pieces that it will be given, if that is to be checked.
    """

    def __init__(
        self, vocabulary: dict[str, Any], source: str | None, length: int | None, train_embeddings: bool = True
    ) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        try:
            config = stored_config(vocabulary["encoder"]["config"])
            if source in (None, RANDOM):
                self.model = transformers.AutoModel.from_config(config)
            else:
                self.model = fetch_weights(transformers.AutoModel, str(source), new=("pooler.",), config=config)
        except (ValueError, TypeError, RuntimeError, StrictDataclassError) as error:
            raise ConfigError(
                f"The encoder cannot be built: {' '.join(str(error).split())}. Check encoder_config."
            ) from error
        if length is not None and length > (most := _positions(self.model)):
            raise ConfigError(f"The encoder reads at most {most} pieces. Lower max_length to that.")
        self._attention = self.model.config._attn_implementation
        self.width: int = config.hidden_size
        self.depth: int = config.num_hidden_layers
        if getattr(self.model, "pooler", None) is not None:
            self.model.pooler = None
        self.model.embeddings.requires_grad_(train_embeddings)

    @property
    def embeddings(self) -> nn.Embedding:
        """The table of word pieces."""
        return self.model.get_input_embeddings()

    def forward(
        self, pieces: Tensor, mask: Tensor, extra: Tensor | None = None, segments: Tensor | None = None
    ) -> Tensor:
        """[B, L] ids and mask to [B, L, width]. `extra` is added to the pieces' embeddings.

        `segments` are 0 or 1, and are ignored by an encoder that has none.
        """
        # In bf16 on a CPU, plain products are about twice as fast as PyTorch's fused attention.
        attention = "eager" if pieces.is_cpu and torch.is_autocast_enabled("cpu") else self._attention
        if self.model.config._attn_implementation != attention:
            self.model.set_attn_implementation(attention)
        embedded = self.embeddings(pieces) if extra is None else self.embeddings(pieces) + extra
        segments = segments if getattr(self.model.config, "type_vocab_size", 0) > 1 else None
        if self.training or not pieces.is_cpu:
            return self._encode(embedded, mask, segments)
        states, (lengths, rows) = embedded.new_zeros(*pieces.shape, self.width), mask.sum(1).sort(descending=True)
        start = 0
        while start < len(rows):
            stop = start + max(PIECES_AT_ONCE // (length := int(lengths[start])), 1)
            part, start = (rows[start:stop], slice(length)), stop
            states[part] = self._encode(embedded[part], mask[part], None if segments is None else segments[part])
        return states

    def _encode(self, embedded: Tensor, mask: Tensor, segments: Tensor | None) -> Tensor:
        typed = {} if segments is None else {"token_type_ids": segments}
        return self.model(inputs_embeds=embedded, attention_mask=attention_mask(self.model.config, mask), **typed)[0]

    def save_pretrained(self, folder: Path) -> None:
        """Write a folder that `AutoModel` and `AutoTokenizer` open."""
        tokenizer = Tokenizer.from_str(json.dumps(self.vocabulary["tokenizer"]))
        special = self.vocabulary["encoder"]["special_tokens"]
        with quietly():
            self.model.save_pretrained(folder)
            transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **special).save_pretrained(folder)
