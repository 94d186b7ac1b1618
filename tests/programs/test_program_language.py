"""Parsing, printing, running and comparing programs."""

import random
import time
from fractions import Fraction

import pytest

from zoo.errors import ProgramError
from zoo.programs.equivalence import same_expression, symbols
from zoo.programs.execution import execute, run_steps
from zoo.programs.language import MAX_CHARACTERS, Step, parse_program, print_program, program_tokens

ROWS = {"sales": [4.0, 1.0, 7.0], "costs, net (EUR)": [2.0, 3.0], "notes": []}
EXACT = {
    "add": Fraction.__add__,
    "subtract": Fraction.__sub__,
    "multiply": Fraction.__mul__,
    "divide": Fraction.__truediv__,
}


def drawn(rng, operands, length):
    def operand(number):
        return rng.choice([*operands, *(f"#{earlier}" for earlier in range(number))])

    return tuple(Step(rng.choice(list(EXACT)), operand(number), operand(number)) for number in range(length))


def exactly(program, known):
    """The value in fractions, or None if it rests on a division by zero."""
    values = dict(known)
    for number, (operation, first, second) in enumerate(program):
        first, second = values[first], values[second]
        defined = first is not None and second is not None and (second or operation != "divide")
        values[f"#{number}"] = EXACT[operation](first, second) if defined else None
    return values[f"#{len(program) - 1}"]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("subtract(120, 90), divide(#0, 90)", 0.33333),
        ("add(1,200, 3,000.5)", 4200.5),
        ("multiply(12%, const_1000), multiply(#0, const_m1)", -120),
        ("divide(1, 3), multiply(#0, const_1000000)", 333333.33333),
        ("exp(-2, const_3)", -8),
        ("greater(2, 1)", "yes"),
        ("greater(2, 2)", "no"),
        ("table_sum(sales, none)", 12),
        ("table_average(sales, none)", 4),
        ("table_max(sales, none), table_min(costs, net (EUR), none), subtract(#0, #1)", 5),
    ],
)
def test_a_program_prints_as_it_was_written_and_runs(text, value):
    program = parse_program(text)
    assert (print_program(program), execute(program, ROWS)) == (text, value)


def test_spacing_is_free_and_tokens_come_in_fours():
    tokens = ["add(", "1", "2.0", ")", "table_max(", "net sales", "none", ")", "EOF"]
    assert program_tokens(parse_program(" add(1,2.0) ,table_max( net sales ,none)\n")) == tokens


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "Step 0 is not like"),
        ("add(1)", "Step 0 is not like"),
        ("add(1, 2),", "Step 1 is not like"),
        ("add(1, 2) add(1, 2)", "Step 0 is not like"),
        ("add(add(1, 2), 3)", "Step 0 is not like"),
        ("modulo(1, 2)", "no operation 'modulo'"),
        ("add(1, 2), " * MAX_CHARACTERS, "the limit is"),
        ("add(" + "1, " * 3300, "Step 0 is not like"),
        ("exp(9, 99), exp(#0, #0)", "step 1 is too large"),
        ("exp(10, 300), multiply(#0, #0)", "step 1 is too large"),
        ("exp(-8, 0.5)", "no real number"),
        ("subtract(1, 1), divide(1, #0), add(1, 1)", "Step 1 divides by zero"),
        ("add(#0, 1)", "does not come before"),
        ("add(1, 1), add(#7, 1)", "does not come before"),
        ("add(1, 1), add(#-1, 1)", "not a number"),
        ("greater(2, 1), add(#0, #0)", "a yes or a no"),
        ("add(nan, 1)", "not a number"),
        ("add(1, 2, 3)", "not a number"),
        (f"add({'9' * 400}, 1)", "not a number"),
        (f"add({'9' * 9900}x, 1)", "not a number"),
        ("table_sum(profit, none)", "no row of numbers"),
        ("table_average(notes, none)", "no row of numbers"),
    ],
    ids=lambda given: given[:40],
)
def test_a_bad_program_is_refused_at_once(text, reason):
    start = time.process_time()
    with pytest.raises(ProgramError, match=reason):
        execute(parse_program(text), ROWS)
    assert time.process_time() - start < 0.5


