"""Fetching a file over HTTP, with retries, and going on from the part that is on disk.

gdown only finds the link behind Google Drive's page of confirmation. Its own resumption would join a part from an
earlier process to a file that has changed since, fails for good where ranges are ignored, and does not retry a 503.
"""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from pathlib import Path
from time import sleep
from typing import Any

import requests
from gdown.download import DEFAULT_USER_AGENT, get_url_from_gdrive_confirmation
from gdown.exceptions import FileURLRetrievalError

from zoo.errors import DataError
from zoo.files import PARTIAL
from zoo.progress import Task, log

TIMEOUT_SECONDS = 30
PAUSES = (1, 2, 4, 8)
"""The seconds before each retry. They start over whenever a try gets further than all before it."""
LONGEST_PAUSE = 60
CHUNK_BYTES = 2**16

_BUSY = {408, 429, 500, 502, 503, 504}
_MOST_PAGES = 3
_RANGE = re.compile(r"bytes (\d+)-\d+/(\d+)")
_BROKEN_OFF = (requests.ConnectionError, requests.Timeout, requests.exceptions.ChunkedEncodingError)


class _PassingError(ConnectionError):
    """A failure that another try may not have. The server may have asked for a `pause`."""

    def __init__(self, cause: str, pause: int = 0) -> None:
        super().__init__(cause)
        self.pause = pause


class Transfer:
    """The bytes gather in `part`. Beside it is a note of the version of the file that they are from.

    Where a server tells no version, only a `checksummed` format is continued, since its check would show a bad join.
    """

    def __init__(self, url: str, target: Path, checksummed: bool) -> None:
        self.url, self.checksummed = url, checksummed
        self.part = target.with_name(f".{target.name}{PARTIAL}")
        self._note = target.with_name(f".{target.name}.json{PARTIAL}")
        self._ranges = True
        self._joined = False

    @property
    def kept(self) -> int:
        """The bytes that a further try would not fetch again."""
        return self.part.stat().st_size if self.part.is_file() and self._version() else 0

    def discard(self) -> None:
        """Remove the part and its note."""
        self._note.unlink(missing_ok=True)
        self.part.unlink(missing_ok=True)

    def complete(self, check: Callable[[Path], object], task: Task) -> None:
        """Make `part` the whole file. One that `check` refuses is not kept, and is fetched anew if it was joined."""
        while True:
            self._persist(task)
            try:
                check(self.part)
                return
            except Exception:
                self.discard()
                if not (self._joined and self._ranges):
                    raise
                self._ranges = False

    def _persist(self, task: Task) -> None:
        failures, furthest = 0, self.kept
        while True:
            try:
                return self._fetch(task)
            except (*_BROKEN_OFF, _PassingError) as error:
                if self.kept > furthest:
                    failures, furthest = 0, self.kept
                if failures == len(PAUSES) or isinstance(error, requests.exceptions.SSLError):
                    raise
                asked = error.pause if isinstance(error, _PassingError) else 0
                pause = max(PAUSES[failures], min(asked, LONGEST_PAUSE))
                log.info(f"The download of {self.url} failed. Trying again in {pause} s.")
                sleep(pause)
                failures += 1

    def _fetch(self, task: Task) -> None:
        done, version = self.kept, self._version()
        if done and done == version["size"]:  # The last process was stopped while it checked the file.
            self._joined = True
            return
        headers = {"Range": f"bytes={done}-", "If-Range": version["tag"]} if done else {}
        with self._response(headers) as response:
            if response.status_code in _BUSY:
                asked = response.headers.get("Retry-After", "")
                raise _PassingError(
                    f"the server answered {response.status_code}", int(asked) if asked.isdecimal() else 0
                )
            start, served = _described(response, self.url)
            if done and response.status_code in (
                HTTPStatus.PARTIAL_CONTENT,
                HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE,
            ):
                if (start, served) != (done, version):
                    self.discard()
                    raise _PassingError("the file has changed on the server")
            else:
                response.raise_for_status()
                self._ranges &= not (done and served == version)
                self.discard()
                done = 0
            if self._ranges and served["size"] and (served["tag"] or self.checksummed) and not done:
                self._note.write_text(json.dumps(served), encoding="utf-8")
            self._joined = done > 0
            with self.part.open("ab") as file:
                for chunk in response.iter_content(CHUNK_BYTES):
                    task.update(done := done + file.write(chunk), total=served["size"])
        if served["size"] not in (None, done):
            raise _PassingError(f"only {done:,} of {served['size']:,} bytes came")

    @contextmanager
    def _response(self, headers: dict[str, str]) -> Iterator[requests.Response]:
        with requests.Session() as session:
            # Offsets must count the bytes on disk, so nothing is compressed on the way.
            session.headers.update({"User-Agent": DEFAULT_USER_AGENT, "Accept-Encoding": "identity"})
            url = self.url
            for _ in range(_MOST_PAGES):
                with session.get(url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as response:
                    page = response.headers.get("Content-Type", "").startswith("text/html")
                    if not (response.ok and page) or "Content-Disposition" in response.headers:
                        yield response
                        return
                    try:
                        url = get_url_from_gdrive_confirmation(response.text)
                    except FileURLRetrievalError as error:
                        raise DataError(f"the server sent a page instead: {error}") from error
        raise DataError("the server sent page after page")

    def _version(self) -> dict[str, Any]:
        with suppress(OSError, ValueError):
            if (version := json.loads(self._note.read_bytes()))["url"] == self.url:
                return dict(version)
        return {}


def _described(response: requests.Response, url: str) -> tuple[int, dict[str, Any]]:
    """Where in its file a response starts, and that file's version and size as far as it tells them."""
    headers = response.headers
    tag = headers.get("ETag")
    tag = headers.get("Last-Modified") if tag is None or tag.startswith("W/") else tag
    start, size = 0, int(length) if (length := headers.get("Content-Length", "")).isdecimal() else None
    if response.status_code == HTTPStatus.PARTIAL_CONTENT and (span := _RANGE.match(headers.get("Content-Range", ""))):
        start, size = int(span[1]), int(span[2])
    plain = headers.get("Content-Encoding", "identity") == "identity"
    return start, {"url": url, "tag": tag, "size": size if plain else None}
