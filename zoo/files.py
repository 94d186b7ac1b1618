"""Where TableZoo keeps things, and how it reads and writes them without leaving half a file."""

import hashlib
import lzma
import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import platformdirs

from zoo.errors import DataError

PARTIAL = ".partial"
"""The ending of what `atomic` leaves behind when its process is killed."""
_RELATIVE = re.compile(r"~.*|\.\.?/.*|[^\s/]+/[^\s/]+/\S+")


def cache_folder() -> Path:
    """The folder for whatever can be made again: `$ZOO_CACHE`, or the user's cache folder."""
    return Path(os.environ.get("ZOO_CACHE") or platformdirs.user_cache_dir("tablezoo")).expanduser()


def data_folder() -> Path:
    """The folder that holds one folder per benchmark: `$ZOO_DATA`, or `data` in the cache folder."""
    return Path(os.environ.get("ZOO_DATA") or cache_folder() / "data").expanduser()


@contextmanager
def atomic(target: Path, durable: bool = False) -> Iterator[Path]:
    """Give a path at which to build a file or folder. It takes the target's place only if the block succeeds.

    A `durable` one is on the disk by then, so that a power cut cannot empty it.
    """
    if target.exists() and not (target.is_file() or target.is_dir()):
        raise DataError(f"{target} is not a regular file. Give the path of one.")
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(dir=target.parent, prefix=f".{target.name}.", suffix=PARTIAL))
    try:
        draft = scratch / target.name
        yield draft
        for path in filter(Path.is_file, scratch.rglob("*")) if durable else ():
            with path.open("rb+") as file:
                os.fsync(file.fileno())
        if draft.is_dir() and target.is_dir():
            target.replace(scratch / f"{target.name}.old")
        draft.replace(target)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def without_folders(value: Any) -> Any:
    """Settings with only the last part of each path. A Hugging Face name has a slash too, and is no file here."""
    if isinstance(value, Mapping):
        return {key: without_folders(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return list(map(without_folders, value))
    if not isinstance(value, str | Path):
        return value

    if os.path.exists(value):  # noqa: PTH110 - Path's raises for a long text
        return Path(value).name
    parts = str(value).split("+")  # A mixture of data, unless the sign is inside a folder's name
    if len(parts) > 1 and not any("/" in part and not Path(part).is_absolute() for part in parts[1:]):
        return "+".join(map(without_folders, parts))
    return Path(value).name if Path(value).is_absolute() or _RELATIVE.fullmatch(str(value)) else str(value)


def checksum(path: Path) -> str:
    """A file's SHA-256."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_text(target: Path, text: str) -> None:
    """Write a UTF-8 file, plain or .xz, atomically."""
    with (
        atomic(target) as draft,
        (lzma.open if target.suffix == ".xz" else open)(draft, "wt", encoding="utf-8") as file,
    ):
        file.write(text)


def read_text(path: Path, encoding: str | None = None) -> str:
    """Read a file, plain or .xz and by default in UTF-8, without its byte-order mark, with newlines as line ends."""
    try:
        with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding=encoding or "utf-8") as file:
            return str(file.read()).removeprefix("\ufeff")
    except (lzma.LZMAError, EOFError) as error:
        raise DataError(f"{path} is not a whole .xz file. Copy it again.") from error
    except OSError as error:
        raise DataError(f"{path} cannot be read: {error.strerror}.") from error
    except UnicodeError as error:
        raise DataError(f"{path} is not {encoding or 'UTF-8'} text. Save it as UTF-8.") from error
