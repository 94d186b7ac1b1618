"""From the decoder's options to a value with its program, its working and its evidence."""

from collections import defaultdict
from dataclasses import replace

from zoo.data.numeric.examples import Evidence, NumericPrediction
from zoo.errors import ProgramError
from zoo.models.numeric.mgcc.grammar import CONSTANT_OF, FIXED
from zoo.models.numeric.mgcc.layout import Pointer, Reading
from zoo.models.numeric.mgcc.marks import Role
from zoo.models.numeric.mgcc.search import Found
from zoo.programs.arithmetic import show_working
from zoo.programs.execution import Value, rounded, run_steps
from zoo.programs.language import Step, print_program


def best_answer(found: Found, reading: Reading) -> NumericPrediction:
    """The value that the programs which run give most probability, with the likeliest program that gives it.

    Programs that reckon with a year as an amount count only if no other runs.
    """
    answers = [(_answer(options, reading), chance) for options, chance in found]
    sound = [each for each, (options, _) in zip(answers, found, strict=True) if not _misuses_year(options, reading)]
    answers = sound if any(answer.error is None for answer, _ in sound) else answers
    chances: dict[Value | None, float] = defaultdict(float)
    for answer, chance in answers:
        chances[answer.value] += chance
    best = max((answer for answer, _ in answers), key=lambda each: (each.error is None, chances[each.value]))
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
    evidence = tuple(dict.fromkeys(each for pointer in pointers.values() for each in _evidence(pointer)))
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
    role, phrase, fact, column = pointer.part
    if fact is None or (row := fact.row) is None:
        return [Evidence(_operand(pointer), phrase.text, fact.key if fact else "question")]
    if role in (Role.CORNER, Role.COLUMN):
        row = row.head or row
    columns = [c for c, cell in enumerate(row.cells) if c and cell.words] if pointer.value is None else [column]
    return [
        Evidence(_operand(pointer), row.cells[c].text, row.key, row.table, row.cells[0].text, row.header[c].text)
        for c in columns
    ]
