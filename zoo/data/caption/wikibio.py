"""The reader of WikiBio (Lebret et al., 2016)."""

import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from pathlib import Path
from typing import Self, overload

import numpy as np

from zoo.data.caption.examples import Chart
from zoo.data.caption.submissions import CaptionReader
from zoo.data.core.downloads import Archive
from zoo.data.core.reader import Benchmark
from zoo.errors import DataError
from zoo.files import atomic, read_text

PARTS = tuple(f"wikipedia-biography-dataset.z{number:02}" for number in range(16))
"""The publisher's repository holds one zip file, cut into these."""

_CURE = "Unpack the benchmark again."
_ITEM = re.compile(r"([^:]*?)(?:_\d+)?:(.*)")
"""`birth_date_2:may` is the second token of a field, and `image:<none>` an empty field."""


class WikiBio(Benchmark, CaptionReader):
    """The infoboxes of Wikipedia's biographies, each with its article's first sentence."""

    name = folder_name = "wikibio"
    public = True
    url = "https://github.com/DavidGrangier/wikipedia-biography-dataset/archive/HEAD.zip"

    def prepare(self) -> None:
        """Fetch the repository, join its parts and unpack them, unless some split is there."""
        layout = tuple(path for split in self.splits for path in _files(split))
        if any((self.folder / path).exists() for path in layout):
            return
        joined, parts = self.folder.with_name("wikibio.zip"), self.folder.with_name("wikibio-repository")
        if not joined.exists() and not any(self.folder.glob("*")):
            Archive("wikibio-repository.zip", self.url, PARTS).provide(parts)
            with atomic(joined) as draft, draft.open("wb") as file:
                file.writelines((parts / part).read_bytes() for part in PARTS)
            shutil.rmtree(parts)
        Archive(joined.name, f"{self.url}, its parts joined", layout).provide(self.folder)

    def examples(self, split: str) -> "Articles":
        """The articles of a split. An id ends in its line of the `.box` file, counted from 0."""
        paths = [self.folder / path for path in _files(split)]
        if missing := next((path for path in paths if not path.exists()), None):
            raise DataError(f"{missing} is missing, so {split} cannot be read. Complete the folder from {self.url}.")
        return Articles(f"{self.name}-{split}", *paths)


class Articles(Sequence[Chart]):
    """Articles that are read from disk whenever they are asked for. Only their byte offsets are held."""

    def __init__(self, prefix: str, boxes: Path, sentences: Path, counts: Path) -> None:
        self._prefix, self._boxes, self._sentences = prefix, boxes, sentences
        words = read_text(counts).split()
        if not words or not all(re.fullmatch(r"[1-9][0-9]{0,8}", word) for word in words):
            raise DataError(f"{counts} does not give each article's number of sentences. {_CURE}")
        lengths = np.array(words, dtype=np.int64)
        self._box_starts = _line_starts(boxes, len(lengths), counts)
        self._sentence_starts = _line_starts(sentences, int(lengths.sum()), counts)[np.cumsum(lengths) - lengths]
        self._numbers = range(len(lengths))

    def __len__(self) -> int:
        return len(self._numbers)

    @overload
    def __getitem__(self, index: int) -> Chart: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    def __getitem__(self, index: int | slice) -> Chart | Self:
        if isinstance(index, slice):
            part = copy(self)
            part._numbers = self._numbers[index]
            return part
        (chart,) = self._read([self._numbers[index]])
        return chart

    def __iter__(self) -> Iterator[Chart]:
        return self._read(self._numbers)

    def _read(self, numbers: Iterable[int]) -> Iterator[Chart]:
        with self._boxes.open("rb") as boxes, self._sentences.open("rb") as sentences:
            for number in numbers:
                boxes.seek(self._box_starts[number])
                sentences.seek(self._sentence_starts[number])
                try:
                    chart = _chart(f"{self._prefix}-{number}", boxes.readline().decode(), sentences.readline().decode())
                except ValueError as error:
                    raise DataError(
                        f"{self._boxes}, line {number + 1}, or its sentence, is damaged ({error}). {_CURE}"
                    ) from error
                yield chart


def _files(split: str) -> list[str]:
    stem = "valid" if split == "dev" else split
    return [f"{stem}/{stem}.{suffix}" for suffix in ("box", "sent", "nb")]


def _line_starts(path: Path, expected: int, counts: Path) -> np.ndarray:
    try:
        with path.open("rb") as file:
            lengths = np.fromiter(map(len, file), dtype=np.int64)
    except OSError as error:
        raise DataError(f"{path} cannot be read: {error.strerror}.") from error
    if len(lengths) != expected:
        raise DataError(f"{path} has {len(lengths):,} lines, but {counts.name} calls for {expected:,}. {_CURE}")
    return np.cumsum(lengths) - lengths


def _chart(name: str, box: str, sentence: str) -> Chart:
    fields: dict[str, list[str]] = {}
    for item in box.strip().split("\t"):
        if not (parsed := _ITEM.match(item)):
            raise ValueError(f"{item[:40]!r} is not field:token")
        field, token = parsed.groups()
        if token not in ("", "<none>"):
            fields.setdefault(field, []).append(token)
    values = {field: " ".join(tokens) for field, tokens in fields.items()}
    return Chart(name, values.get("article_title", ""), ("field", "value"), tuple(values.items()), sentence.strip())
