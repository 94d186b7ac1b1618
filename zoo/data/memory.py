"""Examples that are held in memory, as lists or Hugging Face Datasets. Their records are those of JSON Lines.

`datasets` is slow to import. A caller who has a Dataset has imported it, so only `to_dataset` does so here.
"""

import json
import math
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import pyarrow as pa

from zoo.data.caption.own import ChartFile
from zoo.data.core.own import SPLITS, Format, OwnData
from zoo.data.core.records import Record, arrow_type
from zoo.data.numeric.own import QuestionFile
from zoo.data.sql.own import ConversationFile, ParaphraseFile
from zoo.errors import ConfigError, DataError
from zoo.tables.cells import cell_text

if TYPE_CHECKING:
    import datasets

Examples: TypeAlias = "datasets.Dataset | Sequence[Any]"
Data: TypeAlias = "str | Path | Examples | Mapping[str, Examples]"
"""A name or a path, some training examples, or the examples of each split."""

IN_MEMORY = "in-memory"
"""The name of such data, and of the folder in which a run keeps it."""
VALIDATION = "validation"
"""Hugging Face's name for dev."""
ROWS_PER_BATCH = 256


class MemoryData(OwnData):
    """Examples by split. They are the user's own, and are scored and kept private like those of a file."""

    def __init__(self, splits: Mapping[str, list[Any]]) -> None:
        self.name = IN_MEMORY
        self._examples = splits
        self._set_splits(splits)

    def inputs(self) -> Iterator[Path]:
        """No file."""
        return iter(())

    def examples(self, split: str) -> list[Any]:
        """A new list each time."""
        return list(self._examples[split])

    def save(self, folder: Path) -> None:
        """Write a new folder of JSON Lines files that gives the same examples."""
        folder.mkdir()
        writer = self.format(folder)
        for split, examples in self._examples.items():
            with (folder / f"{split}.jsonl").open("w", encoding="utf-8") as file:
                file.writelines(json.dumps(record, default=_plain) + "\n" for record in writer.saved(examples))


class _Conversations(MemoryData, ConversationFile): ...


class _Questions(MemoryData, QuestionFile): ...


class _Charts(MemoryData, ChartFile): ...


class _Paraphrases(MemoryData, ParaphraseFile): ...


_READERS: tuple[type[MemoryData], ...] = (_Conversations, _Questions, _Charts, _Paraphrases)
_CURE = "Give a datasets.Dataset, or a list of examples or of records"


def is_named(data: Any) -> bool:
    """Whether data is a name or a path, and so is not in memory."""
    return isinstance(data, str | os.PathLike)


def open_memory(data: Any, encoding: str | None = None) -> MemoryData:
    """Read a list or a Dataset, which is all training examples, or a mapping from splits to these."""
    if isinstance(data, MemoryData):
        return data
    subjects = {split: f"The {split} split" if isinstance(data, Mapping) else "The data" for split in SPLITS}
    rows = {split: _rows(source, subjects[split]) for split, source in _by_split(data).items()}
    readers = {split: _reader_of(rows[split][0], subjects[split], encoding) for split in rows}
    if len(set(readers.values())) > 1:
        tasks = ", ".join(f"{split} is {reader.task}" for split, reader in readers.items())
        raise DataError(f"The splits are data for different tasks: {tasks}. Give all the same task.")
    reader, *_ = readers.values()
    form = reader.format(Path.cwd(), encoding=encoding)
    return reader({split: list(_examples(rows[split], form, split, subjects[split])) for split in rows})


def to_dataset(examples: "Examples | Mapping[str, Examples]") -> Any:
    """Examples as a `datasets.Dataset`, from which `read_examples` gives the same examples again.

    A mapping from splits to examples gives a `DatasetDict` with the same keys.
    """
    import datasets

    reader = open_memory(examples)
    schema = pa.schema({name: arrow_type(hint) for name, hint in reader.format.columns.items()})

    def dataset(split: str) -> datasets.Dataset:
        records, batches = reader.format(Path.cwd()).records(reader.examples(split)), []
        try:
            while batch := list(islice(records, ROWS_PER_BATCH)):
                batches.append(pa.Table.from_pylist(batch, schema))
        except (pa.ArrowException, UnicodeError) as error:
            raise DataError(f"An example has a value of the wrong type: {error}. Give its cells as text.") from error
        features = datasets.Features.from_arrow_schema(schema)
        return datasets.Dataset(pa.concat_tables(batches), datasets.DatasetInfo(features=features))

    if isinstance(examples, Mapping):
        return datasets.DatasetDict({key: dataset(split_name(key)) for key in examples})
    return dataset(SPLITS[0])


def split_name(key: Any) -> str:
    """Our name for a split. A key may be a `datasets.Split`."""
    return "dev" if str(key) == VALIDATION else str(key)


