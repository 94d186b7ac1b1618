"""What all models of the `numeric` task share."""

import re
from pathlib import Path

from zoo.data.numeric import NumericPrediction, PageQuestion
from zoo.data.questions import check_question
from zoo.models.base import ZooPredictor
from zoo.progress import log
from zoo.tables.markdown import read_page
from zoo.tables.page import Page

_ASKS_FOR_CHANGE = re.compile(
    r"(?:by )?(?:what|how many|how much) (?:per ?cent(?:age)?|%) (?:did|has|have) (?P<subject>.+?) "
    r"(?:grown?|risen?|fall(?:en)?|drop(?:ped)?|(?:increase|decrease|decline|change)d?|(?:go|gone) (?:up|down))"
    r"(?: by)?(?P<when>(?: (?:from|between|in|since|during|over) [^,]*?)?)\??",
    re.IGNORECASE,
)


def in_report_wording(question: str) -> str:
    """A question about a change in percent, as FinQA words it. Its "what percent" asks for a part of a whole."""
    if not (match := _ASKS_FOR_CHANGE.fullmatch(" ".join(question.split()))):
        return question
    return f"What was the percentage change in {match['subject']}{match['when']}?"


class NumericModel(ZooPredictor):
    """A model that answers a question about a page with a program."""

    task = "numeric"

    def ask(self, page: Page | str | Path, question: str) -> NumericPrediction:
        """Answer one question about a page, or about the Markdown file at a path."""
        check_question(question, "page")
        if (worded := in_report_wording(question)) != question:
            log.info(f"Read as: {worded}")
        return self.predict([PageQuestion("asked", page if isinstance(page, Page) else read_page(page), worded)])[0]
