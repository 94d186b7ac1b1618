"""The networks that read a conversation. `Turns` explains the sizes R, L, M and N."""

from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn

from zoo.models.components.edit_decoder.batches import Turns
from zoo.models.components.edit_decoder.layers import BilinearAttention, BiLSTM
from zoo.models.components.grammar_parser.features import MAX_UTTERANCES
from zoo.models.layers.pretrained import PretrainedEncoder
from zoo.models.layers.tensors import masked_mean, rows_of
from zoo.sql.tokens import KEYWORDS


@dataclass
class Reading:
    """What a context encoder starts from."""

    words: Tensor
    """[R, L, the pretrained encoder's width]"""
    items: Tensor
    """[R, N, width] S0, from each item's name."""
    keywords: Tensor
    """[R, K, width] E, the same in every row."""


@dataclass
class Encoded:
    """What a context encoder gives the decoder."""

    words: Tensor
    """[R, any, its `context_width`] H', which the decoder attends to."""
    word_mask: Tensor
    items: Tensor
    """[R, N, its `context_width`] S', which the decoder attends to and points at."""
    start: Tensor
    """[R, width] the decoder's first state."""
    embeddings: Tensor
    """[R, K + N, width] of the tokens that the decoder has written."""
    utterance: Tensor
    """[R, L, width] each turn's own words, for literals. They must not depend on any query."""


class TurnReader(nn.Module):
    """The pretrained encoder, a BiLSTM over each item's name, and the keywords' embeddings."""

    def __init__(self, pretrained: PretrainedEncoder, width: int, pooling: Literal["final", "mean"]) -> None:
        super().__init__()
        self.pretrained, self.pooling = pretrained, pooling
        self.names = BiLSTM(pretrained.width, width)
        # They are mixed with the outputs of LSTMs, which a standard normal would drown.
        self.keywords = nn.Parameter(0.3 * torch.randn(len(KEYWORDS), width))

    def forward(self, turns: Turns) -> Reading:
        """All turns at once, since the pretrained encoder sees no history."""
        pieces = self.pretrained(turns.pieces, turns.piece_mask, segments=turns.segments)
        mask = turns.name_mask.flatten(0, 1)
        outputs, items = self.names(rows_of(pieces, turns.names.flatten(1)).reshape(*mask.shape, -1), mask)
        if self.pooling == "mean":
            items = masked_mean(outputs, mask)
        rows = len(pieces)
        return Reading(turns.word_pieces @ pieces, items.unflatten(0, (rows, -1)), self.keywords.expand(rows, -1, -1))


@dataclass
class Interaction:
    """The utterances, each read after the ones before it."""

    utterance: Tensor
    """[R, L, width] H_t."""
    window: Tensor
    """[R, M, `window_width`] H, the last five H_t. Each word is followed by the embedding of its age."""
    start: Tensor
    """[R, width]"""


class InteractionEncoder(nn.Module):
    """A BiLSTM over each utterance, a turn-level LSTM that carries a vector between them, and turn attention."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.words = BiLSTM(inputs + width // 2, width)
        self.turns = nn.LSTMCell(width, width // 2)
        self.first = nn.Parameter(0.1 * torch.randn(width // 2))
        self.turn_attention = BilinearAttention(width, width)
        self.ages = nn.Embedding.from_pretrained(0.3 * torch.randn(MAX_UTTERANCES, width // 6), freeze=False)
        self.window_width = width + width // 6

    def forward(self, words: Tensor, turns: Turns) -> Interaction:
        """One step for each turn number, over all the conversations that have such a turn."""
        carried = self.first.expand(turns.counts[0], -1)
        cell, outputs, finals = torch.zeros_like(carried), [], []
        for said, mask in zip(words.split(turns.counts), turns.word_mask.split(turns.counts), strict=True):
            carried, cell = carried[: len(said)], cell[: len(said)]
            output, final = self.words(torch.cat([said, carried[:, None].expand(-1, said.shape[1], -1)], -1), mask)
            carried, cell = self.turns(final, (carried, cell))
            outputs.append(output)
            finals.append(final)
        utterance, final = torch.cat(outputs), torch.cat(finals)
        recent, mask = turns.in_history(final)[:, :MAX_UTTERANCES], turns.history_mask[:, :MAX_UTTERANCES]
        start = final + self.turn_attention(final[:, None], recent, mask)[:, 0]
        return Interaction(utterance, torch.cat([turns.in_window(utterance), self.ages(turns.ages)], -1), start)


class CrossAttention(nn.Module):
    """Each word attends to the items, and each item to the words."""

    def __init__(self, word_width: int, item_width: int) -> None:
        super().__init__()
        self.to_items = BilinearAttention(word_width, item_width)
        self.to_words = BilinearAttention(item_width, word_width)

    def forward(self, words: Tensor, items: Tensor, turns: Turns) -> tuple[Tensor, Tensor]:
        """[H; att(H, S)] and [S; att(S, H)], for a window's words."""
        return (
            torch.cat([words, self.to_items(words, items, turns.item_mask)], -1),
            torch.cat([items, self.to_words(items, words, turns.window_mask)], -1),
        )


class UtteranceTableEncoder(nn.Module):
    """EditSQL's context encoder: self-attention over the items, cross-attention, and a second BiLSTM on each side.

    A subclass may give each of those BiLSTMs `further` numbers for each word and item, from `relate`.
    """

    def __init__(self, inputs: int, width: int, context_width: int, further: int = 0) -> None:
        super().__init__()
        self.context_width = context_width
        self.interaction = InteractionEncoder(inputs, width)
        self.self_attention = BilinearAttention(width, width)
        self.cross_attention = CrossAttention(self.interaction.window_width, width)
        joined = self.interaction.window_width + width + further
        self.words, self.items = BiLSTM(joined, context_width), BiLSTM(joined, context_width)

    def relate(self, words: Tensor, items: Tensor, turns: Turns) -> tuple[Tensor, Tensor]:
        """The inputs of the second BiLSTMs, from H and S."""
        return self.cross_attention(words, items, turns)

    def forward(self, reading: Reading, turns: Turns) -> Encoded:
        """H' over each turn's window, and S'."""
        said = self.interaction(reading.words, turns)
        items = reading.items + self.self_attention(reading.items, reading.items, turns.item_mask)
        words, items = self.relate(said.window, items, turns)
        return Encoded(
            words=self.words(words, turns.window_mask)[0],
            word_mask=turns.window_mask,
            items=self.items(items, turns.item_mask)[0],
            start=said.start,
            embeddings=torch.cat([reading.keywords, reading.items], 1),
            utterance=said.utterance,
        )
