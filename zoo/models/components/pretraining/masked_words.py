"""Masked language modelling (Devlin et al., 2019): choosing and corrupting pieces, and predicting them."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from zoo.models.layers.pretrained import Pieces

CHOSEN_SHARE = 0.15
BERT_SHARES, ELECTRA_SHARES = (0.8, 0.9), (0.85, 0.85)
"""Of the chosen pieces, the share that is masked, and the share that is either masked or replaced at random."""


@dataclass
class MaskedPieces:
    """A batch of [B, L] pieces, of which P are chosen."""

    corrupted: Tensor
    """[B, L]"""
    places: Tensor
    """[P] positions in the flattened [B * L]."""
    draws: Tensor
    """[P] uniform on [0, 1). They decide the samples of ELECTRA's generator."""


def mask_pieces(
    pieces: Tensor, maskable: Tensor, tokenizer: Pieces, shares: tuple[float, float], rng: np.random.Generator
) -> MaskedPieces:
    """Choose 15% of the `maskable` pieces, and corrupt them by `shares`. Both tensors are [B, L]."""
    candidates = np.flatnonzero(maskable)
    places = np.sort(rng.choice(candidates, int(np.ceil(CHOSEN_SHARE * len(candidates))), replace=False))
    corrupted, fates = pieces.numpy().flatten(), rng.random(len(places))
    replacements = [np.array(tokenizer.mask), rng.integers(tokenizer.size, size=len(places))]
    corrupted[places] = np.select([fates < share for share in shares], replacements, corrupted[places])
    draws = rng.random(len(places), dtype=np.float32)
    return MaskedPieces(torch.from_numpy(corrupted).view_as(pieces), torch.from_numpy(places), torch.from_numpy(draws))


def prediction_head(width: int, outputs: int) -> nn.Sequential:
    """BERT's head: W2 LayerNorm(GELU(W1 x + b1)) + b2."""
    return nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.LayerNorm(width), nn.Linear(width, outputs))


def masked_word_loss(predicted: Tensor, embeddings: Tensor, bias: Tensor, pieces: Tensor) -> Tensor:
    """The mean of -log softmax(E h + b) at the real piece. predicted: [P, D]. embeddings: [V, D]. pieces: [P]."""
    return functional.cross_entropy(functional.linear(predicted, embeddings, bias).float(), pieces)
