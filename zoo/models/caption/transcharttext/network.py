"""TransChartText's position layer and variable embeddings, and our pointer bias and retrieval bias."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from zoo.models.caption.transcharttext.features import NEARNESS, SOURCES, Retrieved
from zoo.models.caption.transcharttext.settings import Sublayer
from zoo.models.components.records.features import Inputs
from zoo.models.components.records.layers import (
    BidirectionalLSTM,
    GatedConvolution,
    ResidualStack,
    TiedWords,
    unit_embedding,
)
from zoo.models.components.records.lexicon import PAD, START, STOP, Lexicon
from zoo.models.layers.tensors import masked, rows_of

POINTER_FEATURES = 6
SPAN = 6
"""How many tokens back a prefix is compared with a retrieved caption."""
MATCHES = (SPAN + 1) ** 2
DISTANCES = 4


class FeedForward(nn.Module):
    """Linear, ReLU, linear."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(width, 4 * width), nn.ReLU(), nn.Linear(4 * width, width))

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        """Each record on its own."""
        return self.layers(states)


SUBLAYERS = {"recurrent": BidirectionalLSTM, "convolutional": GatedConvolution, "feed_forward": FeedForward}


class PositionLayer(ResidualStack):
    """Recurrent, convolutional and feed-forward sublayers, ahead of the attention layers."""

    def __init__(self, sublayers: Sequence[Sublayer], width: int, dropout: float, gated: bool) -> None:
        super().__init__([SUBLAYERS[name](width) for name in sublayers], width, dropout, gated)


class WordsAndVariables(TiedWords):
    """A variable's vector is its slot's plus its form's. `pointers` adds its word's, its record's, and a bias."""

    def __init__(self, lexicon: Lexicon, width: int, variables: bool, pointers: bool) -> None:
        super().__init__(lexicon, width)
        names = (lexicon.slots, lexicon.forms) if variables else ()
        self.names = nn.ModuleList(unit_embedding(len(ids) + 1, width) for ids in names)
        self.record = nn.Linear(width, 2 * width, bias=False) if pointers else None
        self.cues = nn.Linear(width, POINTER_FEATURES) if pointers else None

    def variable_vectors(self, inputs: Inputs, records: Tensor) -> tuple[Tensor, Tensor]:
        """The vectors [B, V, width] by which variables are read, and those by which they are scored."""
        variables, width = inputs.variables, records.shape[-1]
        vectors = records.new_zeros(*variables.slot.shape, width, dtype=torch.float32)
        for names, ids in zip(self.names, (variables.slot, variables.form), strict=False):
            vectors = vectors + names(ids) / 2
        if self.record is None:
            return vectors, vectors
        vectors = vectors + self.words(variables.shape)
        read, scored = rows_of(self.record(records) * width**-0.5, variables.record).chunk(2, -1)
        return vectors + read, vectors + scored

    def embed(self, inputs: Inputs, variables: Tensor, options: Tensor) -> Tensor:
        """The vectors of options [B, T], at the scale of a layer's input."""
        filled = rows_of(variables, (options - inputs.words).clamp(min=0)) * variables.shape[-1] ** 0.5
        return torch.where((options < inputs.words)[..., None], self.embed_words(options), filled)

    def variable_logits(self, inputs: Inputs, variables: Tensor, states: Tensor, prefixes: Tensor) -> Tensor:
        """[B, T, V], from states [B, T, width] and the options before each."""
        logits = (states @ variables.transpose(1, 2)).float()
        if self.cues is not None:
            weights = self.cues(states).float()
            for number, feature in enumerate(_pointer_features(inputs, prefixes)):
                logits = logits + weights[..., number, None] * feature
        return masked(logits, inputs.variables.option[:, None] > 0)


def _pointer_features(inputs: Inputs, prefixes: Tensor) -> list[Tensor]:
    """Where each variable's cell is, relative to those cited in the prefixes [B, T, P]. Each is [B, T, V]."""
    variables = inputs.variables
    fields = variables.record, variables.row, variables.column
    records, rows, columns = (inputs.of_variable(field, prefixes) for field in fields)

    def latest(values: Tensor) -> Tensor:
        places = torch.arange(values.shape[-1], device=values.device)
        return values.gather(-1, (places * (values > 0)).argmax(-1, keepdim=True))

    def among(field: Tensor, values: Tensor) -> Tensor:
        seen = values.new_zeros(*values.shape[:2], inputs.records.mask.shape[1], dtype=torch.bool)
        return seen.scatter_(2, values, True).gather(2, field[:, None].expand(-1, values.shape[1], -1))

    row, column, in_row = variables.row[:, None], variables.column[:, None], variables.row[:, None] > 0
    last_row = latest(rows)
    return [
        in_row & (row == last_row),
        in_row & (row == last_row + 1),
        in_row & among(variables.row, rows),
        (column > 0) & (column == latest(columns)),
        among(variables.record, records),
        variables.record[:, None] == latest(records) + 1,
    ]


