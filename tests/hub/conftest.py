"""A Hub on loopback, with the requests that huggingface_hub makes to create, commit, list and fetch.

It asks for every file inside the commit, so the transfer of large files through Xet is not exercised.
"""

import base64
import hashlib
import json
import re
import socket
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from huggingface_hub import close_session, constants

TOKEN = "hf_test"
REPOSITORY = r"([\w.-]+/[\w.-]+)"


@dataclass
class Repository:
    private: bool
    commits: dict = field(default_factory=dict)

    @property
    def files(self):
        return self.commits[self.head]

    @property
    def head(self):
        return list(self.commits)[-1]

    def commit(self, files):
        self.commits[hashlib.sha1(repr((len(self.commits), files)).encode()).hexdigest()] = files
        return self


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self):
        hub, path = self.server, self.path.partition("?")[0]
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        hub.requests.append((self.command, path, body))
        known = self.headers.get("Authorization") == f"Bearer {TOKEN}"
        if self.command in ("POST", "PUT") and not known:
            return self.send({"error": "Invalid credentials"}, 401)
        if path == "/api/validate-yaml":
            return self.send({})
        if path == "/api/repos/create":
            asked = json.loads(body)
            new = (name := f"{asked['organization']}/{asked['name']}") not in hub.repositories
            hub.repositories.setdefault(name, Repository(asked["visibility"] == "private").commit({}))
            return self.send({"url": f"{hub.url}/{name}"}, 200 if new else 409)
        match = re.fullmatch(rf"(?:/api/models)?/{REPOSITORY}(?:/(\w+)(?:/([^/]+)(?:/(.*))?)?)?", path)
        name, action, revision, file = match.groups() if match else [None] * 4
        if (repository := hub.repositories.get(name)) is None or (repository.private and not known):
            return self.send({}, 404 if known else 401, {"X-Error-Code": "RepoNotFound"})
        if (commit := repository.head if revision in (None, "main") else revision) not in repository.commits:
            return self.send({}, 404, {"X-Error-Code": "RevisionNotFound"})
        return getattr(self, action or "revision")(name, repository, commit, body or file)

    do_GET = do_HEAD = do_POST = do_PUT = answer

    def revision(self, name, repository, commit, _):
        siblings = [{"rfilename": file} for file in repository.commits[commit]]
        self.send({"id": name, "sha": commit, "private": repository.private, "siblings": siblings})

    def tree(self, name, repository, commit, _):
        files = repository.commits[commit].items()
        self.send([{"type": "file", "path": path, "size": len(data), "oid": oid(data)} for path, data in files])

    def resolve(self, name, repository, commit, file):
        data = repository.commits[commit][file]
        sent = self.server.damage(file, data) if self.command == "GET" else data
        self.send(sent, headers={"X-Repo-Commit": commit, "ETag": f'"{oid(data)}"'})

    def preupload(self, name, repository, commit, body):
        self.send({"files": [f | {"uploadMode": "regular", "shouldIgnore": False} for f in json.loads(body)["files"]]})

    def commit(self, name, repository, commit, body):
        files = dict(repository.files)
        for line in map(json.loads, body.splitlines()):
            if line["key"] == "file":
                files[line["value"]["path"]] = base64.b64decode(line["value"]["content"])
            elif line["key"] == "deletedFile":
                del files[line["value"]["path"]]
        made = repository.commit(files).head
        self.send({"commitOid": made, "commitUrl": f"{self.server.url}/{name}/commit/{made}"})

    def settings(self, name, repository, commit, body):
        repository.private = json.loads(body)["visibility"] == "private"
        self.send({})

    def send(self, content, status=200, headers=None):
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for key, value in ({"Content-Length": len(data)} | (headers or {})).items():
            self.send_header(key, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)


def oid(data):
    return hashlib.sha1(data).hexdigest()


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """The server, with its `repositories` and `requests`. `damage` changes a file on its way out."""
    server, connect = ThreadingHTTPServer(("127.0.0.1", 0), Handler), socket.socket.connect
    server.url, server.repositories, server.requests = f"http://127.0.0.1:{server.server_port}", {}, []
    server.damage = lambda file, data: data
    server.add = lambda name, files: server.repositories.update({name: Repository(False).commit(files)})

    def only_here(own, address):
        assert address == server.server_address or own.family == socket.AF_UNIX  # W&B's own service has a file.
        return connect(own, address)

    monkeypatch.setattr(socket.socket, "connect", only_here)
    for name, value in {
        "ENDPOINT": server.url,
        "HUGGINGFACE_CO_URL_TEMPLATE": server.url + "/{repo_id}/resolve/{revision}/{filename}",
        "HF_HUB_OFFLINE": False,
        "HF_HUB_DISABLE_TELEMETRY": True,
        "HF_HUB_CACHE": str(tmp_path / "hub"),
    }.items():
        monkeypatch.setattr(constants, name, value)
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    close_session()
    Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()
    close_session()
