"""The sample of numeric questions: reports of invented organisations, and questions from templates."""

from pathlib import Path
from random import Random

from zoo.data.numeric.examples import PageQuestion
from zoo.data.numeric.submissions import ProgramReader
from zoo.data.sample.page_questions import page_questions
from zoo.tables.reports import read_page

PAGES = {"train": ("bakery", "ferries", "museum", "orchards", "software", "water"), "dev": ("report", "wind")}
QUESTIONS_PER_PAGE = {"train": 42, "dev": 20}


def sample_page(name: str) -> Path:
    """The Markdown file of one of the sample's pages."""
    return Path(__file__).parent / "md" / f"{name}.md"


class PageSample(ProgramReader):
    """Dev asks about pages that train does not have."""

    name = "page-sample"
    public = True

    def examples(self, split: str) -> list[PageQuestion]:
        """The same questions every time."""
        examples = []
        for name in PAGES[split]:
            prefix = f"{self.name}-{name}"
            examples += page_questions(read_page(sample_page(name)), QUESTIONS_PER_PAGE[split], prefix, Random(prefix))
        return examples
