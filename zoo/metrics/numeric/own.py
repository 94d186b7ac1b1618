"""FinQA's metric for users' own pages, whose numbers the official scorer would misread."""

from collections.abc import Sequence

from zoo.data.numeric.own import plain_rows
from zoo.data.numeric.submissions import text_tokens
from zoo.metrics.numeric import finqa
from zoo.metrics.numeric.finqa import ProgramAccuracy
from zoo.programs import execution
from zoo.programs.language import TABLE_OPERATIONS, Step, print_program
from zoo.tables.page import Page


class PageAccuracy(ProgramAccuracy):
    """A table operation reads cells such as `(300)` and `1.234,5`, in a row of any name. Numbers count by value."""

    def compared(self, tokens: Sequence[str], gold: str, value: execution.Value, page: Page) -> finqa.Judgement:
        """Both programs are respelled first."""
        rows = plain_rows(page)
        aliases = {name: f"row{number}" for number, (name, *_) in enumerate(rows)}

        def respelled(operand: str, names_row: bool) -> str:
            number = execution.literal_value(operand)
            return aliases.get(operand, operand) if names_row else operand if number is None else repr(number)

        ours, wanted = (
            [
                respelled(token, place % 4 == 1 and program[place - 1][:-1] in TABLE_OPERATIONS)
                for place, token in enumerate(program)
            ]
            for program in (tokens, text_tokens(gold))
        )
        steps = tuple(Step(wanted[at][:-1], *wanted[at + 1 : at + 3]) for at in range(0, len(wanted) - 1, 4))
        return finqa.judge(ours, print_program(steps), value, [[aliases[name], *cells] for name, *cells in rows])
