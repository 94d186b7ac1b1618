"""The wheel works away from the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"}


@pytest.mark.slow
def test_the_wheel_has_every_file_and_trains_and_answers(tmp_path):
    def python(*words):
        environment = os.environ | {"PYTHONPATH": str(site), "WANDB_MODE": "disabled"}
        environment.pop("WANDB_SERVICE", None)
        ended = subprocess.run([sys.executable, *words], cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert ended.returncode == 0, ended.stderr
        return ended.stdout

    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(ROOT / "zoo", source / "zoo")
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    python("-m", "pip", "install", "--no-deps", "--no-index", "--no-build-isolation", "--target", site, source)
    assert files_in(site / "zoo") == files_in(ROOT / "zoo")
    program = """
import pathlib, zoo
table = pathlib.Path(zoo.__file__).parent / "data/sample/csv/players.csv"
print(table, zoo.load(zoo.train("sqar", preset="tiny").path).ask(table, "What is the highest age?").sql)
"""
    assert python("-c", program).startswith(f"{site / 'zoo/data/sample/csv/players.csv'} SELECT")
