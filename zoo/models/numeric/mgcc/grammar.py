"""The generator's options, and which of them may come next so that every program is well formed."""

import torch
from torch import Tensor

from zoo.models.numeric.mgcc.layout import ROW_NAME
from zoo.programs.language import ARITHMETIC, CLOSE, CONSTANTS, END, NONE, OPERATIONS, TABLE_OPERATIONS

MAX_STEPS = 7
REFERENCES = tuple(f"#{step}" for step in range(11))
FIXED = (END, "UNK", "GO", CLOSE, *OPERATIONS, *CONSTANTS, *REFERENCES, NONE)
"""The options that have learned embeddings. The input's pointers are numbered on from them."""
OPTION = {token: number for number, token in enumerate(FIXED)}
CONSTANT_OF = {value: name for name, value in CONSTANTS.items()}


def present(pointers: Tensor) -> Tensor:
    """Which options [B, O] exist, given the pointers [B, N, .] of a batch."""
    options = torch.arange(len(FIXED), device=pointers.device)  # Copying a list there would wait for a GPU.
    fixed = (options != OPTION["UNK"]) & (options != OPTION["GO"])
    return torch.cat([fixed.expand(len(pointers), -1), pointers[..., 2] > 0], 1)


def allowed(chosen: Tensor, pointers: Tensor) -> Tensor:
    """Which options [B, O] may follow the ones chosen so far [B, T]. After the end comes only the end."""
    step, position = divmod(chosen.shape[1], 4)
    real = pointers[..., 2] > 0
    rows, nothing = real & (pointers[..., 0] == ROW_NAME), torch.zeros_like(real)

    def these(*tokens: str, pointed: Tensor = nothing) -> Tensor:
        fixed = torch.tensor([token in tokens for token in FIXED], device=chosen.device)
        return torch.cat([fixed.expand(len(chosen), -1), pointed], 1)

    ended = (chosen == OPTION[END]).any(1, keepdim=True)
    if position == 0:
        options = these(*ARITHMETIC, *[END] * bool(step)) | (these(*TABLE_OPERATIONS) & rows.any(1, keepdim=True))
        ended |= (chosen == OPTION["greater"]).any(1, keepdim=True) | (step == MAX_STEPS)  # Nothing can use a "yes".
    elif position == 3:
        options = these(CLOSE)
    else:
        tabular = chosen[:, 4 * step, None] >= OPTION[TABLE_OPERATIONS[0]]
        numbers = these(*CONSTANTS, *REFERENCES[:step], pointed=real & ~rows)
        options = torch.where(tabular, these(pointed=rows) if position == 1 else these(NONE), numbers)
    return torch.where(ended, these(END), options)
