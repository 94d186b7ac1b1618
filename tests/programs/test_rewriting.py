import random

import pytest

from zoo.errors import ProgramError
from zoo.programs.arithmetic import show_working
from zoo.programs.equivalence import ordered, same_expression
from zoo.programs.execution import run_steps
from zoo.programs.language import Step, parse_program, print_program


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("add(3, 1), add(2, #0), divide(#1, 3)", "add(1, 2), add(#0, 3), divide(#1, 3)"),
        ("subtract(3, 1), multiply(2, #0)", "subtract(3, 1), multiply(#0, 2)"),
        ("add(5, 4), subtract(9, 8)", "subtract(9, 8)"),
        ("table_max(#1 seller, none), add(1, #0)", "table_max(#1 seller, none), add(#0, 1)"),
    ],
)
def test_sums_and_products_get_one_order(written, expected):
    assert print_program(ordered(parse_program(written), int)) == expected


def test_a_bad_reference_is_refused():
    with pytest.raises(ProgramError, match="does not come before"):
        ordered(parse_program("add(#0, 1)"), int)


def test_ordering_keeps_the_expression():
    rng = random.Random(0)
    for _ in range(200):
        program = tuple(
            Step(
                rng.choice(["add", "multiply", "subtract"]), *rng.choices([*"2357", *(f"#{k}" for k in range(n))], k=2)
            )
            for n in range(rng.randint(1, 5))
        )
        assert run_steps(ordered(program, int), {})[-1] == run_steps(program, {})[-1]
        assert same_expression(ordered(program, int), program)


def test_the_working_shows_each_step():
    program = parse_program("table_average(sales, none), subtract(#0, -5), divide(#1, const_3), greater(#2, 12%)")
    rows = {"sales": [100.0, 90.5]}
    assert show_working(program, run_steps(program, rows), rows) == (
        "average(100, 90.5) = 95.25",
        "95.25 - (-5) = 100.25",
        "100.25 / 3 = 33.41667",
        "33.41667 > 12% = yes",
    )
