"""Prompts: T5's inputs and targets, set into a checkpoint's chat template.

The template is rendered once, and only its tokens are kept. So an export holds no template to run, and no text of a
user passes through one.
"""

import random
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import transformers
from jinja2 import TemplateError
from torch import Tensor

from zoo.errors import ConfigError
from zoo.models.components.seq2seq.features import IGNORED, Pairs, Part, TextFeaturizer, TextPair
from zoo.models.components.seq2seq.tokenizer import random_tokenizer
from zoo.models.layers.huggingface import RANDOM, config_json, fetch, fetch_tokenizer, stored_config, tokenizer_json
from zoo.models.layers.tensors import pad
from zoo.models.lm.settings import LMSettings

PLAIN_TEMPLATE = (
    "{{ bos_token or '' }}{% for message in messages %}"
    "{{ {'system': '', 'user': 'Input:\n', 'assistant': 'Output:\n'}[message.role] + message.content }}"
    "{{ eos_token if message.role == 'assistant' else '\n' }}{% endfor %}{{ 'Output:\n' }}"
)
"""For a checkpoint that has no chat template."""
_SLOT = "TABLEZOOSLOT"
_RENDERING = {"add_generation_prompt": True, "enable_thinking": False, "date_string": "26 Jul 2024", "tokenize": False}
"""Without a date, some templates write today's, and a run could not be repeated."""


@dataclass
class PromptBatch:
    """B prompts, each followed by its answer. Padding comes last, where a causal model cannot see it."""

    tokens: Tensor
    """[B, L]"""
    target: Tensor
    """[B, T], the token that follows each of the last T places. It is IGNORED where that is not the answer's."""


def open_checkpoint(name: str, changes: dict[str, Any], texts: Iterable[str]) -> tuple[dict[str, Any], Any]:
    """The configuration as JSON values, and the tokenizer. `texts` are read only for a random network."""
    if name == RANDOM:
        tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=random_tokenizer(texts), eos_token="</s>")
        sizes = {"vocab_size": len(tokenizer), "eos_token_id": tokenizer.eos_token_id}
        return config_json(transformers.AutoConfig.for_model("llama", **sizes), changes), tokenizer
    config = fetch(transformers.AutoConfig, name)
    masked = type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING  # BERT has a causal class too.
    if config.is_encoder_decoder or masked or type(config) not in transformers.MODEL_FOR_CAUSAL_LM_MAPPING:
        raise ConfigError(f"{name} is no causal language model. Give one, or train an encoder-decoder as t5.")
    return config_json(config, changes), fetch_tokenizer(name)


def template_pieces(tokenizer: Any, instruction: str, shots: int) -> list[list[int]]:
    """The template's own tokens before, between and after the messages of some examples and a last question."""
    turns = [{"role": role, "content": _SLOT} for role in ["user", "assistant"] * shots + ["user"]]
    with_system = [{"role": "system", "content": instruction}, *turns]
    without = [{"role": "user", "content": f"{instruction}\n\n{_SLOT}"}, *turns[1:]]
    options = _RENDERING | ({} if tokenizer.chat_template else {"chat_template": PLAIN_TEMPLATE})
    for messages in (with_system, without):  # Some templates refuse a system message, and some drop it.
        try:
            text = tokenizer.apply_chat_template(messages, **options)
        except TemplateError:
            continue
        if instruction in text and text.count(_SLOT) == len(turns):
            return [tokenizer.encode(piece, add_special_tokens=False) for piece in text.split(_SLOT)]
    raise ConfigError("The checkpoint's chat template cannot show a conversation. Choose another checkpoint.")


def end_of_answer(tokenizer: Any) -> int:
    """The special token with which the template closes an answer. It need not be the one that ends a document."""
    special = {number for number, token in tokenizer.added_tokens_decoder.items() if token.special}
    end = next((token for token in template_pieces(tokenizer, "", 1)[2][:2] if token in special), None)
    if end is None and tokenizer.eos_token_id is None:
        raise ConfigError("The checkpoint has no token that ends an answer. Choose another checkpoint.")
    return int(tokenizer.eos_token_id if end is None else end)


