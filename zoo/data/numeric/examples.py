"""The examples and predictions of the `numeric` task."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from zoo.data.core.examples import ConfidenceFeatures
from zoo.programs.execution import literal_value
from zoo.programs.language import Program
from zoo.tables.page import Page

SPAN, SPANS, COUNT, NO_ANSWER = "span", "multi-span", "count", "none"
"""The kinds of answer that are no program."""
DECLINE = "NO ANSWER"
"""How the last is written."""


@dataclass(frozen=True)
class PageQuestion:
    """An example of the `numeric` task. Its labels are a program, its value, and the keys of the facts it needs.

    Where not all answers are programs there is also the `answer` in words, its `kind`, such as "span" or "count",
    and its `scale`. A count may say what is `counted`.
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
    counted: tuple[str, ...] = ()

    @property
    def labelled(self) -> bool:
        """Whether it has a program and that program's value, or an answer of another kind."""
        return bool(self.kind) or (self.program is not None and self.value is not None)

    @property
    def quoted(self) -> tuple[str, ...]:
        """The texts of the page that are its answer, or that its answer counts."""
        return {SPAN: self.answer[:1], SPANS: self.answer, COUNT: self.counted}.get(self.kind, ())

    def without_labels(self) -> Self:
        """The page and the question alone."""
        return replace(self, program=None, value=None, facts=(), answer=(), kind="", scale="", counted=())

    def fingerprint(self) -> str:
        """Text that changes with the page, the question or the labels."""
        labels = self.program, self.facts, self.answer, self.kind, self.scale, self.counted
        return ascii((self.page, self.question, *labels))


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
    An answer that is quoted from the page has `spans` and no program. Its value is the number that they are, or their
    number if it `counts` them.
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
    spans: tuple[str, ...] = ()
    counts: bool = field(default=False, repr=False)

    @classmethod
    def quoting(cls, quotations: Sequence[tuple[str, Evidence]], counts: bool, confidence: float) -> Self:
        """The answer that some texts give. The operand of one's evidence is its number, or else empty."""
        spans, found = zip(*quotations, strict=True)
        value = float(len(spans)) if counts else literal_value(found[0].operand) if len(spans) == 1 else None
        evidence = tuple(replace(each, operand=each.operand or text) for text, each in quotations)
        return cls(value, evidence=evidence, confidence=confidence, spans=spans, counts=counts)
