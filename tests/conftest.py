import os
import sqlite3
import tempfile
import zlib
from contextlib import closing
from functools import cache
from pathlib import Path

import pytest
from filelock import FileLock

import zoo
from zoo.cli import main
from zoo.data.sample.conversations import sample_file
from zoo.sql.database import Database

# Set on import, because some libraries read these when they are imported: no test may reach a network or a login.
_HOME = tempfile.TemporaryDirectory(prefix="zoo-tests-", ignore_cleanup_errors=True)
for _name in [name for name in os.environ if name.startswith("WANDB_")]:
    del os.environ[_name]
os.environ.update(
    ZOO_OFFLINE="1",
    ZOO_CACHE=f"{_HOME.name}/cache",
    HF_HUB_OFFLINE="1",
    HF_HOME=f"{_HOME.name}/huggingface",
    NETRC=f"{_HOME.name}/netrc",
    WANDB_BASE_URL="http://127.0.0.1:9",
    WANDB_ERROR_REPORTING="false",
    COLUMNS="200",
    **{f"WANDB_{name}_DIR": f"{_HOME.name}/wandb" for name in ("CONFIG", "CACHE", "DATA")},
)


def pytest_addoption(parser):
    parser.addoption("--device", default="cpu", choices=("cpu", "cuda"), help="where the contract suite runs")


def pytest_configure(config):
    if config.getoption("--device") == "cpu":
        os.environ["CUDA_VISIBLE_DEVICES"] = ""


def _folder(variable):
    if not os.environ.get(variable):
        pytest.skip(f"{variable} is not set")
    return Path(os.environ[variable])


@pytest.fixture(scope="session")
def benchmarks():
    return _folder("ZOO_DATA")


@pytest.fixture(scope="session")
def reference():
    return _folder("ZOO_REFERENCE")


@pytest.fixture(scope="session")
def shop():
    return Database.open(sample_file("shop"))


@pytest.fixture
def make_database(tmp_path):
    def make(script, name="made"):
        with closing(sqlite3.connect(tmp_path / f"{name}.sqlite")) as connection:
            connection.executescript(script)
        return Database.open(tmp_path / f"{name}.sqlite")

    return make


@pytest.fixture(scope="session")
def tiny_runs(tmp_path_factory):
    """A model's run at the tiny preset, trained once for all tests and all of pytest's workers."""
    base = tmp_path_factory.getbasetemp()
    shared = Path(os.environ.get("ZOO_TEST_RUNS") or (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base))

    @cache
    def run(name, **settings):
        folder = shared / f"runs-{zlib.crc32(repr((name, sorted(settings.items()))).encode())}"
        with FileLock(folder.with_suffix(".lock")):
            return zoo.train(name, preset="tiny", out=folder / name, resume=True, settings=settings)

    return run


@pytest.fixture(scope="session")
def star_run(tiny_runs):
    return tiny_runs("star")


@pytest.fixture
def command(capsys):
    """Runs `zoo ...`, and gives its exit status, standard output and standard error."""

    def run(*words):
        capsys.readouterr()
        status = main([str(word) for word in words])
        return (status, *capsys.readouterr())

    return run


@pytest.fixture
def refused(command):
    """Runs a mistaken command, checks that it ends as a user's mistake should, and gives the message."""

    def run(*words):
        status, out, err = command(*words)
        message = err[err.index("zoo: ") :]
        assert (status, out) == (2, "")
        assert len(message.splitlines()) <= 2
        return message

    return run
