"""What is slow to work out from the training examples, kept in the cache folder so that the next run starts sooner."""

import hashlib
import json
from collections.abc import Callable, Iterable
from typing import Any

from zoo.data.examples import Example
from zoo.errors import DataError
from zoo.files import cache_folder, read_text, write_text


def cache_key(recipe: str, examples: Iterable[Example]) -> str:
    """A name that changes with the examples, and with the text that says what is made of them."""
    digest = hashlib.sha256(recipe.encode())
    for example in examples:
        digest.update(example.fingerprint().encode())
    return digest.hexdigest()[:32]


def remembered(recipe: str, examples: Iterable[Example], compute: Callable[[], Any]) -> Any:
    """What `compute` gives, as JSON values. It must depend on nothing but the recipe and the examples."""
    path = cache_folder() / "fitted" / f"{cache_key(recipe, examples)}.json.xz"
    if not path.exists():
        write_text(path, json.dumps(compute()))
    try:
        return json.loads(read_text(path))
    except DataError as error:
        raise DataError(f"{path} in the cache is damaged. Delete it.") from error
