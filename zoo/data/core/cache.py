"""What is slow to work out from the training examples, kept in the cache folder so that the next run starts sooner."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from filelock import FileLock

from zoo.data.core.examples import Example
from zoo.errors import DataError
from zoo.files import atomic, cache_folder, read_text, write_text
from zoo.source_code import running_digest

may_cache: ContextVar[bool] = ContextVar("may_cache", default=True)


@contextmanager
def caching(allowed: bool) -> Iterator[None]:
    """What is made of a user's own examples holds their cells, so it stays out of the cache."""
    token = may_cache.set(allowed)
    try:
        yield
    finally:
        may_cache.reset(token)


def cache_key(recipe: str, examples: Iterable[Example]) -> str:
    """A name that changes with the examples, and with the text that says what is made of them."""
    digest = hashlib.sha256(recipe.encode())
    for example in examples:
        digest.update(example.fingerprint().encode())
    return digest.hexdigest()[:32]


def make_once(path: Path, make: Callable[[Path], None]) -> None:
    """Have `make` write a file or folder that is missing. Of several processes, one does and the others wait."""
    if not path.exists():
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                with atomic(path, durable=True) as draft:
                    make(draft)


def remembered(recipe: str, examples: Iterable[Example], compute: Callable[[], Any]) -> Any:
    """What `compute` gives, as JSON values. It must depend on nothing but the recipe, the examples and our code."""
    if not may_cache.get():
        return json.loads(json.dumps(compute()))
    path = cache_folder() / "fitted" / f"{cache_key(running_digest() + recipe, examples)}.json.xz"
    make_once(path, lambda draft: write_text(draft, json.dumps(compute())))
    try:
        return json.loads(read_text(path))
    except DataError as error:
        raise DataError(f"{path} in the cache is damaged. Delete it.") from error
