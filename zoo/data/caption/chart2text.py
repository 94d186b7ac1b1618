"""The readers of Chart2Text (Obeid and Hoque, 2020), and of its larger successor (Kantharaj et al., 2022)."""

import csv
import io
import re
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from zoo.data.caption.examples import Chart
from zoo.data.caption.submissions import CaptionReader
from zoo.data.caption.titles import FAMILIAR, TitleIndex, chart_terms
from zoo.data.core.downloads import Archive
from zoo.data.core.reader import Benchmark
from zoo.errors import DataError
from zoo.files import read_text

SENTENCES = 3
"""The authors' targets and references are cut to this many."""
KINDS = ("", "multiColumn/")
"""The folders of the charts with two columns and with more. Both number their files from 0."""
CHART_FOLDERS = tuple(kind + part for kind in KINDS for part in ("data", "titles", "captions"))

_CURE = "Unpack the benchmark again."
_LISTS = ("data/titleList.txt", "data/summaryList.txt")


class Chart2Text(Benchmark, CaptionReader):
    """Statista's bar and line charts, under the split that the published outputs are for."""

    name = folder_name = "chart2text"
    url = "https://github.com/JasonObeid/Chart2Text/archive/b400d6ddddb5454ac81e4a3d6ceeca3c08b0b98a.zip"

    def prepare(self) -> None:
        """Fetch the authors' repository unless its files are there."""
        layout = (*(f"dataset/{folder}" for folder in CHART_FOLDERS), *_LISTS)
        Archive("chart2text.zip", self.url, layout).provide(self.folder)

    def examples(self, split: str) -> list[Chart]:
        """The charts of a split. An id is the name of its files, such as `7` or `multiColumn/7`."""
        charts = self._parts[split]
        if split == "train":
            return list(charts)
        cosines = (self._training_titles.cosines(_terms(chart)) for chart in charts)
        return [
            replace(chart, familiar=bool(similarities.max(initial=0) >= FAMILIAR))
            for chart, similarities in zip(charts, cosines, strict=True)
        ]

    @cached_property
    def _training_titles(self) -> TitleIndex:
        return TitleIndex(_terms(chart) for chart in self._parts["train"])

    @cached_property
    def _parts(self) -> dict[str, list[Chart]]:
        dataset = self.folder / "dataset"
        # The splits depend on the names being in the order of strings: 0, 1, 10, 100.
        ids = [kind + stem for kind in KINDS for stem in sorted(p.stem for p in (dataset / kind).glob("data/*.csv"))]
        if not ids:
            raise DataError(f"{dataset} holds no tables. {_CURE}")
        charts = (read_chart(dataset, name) for name in ids)
        return self._divide([replace(chart, caption=_opening(chart.caption or "")) for chart in charts])

    def _divide(self, charts: list[Chart]) -> dict[str, list[Chart]]:
        """The authors publish no ids, but their lists show, in order, which charts their preprocessing kept."""
        titles, captions = (_lines(self.folder / path) for path in _LISTS)
        if len(titles) != len(captions):
            raise DataError(f"{' and '.join(_LISTS)} in {self.folder} differ in length. {_CURE}")
        remaining, kept = iter(charts), []
        for number, listed in enumerate(zip(titles, captions, strict=True), 1):
            if not (found := next((chart for chart in remaining if (chart.title, chart.caption) == listed), None)):
                raise DataError(f"No chart in {self.folder} matches line {number} of {' and '.join(_LISTS)}. {_CURE}")
            kept.append(found)
        parts = _shuffled_parts(kept, train=0.7, test=0.15)
        return {split: self._with_content(part, split) for split, part in parts.items()}

    def _with_content(self, charts: list[Chart], split: str) -> list[Chart]:
        stem = "valid" if split == "dev" else split
        if not (path := self.folder / "data" / stem / f"{stem}SummaryLabel.txt").exists():
            return charts
        marks = [line.split() for line in _lines(path)]
        if len(marks) != len(charts) or not all({"0", "1"}.issuperset(line) for line in marks):
            raise DataError(f"{path} does not have a line of 0 and 1 for each of {len(charts):,} charts. {_CURE}")
        return [
            replace(chart, content=tuple(mark == "1" for mark in line))
            for chart, line in zip(charts, marks, strict=True)
        ]


