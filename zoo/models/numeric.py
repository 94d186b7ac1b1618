"""What all models of the `numeric` task share."""

from pathlib import Path

from zoo.data.numeric import NumericPrediction, PageQuestion
from zoo.data.questions import check_question
from zoo.models.base import ZooPredictor
from zoo.tables.markdown import read_page
from zoo.tables.page import Page


class NumericModel(ZooPredictor):
    """A model that answers a question about a page with a program."""

    task = "numeric"

    def ask(self, page: Page | str | Path, question: str) -> NumericPrediction:
        """Answer one question about a page, or about the Markdown file at a path."""
        check_question(question, "page")
        return self.predict([PageQuestion("asked", page if isinstance(page, Page) else read_page(page), question)])[0]
