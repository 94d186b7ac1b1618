"""FinQANet's decoder: an LSTM that picks among learned options and pointers, and the grammar that masks it."""

from dataclasses import dataclass, replace
from typing import Self

import torch
from torch import Tensor, nn

from zoo.models.components.programs.layout import ROW_NAME
from zoo.models.components.programs.reader import Inputs
from zoo.models.layers.tensors import masked, mean_over, rows_of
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
        options = these(*ARITHMETIC, *([END] if step else [])) | (these(*TABLE_OPERATIONS) & rows.any(1, keepdim=True))
        ended |= (chosen == OPTION["greater"]).any(1, keepdim=True) | (step == MAX_STEPS)  # Nothing can use a "yes".
    elif position == 3:
        options = these(CLOSE)
    else:
        tabular = chosen[:, 4 * step, None] >= OPTION[TABLE_OPERATIONS[0]]
        numbers = these(*CONSTANTS, *REFERENCES[:step], pointed=real & ~rows)
        options = torch.where(tabular, these(pointed=rows) if position == 1 else these(NONE), numbers)
    return torch.where(ended, these(END), options)


RELATIONS = 12
REMEMBERED = 2


@dataclass(frozen=True)
class State:
    """A batch of partial programs.

    `states` is H [B, L, D] and `options` [B, O, D]. `past` [B, T + 1, D] holds the LSTM's inputs, `output` is s,
    and `memory` the LSTM's own state. `pointed` [B, 2] has the latest pointers taken, or -1, and `used` all of them.
    """

    states: Tensor
    mask: Tensor
    pointers: Tensor
    present: Tensor
    options: Tensor
    past: Tensor
    output: Tensor
    memory: Tensor
    pointed: Tensor
    used: Tensor

    def take(self, rows: Tensor) -> Self:
        """The programs at these positions."""
        return type(self)(*(tensor[rows] for tensor in vars(self).values()))

    def follow(self, rows: Tensor) -> Self:
        """The same where each position keeps its input, which is then not copied."""
        shared = ("states", "mask", "pointers", "present")
        return replace(self, **{name: tensor[rows] for name, tensor in vars(self).items() if name not in shared})


@dataclass(frozen=True)
class Look:
    """One step's `logits` [B, O], with the `context` [p; c; s] and the `gate` m that gave them."""

    logits: Tensor
    context: Tensor
    gate: Tensor


