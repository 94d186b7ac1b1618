"""The text in a user's file."""

import io
from pathlib import Path
from typing import TextIO

import chardet

from zoo.errors import ConfigError, DataError
from zoo.progress import log
from zoo.tables.limits import Limit


def check_encoding(name: str) -> str:
    """The name, if Python knows a text encoding by it."""
    try:
        io.TextIOWrapper(io.BytesIO(), name)
    except (LookupError, TypeError, ValueError) as error:
        raise ConfigError(f"There is no encoding {name!r}. Give one such as utf-8, cp1252 or shift_jis.") from error
    return name


def open_text(path: Path, limit: Limit, kind: str, encoding: str | None = None) -> TextIO:
    """Open a file of some `kind`, in the encoding that is given or else detected. Line ends are read as newlines."""
    limit.check_file(path)
    try:
        content = path.read_bytes()
    except OSError as error:
        raise DataError(f"{path} cannot be read: {error.strerror}. Give the path of a {kind} file.") from error
    name = check_encoding(encoding) if encoding else _detected(content)
    if name is None and b"\0" in content:
        raise DataError(f"{path} holds bytes that are not text. Save it as {kind} in UTF-8, or give --encoding.")
    name = name or "utf-8"  # To chardet, a colour code or two make a short file binary.
    try:
        content.decode(name)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        log.warning(f"{path}, line {line}: some bytes are not {name}. They are read as \ufffd, here and further on.")
    if not (encoding or name.startswith("utf") or content.isascii()):
        log.info(f"{path}: took the encoding for {name}. If letters come out wrong, give --encoding.")
    file = io.TextIOWrapper(io.BytesIO(content), name, errors="replace")
    try:
        if file.read(1) != "\ufeff":
            file.seek(0)
    except UnicodeError as error:  # Python reads no UTF-16 or UTF-32 without a byte-order mark.
        raise DataError(f"{path} is not in {name}: {error}. Give another --encoding.") from error
    return file


def _detected(content: bytes) -> str | None:
    """By default chardet reads only the start, where a large file may have nothing but ASCII."""
    era, size = chardet.EncodingEra.MODERN_WEB, len(content) + 1
    return chardet.detect(content, encoding_era=era, max_bytes=size, prefer_superset=True, compat_names=False)[
        "encoding"
    ]


def decoded(path: Path, limit: Limit, kind: str, encoding: str | None = None) -> str:
    """The whole text of such a file."""
    with open_text(path, limit, kind, encoding) as file:
        return file.read()
