"""A syntax vector that is put together from the question's parts, which few examples are enough to learn.

The [CLS] vector alone would have to learn to count conditions, and to find the column that decides the aggregate.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from zoo.models.layers.tensors import masked
from zoo.models.sql.sqar.abstractor import Abstract
from zoo.models.sql.sqar.inputs import Inputs
from zoo.sql.patterns import AGGREGATES, OPERATOR_SETS, OPERATORS

NO_OPERATOR = len(OPERATORS)


@dataclass
class Tallied:
    """The new syntax vector, and the guesses behind it."""

    syntax: Tensor  # [B, size]
    operators: Tensor  # [B, N, 4]: logits of the operator whose value starts at a piece, or that a column is under
    selected: Tensor  # [B, N]: logits of the selected column


class Tally(nn.Module):
    """The first half of q also sees the likely selected column. The second is placed by counting likely operators."""

    def __init__(self, width: int, size: int, dropout: float) -> None:
        super().__init__()
        half = size // 2
        self.guess = nn.Sequential(nn.Dropout(dropout), nn.Linear(width, 128), nn.GELU(), nn.Linear(128, 5))
        self.focus = nn.Sequential(nn.Dropout(dropout), nn.Linear(2 * width, half))
        self.aggregates = nn.Parameter(torch.randn(len(AGGREGATES), half) * 3 / half**0.5)
        self.operators = nn.Parameter(torch.randn(len(OPERATORS), half) * 10 / half**0.5)
        counts = [[each.count(operator) for operator in range(len(OPERATORS))] for each in OPERATOR_SETS]
        self.counts: Tensor
        self.register_buffer("counts", torch.tensor(counts, dtype=torch.float32), persistent=False)

    def forward(self, abstract: Abstract, inputs: Inputs) -> Tallied:
        """Conditions are counted at their values, which is surer than at their columns."""
        guesses = self.guess(abstract.nodes).float()
        operators, selected = guesses[..., :-1], masked(guesses[..., -1], inputs.is_column)
        counts = (operators.softmax(-1)[..., :NO_OPERATOR] * inputs.is_word[..., None]).sum(1)
        weights = torch.stack([selected.softmax(-1), inputs.is_word / inputs.is_word.sum(1, keepdim=True)], 1)
        focus = self.focus((weights @ abstract.nodes).flatten(1))
        syntax = abstract.syntax + torch.cat([focus.float(), (counts.detach() @ self.operators).float()], -1)
        return Tallied(syntax, operators, selected)

    def anchors(self) -> tuple[Tensor, Tensor]:
        """A point in the first half for each aggregate, and one in the second for each set of operators."""
        return self.aggregates, (self.counts @ self.operators).float()