def _by_split(data: Any) -> dict[str, Any]:
    """In the order of `SPLITS`, which decides the reported one."""
    if not isinstance(data, Mapping):
        return {SPLITS[0]: data}
    named = {split_name(key): source for key, source in data.items()}
    if unknown := [name for name in named if name not in SPLITS]:
        raise ConfigError(
            f"There is no split {unknown[0]!r}. Name them train, dev (or {VALIDATION}) and test. "
            "A lone record goes in a list, and a dictionary of columns in datasets.Dataset.from_dict."
        )
    if len(named) < len(data):
        raise ConfigError(f"dev and {VALIDATION} are the same split. Give only one of them.")
    if not named:
        raise DataError('The data has no splits. Give at least one, as in {"train": examples}.')
    return {split: named[split] for split in SPLITS if split in named}


def _rows(source: Any, subject: str) -> Sequence[Any]:
    library = sys.modules.get("datasets")
    if library and isinstance(source, library.IterableDataset):
        raise DataError(
            f"{subject} is a streaming IterableDataset, which has no length and cannot be read in any order. "
            "Load it without streaming, or give list(dataset.take(10_000))."
        )
    if is_named(source):
        raise DataError(f"{subject} is the name {str(source)!r}, not examples. Read them with read_examples first.")
    if library and isinstance(source, library.Dataset):
        source = list(_dataset_rows(source, library))
    if not isinstance(source, Sequence):
        if hasattr(source, "to_dict"):
            cure = 'Give its rows as records, with to_dict("records")'
        else:
            cure = "Put it in a list" if isinstance(source, Iterator) else _CURE
        raise DataError(f"{subject} cannot be a {type(source).__name__}. {cure}.")
    if not source:
        raise DataError(f"{subject} is empty. Give at least one example.")
    return source


def _reader_of(row: Any, subject: str, encoding: str | None) -> type[MemoryData]:
    """The reader of a row's task. A record may have the field of another task too, which its own format ignores."""
    if not isinstance(row, Mapping):
        if reader := next((reader for reader in _READERS if isinstance(row, reader.format.example_type)), None):
            return reader
        raise DataError(
            f"{subject} holds a {type(row).__name__}. {_CURE}. An example is a Conversation, a PageQuestion or a Chart."
        )
    record = _plain(row)
    readers = [reader for reader in _READERS if record.get(reader.format.key) is not None]
    if not readers:
        raise DataError(
            f'{subject} has no "database", "page" or "chart" in row 0, only: {", ".join(map(str, row))}. '
            "Rename its fields to those of the task's JSON Lines format."
        )
    for reader in readers if len(readers) > 1 else ():
        with suppress(DataError):
            reader.format(Path.cwd(), encoding=encoding).read("", record, "")
            return reader
    return readers[0]


def _examples(rows: Sequence[Any], form: Format, split: str, subject: str) -> Iterator[Any]:
    """Rows count from 0, as they do in Python."""
    kind = Mapping if isinstance(rows[0], Mapping) else form.example_type
    for index, row in enumerate(rows):
        place = f"{subject}, row {index}"
        if not isinstance(row, kind):
            kinds = f"{type(row).__name__}, and row 0 is a {type(rows[0]).__name__}"
            raise DataError(f"{place}: This is a {kinds}. Give all rows the same type.")
        if kind is Mapping:
            record = _plain(row)
            if not isinstance(source := record.get(form.key), str | list | dict | int | float | None):
                cure = f"Give a path there, or give {form.example_type.__name__} objects in place of records"
                raise DataError(f'{place}: "{form.key}" cannot be a {type(source).__name__}. {cure}.')
            yield form.read(cell_text(record.get("id")) or f"{split} row {index}", record, place)
        else:
            yield form.completed(row)


def _dataset_rows(dataset: "datasets.Dataset", library: Any) -> Iterator[Record]:
    """A transform is applied. Any other format is ignored, since it only converts values or hides columns."""
    if dataset.format["type"] == "custom":
        yield from dataset
        return
    encoded = {name: kind for name, kind in dataset.features.items() if "Json(" in repr(kind)}
    labels = {name: kind for name, kind in dataset.features.items() if isinstance(kind, library.ClassLabel)}
    for table in dataset.with_format("arrow").iter(ROWS_PER_BATCH):
        for row in table.to_pylist():
            row |= {name: _decoded(kind, row[name]) for name, kind in encoded.items()}
            yield row | {name: kind.names[row[name]] for name, kind in labels.items() if row[name] not in (None, -1)}


def _decoded(feature: Any, value: Any) -> Any:
    """`datasets` stores mixed types as JSON text, and its own decoding would turn the cell "007" into 7."""
    if isinstance(value, dict):
        return {name: _decoded(feature[name], item) for name, item in value.items()}
    if isinstance(value, list):
        return [_decoded(feature.feature, item) for item in value]
    if value is not None and type(feature).__name__ == "Json":
        with suppress(ValueError):
            decoded = json.loads(value)
            if isinstance(decoded, str | list | dict) or json.dumps(decoded) == value:
                return decoded
    return value


def _plain(value: Any) -> Any:
    """A record as JSON would give it. The JSON loader of `datasets` makes dates of texts, and pandas pads with NaN."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Mapping):
        return {name: _plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float):
        return None if math.isnan(value) else value
    if isinstance(value, date | os.PathLike):
        return cell_text(value)
    return _plain(value.tolist()) if hasattr(value, "tolist") else value