def test_drawn_programs_survive_printing_and_agree_with_fractions():
    rng = random.Random(0)
    known = {"1,200": Fraction(1200), "-0.5": Fraction(-1, 2), "25%": Fraction(1, 4), "const_2": Fraction(2)}
    for _ in range(500):
        program = drawn(rng, known, rng.randint(1, 4))
        assert parse_program(print_program(program)) == program
        wanted = [exactly(program[: number + 1], known) for number in range(len(program))]
        if None in wanted:
            with pytest.raises(ProgramError, match="divides by zero"):
                run_steps(program, {})
        else:
            assert run_steps(program, {}) == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("add(a, b), multiply(#0, c)", "multiply(c, b), multiply(a, c), add(#0, #1)", True),
        ("subtract(a, b), divide(#0, b)", "divide(a, b), divide(b, b), subtract(#0, #1)", True),
        ("subtract(a, b), divide(#0, b)", "divide(a, b), subtract(#0, const_1)", False),
        ("add(5, 1)", "add(5.0, 1)", False),
        ("add(a, b)", "subtract(a, a), divide(b, #0), add(b, a)", True),
        ("add(a, b), exp(#0, c)", "add(b, a), exp(#0, c)", True),
        ("divide(b, b), exp(a, #0)", "add(a, b), subtract(#0, b)", True),
        ("subtract(b, b), exp(a, #0)", "divide(a, a), exp(#0, b)", True),
        ("exp(a, b)", "exp(b, a)", False),
        ("exp(a, b), exp(#0, c)", "exp(b, c), exp(a, #0)", False),
        ("greater(a, b)", "greater(b, a)", False),
        ("greater(a, b)", "subtract(a, b)", False),
        ("add(b, c), greater(a, #0)", "subtract(a, b), greater(#0, c)", True),
        ("greater(a, b)", "multiply(a, c), multiply(b, c), greater(#0, #1)", False),
        ("table_sum(a, none), add(#0, b)", "add(b, b), table_sum(a, none), add(b, #1)", True),
        ("table_sum(a, none)", "table_max(a, none)", False),
    ],
)
def test_programs_are_compared_as_expressions(first, second, same):
    first, second = parse_program(first), parse_program(second)
    assert (same_expression(first, second), same_expression(second, first)) == (same, same)


@pytest.mark.parametrize("text", ["subtract(a, a), divide(b, #0)", "add(#0, a)", "greater(a, b), add(#0, a)", ""])
def test_a_program_without_meaning_does_not_even_equal_itself(text):
    program = parse_program(text) if text else ()
    assert not same_expression(program, program)


def test_symbols_are_operands_and_whole_table_steps():
    program = parse_program("add(a, b), table_sum(sales, none), divide(#1, a)")
    assert symbols(program) == {"a", "b", program[1]}


def test_comparison_agrees_with_fractions_at_several_points():
    rng = random.Random(0)
    points = [{name: Fraction(rng.randrange(1, 10**9)) for name in "ab"} for _ in range(2)]
    programs = {drawn(rng, "ab", rng.randint(1, 3)) for _ in range(100)}
    values = {program: [exactly(program, point) for point in points] for program in programs}
    pairs = [(first, second) for first in programs for second in programs if first < second]
    wanted = [None not in values[first] and values[first] == values[second] for first, second in pairs]
    assert sum(wanted) > 50
    assert [same_expression(*pair) for pair in pairs] == wanted


@pytest.mark.parametrize("operation", ["add", "multiply", "exp"])
def test_thousands_of_doublings_are_quick_and_never_come_round(operation):
    chain = (Step(operation, "a", "a"), *(Step(operation, f"#{n}", f"#{n}") for n in range(3000)))
    start = time.process_time()
    assert same_expression(chain, chain)
    assert time.process_time() - start < 0.5
    assert not any(same_expression(chain[:2], chain[:length]) for length in range(3, 140))
