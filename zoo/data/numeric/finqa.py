"""The reader of FinQA (Chen et al., 2021)."""

from pathlib import Path
from typing import Any

from zoo.data.core.downloads import download
from zoo.data.core.reader import Benchmark, published_records
from zoo.data.numeric.examples import PageQuestion
from zoo.data.numeric.submissions import ProgramReader
from zoo.tables.page import Page, PageTable


class FinQA(Benchmark, ProgramReader):
    """Questions over pages of annual reports, each page with one table."""

    name = folder_name = "finqa"
    public = True
    url = "https://raw.githubusercontent.com/czyssrs/FinQA/0f16e2867befa6840783e58be38c9efb9229d742/dataset"

    def prepare(self) -> None:
        """Fetch the files that are not there."""
        for split in self.splits:
            download(f"{self.url}/{split}.json", self.folder / f"{split}.json", _read)

    def examples(self, split: str) -> list[PageQuestion]:
        """The questions of one file."""
        return _read(self.folder / f"{split}.json")


def _read(path: Path) -> list[PageQuestion]:
    pages: dict[Page, Page] = {}
    with published_records(path) as records:
        return [_question(record, pages) for record in records]


def _question(record: dict[str, Any], pages: dict[Page, Page]) -> PageQuestion:
    before, labels = record["pre_text"], record["qa"]
    page = Page((*before, *record["post_text"]), (PageTable(tuple(map(tuple, record["table"])), len(before)),))
    # Only the keys of gold_inds are read. Its text is spaced unlike the page's, and so would give the label away.
    facts = tuple(labels.get("gold_inds", ()))
    page = pages.setdefault(page, page)
    return PageQuestion(record["id"], page, labels["question"], labels.get("program"), labels.get("exe_ans"), facts)
