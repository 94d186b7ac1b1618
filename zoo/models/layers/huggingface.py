"""Fetching from Hugging Face's hub or a folder, quietly and with a clear error."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
import transformers
from torch import Tensor
from transformers.utils import logging as transformers_logging

from zoo.errors import ConfigError, DownloadError
from zoo.progress import display

RANDOM = "random"
"""The name of a network with random weights and a vocabulary taken from the training data. It needs no download."""

_NAMES_CODE = re.compile("auto_map|_implementation")
_PLAIN_ATTENTION = ("bert", "distilbert", "roberta", "xlm-roberta", "electra", "t5")
_PLAIN_CAUSAL = ("llama", "qwen2", "qwen3")


@contextmanager
def quietly() -> Iterator[None]:
    """Keep transformers from printing, and then put its switches back."""
    verbosity, bars = transformers_logging.get_verbosity(), transformers_logging.is_progress_bar_enabled()
    transformers_logging.set_verbosity_error()
    transformers_logging.disable_progress_bar()
    try:
        yield
    finally:
        transformers_logging.set_verbosity(verbosity)
        if bars:
            transformers_logging.enable_progress_bar()


def fetch(kind: Any, name: str, setting: str = "encoder", **options: Any) -> Any:
    """`kind.from_pretrained(name)`. `setting` is the model's setting that gave the name."""
    try:
        with quietly(), display.get().task(f"Loading {name}", None):
            return kind.from_pretrained(name, **options)
    except (OSError, ValueError) as error:
        raise DownloadError(
            f"The {setting} {name} cannot be loaded ({str(error).splitlines()[0][:160]}). "
            f"Check the name and the connection, or give a folder that holds it as its `{setting}` setting."
        ) from error


def fetch_tokenizer(name: str) -> Any:
    """A tokenizer that an export can hold as JSON."""
    if not hasattr(tokenizer := fetch(transformers.AutoTokenizer, name), "backend_tokenizer"):
        raise ConfigError(f"{name} has no fast tokenizer, which an export needs. Choose another checkpoint.")
    return tokenizer


def fetch_weights(kind: Any, name: str, setting: str = "encoder", new: tuple[str, ...] = (), **options: Any) -> Any:
    """A network in float32 and in training mode. It comes in eval mode, and Lightning would leave its dropout off.

    Transformers draws at random whatever the files lack. Only weights whose names start as in `new` may be such.
    """
    network, report = fetch(kind, name, setting, dtype=torch.float32, output_loading_info=True, **options)
    if missing := sorted(key for key in report["missing_keys"] if not key.startswith(new)):
        raise ConfigError(
            f"The {setting} {name} lacks {len(missing):,} of the network's weights, such as {missing[0]}, which would "
            "stay random. Check encoder_config, or save the network under Transformers' own names."
        )
    return network.train()


def attention_mask(config: Any, mask: Tensor) -> Tensor:
    """A padding mask [B, L] as a network should get it.

    Transformers looks whether a flat one has any padding, which waits for a GPU, and takes one with four dimensions
    as it is. That is right only for networks whose attention has no other mask, such as a sliding window.
    """
    plain, attention = config.model_type in _PLAIN_ATTENTION, config._attn_implementation
    if plain and attention == "eager" and torch.is_autocast_enabled(mask.device.type):
        # Transformers would add an fp32 mask, and with it turn the largest tensors of a step into fp32.
        dtype = torch.get_autocast_dtype(mask.device.type)
        return (~mask.bool()[:, None, None, :]).to(dtype) * torch.finfo(dtype).min
    return mask.bool()[:, None, None, :] if plain and attention == "sdpa" else mask


def causal_mask(config: Any, tokens: Tensor) -> Tensor | None:
    """For tokens [B, L] that are padded on the right, or None where the network must make its own.

    Transformers would look for packed sequences, which waits for a GPU, and would add the mask in fp32.
    """
    if config.model_type not in _PLAIN_CAUSAL or getattr(config, "sliding_window", None):
        return None
    kind, length = tokens.device.type, tokens.shape[1]
    dtype = torch.get_autocast_dtype(kind) if torch.is_autocast_enabled(kind) else torch.float32
    return tokens.new_full((1, 1, length, length), torch.finfo(dtype).min, dtype=dtype).triu(1)


def config_json(config: Any, changes: dict[str, Any]) -> dict[str, Any]:
    """A network's configuration with the changes of `encoder_config`, as JSON values that name no path."""
    if unknown := [key for key in changes if not hasattr(config, key)]:
        raise ConfigError(f"The configuration of the encoder has no {unknown[0]!r}. Check encoder_config.")
    return json.loads(config.to_json_string(use_diff=False)) | changes | {"dtype": "float32", "_name_or_path": ""}


def stored_config(described: dict[str, Any]) -> Any:
    """The reverse of `config_json`. An export may be a stranger's, so it cannot name code or kernels to be fetched."""

    def plain(part: Any) -> Any:
        if not isinstance(part, dict):
            return part
        return {key: plain(value) for key, value in part.items() if not _NAMES_CODE.search(key)}

    return transformers.AutoConfig.for_model(**plain(described))


def tokenizer_json(tokenizer: Any) -> dict[str, Any]:
    """A `tokenizers.Tokenizer` as JSON values. It neither cuts nor pads."""
    return json.loads(tokenizer.to_str()) | {"truncation": None, "padding": None}
