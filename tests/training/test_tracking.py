"""W&B offline, and online against a stand-in for its server on loopback."""

import gzip
import json
import os
import shlex
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from unittest import mock

import pytest
import wandb
import yaml
from wandb.sdk.launch.sweeps.utils import create_sweep_command_args

import zoo
from zoo.data.registry import READERS, open_readers
from zoo.data.sample.conversations import ConversationSample
from zoo.files import without_folders
from zoo.training import loop
from zoo.training.tracking import tracker

ZOO = "import sys, zoo.cli; sys.exit(zoo.cli.main(sys.argv[1:]))"
TRACK = """
import logging, pathlib, sys
from zoo.training.tracking.tracker import tracking

logging.basicConfig(format="%(message)s")
logging.getLogger("zoo").setLevel(logging.INFO)
with tracking(pathlib.Path(sys.argv[1]), {"preset": "made-up", "init": sys.argv[1]}, *sys.argv[2:]) as tracker:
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
        status, bodies, dies_at = 200, [], None

        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.bodies.append(gzip.decompress(body) if self.headers.get("Content-Encoding") == "gzip" else body)
            name = json.loads(self.bodies[-1]).get("variables", {}).get("name") if self.path == "/graphql" else None
            bucket = {"id": "1", "name": name, "project": {"name": "tablezoo", "entity": {"name": "team"}}}
            files = {"runID": "1", "uploadHeaders": [], "files": []}
            data = {
                "upsertBucket": {"bucket": bucket},
                "viewer": {"id": "1", "entity": "team"},
                "createRunFiles": files,
            }
            data["upsertView"] = {"view": {"id": "1", "name": "nw-mine-v"}}
            reply = json.dumps({"data": data | {"serverInfo": {"features": []}}}).encode()
            if self.dies_at and self.dies_at in self.bodies[-1]:
                Handler.status = 503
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


def tracked(folder, server, *more, program=TRACK, status=0, **variables):
    """Track a run in a process of its own, with a terminal that nobody types into, and give its notices."""
    keyboard, terminal = os.openpty()
    environment = os.environ | {"WANDB_BASE_URL": server.url, "no_proxy": "127.0.0.1"} | variables
    environment.pop("WANDB_SERVICE", None)  # It would share this process's W&B service, and shut it down.
    try:
        words = [sys.executable, "-c", program, folder, *more]
        ended = subprocess.run(words, env=environment, stdin=terminal, capture_output=True, text=True, timeout=120)
    finally:
        os.close(keyboard)
        os.close(terminal)
    assert ended.returncode == status, ended.stderr
    return ended.stdout + ended.stderr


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


HOST = "import socket; socket.gethostname = lambda: 'secret-host'"


def local(sent, tmp_path):
    """What some bytes say of this machine."""
    secrets = ("secret-host", tmp_path.parent, Path.cwd(), sys.prefix)
    return [each for each in secrets if str(each).encode() in sent]


@pytest.mark.slow
def test_the_server_learns_neither_the_host_nor_a_path(server, tmp_path):
    tracked(tmp_path, server, program=HOST + TRACK, WANDB_API_KEY="0" * 40)
    assert tmp_path.name.encode() in b"".join(server.bodies)
    assert local(b"".join(server.bodies), tmp_path) == []
    assert not any(b"wandb-metadata" in body or b"requirements.txt" in body for body in server.bodies)


@pytest.mark.slow
def test_nor_does_it_from_the_sync_command(server, tmp_path):
    notices = tracked(tmp_path, server, program=HOST + TRACK)
    (run,) = tmp_path.glob("wandb/offline-run-*")
    kept = [*run.glob("*.wandb"), *(path for path in run.glob("files/**/*") if path.is_file())]
    assert local(b"".join(path.read_bytes() for path in kept), tmp_path) == []
    _, *words = shlex.split(notices.partition("&& ")[2].splitlines()[0])
    environment = os.environ | {"WANDB_BASE_URL": server.url, "no_proxy": "127.0.0.1", "WANDB_API_KEY": "0" * 40}
    environment.pop("WANDB_SERVICE", None)
    subprocess.run([sys.executable, *words], env=environment, cwd=tmp_path, check=True, timeout=120)
    assert b"finetune/loss/total" in b"".join(server.bodies)
    assert local(b"".join(server.bodies), tmp_path) == []


@pytest.mark.slow
def test_a_server_that_dies_does_not_hold_the_run(server, tmp_path):
    server.dies_at = b"finetune/loss/total"
    hurried = "import zoo.training.tracking.tracker as own; own.FINISH_SECONDS = 1"
    notices = tracked(tmp_path, server, program=hurried + TRACK, WANDB_API_KEY="0" * 40)
    assert f"To upload the rest: python -m wandb sync {next(tmp_path.glob('wandb/run-*'))}" in notices


def test_a_table_that_the_server_does_not_take_ends_no_run(tmp_path, caplog):
    run = mock.Mock(**{"log.side_effect": wandb.errors.AuthenticationError("Failed to verify credentials")})
    tracker.Tracker(tmp_path, run).log_table("predictions", [{"gold": "a"}])
    assert "Failed to verify credentials" in caplog.text


def test_wandbs_own_error_reports_are_off_unless_asked(tmp_path, monkeypatch):
    monkeypatch.setattr(tracker, "_start", lambda *_, **__: mock.Mock(dir="files"))
    monkeypatch.delenv("WANDB_ERROR_REPORTING")
    with tracker.tracking(tmp_path, {}):
        assert not wandb.env.error_reporting_enabled()
    assert "WANDB_ERROR_REPORTING" not in os.environ


def test_a_setting_keeps_only_the_last_part_of_a_path(tmp_path):
    same = {"encoder": "google-t5/t5-small", "prompt": "a + b " * 100, "lr": 0.1}
    paths = {"name": f"sparc+{tmp_path}/own.jsonl", "more": [tmp_path, "~/gone/words.txt"]}
    assert without_folders(same | paths) == same | {
        "name": "sparc+own.jsonl",
        "more": [tmp_path.name, "words.txt"],
    }


def test_only_text_with_an_open_licence_is_public():
    class Mine(ConversationSample):
        name = "mine"

    closed = {name for name in READERS.paths if not READERS.find(name, object).public}
    assert closed == {
        "chart2text",
        "chart2text-80-5-15",
        "everyday-charts",
        "statista",
        "rotowire",
        "rotowire-valid",
        "mlb",
        "quora",
    }
    assert not Mine.public


def test_a_resumed_run_keeps_its_wandb_run_and_can_log_its_export(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    settings = {"trainer.max_steps": 1, "data.size": 4, "wandb_export": True, "model.beam": 1}
    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(loop, "_score", interrupt)
        zoo.train("sqar", preset="tiny", out=tmp_path, settings=settings)
    loop.resume(tmp_path)
    kept = json.loads((tmp_path / "result.json").read_text())["wandb_id"]
    records = sorted(tmp_path.glob("wandb/offline-run-*/*.wandb"))
    assert {record.name for record in records} == {f"run-{kept}.wandb"}
    assert all(text.encode() in records[-1].read_bytes() for text in (f"model-{kept}", "model.safetensors"))


@pytest.mark.slow
def test_the_server_is_asked_for_the_earlier_run_and_told_the_group(server, tmp_path):
    notices = tracked(tmp_path, server, "earlier1", "my-study", WANDB_API_KEY="0" * 40)
    assert "wandb sync" not in notices
    assert any(b"RunResumeStatus" in body and b"earlier1" in body for body in server.bodies)
    assert any(b"upsertBucket" in body and b"earlier1" in body and b"my-study" in body for body in server.bodies)


@pytest.mark.slow
def test_the_dashboard_is_saved_for_a_user_who_is_logged_in(server):
    assert "wandb login" in tracked("dashboard", server, program=ZOO, status=2)
    assert server.bodies == []
    login = {"WANDB_API_KEY": "0" * 40, "WANDB_ENTITY": "team"}
    assert f"{server.url}/team/tablezoo?nw=" in tracked("dashboard", server, program=ZOO, **login)
    assert any(b"upsertView" in body and b"scores/sparc/dev/question_match" in body for body in server.bodies)


def test_the_command_of_the_sweep_trains_and_logs_its_metric(command, tmp_path):
    sweep = yaml.safe_load((Path(__file__).parents[2] / "experiments/sqar/sweep.yaml").read_text())
    point = {name: {"value": own.get("max") or own["values"][-1]} for name, own in sweep["parameters"].items()}
    *start, last = sweep["command"]
    assert (start[:3], sweep["program"], last) == (["${interpreter}", "-m", "${program}"], "zoo", "${args}")
    words = [*start[3:], *create_sweep_command_args({"args": point})["args"]]
    short = "--preset", "tiny", "--trainer.max_steps", 1, "--data", "sample", "--data.size", 4, "--out", tmp_path
    assert command(*words, *short)[0] == 0
    assert yaml.safe_load((tmp_path / "config.yaml").read_text())["stages"]["finetune"]["model"]["lr"] == 6.0e-3
    (reader,) = open_readers(start[5].removeprefix("--data="))
    logged = sweep["metric"]["name"].replace(f"scores/{reader.name}/{reader.reported_split}", "table-sample/dev")
    assert f"scores,0,{logged}," in (tmp_path / "metrics.csv").read_text()
