"""A Hugging Face encoder-decoder, one token at a time, for the beam search.

`generate` keeps every beam of every input running until the last one ends, and gives no probabilities without
holding each step's whole scores.
"""

from inspect import signature
from typing import Any

import torch
from torch import Tensor
from transformers import DynamicCache, EncoderDecoderCache

from zoo.models.components.search.tensors import Beams, Shortlist


def cache_argument(network: Any) -> str:
    """Transformers renames it within the versions that TableZoo takes."""
    return "cache" if "cache" in signature(network.forward).parameters else "past_key_values"


def shortlist(logits: Tensor, rows: Tensor, top_k: int, end: int, stop_penalty: float) -> Shortlist:
    """The `top_k` likeliest next tokens of some `rows`, after taking `stop_penalty` off the end's log-probability."""
    chances = logits[:, -1].log_softmax(-1)
    chances[:, end] -= stop_penalty
    return Shortlist(*(part[rows] for part in chances.topk(min(top_k, chances.shape[-1]))))


class CachedDecoder:
    """Its batch has a row for each running hypothesis, so nothing is spent on those that ended or were dropped."""

    def __init__(self, network: Any, source: Tensor, mask: Tensor, top_k: int, stop_penalty: float) -> None:
        self.network, self.mask, self.top_k, self.stop_penalty = network, mask, top_k, stop_penalty
        self.encoded = network.get_encoder()(input_ids=source, attention_mask=mask, return_dict=True)
        self.cache: Any = EncoderDecoderCache(DynamicCache(), DynamicCache())
        self.inputs = torch.arange(len(source), device=source.device)
        """The input of each row."""
        self.rows: Tensor | None = None
        """[N, beam], the row that each running hypothesis had at the last step."""

    def __call__(self, beams: Beams) -> Shortlist:
        """The next tokens. A place that is not running repeats another's, and the search ignores it."""
        running = beams.running
        if self.rows is not None:
            parents, inputs = beams.follow(self.rows)[running], beams.inputs[:, None].expand_as(running)[running]
            if not (same := torch.equal(inputs, self.inputs)) or running.shape[1] > 1:
                self.cache.self_attention_cache.reorder_cache(parents)
            if not same:
                self.cache.cross_attention_cache.reorder_cache(parents)
                self.encoded = type(self.encoded)(last_hidden_state=self.encoded.last_hidden_state[parents])
                self.inputs, self.mask = inputs, self.mask[parents]
        self.rows = running.flatten().cumsum(0).view(running.shape) - 1
        output = self.network(
            encoder_outputs=self.encoded,
            attention_mask=self.mask,
            decoder_input_ids=beams.history[..., -1:][running],
            use_cache=True,
            **{cache_argument(self.network): self.cache},
        )
        return shortlist(output.logits, self.rows, self.top_k, self.network.config.eos_token_id, self.stop_penalty)