class Decoder(nn.Module):
    """With `cell_features` a number's option also has the names of its row and column.

    With `pointer_bias` a pointer's logit depends on how it relates to the last two taken.
    """

    def __init__(self, width: int, dropout: float, cell_features: bool, pointer_bias: bool) -> None:
        super().__init__()
        self.fixed = nn.Parameter(torch.randn(len(FIXED), width))
        self.kinds = nn.Embedding(3, width)
        self.naming = None
        if cell_features:
            self.naming = nn.Sequential(
                nn.Linear(4 * width, width), nn.GELU(), nn.Dropout(dropout), nn.Linear(width, width)
            )
        self.queries = nn.Linear(width, 3 * width)
        self.mix = nn.Sequential(nn.Linear(3 * width, width), nn.LayerNorm(width), nn.Dropout(dropout))
        self.gating = nn.Linear(2 * width, width, bias=False)  # A bias would shift all the logits alike.
        self.step_memory = nn.Linear(3 * width, width)
        self.lstm = nn.LSTMCell(width, width)
        self.cues = nn.Linear(width, REMEMBERED * RELATIONS + 1) if pointer_bias else None  # Exports use this name.
        self.scale = width**-0.5

    def start(self, states: Tensor, inputs: Inputs) -> State:
        """The empty programs over the states H."""
        pointers, count = inputs.pointers, len(states)
        pointed = rows_of(states, pointers[..., 1])
        pointed = pointed + self.kinds(pointers[..., 0])
        if self.naming:
            names = [mean_over(inputs.members(pointers[..., at : at + 2]), states) for at in (3, 5)]
            question = mean_over(inputs.question, states).expand_as(pointed)
            pointed = pointed + self.naming(torch.cat([pointed, *names, question], -1))
        go = self.fixed[OPTION["GO"]].expand(count, -1)
        return State(
            states,
            inputs.mask,
            pointers,
            present(pointers),
            options=torch.cat([self.fixed.expand(count, -1, -1), pointed], 1),
            past=go[:, None],
            output=go,
            memory=go.new_zeros(count, 2, go.shape[-1]),
            pointed=pointers.new_full((count, REMEMBERED), -1),
            used=torch.zeros_like(pointers[..., 0], dtype=torch.bool),
        )

    def look(self, state: State) -> Look:
        """z = LayerNorm(W1 [p; c; s]), and each option e gets the logit z . W2 [e; e * m]."""
        queries = self.queries(state.output).unflatten(-1, (3, -1)) * self.scale
        past = (queries[:, :1] @ state.past.mT).softmax(-1) @ state.past
        read = masked(queries[:, 1:] @ state.states.mT, state.mask[:, None]).softmax(-1) @ state.states
        context, gate = torch.cat([past[:, 0], read[:, 0], state.output], -1), read[:, 1]
        mixed = self.mix(context)
        # Carrying z back through W2 gives the same logits without mapping every option at every step.
        plain, gated = (mixed @ self.gating.weight).chunk(2, -1)
        logits = (state.options @ (plain + gated * gate)[..., None])[..., 0].float() * self.scale
        if self.cues:
            bias = (_relations(state) * self.cues(mixed).float()[:, None]).sum(-1)
            logits = logits + nn.functional.pad(bias, (len(FIXED), 0))
        return Look(masked(logits, state.present), context, gate)

    def advance(self, state: State, look: Look, chosen: Tensor) -> State:
        """Take the options [B]. The token that closes step k gives `#k` its embedding."""
        option = state.options[torch.arange(len(chosen), device=chosen.device), chosen]
        taken = self.gating(torch.cat([option, option * look.gate], -1)).to(self.fixed.dtype)
        output, cell = (part.to(taken.dtype) for part in self.lstm(taken, state.memory.unbind(1)))
        options, (step, position) = state.options, divmod(state.past.shape[1] - 1, 4)
        if position == 3:
            options = options.clone()
            options[:, OPTION[REFERENCES[step]]] = self.step_memory(look.context)
        pointer = chosen[:, None] - len(FIXED)
        return replace(
            state,
            options=options,
            past=torch.cat([state.past, taken[:, None]], 1),
            output=output,
            memory=torch.stack([output, cell], 1),
            pointed=torch.where(pointer >= 0, torch.cat([pointer, state.pointed[:, :-1]], 1), state.pointed),
            used=state.used | (pointer == torch.arange(state.used.shape[1], device=chosen.device)),
        )

    def forward(self, states: Tensor, inputs: Inputs, right: Tensor) -> Tensor:
        """The logits [B, T, O] under teacher forcing. Of several right options, the likeliest is taken."""
        state = self.start(states, inputs)
        looks = [self.look(state)]
        for options in right.unbind(1)[:-1]:
            state = self.advance(state, looks[-1], masked(looks[-1].logits, options).argmax(-1))
            looks.append(self.look(state))
        return torch.stack([look.logits for look in looks], 1)


def _relations(state: State) -> Tensor:
    """[B, N, .]: how each pointer stands to the latest ones taken, and whether it has been taken itself."""
    this = state.pointers[:, :, None]
    other = rows_of(state.pointers, state.pointed.clamp(min=0))[:, None]
    line, column, year, size, order = (this - other)[..., -5:].unbind(-1)
    in_table, dated = this[..., -4] > 0, (this[..., -3] > 0) & (other[..., -3] > 0)
    relations = [line == 0, line == 1, in_table & (column == 0), this[..., 0] == other[..., 0], size == 0, size > 0]
    relations += [order == 1, order == -1, order > 0, dated & (year == 0), dated & (year == -1), dated & (year < 0)]
    known = torch.stack(relations, -1) & (state.pointed >= 0)[:, None, :, None]
    return torch.cat([known.flatten(2), state.used[..., None]], -1).float()
