"""Reading a publisher's files, whose faults mean that the copy is damaged."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from zoo.errors import DataError
from zoo.files import read_text


@contextmanager
def as_published(place: Path | str) -> Iterator[None]:
    """Report any fault in the shape of what is being read, with its place."""
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise DataError(f"{place} is not in its publisher's format ({error!r}). Get a fresh copy.") from error


@contextmanager
def published_records(path: Path) -> Iterator[list[dict[str, Any]]]:
    """The records of a JSON file, to be converted inside the block."""
    with as_published(path):
        if not (records := json.loads(read_text(path))):
            raise ValueError("it holds no records")
        yield records
