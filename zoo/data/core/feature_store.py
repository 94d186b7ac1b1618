"""Features on disk as Arrow, so that they are computed once and never all held in memory.

Those of a user's own examples are held in memory instead, so that no copy stays.
"""

import json
import typing
from collections.abc import Callable, Iterator, Sequence
from dataclasses import is_dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from zoo.data.core.cache import cache_key, make_once, may_cache
from zoo.data.core.examples import Example
from zoo.data.core.featurizer import Featurizer
from zoo.errors import DataError
from zoo.files import cache_folder, checksum
from zoo.progress import log, track
from zoo.source_code import running_digest

ROWS_PER_WRITE = 500
LEFT_OUT_NAMED = 5

_ROWS, _NOTES = "rows.arrow", "notes.txt"
_SCALARS = {int: pa.int32(), float: pa.float32(), bool: pa.bool_(), str: pa.string(), bytes: pa.binary()}


class FeatureStore:
    """The features of some examples, keyed by the data, the code, the featurizer's settings and its vocabulary.

    `owners` are further classes whose code may shape them, such as the model's.
    """

    def __init__(self, featurizer: Featurizer, examples: Sequence[Example], *owners: type) -> None:
        import datasets  # It loads pandas, which answering a question does not need.

        code = running_digest(type(featurizer), *owners)
        recipe = f"{code}{featurizer.fingerprint()}{json.dumps(featurizer.vocabulary, sort_keys=True)}"
        self.examples_key = cache_key("", examples)
        write = partial(_write, featurizer=featurizer, examples=examples)
        if may_cache.get():
            file, counts = _cached(cache_folder() / "features" / cache_key(recipe + self.examples_key, ()), write)
            self._rows = datasets.Dataset.from_file(str(file))
        else:
            counts = write(sink := pa.BufferOutputStream())
            self._rows = datasets.Dataset.from_buffer(sink.getvalue())
        left_out, *places = counts
        if left_out:
            named = ", ".join(examples[place].id for place in places if place < len(examples))
            log.info(f"Training leaves out {left_out:,} labels that the model cannot write, first in: {named}.")
        self._type = featurizer.features
        self.buckets: np.ndarray = self._rows.data.column("bucket").to_numpy()

    def __len__(self) -> int:
        return len(self._rows)

    def take(self, indices: Sequence[int]) -> list[Any]:
        """The features at these positions."""
        return [_revive(self._type, row) for row in self._rows[list(indices)]["features"]]


def _cached(folder: Path, write: Callable[[pa.NativeFile], list[int]]) -> tuple[Path, list[int]]:
    def make(draft: Path) -> None:
        draft.mkdir()
        with pa.OSFile(str(draft / _ROWS), "wb") as sink:
            counts = write(sink)
        (draft / _NOTES).write_text(" ".join(map(str, [checksum(draft / _ROWS), *counts])))

    make_once(folder, make)
    try:
        written, left_out, *places = (folder / _NOTES).read_text().split()
        if written != checksum(folder / _ROWS):
            raise ValueError("The rows have changed.")
        return folder / _ROWS, list(map(int, [left_out, *places]))
    except (OSError, ValueError) as error:
        raise DataError(f"The cached features in {folder} are damaged. Delete that folder.") from error


def _write(sink: pa.NativeFile, featurizer: Featurizer, examples: Sequence[Example]) -> list[int]:
    """Gives the count of labels that are left out, and then the places of the first examples that have any."""
    left_out = written = 0
    places: list[int] = []

    def rows() -> Iterator[dict[str, Any]]:
        nonlocal left_out
        for place, example in enumerate(track(examples, "Preparing features")):
            encoded = featurizer.encode(example)
            left_out += (missing := featurizer.left_out(example, encoded))
            if missing > 0 and len(places) < LEFT_OUT_NAMED:
                places.append(place)
            yield from ({"bucket": featurizer.bucket(features), "features": _plain(features)} for features in encoded)

    # The types are explicit because inference turns empty lists into nulls.
    schema = pa.schema({"bucket": pa.int64(), "features": _arrow_type(featurizer.features)})
    pending = rows()
    with pa.ipc.new_stream(sink, schema) as writer:
        while chunk := list(islice(pending, ROWS_PER_WRITE)):
            writer.write_table(pa.Table.from_pylist(chunk, schema))
            written += len(chunk)
    if not written:
        raise DataError("The model can learn from none of the training examples. Check their labels.")
    return [left_out, *places]


def _arrow_type(hint: Any) -> pa.DataType:
    if is_dataclass(hint):
        return pa.struct({name: _arrow_type(inner) for name, inner in typing.get_type_hints(hint).items()})
    return pa.list_(_arrow_type(typing.get_args(hint)[0])) if typing.get_origin(hint) is list else _SCALARS[hint]


def _plain(value: Any) -> Any:
    """Like `dataclasses.asdict`, without its slow copy of every number."""
    if is_dataclass(value):
        return {name: _plain(inner) for name, inner in vars(value).items()}
    return [_plain(inner) for inner in value] if isinstance(value, list) and value and is_dataclass(value[0]) else value


def _revive(hint: Any, value: Any) -> Any:
    if isinstance(value, dict):
        return hint(**{name: _revive(inner, value[name]) for name, inner in typing.get_type_hints(hint).items()})
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return [_revive(typing.get_args(hint)[0], inner) for inner in value]
    return value
