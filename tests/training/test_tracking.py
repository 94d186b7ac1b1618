"""W&B offline, and online against a stand-in for its server on loopback."""

import gzip
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

TRACK = """
import logging, pathlib, sys
from zoo.training.tracking import tracking

logging.basicConfig(format="%(message)s")
logging.getLogger("zoo").setLevel(logging.INFO)
with tracking(pathlib.Path(sys.argv[1]), {"preset": "made-up"}) as tracker:
    tracker.begin("finetune")
    tracker.log_metrics({"loss/total": 1.25}, 3)
"""


def test_wandb_gets_the_config_the_curves_the_scores_and_the_verdicts(star_run):
    (record,) = star_run.path.glob("wandb/offline-run-*/*.wandb")
    keys = [
        *("decoder_layers", "pretrain/loss/udt", "finetune/loss/actions", "finetune/learning_rate"),
        *("finetune/examples_per_second", "scores/sample/dev/execution", "scores/sample/dev/by_turn/2/question_match"),
    ]
    assert [key for key in keys if key.encode() not in record.read_bytes()] == []
    (path,) = record.parent.glob("files/media/table/**/*.table.json")
    table = json.loads(path.read_text())
    assert {"utterance", "gold", "predicted", "question_match", "execution"} <= set(table["columns"])
    assert len(table["data"]) == star_run.scores["turns"]


@pytest.mark.parametrize("flags", [(), ("--wandb_text", "true")])
def test_a_users_text_goes_to_wandb_only_if_they_say_so(flags, star_run, shop, command, tmp_path):
    (data := tmp_path / "=own").mkdir()
    for split in ("train", "dev"):
        record = {"database": str(shop.path), "question": "A secret?", "sql": "SELECT name FROM customers"}
        (data / f"{split}.jsonl").write_text(json.dumps(record))
    words = "--preset", "tiny", "--init", star_run.path, "--trainer.max_steps", 1, "--out", tmp_path / "run"
    assert command("train", "star", "--data", data, *words, *flags)[0] == 0
    sent = b"".join(path.read_bytes() for path in (tmp_path / "run" / "wandb").rglob("*") if path.is_file())
    assert (b"A secret?" in sent) == bool(flags)
    assert ",'=own/dev/execution," in (tmp_path / "run" / "metrics.csv").read_text()


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        status, bodies = 200, []

        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.bodies.append(gzip.decompress(body) if self.headers.get("Content-Encoding") == "gzip" else body)
            bucket = {"id": "1", "name": "run", "project": {"name": "tablezoo", "entity": {"name": "team"}}}
            files = {"runID": "1", "uploadHeaders": [], "files": []}
            data = {"upsertBucket": {"bucket": bucket}, "viewer": {"entity": "team"}, "createRunFiles": files}
            reply = json.dumps({"data": data | {"serverInfo": {"features": []}}}).encode()
            self.send_response(self.status)
            self.send_header("Content-Length", str(len(reply)))
            self.end_headers()
            self.wfile.write(reply)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, daemon=True).start()
        Handler.url = f"http://127.0.0.1:{running.server_port}"
        yield Handler
        running.shutdown()


def tracked(folder, server, **variables):
    """Track a run in a process of its own, with a terminal that nobody types into, and give its notices."""
    keyboard, terminal = os.openpty()
    environment = os.environ | {"WANDB_BASE_URL": server.url, "no_proxy": "127.0.0.1"} | variables
    environment.pop("WANDB_SERVICE", None)  # It would share this process's W&B service, and shut it down.
    try:
        words = [sys.executable, "-c", TRACK, folder]
        ended = subprocess.run(words, env=environment, stdin=terminal, capture_output=True, text=True, timeout=120)
    finally:
        os.close(keyboard)
        os.close(terminal)
    assert ended.returncode == 0, ended.stderr
    return ended.stderr


@pytest.mark.slow
def test_a_user_who_is_logged_in_is_online(server, tmp_path):
    assert f"W&B: {server.url}/team/tablezoo" in tracked(tmp_path, server, WANDB_API_KEY="0" * 40)
    assert all(text in b"".join(server.bodies) for text in (b"made-up", b"finetune/loss/total", b"1.25"))


@pytest.mark.slow
@pytest.mark.parametrize("variables", [{}, {"WANDB_API_KEY": "0" * 40, "WANDB_MODE": "offline"}])
def test_anyone_else_is_offline_and_told_how_to_sync(variables, server, tmp_path):
    notices = tracked(tmp_path, server, **variables)
    assert f"wandb sync {next(tmp_path.glob('wandb/offline-run-*'))}" in notices
    assert server.bodies == []


@pytest.mark.slow
def test_a_refused_login_does_not_stop_the_run(server, tmp_path):
    server.status = 401
    assert "wandb sync" in tracked(tmp_path, server, WANDB_API_KEY="0" * 40)
    assert "finetune,3,loss/total,1.25" in (tmp_path / "metrics.csv").read_text()
