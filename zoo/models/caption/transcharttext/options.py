"""The vectors of words and variables, which the decoder both reads and scores."""

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from zoo.models.caption.transcharttext.embedding import table
from zoo.models.caption.transcharttext.inputs import Inputs
from zoo.models.caption.transcharttext.lexicon import Lexicon
from zoo.models.layers.tensors import masked, rows_of

CUES = 6


class Options(nn.Module):
    """A variable's vector is its slot's plus its form's. With `pointers` it also has its word's and its record's."""

    def __init__(self, lexicon: Lexicon, width: int, variables: bool, pointers: bool) -> None:
        super().__init__()
        self.words = table(len(lexicon.words), width)
        self.bias = nn.Parameter(torch.zeros(len(lexicon.written)))
        self.names = nn.ModuleList(table(len(each) + 1, width) for each in (lexicon.slots, lexicon.forms) if variables)
        self.record = nn.Linear(width, 2 * width, bias=False) if pointers else None
        self.cues = nn.Linear(width, CUES) if pointers else None

    def variables(self, inputs: Inputs, records: Tensor) -> tuple[Tensor, Tensor]:
        """The vectors [B, V, width] by which variables are read, and those by which they are scored."""
        own, width = inputs.variables, records.shape[-1]
        vectors = records.new_zeros(*own.slot.shape, width, dtype=torch.float32)
        for names, ids in zip(self.names, (own.slot, own.form), strict=False):
            vectors = vectors + names(ids) / 2
        if self.record is None:
            return vectors, vectors
        vectors = vectors + self.words(own.shape)
        read, scored = rows_of(self.record(records) * width**-0.5, own.record).chunk(2, -1)
        return vectors + read, vectors + scored

    def read(self, inputs: Inputs, variables: Tensor, options: Tensor) -> Tensor:
        """The vectors of options [B, T], at the scale of a layer's input."""
        words = self.words(options.clamp(max=inputs.words - 1))
        own = rows_of(variables, (options - inputs.words).clamp(min=0))
        return torch.where((options < inputs.words)[..., None], words, own) * variables.shape[-1] ** 0.5

    def forward(self, inputs: Inputs, variables: Tensor, states: Tensor, prefixes: Tensor) -> tuple[Tensor, Tensor]:
        """The logits of the words and of the variables, from states [B, T, width] and the options before each."""
        logits = (states @ variables.transpose(1, 2)).float()
        if self.cues is not None:
            weights = self.cues(states).float()
            for number, cue in enumerate(_cues(inputs, prefixes)):
                logits = logits + weights[..., number, None] * cue
        words = linear(states, self.words.weight[: inputs.words], self.bias).float()
        return words, masked(logits, inputs.variables.option[:, None] > 0)


def _cues(inputs: Inputs, prefixes: Tensor) -> list[Tensor]:
    """How each variable stands to those in the prefixes [B, T, P], each cue as [B, T, V]."""
    own = inputs.variables
    records, rows, columns = (inputs.of_variable(field, prefixes) for field in (own.record, own.row, own.column))

    def latest(values: Tensor) -> Tensor:
        places = torch.arange(values.shape[-1], device=values.device)
        return values.gather(-1, (places * (values > 0)).argmax(-1, keepdim=True))

    def among(field: Tensor, values: Tensor) -> Tensor:
        seen = values.new_zeros(*values.shape[:2], inputs.records.mask.shape[1], dtype=torch.bool)
        return seen.scatter_(2, values, True).gather(2, field[:, None].expand(-1, values.shape[1], -1))

    row, column, in_row = own.row[:, None], own.column[:, None], own.row[:, None] > 0
    last_row = latest(rows)
    return [
        in_row & (row == last_row),
        in_row & (row == last_row + 1),
        in_row & among(own.row, rows),
        (column > 0) & (column == latest(columns)),
        among(own.record, records),
        own.record[:, None] == latest(records) + 1,
    ]
