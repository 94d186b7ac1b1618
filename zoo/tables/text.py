"""The text in a user's file."""

from pathlib import Path
from typing import TextIO

from charset_normalizer import from_bytes

from zoo.errors import DataError
from zoo.progress import log
from zoo.tables.limits import Limit

ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "cp1251", "cp932", "gb18030"]


def open_text(path: Path, limit: Limit, kind: str) -> TextIO:
    """Open a file of some `kind`, whatever its encoding. Its line ends are read as newlines."""
    limit.check_file(path)
    try:
        content = path.read_bytes()
    except OSError as error:
        raise DataError(f"{path} cannot be read: {error.strerror}. Give the path of a {kind} file.") from error
    matches = from_bytes(content, threshold=1.0, cp_isolation=ENCODINGS, preemptive_behaviour=False)
    # The library's own ranking is made for prose, and takes some tables for Japanese, or euro signs for Cyrillic.
    match = min(
        matches,
        key=lambda m: (m.encoding != "utf_8", m.chaos - m.coherence, ENCODINGS.index(m.encoding)),
        default=None,
    )
    if match is None or (b"\0" in content and match.encoding not in ("utf_16", "utf_32")):
        raise DataError(f"{path} holds bytes that are not text. Save it as {kind} in UTF-8.")
    if not match.encoding.startswith("utf"):
        log.info(f"{path}: took the encoding for {match.encoding}. If letters come out wrong, save it as UTF-8.")
    return path.open(encoding=match.encoding.replace("utf_8", "utf_8_sig"))


def decoded(path: Path, limit: Limit, kind: str) -> str:
    """The whole text of such a file."""
    with open_text(path, limit, kind) as file:
        return file.read()
