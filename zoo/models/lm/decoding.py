"""A Hugging Face causal model, one token at a time, for the beam search."""

from collections.abc import Sequence
from inspect import signature
from typing import Any

import numpy as np
import torch
from torch import Tensor

from zoo.models.components.search.tensors import Beams, Shortlist
from zoo.models.components.seq2seq.decoding import cache_argument, shortlist
from zoo.models.layers.tensors import pad


def last_places(network: Any, count: int) -> dict[str, int]:
    """The argument that spares the scores of all but some last places, if the network has it."""
    return {"logits_to_keep": count} if "logits_to_keep" in signature(network.forward).parameters else {}


class CausalDecoder:
    """Each prompt is read once, padded on the left. After that the batch has a row for each running hypothesis."""

    def __init__(self, network: Any, prompts: Sequence[list[int]], top_k: int, end: int, stop_penalty: float) -> None:
        self.network, self.top_k, self.end, self.stop_penalty = network, top_k, end, stop_penalty
        self.tokens = pad([np.array(prompt[::-1]) for prompt in prompts]).flip(1).to(network.device)
        self.mask = pad([np.ones(len(prompt), dtype=np.int64) for prompt in prompts]).flip(1).to(network.device)
        ends = getattr(network.config.get_text_config(), "eos_token_id", None)
        self.other_ends = [token for token in (ends if isinstance(ends, list) else [ends]) if token not in (None, end)]
        """A model may end its document where the template would only end its turn."""
        self.cache: Any = None
        self.rows: Tensor | None = None
        """[N, beam], the row that each running hypothesis had at the last step."""

    def __call__(self, beams: Beams) -> Shortlist:
        """The next tokens. A place that is not running repeats another's, and the search ignores it."""
        running = beams.running
        if self.rows is not None:
            parents = beams.follow(self.rows)[running]
            if not torch.equal(parents, torch.arange(len(self.mask), device=parents.device)):
                self.cache.reorder_cache(parents)
            self.tokens = beams.history[..., -1:][running]
            self.mask = torch.cat([self.mask[parents], torch.ones_like(self.tokens)], 1)
        self.rows = running.flatten().cumsum(0).view(running.shape) - 1
        output = self.network(
            input_ids=self.tokens,
            attention_mask=self.mask,
            position_ids=(self.mask.cumsum(1) - 1).clamp(min=0)[:, -self.tokens.shape[1] :],
            use_cache=True,
            **{cache_argument(self.network): self.cache} | last_places(self.network, 1),
        )
        self.cache = output[cache_argument(self.network)]
        logits = output.logits[:, -1:]
        logits[..., self.end] = logits[..., [self.end, *self.other_ends]].logsumexp(-1)
        logits[..., self.other_ends] = -torch.inf
        return shortlist(logits, self.rows, self.top_k, self.end, self.stop_penalty)
