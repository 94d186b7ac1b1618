import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from zoo.data import downloads, read_examples
from zoo.data.spider import SParC
from zoo.errors import DataError, DownloadError


def zipped(files, prefix="sparc/"):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(prefix + path, content)
    return buffer.getvalue()


@pytest.fixture
def publisher(data_folder, monkeypatch):
    """A server on loopback that stands in for SParC's."""

    class Handler(BaseHTTPRequestHandler):
        status, body, withheld, requests = 200, b"", 0, 0

        def do_GET(self):
            Handler.requests += 1
            self.send_response(self.status)
            self.send_header("Content-Length", str(len(self.body) + self.withheld))
            self.end_headers()
            self.wfile.write(self.body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(SParC, "url", f"http://127.0.0.1:{server.server_port}/sparc.zip")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("ZOO_OFFLINE")
        yield Handler
        server.shutdown()


@pytest.mark.parametrize("prefix", ["sparc/", "any_name/", ""])
def test_a_benchmark_is_downloaded_once(prefix, publisher, publisher_files, data_folder, command):
    publisher.body = zipped(publisher_files["sparc"], prefix)
    assert command("download", "star", "--data", "sparc", "--preset", "tiny")[0] == 0
    assert read_examples("sparc")[0].database.path == data_folder / "sparc/database/shop/shop.sqlite"
    assert publisher.requests == 1
    assert sorted(path.name for path in data_folder.iterdir()) == ["sparc", "sparc.zip"]


@pytest.mark.parametrize("fault", ["refusal", "page", "cut off"])
def test_a_failed_download_leaves_nothing_and_says_where_the_archive_goes(
    fault, publisher, publisher_files, data_folder
):
    whole = zipped(publisher_files["sparc"])
    publisher.status = 404 if fault == "refusal" else 200
    publisher.body, publisher.withheld = (whole[:-100], 100) if fault == "cut off" else (b"<html>Quota</html>", 0)
    with pytest.raises(DownloadError) as raised:
        read_examples("sparc")
    assert f"save it as {data_folder / 'sparc.zip'}" in str(raised.value)
    assert list(data_folder.iterdir()) == []

    (data_folder / "sparc.zip").write_bytes(whole)
    assert len(read_examples("sparc")) == 2


def test_offline_nothing_is_requested(publisher, monkeypatch):
    monkeypatch.setenv("ZOO_OFFLINE", "1")
    with pytest.raises(DownloadError, match="ZOO_OFFLINE"):
        read_examples("sparc")
    assert publisher.requests == 0


@pytest.mark.parametrize("member", ["../escaped", "sparc/../../../escaped", "..\\escaped", "{}/escaped"])
def test_an_archive_that_points_outside_is_refused(member, publisher, publisher_files, data_folder, tmp_path):
    publisher.body = zipped(publisher_files["sparc"] | {member.format(tmp_path): b"x"}, prefix="")
    with pytest.raises(DataError, match="points outside"):
        read_examples("sparc")
    assert [path.name for path in tmp_path.rglob("*")] == ["data", "sparc.zip"]


def test_an_archive_past_the_size_limit_is_refused(publisher, publisher_files, monkeypatch):
    publisher.body = zipped(publisher_files["sparc"])
    monkeypatch.setattr(downloads, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(DataError, match="unpacks to more"):
        read_examples("sparc")


def test_an_archive_with_another_layout_is_refused(publisher, publisher_files, data_folder):
    publisher.body = zipped(publisher_files["spider"])
    with pytest.raises(DataError, match=r"does not hold .*train\.json"):
        read_examples("sparc")
    assert not (data_folder / "sparc").exists()


def test_an_incomplete_folder_is_never_overwritten(publisher, data_folder):
    (data_folder / "sparc").mkdir(parents=True)
    (data_folder / "sparc" / "notes.txt").write_text("mine")
    with pytest.raises(DataError, match=r"lacks tables\.json"):
        read_examples("sparc")
    assert (data_folder / "sparc" / "notes.txt").read_text() == "mine"
