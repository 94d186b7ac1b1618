import io
import json
import random
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from zoo.data import read_examples
from zoo.data.core import downloads, transfers
from zoo.data.sql.paraphrases import Quora
from zoo.data.sql.spider import SParC
from zoo.data.sql.wikisql import WikiSQL
from zoo.errors import DataError, DownloadError

PAIRS = b'id\tqid1\tqid2\tquestion1\tquestion2\tis_duplicate\n0\t1\t2\tWhy?\t"How come?"\t1\n'


def tarred(extra=None, kind=tarfile.REGTYPE, content=b""):
    """A made-up WikiSQL in its publisher's layout, with one more member at the end."""
    table = {"id": "1-1", "header": ["Town"], "types": ["text"], "rows": [["Oslo"]]}
    question = {"table_id": "1-1", "question": "Which towns?", "sql": {"sel": 0, "agg": 0, "conds": []}}
    members = [("data", tarfile.DIRTYPE, b"")] + [
        (f"data/{split}{suffix}", tarfile.REGTYPE, json.dumps(record).encode())
        for split in WikiSQL.splits
        for suffix, record in ((".jsonl", question), (".tables.jsonl", table))
    ]
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:bz2", compresslevel=1) as archive:
        for name, own_kind, data in members + [(extra, kind, content)] * bool(extra):
            member = tarfile.TarInfo(name)
            member.type, member.size, member.linkname = own_kind, len(data), "train.jsonl"
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


def cut_tar():
    """It ends after the first compressed block, which holds all the files that the reader needs."""
    return tarred("data/test.db", content=random.Random(0).randbytes(150_000))[:-1000]


def zipped(files, prefix="sparc/"):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(prefix + path, content)
    return buffer.getvalue()


@pytest.fixture
def publisher(data_folder, monkeypatch):
    """A server on loopback that stands in for the publishers'."""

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
        for reader in (SParC, WikiSQL, Quora):
            monkeypatch.setattr(reader, "url", f"http://127.0.0.1:{server.server_port}/{reader.name}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("ZOO_OFFLINE")
        monkeypatch.setattr(transfers, "sleep", lambda _: None)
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


@pytest.mark.parametrize("name", ["sparc", "wikisql", "quora"])
def test_offline_nothing_is_requested(name, publisher, monkeypatch):
    monkeypatch.setenv("ZOO_OFFLINE", "1")
    with pytest.raises(DownloadError, match="ZOO_OFFLINE"):
        read_examples(name)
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


def test_a_tar_archive_is_downloaded_once(publisher, data_folder):
    publisher.body = tarred()
    assert [read_examples("wikisql", split)[0].database.rows for split in ("dev", "test")] == [[["Oslo"]]] * 2
    assert publisher.requests == 1
    assert sorted(path.name for path in data_folder.iterdir()) == ["wikisql", "wikisql.tar.bz2"]


def test_a_plain_file_is_downloaded_once(publisher, data_folder):
    publisher.body = PAIRS
    assert [read_examples("quora")[0].second for _ in range(2)] == ["How come?"] * 2
    assert publisher.requests == 1
    assert [path.name for path in (data_folder / "quora").iterdir()] == ["quora_duplicate_questions.tsv"]


@pytest.mark.parametrize(
    ("name", "body", "withheld"),
    [
        ("wikisql", b"<html>Quota</html>", 0),
        ("wikisql", b"", 0),
        ("wikisql", cut_tar(), 0),
        ("quora", b"<html>\nQuota\n</html>", 0),
        ("quora", b"", 0),
        ("quora", b"\xff\xfe", 0),
        ("quora", PAIRS, 100),
        ("quora", PAIRS + b"1\t3\t4\tWho?\tWh", 0),
        ("quora", PAIRS + b"1\t3\t4\tWho?\tWhom?\t", 0),
    ],
    ids=lambda given: f"{len(given)} bytes" if isinstance(given, bytes) else None,
)
def test_a_page_or_a_part_is_not_kept_as_the_data(name, body, withheld, publisher, data_folder):
    publisher.body, publisher.withheld = body, withheld
    with pytest.raises(DownloadError, match="save it as"):
        read_examples(name)
    assert [path for path in data_folder.rglob("*") if path.is_file()] == []


@pytest.mark.parametrize(
    ("member", "kind", "reason"),
    [
        ("../../../escaped", tarfile.REGTYPE, "points outside"),
        ("{}/escaped", tarfile.REGTYPE, "points outside"),
        ("data/link", tarfile.SYMTYPE, "is a link"),
        ("data/link", tarfile.LNKTYPE, "is a link"),
        ("data/pipe", tarfile.FIFOTYPE, "or a device"),
    ],
)
def test_a_tar_archive_holds_only_plain_files_of_its_own(member, kind, reason, publisher, tmp_path):
    publisher.body = tarred(member.format(tmp_path), kind)
    with pytest.raises(DataError, match=reason):
        read_examples("wikisql")
    assert [path.name for path in tmp_path.rglob("*")] == ["data", "wikisql.tar.bz2"]


def test_a_tar_archive_past_the_size_limit_is_refused(publisher, data_folder, monkeypatch):
    publisher.body = tarred()
    monkeypatch.setattr(downloads, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(DownloadError, match="unpacks to more"):
        read_examples("wikisql")
    (data_folder / "wikisql.tar.bz2").write_bytes(publisher.body)
    with pytest.raises(DataError, match="cannot be unpacked: it unpacks to more"):
        read_examples("wikisql")


@pytest.mark.parametrize("content", [cut_tar(), b"<html>Quota</html>"], ids=["cut off", "page"])
def test_a_broken_tar_archive_on_disk_leaves_no_folder(content, data_folder):
    data_folder.mkdir()
    (data_folder / "wikisql.tar.bz2").write_bytes(content)
    with pytest.raises(DataError, match="cannot be unpacked"):
        read_examples("wikisql")
    assert [path.name for path in data_folder.iterdir()] == ["wikisql.tar.bz2"]