@dataclass
class Agreement:
    """How each prefix agrees with what stands before each retrieved token, each [B, T, N].

    `match` codes how many of the last tokens are equal in a row and in all. `place` codes the distance, and whether
    it is the same sentence. `prior` is a fixed score for both, and for the neighbour's nearness.
    """

    match: Tensor
    place: Tensor
    prior: Tensor


def retrieved_tokens(inputs: Inputs) -> Retrieved[Tensor]:
    """The columns of the featurizer's extra input."""
    return Retrieved(*inputs.extra.unbind(-1))


def agreement(inputs: Inputs, prefixes: Tensor) -> Agreement:
    """For prefixes [B, T, P], which are padded on the left."""
    tokens, shapes = retrieved_tokens(inputs), pad(inputs.shapes(prefixes[..., -SPAN:]), (SPAN, 0)).int()
    size = (*prefixes.shape[:2], tokens.option.shape[1])
    run, count = (torch.zeros(size, dtype=torch.uint8, device=prefixes.device) for _ in range(2))
    for back in range(SPAN):
        outside = torch.where(tokens.place == back, START, -1)
        before = torch.where(tokens.place > back, tokens.shape.roll(back + 1, 1), outside)
        equal = shapes[..., -1 - back, None] == before[:, None].int()
        run += equal & (run == back)
        count += equal
    length, sentence = (prefixes != PAD).sum(-1, keepdim=True) - 1, (prefixes == STOP).sum(-1, keepdim=True)
    gap = (length.int() - tokens.place[:, None].int()).abs()
    distance = (gap > 1).byte() + (gap > 5) + (gap > 15)
    elsewhere = sentence != tokens.sentence[:, None]
    prior = 1.0 * run + 0.4 * count - 0.3 * distance - 0.5 * elsewhere + (0.5 * tokens.nearness[:, None] - 5)
    place = distance + DISTANCES * elsewhere.byte()
    return Agreement((run * (SPAN + 1) + count).long(), place.long(), masked(prior, tokens.option[:, None] != PAD))


class RetrievalBias(nn.Module):
    """Tells the decoder what the neighbours would write next, and lets it point at their tokens."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.suggested = nn.Linear(width, width, bias=False)
        self.best = nn.Embedding(MATCHES + NEARNESS + SOURCES, width)
        self.trust = nn.Linear(width, MATCHES + 2 * DISTANCES + NEARNESS + SOURCES)
        nn.init.normal_(self.best.weight, std=0.3)

    def hint(self, inputs: Inputs, vectors: Tensor, agreed: Agreement) -> Tensor:
        """[B, T, width], from the vectors of the retrieved tokens [B, N, width]."""
        tokens, best = retrieved_tokens(inputs), agreed.prior.argmax(-1)
        match = agreed.match.gather(2, best[..., None])[..., 0]
        codes = [match, MATCHES + tokens.nearness.gather(1, best), MATCHES + NEARNESS + tokens.source.gather(1, best)]
        return self.suggested(agreed.prior.softmax(-1) @ vectors) + self.best(torch.stack(codes)).sum(0)

    def forward(self, inputs: Inputs, states: Tensor, words: Tensor, variables: Tensor, agreed: Agreement) -> Tensor:
        """A retrieved token's logit [B, T, N] is that of its option, plus how far the decoder trusts it there."""
        tokens, size = retrieved_tokens(inputs), agreed.prior.shape
        option = tokens.option[:, None].expand(size)
        logits = torch.where(
            option < inputs.words,
            words.gather(2, tokens.option.clamp(max=inputs.words - 1)[:, None].expand(size)),
            variables.gather(2, (tokens.option - inputs.words).clamp(min=0)[:, None].expand(size)),
        )
        codes = agreed.match, agreed.place, *(code[:, None].expand(size) for code in (tokens.nearness, tokens.source))
        trusts = self.trust(states).float().split([MATCHES, 2 * DISTANCES, NEARNESS, SOURCES], -1)
        return sum((trust.gather(2, code) for trust, code in zip(trusts, codes, strict=True)), logits + agreed.prior)