def unfenced(text: str) -> str:
    """A chat model often sets its answer in a Markdown code block, with remarks around it."""
    block = re.search(r"```(?:\w*\n)?(.*?)```", text, re.DOTALL)
    return block[1].strip() if block else text


class PromptFeaturizer(TextFeaturizer):
    """The vocabulary's `prompt` has the ids `before` and `after` an input, the `end`, and the `shots` as text."""

    settings: LMSettings

    def __init__(self, settings: LMSettings, pairs: Pairs, instruction: str) -> None:
        super().__init__(settings, pairs)
        self.instruction = instruction

    def fit(self, examples: Sequence[Any]) -> None:
        """Fetch the tokenizer, and draw the examples that every prompt shows."""
        settings = self.settings
        config, tokenizer = open_checkpoint(settings.encoder, settings.encoder_config or {}, self._texts(examples))
        self.vocabulary = {"encoder": {"config": config}, "tokenizer": tokenizer_json(tokenizer.backend_tokenizer)}
        shots = self._drawn(examples)
        before, *between, after = template_pieces(tokenizer, self.instruction, len(shots))
        for text, piece in zip((text for shot in shots for text in shot), between, strict=True):
            before += self.tokens.whole(text) + piece
        needed = len(before) + settings.max_length + len(after) + settings.max_target
        if needed > (room := getattr(stored_config(config).get_text_config(), "max_position_embeddings", needed)):
            raise ConfigError(
                f"A prompt with its answer may have {needed:,} tokens, and {settings.encoder} reads {room:,}. "
                "Lower shots, max_length or max_target."
            )
        self.vocabulary["prompt"] = {"before": before, "after": after, "end": end_of_answer(tokenizer), "shots": shots}

    def _drawn(self, examples: Sequence[Any]) -> list[list[str]]:
        """The same for every run on the same examples. A conversation gives one of its turns."""
        rng, wanted, shots = random.Random(0), self.settings.shots, list[list[str]]()
        for number in rng.sample(range(len(examples)), len(examples) if wanted else 0):
            written = [(parts, text) for parts, text in self.pairs(examples[number]) if text]
            if pairs := [pair for pair in written if len(self.tokens.whole(pair[1])) < self.settings.max_target]:
                parts, text = rng.choice(pairs)
                shots.append([self._worded(parts)[0], text])
            if len(shots) == wanted:
                break
        if len(shots) < wanted:
            raise ConfigError(f"shots is {wanted:,}, but only {len(shots):,} training examples can be shown. Lower it.")
        return shots

    @property
    def prompt(self) -> dict[str, Any]:
        """That entry of the vocabulary."""
        return self.fitted["prompt"]

    def _worded(self, parts: Sequence[Part]) -> tuple[str, list[bool]]:
        kept = self.fitting(parts, self.settings.max_length)
        return " ".join(part.text for part, keep in zip(parts, kept, strict=True) if keep), kept

    def read(self, parts: Sequence[Part]) -> tuple[list[int], list[bool]]:
        """The whole prompt. `max_length` counts only the input in it."""
        text, kept = self._worded(parts)
        return [*self.prompt["before"], *self.tokens.whole(text), *self.prompt["after"]], kept

    def target(self, text: str) -> list[int]:
        """The answer, and the token that closes it."""
        return [*self.tokens.whole(text), self.prompt["end"]]

    def bucket(self, features: TextPair) -> int:
        """Both lengths."""
        return len(features.source) + len(features.target)

    def collate(self, features: Sequence[TextPair], rng: np.random.Generator) -> PromptBatch:
        """Places before the end of the shortest prompt need no scores."""
        first = min(len(pair.source) for pair in features)
        return PromptBatch(
            tokens=pad([np.array(pair.source + pair.target[:-1]) for pair in features]),
            target=pad([np.array([IGNORED] * (len(pair.source) - first) + pair.target) for pair in features], IGNORED),
        )
