"""Beam search that spends nothing on hypotheses that have ended or fallen far behind.

`generate` keeps every beam of every input running until the last one ends, and gives no probabilities without
holding each step's whole scores.
"""

from inspect import signature
from typing import Any

import torch
from torch import Tensor
from transformers import DynamicCache, EncoderDecoderCache

from zoo.models.components.search.tensors import Hypothesis


def search(
    network: Any, encoded: Any, mask: Tensor, start: int, beam: int, margin: float, longest: int
) -> list[list[Hypothesis]]:
    """Up to `beam` hypotheses for each input. One that is `margin` nats behind the best of its length is dropped.

    Each row of the decoder's batch is one running hypothesis, and an input's rows follow each other.
    """
    count, device, end = len(mask), mask.device, network.config.eos_token_id
    finished = [list[Hypothesis]() for _ in range(count)]
    history = torch.full((count, 1), start, device=device)
    inputs, slots = torch.arange(count, device=device), torch.zeros(count, dtype=torch.long, device=device)
    scores, places = torch.zeros(count, device=device), torch.full((count, 1), beam, device=device)
    memory, seen = encoded.last_hidden_state, mask
    cache: Any = EncoderDecoderCache(DynamicCache(), DynamicCache())
    # Transformers renames this argument within the versions that TableZoo takes.
    cached = {"cache" if "cache" in signature(network.forward).parameters else "past_key_values": cache}
    for length in range(1, longest + 1):
        found = network(
            encoder_outputs=type(encoded)(last_hidden_state=memory),
            attention_mask=seen,
            decoder_input_ids=history[:, -1:],
            use_cache=True,
            **cached,
        )
        chances, tokens = found.logits[:, -1].log_softmax(-1).topk(beam)
        totals = chances.new_full((count, beam, beam), -torch.inf)
        totals[inputs, slots] = scores[:, None] + chances
        best, choices = totals.flatten(1).topk(beam)
        kept = (best > best[:, :1] - margin) & (torch.arange(beam, device=device) < places)
        rows = torch.zeros(count, beam, dtype=torch.long, device=device)
        rows[inputs, slots] = torch.arange(len(inputs), device=device)
        parents = rows.gather(1, choices // beam)
        chosen = tokens[parents, choices % beam]
        ended = kept & ((chosen == end) | (length == longest))
        for number, slot in ended.nonzero().tolist():
            written = [*history[parents[number, slot], 1:].tolist(), int(chosen[number, slot])]
            finished[number].append(Hypothesis(tuple(t for t in written if t != end), best[number, slot].item(), 0))
        if not (going := kept & ~ended).any():
            break
        before, (inputs, slots) = inputs, going.nonzero().unbind(1)
        scores, parents, places = best[going], parents[going], places - ended.sum(1, keepdim=True)
        history = torch.cat([history[parents], chosen[going][:, None]], 1)
        if not (same := torch.equal(inputs, before)) or beam > 1:
            cache.self_attention_cache.reorder_cache(parents)
        if not same:
            cache.cross_attention_cache.reorder_cache(parents)
            memory, seen = memory[parents], seen[parents]
    return finished
