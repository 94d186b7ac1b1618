"""Model-written questions in the words that people type, over FinQA's and TAT-QA's tables."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from random import Random

from zoo.data.numeric.everyday.formulas import with_formula
from zoo.data.numeric.everyday.layouts import among_tables, brought_forward, restyled, unanswerable
from zoo.data.numeric.examples import PageQuestion
from zoo.data.numeric.finqa import FinQA
from zoo.data.numeric.submissions import ProgramReader
from zoo.data.numeric.tatqa import TATQA
from zoo.errors import DataError
from zoo.files import read_text
from zoo.progress import log
from zoo.tables.page import Page

FOLDER = Path(__file__).parent
AMONG_TABLES = 0.4
UNANSWERABLE = {"train": 0.2, "dev": 0.08}
"""The share of the questions that is also tried without its answer. Dev has fewer, since it calibrates confidence."""


class EverydayPages(ProgramReader):
    """Each split asks about the benchmarks' split of its name. It is scored like a user's own data."""

    name = "everyday-pages"
    metrics = ("page_accuracy", "fact_recall")
    public = True

    def __init__(self) -> None:
        self._sources = {reader.name: reader for reader in (FinQA(), TATQA())}

    def prepare(self) -> None:
        """Fetch the benchmarks that have the pages."""
        for reader in self._sources.values():
            reader.prepare()

    def examples(self, split: str) -> list[PageQuestion]:
        """Each question's layout is drawn with its id as the seed, so it is always the same."""
        records = list(map(json.loads, read_text(FOLDER / f"{split}.jsonl").splitlines()))
        known = {(name, e.id): e.page for name, reader in self._sources.items() for e in reader.read(split)}
        pages = [known.get((record["data"], record["page"])) for record in records]
        examples, lost = [], 0
        for line, (record, page) in enumerate(zip(records, pages, strict=True)):
            others = [other for other in pages if other and page and other.tables[0].rows != page.tables[0].rows]
            for number, (question, formula, value) in enumerate(record["questions"]):
                asked = PageQuestion(f"everyday-{split}-{line}-{number}", page or Page(), question)
                found = list(_laid_out(asked, formula, value, others, UNANSWERABLE[split])) if page else []
                lost += not found
                examples += found
        if lost:
            log.warning(
                f"{self.name} leaves out {lost:,} questions, whose pages differ in your copy of the benchmarks."
            )
        return examples


def _laid_out(
    asked: PageQuestion, formula: str, value: float | None, others: list[Page], share: float
) -> Iterator[PageQuestion]:
    """Nothing, unless the formula gives the value that it gave when it was written."""
    rng = Random(asked.id)
    with suppress(DataError):
        # A sentence's number, such as 2000, may be moved on with the years.
        labelled = (with_formula(each, formula) for each in (brought_forward(asked, rng), asked))
        if (example := next((each for each in labelled if each.value == value), None)) is None:
            return
        example = restyled(example, rng)
        for each in filter(None, (example, unanswerable(example, others, rng) if rng.random() < share else None)):
            yield among_tables(each, others, rng) if rng.random() < AMONG_TABLES else each
