"""The parts of the networks over records: embeddings, and layers that take records [B, L, width] and their mask."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag, glu, linear

from zoo.captions.records import FEATURES, LEVELS, POSITIONS
from zoo.models.components.records.features import Records
from zoo.models.components.records.lexicon import PAD, Lexicon
from zoo.models.layers.tensors import lstm_outputs

FIRST_GATE = 0.05


def unit_embedding(count: int, width: int) -> nn.Embedding:
    """Vectors of about unit length, so that they can also score an output."""
    embedding = nn.Embedding(count, width)
    nn.init.normal_(embedding.weight, std=width**-0.5)
    return embedding


def sinusoids(positions: Tensor, width: int) -> Tensor:
    """Positions [...] as vectors [..., width]."""
    angles = positions[..., None] * 10_000 ** -torch.linspace(0, 1, width // 2, device=positions.device)
    return torch.cat([angles.sin(), angles.cos()], -1)


class RecordEmbedding(nn.Module):
    """The four fields side by side, each a quarter of the width. A heading or a value is the mean of its words.

    Without `words` of its own, it is given the decoder's, and the fields are added at the full width.
    """

    def __init__(self, width: int, words: int | None, feature_embeddings: bool) -> None:
        super().__init__()
        part = width if words is None else width // 4
        self.words = None if words is None else unit_embedding(words, part)
        self.heading = nn.Linear(width, width, bias=False) if words is None else None
        self.position, self.line = unit_embedding(POSITIONS, part), unit_embedding(2, part)
        self.marks = unit_embedding(FEATURES * LEVELS, width) if feature_embeddings else None

    def forward(self, records: Records, shared: nn.Embedding | None = None) -> Tensor:
        """[B, L, width]."""
        words = self.words or shared
        assert words is not None
        heading, value = _mean(records.heading, words), _mean(records.value, words)
        position, line = self.position(records.position), self.line(records.line)
        if self.heading is None:
            vectors = torch.cat([heading, value, position, line], -1)
        else:
            vectors = value + (self.heading(heading) + position + line) / 2
        if self.marks is not None:
            features = records.features + LEVELS * torch.arange(FEATURES, device=vectors.device)
            vectors = vectors + _mean(features, self.marks, None) * FEATURES**0.5
        return vectors * words.embedding_dim**0.5


class TiedWords(nn.Module):
    """The word embeddings by which a decoder both reads its input and scores its output."""

    def __init__(self, lexicon: Lexicon, width: int) -> None:
        super().__init__()
        self.words = unit_embedding(len(lexicon.words), width)
        self.bias = nn.Parameter(torch.zeros(len(lexicon.written)))

    def embed_words(self, options: Tensor) -> Tensor:
        """The vectors of options [B, T], at the scale of a layer's input. That of a variable means nothing."""
        return self.words(options.clamp(max=len(self.bias) - 1)) * self.words.embedding_dim**0.5

    def word_logits(self, states: Tensor) -> Tensor:
        """[B, T, W], from states [B, T, width]."""
        return linear(states, self.words.weight[: len(self.bias)], self.bias).float()


def _mean(bags: Tensor, words: nn.Embedding, padding: int | None = PAD) -> Tensor:
    return embedding_bag(bags.flatten(0, 1), words.weight, padding_idx=padding).unflatten(0, bags.shape[:2])


class BidirectionalLSTM(nn.Module):
    """A forward and a backward LSTM, whose outputs are added."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.onward, self.backward = (nn.LSTM(width, width, batch_first=True) for _ in range(2))

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        """Each sequence is reversed within its own length. Packed sequences would lose the fast CPU kernel."""
        places = torch.arange(mask.shape[1], device=mask.device)
        flipped = torch.where(mask, mask.sum(1, keepdim=True) - 1 - places, places)[..., None].expand_as(states)
        if states.is_cpu and torch.is_autocast_enabled("cpu"):
            # Only for an input that is bf16 already does PyTorch check that the CPU has a kernel for it.
            states = states.to(torch.get_autocast_dtype("cpu"))
        onward = lstm_outputs(self.onward, states)
        return onward + lstm_outputs(self.backward, states.gather(1, flipped)).gather(1, flipped)


class GatedConvolution(nn.Module):
    """(X * W) sigmoid(X * V), with kernels of three records."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.kernels = nn.Conv1d(width, 2 * width, 3, padding=1)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        """Padding is zeroed first, since the last record's kernel reaches into it."""
        return glu(self.kernels((states * mask[..., None]).transpose(1, 2)), 1).transpose(1, 2)


class ResidualStack(nn.Module):
    """Each sublayer f in turn, and then a linear map. With no sublayers, it does nothing.

    If `gated`, x <- x + g * Dropout(f(LayerNorm(x))), and the whole starts near the identity. Otherwise
    x <- LayerNorm(x + Dropout(f(x))) and the map starts at random, which makes all records alike early in training.
    """

    def __init__(self, sublayers: Sequence[nn.Module], width: int, dropout: float, gated: bool) -> None:
        super().__init__()
        self.sublayers = nn.ModuleList(sublayers)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in sublayers)
        self.gates = nn.ParameterList(torch.full((width,), FIRST_GATE) for _ in sublayers if gated)
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(width, width) if sublayers else nn.Identity()
        if gated and isinstance(self.output, nn.Linear):
            nn.init.eye_(self.output.weight)
            nn.init.zeros_(self.output.bias)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        """Each sublayer is given the mask too."""
        for depth, (sublayer, norm) in enumerate(zip(self.sublayers, self.norms, strict=True)):
            if self.gates:
                states = states + self.gates[depth] * self.dropout(sublayer(norm(states), mask))
            else:
                states = norm(states + self.dropout(sublayer(states, mask)))
        return self.output(states)
