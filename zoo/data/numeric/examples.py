"""The examples and predictions of the `numeric` task."""

from dataclasses import dataclass, field, replace
from typing import Self

from zoo.data.core.examples import ConfidenceFeatures
from zoo.programs.language import Program
from zoo.tables.page import Page


@dataclass(frozen=True)
class PageQuestion:
    """An example of the `numeric` task. Its labels are a program, its value, and the keys of the facts it needs.

    A benchmark whose answers are not all programs also gives the `answer` as its publisher writes it, its `kind`,
    such as "span" or "count", and its `scale`.
    """

    id: str
    page: Page
    question: str
    program: str | None = None
    value: float | str | None = None
    facts: tuple[str, ...] = ()
    answer: tuple[str, ...] = ()
    kind: str = ""
    scale: str = ""

    @property
    def labelled(self) -> bool:
        """Whether it has a program and that program's value, or a publisher's answer."""
        return bool(self.kind) or (self.program is not None and self.value is not None)

    def without_labels(self) -> Self:
        """The page and the question alone."""
        return replace(self, program=None, value=None, facts=(), answer=(), kind="", scale="")

    def fingerprint(self) -> str:
        """Text that changes with the page, the question or the labels."""
        return ascii((self.page, self.question, self.program, self.facts, self.answer, self.scale))


@dataclass(frozen=True)
class Evidence:
    """Where an operand came from. `text` is the cell, the sentence or the question, as it is written.

    `fact` is the key of the row or sentence, or "question". A cell also has the number of its `table`, from 0, and
    the names of its `row` and `column`. `place` is its page or section, if the document has such.
    """

    operand: str
    text: str
    fact: str
    table: int | None = None
    row: str | None = None
    column: str | None = None
    place: str | None = None


@dataclass(frozen=True)
class NumericPrediction:
    """A model's answer to a numeric question: a value with its working, or else an error.

    `value` is a number, "yes" or "no". `program` is in FinQA's language, and `working` has its steps as arithmetic.
    `confidence` is the chance that the value is right, and `doubt` the reason not to trust it, if there is one.
    `retrieved` has the keys of the facts that the retriever ranked highest, the best first. `steps`, which is the
    program's parsed form, and `grounds` are not public. `scale` is such as "million", if the value is counted in one.
    """

    value: float | str | None = None
    program: str | None = None
    working: tuple[str, ...] = ()
    evidence: tuple[Evidence, ...] = ()
    confidence: float = 0.0
    error: str | None = None
    retrieved: tuple[str, ...] = ()
    doubt: str | None = None
    steps: Program = field(default=(), repr=False)
    grounds: ConfidenceFeatures = field(default=ConfidenceFeatures(), repr=False)
    scale: str | None = None
