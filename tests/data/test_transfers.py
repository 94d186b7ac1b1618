"""Retries and resumption, against a server on loopback."""

import io
import random
import re
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from zoo.data.core import transfers
from zoo.data.core.downloads import Archive, download
from zoo.errors import DownloadError

OLD, NEW = (random.Random(seed).randbytes(400_000) for seed in (0, 1))
CUT = 2 * transfers.CHUNK_BYTES
DOWN = [503] * len(transfers.PAUSES)


@pytest.fixture
def server(monkeypatch):
    """Each request takes the next of `faults`: a status, "cut" to break off, "drop" to say nothing, or "page"."""

    class Handler(BaseHTTPRequestHandler):
        body, tag, ranges, heeds_tag = OLD, '"1"', True, True

        def do_GET(self):
            fault = self.faults.pop(0) if self.faults else None
            if fault == "drop":
                return
            if isinstance(fault, int):
                self.answer(fault, b"", {"Retry-After": "7"} if fault == 429 else {})
            elif fault == "page":
                form = f'<form id="download-form" action="{self.url}"><input type="hidden" name="confirm" value="t">'
                self.answer(200, form.encode(), {"Content-Type": "text/html"})
            else:
                asked = re.match(r"bytes=(\d+)-", self.headers.get("Range", ""))
                current = not self.heeds_tag or self.headers.get("If-Range") == self.tag
                start, size = int(asked[1]) if asked and self.ranges and current else 0, len(self.body)
                headers = {"ETag": self.tag, "Content-Range": f"bytes {start}-{size - 1}/{size}" if start else None}
                self.served.append((self.path, start))
                self.answer(206 if start else 200, self.body[start:], headers, CUT if fault else None)

        def answer(self, status, body, headers, most=None):
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(body)}).items():
                if value is not None:
                    self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body[:most])

        def log_message(self, *_):
            pass

    Handler.faults, Handler.served, Handler.pauses = [], [], []
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as own:
        threading.Thread(target=own.serve_forever, args=(0.01,), daemon=True).start()
        Handler.url = f"http://127.0.0.1:{own.server_port}/file"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("ZOO_OFFLINE")
        monkeypatch.setattr(transfers, "sleep", Handler.pauses.append)
        yield Handler
        own.shutdown()


@pytest.fixture
def fetch(server, tmp_path):
    def run():
        download(server.url, tmp_path / "file", lambda _: None)
        return (tmp_path / "file").read_bytes()

    return run


def starts(server):
    return [start for _, start in server.served]


def test_passing_failures_are_retried_with_growing_pauses(server, fetch):
    server.faults += [503, "drop", 429, 502]
    assert fetch() == OLD
    assert server.pauses == [1, 2, 7, 8]


def test_a_refusal_is_not_retried(server, fetch):
    server.faults += [404]
    with pytest.raises(DownloadError, match="404"):
        fetch()
    assert server.pauses == []


def test_a_download_that_keeps_getting_further_is_not_given_up(server, fetch, monkeypatch):
    monkeypatch.setattr(transfers, "PAUSES", (1,))
    server.faults += ["cut"] * 3
    assert fetch() == OLD
    assert starts(server) == [0, CUT, 2 * CUT, 3 * CUT]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, [CUT]),
        ({"ranges": False}, [0]),
        ({"body": NEW, "tag": '"2"'}, [0]),
        ({"body": NEW, "tag": '"2"', "heeds_tag": False}, [CUT, 0]),
        ({"body": NEW[:300_000]}, [CUT, 0]),
    ],
    ids=["same", "no ranges", "changed", "changed, and If-Range is ignored", "changed under the same tag"],
)
def test_a_later_command_goes_on_from_the_part_only_if_that_is_safe(change, expected, server, fetch, tmp_path):
    server.faults += ["cut", *DOWN]
    with pytest.raises(DownloadError, match=f"go on from byte {CUT:,}"):
        fetch()
    for name, value in change.items():
        setattr(server, name, value)
    assert fetch() == server.body
    assert starts(server) == [0, *expected]
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


def test_without_a_version_a_plain_file_starts_over(server, fetch):
    server.tag, server.faults = None, ["cut"]
    assert fetch() == OLD
    assert starts(server) == [0, 0]


@pytest.mark.parametrize(("later", "expected"), [(OLD, [0, CUT]), (NEW, [0, CUT, 0])], ids=["same", "changed"])
def test_without_a_version_an_archives_checksums_decide(later, expected, server, tmp_path):
    def zipped(content):
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            archive.writestr("rows", content)
        return buffer.getvalue()

    archive = Archive("data.zip", server.url, ("rows",))
    server.tag, server.body, server.faults = None, zipped(OLD), ["cut", *DOWN]
    with pytest.raises(DownloadError):
        archive.provide(tmp_path / "data")
    server.body = zipped(later)
    archive.provide(tmp_path / "data")
    assert ((tmp_path / "data" / "rows").read_bytes() == later, starts(server)) == (True, expected)


def test_a_page_of_confirmation_is_followed_on_each_try(server, fetch):
    server.faults += ["page", "cut", "page"]
    assert fetch() == OLD
    assert server.served == [("/file?confirm=t", 0), ("/file?confirm=t", CUT)]


def test_of_several_that_want_a_file_one_fetches_it(server, fetch):
    with ThreadPoolExecutor(3) as threads:
        assert [each.result() == OLD for each in [threads.submit(fetch) for _ in range(3)]] == [True] * 3
    assert starts(server) == [0]
