"""From what a user gives as `--data` to readers."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

from zoo.data.caption.own import ChartFile
from zoo.data.core.own import OwnData, open_lines, read_lines, split_files
from zoo.data.core.reader import Reader
from zoo.data.memory import Data, is_named, open_memory, split_name
from zoo.data.numeric.own import QuestionFile
from zoo.data.sql.own import ConversationFile
from zoo.errors import ConfigError, DataError
from zoo.files import data_folder
from zoo.registry import Registry

SAMPLE = "sample"
DEFAULT_TASK = "sql"
EVERYDAY = {"sql": "everyday", "numeric": "everyday-pages", "caption": "everyday-charts"}
"""What the name `everyday` means for each task."""
FILES: dict[str, type[OwnData]] = {reader.task: reader for reader in (ConversationFile, QuestionFile, ChartFile)}
"""The reader of each task's JSON Lines format."""
READERS = Registry(
    "data set",
    {
        "sparc": "zoo.data.sql.spider.SParC",
        "cosql": "zoo.data.sql.spider.CoSQL",
        "spider": "zoo.data.sql.spider.Spider",
        "spider-syn": "zoo.data.sql.spider_variants.SpiderSyn",
        "spider-dk": "zoo.data.sql.spider_variants.SpiderDK",
        "everyday": "zoo.data.sql.everyday.Everyday",
        "everyday-tables": "zoo.data.sql.everyday.EverydayTables",
        "wikisql": "zoo.data.sql.wikisql.WikiSQL",
        "wikisql-1000": "zoo.data.sql.wikisql.WikiSQLPart",
        "quora": "zoo.data.sql.paraphrases.Quora",
        "finqa": "zoo.data.numeric.finqa.FinQA",
        "tatqa": "zoo.data.numeric.tatqa.TATQA",
        "multihiertt": "zoo.data.numeric.multihiertt.MultiHiertt",
        "everyday-pages": "zoo.data.numeric.everyday.EverydayPages",
        "chart2text": "zoo.data.caption.chart2text.Chart2Text",
        "chart2text-80-5-15": "zoo.data.caption.chart2text.SeededChart2Text",
        "statista": "zoo.data.caption.chart2text.Statista",
        "everyday-charts": "zoo.data.caption.everyday.EverydayCharts",
        "wikibio": "zoo.data.caption.wikibio.WikiBio",
        "rotowire": "zoo.data.caption.rotowire.RotoWire",
        "rotowire-valid": "zoo.data.caption.rotowire.RotoWireValid",
        "mlb": "zoo.data.caption.mlb.MLB",
        SAMPLE: "zoo.data.sample.conversations.ConversationSample",
        "table-sample": "zoo.data.sample.tables.TableSample",
        "paraphrase-sample": "zoo.data.sample.tables.ParaphraseSample",
        "page-sample": "zoo.data.sample.pages.PageSample",
        "chart-sample": "zoo.data.sample.charts.ChartSample",
    },
)


class Consumer(Protocol):
    """What a model, or its class, says about the data that it takes."""

    @property
    def task(self) -> str:
        """The task of its examples."""

    @property
    def sample(self) -> str:
        """The bundled data set that the name `sample` means for it."""


def split_mixture(data: str) -> list[str]:
    """The parts of `a+b+c`. A file whose path holds a plus sign is one part."""
    # Unlike pathlib, this does not raise for a long mixture, which is too long a name for a file.
    return [data] if os.path.exists(data) else data.split("+")  # noqa: PTH110


def is_path(part: str) -> bool:
    """Whether a part of `--data` is a path, and neither a name nor a class path."""
    return part not in ("", *READERS.paths) and (part.lower().endswith(".jsonl") or "/" in part or Path(part).exists())


def open_readers(data: Data, model: Consumer | None = None, encoding: str | None = None) -> list[Reader]:
    """A reader for each part of a name, a class path, a file's path, or a mixture of these, or for data in memory."""
    task, sample = (model.task, model.sample) if model else (None, SAMPLE)
    if is_named(data):
        parts = [sample if part == SAMPLE else part for part in split_mixture(str(data))]
        opened = {part: _open(part, task or DEFAULT_TASK, encoding) for part in parts if part != "everyday"}
        tasks = [task] if task else [reader.task for reader in opened.values()]
        everyday = EVERYDAY.get(tasks[0], "everyday") if len(set(tasks)) == 1 else "everyday"
        readers = [opened.get(part) or _open(everyday, DEFAULT_TASK, encoding) for part in parts]
    else:
        readers = [open_memory(data, encoding)]
    if len({reader.name for reader in readers}) < len(readers):
        raise ConfigError(f"{data} names a data set twice. Give each once, and give files different names.")
    for reader in readers:
        if task not in (None, reader.task):
            raise ConfigError(f"{reader.name} is data for the {reader.task} task, but the model does the {task} task.")
    return readers


def _open(part: str, task: str, encoding: str | None) -> Reader:
    if not is_path(part):
        return READERS.find(part, Reader)()
    if not Path(part).exists():
        raise DataError(f"{part} is not a file. Give a JSON Lines file, or one of: {', '.join(READERS.paths)}.")
    return FILES[_task_of(Path(part), task, encoding) or (task if task in FILES else DEFAULT_TASK)](
        Path(part), encoding
    )


def _task_of(path: Path, likeliest: str, encoding: str | None) -> str | None:
    """The task whose format the first line has. If it has none, reading the file says what is wrong."""
    with open_lines(next(iter(split_files(path).values()))) as file, suppress(DataError, StopIteration):
        record = next(read_lines(file, encoding)).record()
        tasks = [task for task, reader in FILES.items() if reader.format.key in record]
        return likeliest if likeliest in tasks else next(iter(tasks), None)
    return None


def files_of(reader: Reader) -> Iterator[Path]:
    """The files and folders that a data set is read from."""
    if isinstance(reader, OwnData):
        yield from reader.inputs()
    else:
        yield from (getattr(reader, "folder", data_folder() / reader.name), Path(__file__).with_name("sample"))


def read_examples(data: Data, split: str | None = None, *, encoding: str | None = None) -> list[Any]:
    """The examples of a benchmark, a file, a mixture, a Dataset or records. By default the split is the reported one.

    An id that several parts of a mixture have gets the name of its part in front.
    """
    readers = open_readers(data, encoding=encoding)
    if split and not is_named(data):
        split = split_name(split)
    parts = {reader.name: list(reader.read(split or reader.scored_split)) for reader in readers}
    if len(parts) > 1:
        counts = Counter(key for part in parts.values() for key in {example.id for example in part})
        for name, part in parts.items():
            for index, example in enumerate(part):
                if counts[example.id] > 1:
                    part[index] = replace(example, id=f"{name}: {example.id}")
    return [example for part in parts.values() for example in part]
