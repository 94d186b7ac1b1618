"""The text in a user's file."""

from pathlib import Path

from charset_normalizer import from_bytes

from zoo.errors import DataError
from zoo.progress import log

ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "cp1251", "cp932", "gb18030"]


def decoded(path: Path, most_bytes: int, kind: str, smaller: str) -> str:
    """A file of some `kind`, whatever its encoding. `smaller` is the cure for one that is too large."""
    try:
        if path.stat().st_size > most_bytes:
            raise DataError(f"{path} is over the limit of {most_bytes // 10**6} MB. {smaller}")
        matches = from_bytes(path.read_bytes(), threshold=1.0, cp_isolation=ENCODINGS, preemptive_behaviour=False)
    except OSError as error:
        raise DataError(f"{path} cannot be read: {error.strerror}. Give the path of a {kind} file.") from error
    # The library's own ranking is made for prose, and takes some tables in UTF-8 for Japanese.
    match = min(matches, key=lambda m: (m.encoding != "utf_8", m.chaos, ENCODINGS.index(m.encoding)), default=None)
    if match is None or "\0" in str(match):
        raise DataError(f"{path} holds bytes that are not text. Save it as {kind} in UTF-8.")
    if not match.encoding.startswith("utf"):
        log.info(f"{path}: took the encoding for {match.encoding}. If letters come out wrong, save it as UTF-8.")
    return str(match)