class SeededChart2Text(Chart2Text):
    """All the charts, in the proportions of the TransChartText paper. Some have no content marks, so none is given."""

    name = "chart2text-80-5-15"

    def _divide(self, charts: list[Chart]) -> dict[str, list[Chart]]:
        return _shuffled_parts(charts, train=0.8, test=0.15)


def read_chart(dataset: Path, name: str) -> Chart:
    """A chart, such as `7` or `multiColumn/7`, from its three files. The later Statista corpus has the same layout."""
    kind, _, number = name.rpartition("/")
    table, title, caption = (
        dataset.joinpath(kind, path)
        for path in (f"data/{number}.csv", f"titles/{number}.txt", f"captions/{number}.txt")
    )
    try:
        rows = [tuple(row) for row in csv.reader(io.StringIO(read_text(table)), strict=True) if row]
    except csv.Error as error:
        raise DataError(f"{table} is not a CSV file ({error}). {_CURE}") from error
    if len(rows) < 2 or any(len(row) != len(rows[0]) for row in rows):
        raise DataError(f"{table} is not a header with whole rows below it. {_CURE}")
    if not (text := read_text(caption).strip()):
        raise DataError(f"{caption} is empty. {_CURE}")
    # The publishers saved the tables with pandas, which names blank headers so.
    header = tuple("" if re.fullmatch(r"Unnamed: \d+", cell) else cell for cell in rows[0])
    return Chart(name, read_text(title).strip(), header, tuple(rows[1:]), text)


def _terms(chart: Chart) -> list[str]:
    """Blank headers count as the files spell them, so that the slices are those of the reference figures."""
    return chart_terms(chart.title, [cell or "Unnamed" for cell in chart.header])


def _opening(caption: str) -> str:
    """As for the authors, only a full stop with a space on each side ends a sentence."""
    sentences = caption.split(" . ", SENTENCES)
    return caption if len(sentences) <= SENTENCES else " . ".join(sentences[:SENTENCES]) + " ."


def _lines(path: Path) -> list[str]:
    if not (text := read_text(path)).strip():
        raise DataError(f"{path} is empty. {_CURE}")
    return [line.strip() for line in text.removesuffix("\n").split("\n")]


def _shuffled_parts(charts: list[Chart], train: float, test: float) -> dict[str, list[Chart]]:
    """The authors' generator and seed, and their order of parts. NumPy never changes what RandomState draws."""
    shuffled = [charts[place] for place in np.random.RandomState(0).permutation(len(charts))]
    first = round(train * len(charts))
    second = first + round(test * len(charts))
    return {"train": shuffled[:first], "test": shuffled[first:second], "dev": shuffled[second:]}


_DATASET = "statista_dataset/dataset"


class Statista(Benchmark, CaptionReader):
    """A later and larger crawl than Chart2Text, with whole captions."""

    name = folder_name = "statista"
    url = "https://github.com/vis-nlp/Chart-to-text/archive/HEAD.zip"

    def prepare(self) -> None:
        """Fetch the authors' repository unless its folders are there. They may lack a split."""
        layout = tuple(f"{_DATASET}/{folder}" for folder in (*CHART_FOLDERS, "dataset_split"))
        Archive("statista.zip", self.url, layout).provide(self.folder)

    def examples(self, split: str) -> list[Chart]:
        """The charts that the split's index lists. An id is the name of its files, such as `7` or `multiColumn/7`."""
        dataset = self.folder / _DATASET
        index = dataset / "dataset_split" / f"{'val' if split == 'dev' else split}_index_mapping.csv"
        if not index.exists():
            raise DataError(f"{index} is missing, so {split} cannot be read. Complete the folder from {self.url}.")
        lines = read_text(index).split()
        entries = [entry for line in lines[1:] if (entry := re.fullmatch(r"(two|multi)_col-(\d+)\.txt", line))]
        if not entries or len(entries) < len(lines) - 1 or lines[0] != "File_No":
            raise DataError(f"{index} is not File_No above names such as two_col-7.txt. Unpack the benchmark again.")
        return [read_chart(dataset, KINDS[entry[1] == "multi"] + entry[2]) for entry in entries]
