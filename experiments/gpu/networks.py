"""Networks with random weights, in the shapes of those that the `paper` presets would download."""

import json
from pathlib import Path
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer

from experiments.gpu.data import texts
from zoo.data.core.cache import make_once
from zoo.models.components.seq2seq.tokenizer import describe_checkpoint
from zoo.models.layers.huggingface import RANDOM, quietly
from zoo.models.layers.pretrained import describe_encoder

Sizes = dict[str, Any]


def _bert(layers: int, width: int, words: int, **others: int) -> Sizes:
    inner = {"num_attention_heads": width // 64, "intermediate_size": 4 * width}
    return {"num_hidden_layers": layers, "hidden_size": width, "vocab_size": words} | inner | others


def _distilbert(layers: int, width: int, words: int) -> Sizes:
    return {"n_layers": layers, "dim": width, "n_heads": width // 64, "hidden_dim": 4 * width, "vocab_size": words}


def _t5(layers: int, width: int, heads: int, head: int, inner: int, words: int) -> Sizes:
    depth = {"num_layers": layers, "num_decoder_layers": layers}
    return depth | {"d_model": width, "num_heads": heads, "d_kv": head, "d_ff": inner, "vocab_size": words}


def _bart(layers: int, width: int, words: int) -> Sizes:
    sizes = {"layers": layers, "attention_heads": width // 64, "ffn_dim": 4 * width}
    both = {f"{side}_{key}": size for side in ("encoder", "decoder") for key, size in sizes.items()}
    return both | {"d_model": width, "vocab_size": words}


def _qwen(layers: int, width: int, heads: int, inner: int, words: int) -> Sizes:
    attention = {"num_attention_heads": heads, "num_key_value_heads": heads // 4, "head_dim": 128, "layer_types": None}
    sizes = {"num_hidden_layers": layers, "hidden_size": width, "intermediate_size": inner, "vocab_size": words}
    return sizes | attention | {"tie_word_embeddings": True}


_ROBERTA = {"max_position_embeddings": 514, "type_vocab_size": 1}
SHAPES: dict[str, tuple[str, Sizes]] = {
    "google-bert/bert-base-uncased": ("bert", _bert(12, 768, 30_522)),
    "distilbert/distilbert-base-uncased": ("distilbert", _distilbert(6, 768, 30_522)),
    "google/electra-large-discriminator": ("electra", _bert(24, 1024, 30_522, embedding_size=1024)),
    "google/electra-large-generator": ("electra", _bert(24, 256, 30_522, embedding_size=1024)),
    "FacebookAI/roberta-base": ("roberta", _bert(12, 768, 50_265, **_ROBERTA)),
    "microsoft/codebert-base": ("roberta", _bert(12, 768, 50_265, **_ROBERTA)),
    "FacebookAI/roberta-large": ("roberta", _bert(24, 1024, 50_265, **_ROBERTA)),
    "Salesforce/grappa_large_jnt": ("roberta", _bert(24, 1024, 50_265, **_ROBERTA)),
    "google-t5/t5-base": ("t5", _t5(12, 768, 12, 64, 3072, 32_128)),
    "google-t5/t5-3b": ("t5", _t5(24, 1024, 32, 128, 16_384, 32_128)),
    "facebook/bart-large": ("bart", _bart(12, 1024, 50_265)),
    "openai-community/gpt2": ("gpt2", {"n_layer": 12, "n_embd": 768, "n_head": 12, "vocab_size": 50_257}),
    "Qwen/Qwen3-4B-Instruct-2507": ("qwen3", _qwen(36, 2560, 32, 9728, 151_936)),
}
"""Each network's architecture and sizes."""
_FEW_WORDS = 4_200
_REDUCED = {
    "bert": _bert(1, 64, _FEW_WORDS),
    "distilbert": _distilbert(1, 64, _FEW_WORDS),
    "electra": _bert(1, 64, _FEW_WORDS, embedding_size=64),
    "roberta": _bert(1, 64, _FEW_WORDS, **_ROBERTA),
    "t5": _t5(1, 64, 1, 64, 256, _FEW_WORDS),
    "bart": _bart(1, 64, _FEW_WORDS),
    "gpt2": {"n_layer": 1, "n_embd": 64, "n_head": 1, "vocab_size": _FEW_WORDS},
    "qwen3": _qwen(1, 64, 4, 256, _FEW_WORDS),
}
_WRITERS = {
    "t5": transformers.AutoModelForSeq2SeqLM,
    "bart": transformers.AutoModelForSeq2SeqLM,
    "gpt2": transformers.AutoModelForCausalLM,
    "qwen3": transformers.AutoModelForCausalLM,
}
_WRITERS_TOKENS = {"bos_token_id": 0, "decoder_start_token_id": 0, "eos_token_id": 1, "forced_eos_token_id": None}


def provide_network(name: str, folder: Path, device: str, reduced: bool) -> None:
    """Make `folder / name` load as the named network does. Its tokenizer has a piece for each common word."""
    make_once(folder / name, lambda draft: _write(name, draft, device, reduced))


def _write(name: str, folder: Path, device: str, reduced: bool) -> None:
    family, sizes = SHAPES[name]
    if family in _WRITERS:
        kind, tokens = _WRITERS[family], _WRITERS_TOKENS
        described, special = describe_checkpoint(RANDOM, {}, texts()), {"eos_token": "</s>"}
    else:
        kind, tokens = transformers.AutoModel, {}
        if family == "electra":  # STAR's pretraining takes the heads too.
            generates = name.endswith("generator")
            kind = transformers.AutoModelForMaskedLM if generates else transformers.AutoModelForPreTraining
        described = describe_encoder(RANDOM, {}, texts())
        special = described["encoder"]["special_tokens"]
    sizes = _REDUCED[family] if reduced else sizes
    config = transformers.AutoConfig.for_model(family, stands_for=name, pad_token_id=0, **sizes, **tokens)
    tokenizer = Tokenizer.from_str(json.dumps(described["tokenizer"]))
    with quietly():
        with torch.device(device):
            network = kind.from_config(config, dtype=torch.bfloat16)
        network.save_pretrained(folder)
        transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **special).save_pretrained(folder)


def at_full_size(vocabulary: Any) -> Any:
    """A module's vocabulary, with the true sizes of each network that it describes."""
    if not isinstance(vocabulary, dict):
        return vocabulary
    if "stands_for" in vocabulary and "model_type" in vocabulary:
        return vocabulary | SHAPES[vocabulary["stands_for"]][1]
    return {key: at_full_size(value) for key, value in vocabulary.items()}
