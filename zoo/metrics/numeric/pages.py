"""The accuracy on users' own pages, whose numbers and answers FinQA's scorer would misjudge."""

import re
from collections.abc import Sequence

from zoo.data.numeric.examples import DECLINE, NO_ANSWER, NumericPrediction, PageQuestion
from zoo.data.numeric.own import plain_rows
from zoo.data.numeric.submissions import Prediction, submission_record, text_tokens
from zoo.metrics.base import Scores, Verdict
from zoo.metrics.numeric.finqa import Judgement, ProgramAccuracy, evidence_kind, judge, program_text
from zoo.programs.execution import Value, literal_value, rounded
from zoo.programs.language import TABLE_OPERATIONS, Step, print_program
from zoo.tables.page import Page
from zoo.text.mentions import amount_in, read_cell

_ARTICLES = ("a", "an", "the")
_PROGRAM = re.compile(r"\s*\w+\(")
_ANY_PROGRAM = "add(0, 0)"


def meanings(texts: Sequence[str], decimal: str) -> set[Value]:
    """Each text as the number that it is, or else as its words without case, marks and articles."""

    def meaning(text: str) -> Value:
        if (value := literal_value(amount_in(words := read_cell(text, decimal)))) is not None:
            return rounded(value)
        return " ".join(word.text for word in words if word.spelling and word.text not in _ARTICLES)

    return set(map(meaning, texts))


class PageAccuracy(ProgramAccuracy):
    """A result is right whether it was computed or quoted.

    A table operation reads cells such as `(300)` and `1.234,5`, in a row of any name. Numbers count by value.
    """

    def compared(self, tokens: Sequence[str], gold: str, value: Value, page: Page) -> Judgement:
        """Both programs are respelled first."""
        rows = plain_rows(page)
        aliases = {name: f"row{number}" for number, (name, *_) in enumerate(rows)}

        def respelled(operand: str, names_row: bool) -> str:
            number = literal_value(operand)
            return aliases.get(operand, operand) if names_row else operand if number is None else repr(number)

        ours, wanted = (
            [
                respelled(token, place % 4 == 1 and program[place - 1][:-1] in TABLE_OPERATIONS)
                for place, token in enumerate(program)
            ]
            for program in (tokens, text_tokens(gold))
        )
        steps = tuple(Step(wanted[at][:-1], *wanted[at + 1 : at + 3]) for at in range(0, len(wanted) - 1, 4))
        return judge(ours, print_program(steps), value, [[aliases[name], *cells] for name, *cells in rows])

    def judge(self, prediction: Prediction, example: PageQuestion) -> list[Verdict]:
        """An answer in words has no program to match. Another system gives a list as one text, parted by bars."""
        if isinstance(prediction, str) and prediction and not _PROGRAM.match(prediction):
            prediction = NumericPrediction(spans=tuple(prediction.split(" | ")))
        record, page = submission_record(prediction, example), example.page
        quoted = meanings(record.get("answer", []), page.decimal)
        if example.program is not None or not example.kind:
            (verdict,) = super().judge(prediction, example)
            found = (
                {"predicted": " | ".join(record["answer"]), "execution": quoted == {example.value}} if quoted else {}
            )
            return [verdict | found | ({"invalid": False} if quoted else {})]
        value = self.compared(record["predicted"], _ANY_PROGRAM, 0.0, page).value
        gold = meanings(example.answer, page.decimal)
        verdict = {
            "question": example.question,
            "gold": " | ".join(example.answer),
            "predicted": " | ".join(record["answer"]) if quoted else program_text(record["predicted"]),
            "error": prediction.error if isinstance(prediction, NumericPrediction) else None,
            "steps": 0,
            "evidence": evidence_kind(example.facts),
            "execution": gold == quoted if quoted else gold == {value},
            "program": None,
        }
        unanswerable = {"gold": DECLINE, "execution": None, "unanswerable": True}
        return [verdict | (unanswerable if example.kind == NO_ANSWER else {})]

    def summarize(self, verdicts: list[list[Verdict]]) -> Scores:
        """A question that the page does not answer counts only for the confidence."""
        return super().summarize([one for one in verdicts if not one[0].get("unanswerable")])
