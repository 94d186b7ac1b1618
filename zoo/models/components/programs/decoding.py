"""Beam search under the grammar, and from the programs found to a value with its working and its evidence."""

import math
from collections import defaultdict
from dataclasses import replace

import torch
from torch import Tensor

from zoo.data.numeric.examples import Evidence, NumericPrediction
from zoo.errors import ProgramError
from zoo.models.components.programs.decoder import CONSTANT_OF, FIXED, MAX_STEPS, OPTION, Decoder, Look, State, allowed
from zoo.models.components.programs.feature_embeddings import Role
from zoo.models.components.programs.layout import Part, Pointer, Reading
from zoo.models.components.search.tensors import Beams, Search
from zoo.programs.arithmetic import show_working
from zoo.programs.execution import Value, rounded, run_steps
from zoo.programs.language import END, Step, print_program

Found = list[tuple[list[int], float]]
"""Programs as their options without the end, each with its probability, the likeliest first."""


def beam_search(decoder: Decoder, state: State, width: int) -> list[Found]:
    """Up to `width` whole programs for each member of a batch. A width of one is the paper's greedy decoding."""
    start = state.pointers.new_full((len(state.pointers),), OPTION["GO"])
    state, look = state.take(torch.arange(len(start), device=start.device).repeat_interleave(width)), None

    def decode(beams: Beams) -> Tensor:
        nonlocal state, look
        chosen = beams.history.flatten(0, 1)[:, 1:]
        if look is not None:
            parents = (width * beams.rows[:, None] + beams.parents).flatten()
            state = state.take(parents) if len(parents) < len(state.states) else state.follow(parents)
            state = decoder.advance(state, Look(*(part[parents] for part in vars(look).values())), chosen[:, -1])
        look = decoder.look(state)
        barred = ~allowed(chosen, state.pointers)
        chances = look.logits.masked_fill(barred, -math.inf).log_softmax(-1)
        # An empty place of the beam may hold tokens after which nothing is allowed, and its softmax is then NaN.
        return chances.masked_fill(barred, -math.inf).unflatten(0, (-1, width))

    searched = Search(width, 1, 0.0, 4 * MAX_STEPS, OPTION[END], displace_ended=True).run(decode, start)
    return [[(list(program.tokens), math.exp(program.score)) for program in programs] for programs in searched]


def best_answer(found: Found, reading: Reading) -> NumericPrediction:
    """The value that the programs which run give most probability, with the likeliest program that gives it.

    Programs that reckon with a year as an amount count only if no other runs.
    """
    answers = [(_answer(options, reading), chance) for options, chance in found]
    sound = [pair for pair, (options, _) in zip(answers, found, strict=True) if not _misuses_year(options, reading)]
    answers = sound if any(answer.error is None for answer, _ in sound) else answers
    chances: dict[Value | None, float] = defaultdict(float)
    for answer, chance in answers:
        chances[answer.value] += chance
    best = max((answer for answer, _ in answers), key=lambda answer: (answer.error is None, chances[answer.value]))
    return replace(best, confidence=0.0 if best.error else min(chances[best.value], 1.0))


def _misuses_year(options: list[int], reading: Reading) -> bool:
    """Whether a step has one year and not two. A model takes years later than its training reports' for amounts."""
    years = [option >= len(FIXED) and _is_year(reading.pointers[option - len(FIXED)]) for option in options]
    return years[1::4] != years[2::4]


def _is_year(pointer: Pointer) -> bool:
    """A cell of 2000 may well be an amount."""
    words = pointer.part.phrase.words if pointer.part.role != Role.VALUE and pointer.value is not None else ()
    return any(word.year and word.literal == pointer.operand for word in words)


def _answer(options: list[int], reading: Reading) -> NumericPrediction:
    pointers = {option: reading.pointers[option - len(FIXED)] for option in options if option >= len(FIXED)}
    tokens = [_operand(pointers[option]) if option in pointers else FIXED[option] for option in options]
    program = tuple(Step(*tokens[start : start + 3]) for start in range(0, len(tokens), 4))
    rows = {
        p.operand: p.part.fact.row.numbers
        for p in pointers.values()
        if p.part.fact and p.part.fact.row and p.value is None
    }
    evidence = tuple(dict.fromkeys(source for pointer in pointers.values() for source in _evidence(pointer)))
    answer = NumericPrediction(program=print_program(program), evidence=evidence, steps=program)
    try:
        values = run_steps(program, rows)
    except ProgramError as error:
        return replace(answer, error=f"The model found no program that runs. {error}")
    return replace(answer, value=rounded(values[-1]), working=show_working(program, values, rows))


def _operand(pointer: Pointer) -> str:
    """FinQA's programs mostly write a number that equals a constant as that constant, even where a cell holds it."""
    constant = pointer.value is not None and not pointer.operand.endswith("%") and CONSTANT_OF.get(pointer.value)
    return constant or pointer.operand


def _evidence(pointer: Pointer) -> list[Evidence]:
    """The sentence or cell that holds a number, or each cell of a row that is reduced."""
    row = pointer.part.fact and pointer.part.fact.row
    reduced = [c for c, cell in enumerate(row.cells) if c and cell.words] if row and pointer.value is None else []
    return evidence_of(pointer.part, _operand(pointer), reduced or [pointer.part.column])


def evidence_of(part: Part, operand: str, columns: list[int]) -> list[Evidence]:
    """The sentence that a part of the input is, or some cells of its row."""
    role, phrase, fact, _ = part
    if fact is None or (row := fact.row) is None:
        return [Evidence(operand, phrase.text, fact.key if fact else "question")]
    if role in (Role.CORNER, Role.COLUMN):
        row = row.head or row
    return [
        Evidence(operand, row.cells[c].text, row.key, row.table, row.cells[0].text, row.header[c].text) for c in columns
    ]
