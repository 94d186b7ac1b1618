"""What all models of the `numeric` task share."""

from abc import abstractmethod
from collections.abc import Sequence
from os import PathLike
from typing import Any

from zoo.data.core.examples import check_question
from zoo.data.numeric.examples import NumericPrediction, PageQuestion
from zoo.models.predictor import ZooPredictor
from zoo.serving.confidence.programs import program_features
from zoo.serving.sources import with_sources
from zoo.tables.page import Page
from zoo.tables.reports import read_page


class NumericModel(ZooPredictor):
    """A model that answers a question about a page with a program, or with its words. A subclass writes `propose`."""

    task = "numeric"
    sample = "page-sample"
    has_confidence = True

    @abstractmethod
    def propose(self, examples: Sequence[PageQuestion]) -> list[NumericPrediction]:
        """An answer to each question, with the model's own probability as its confidence."""

    def infer(self, examples: Sequence[PageQuestion]) -> list[NumericPrediction]:
        """The answers, with their scale, the places of their evidence, and their confidence calibrated."""
        return [
            made if made.error else self.judged(with_sources(made, example.page), program_features(example, made))
            for example, made in zip(examples, self.propose(examples), strict=True)
        ]

    def ask(
        self,
        source: Any,
        question: str,
        *,
        text: str | PathLike[str] | None = None,
        table: str | None = None,
        encoding: str | None = None,
    ) -> NumericPrediction:
        """Answer one question about a `Page`, or about anything that `read_page` takes with the other arguments."""
        check_question(question, "page")
        page = source if isinstance(source, Page) else read_page(source, text=text, table=table, encoding=encoding)
        return self.predict([PageQuestion("asked", page, question)])[0]
