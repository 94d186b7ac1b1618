"""The quick start's commands work one after another."""

import re
import shlex
import shutil
from pathlib import Path

ROOT = Path(__file__).parents[1]
BRIEFLY = ["--preset", "tiny", "--trainer.max_steps", "2"]


def test_the_quick_start_goes_from_training_to_an_answer(tmp_path, monkeypatch, command):
    shell = "".join(re.findall(r"```sh\n(.*?)```", (ROOT / "docs/quickstart.md").read_text("utf-8"), re.DOTALL))
    install, activate, train, report, *questions = map(shlex.split, shell.splitlines())
    assert (install, activate) == (["make", "install"], [".", ".venv/bin/activate"])
    shutil.copytree(ROOT / "zoo/data/sample/csv", tmp_path / "zoo/data/sample/csv")
    monkeypatch.chdir(tmp_path)

    status, scores, _ = command(*train[1:], *BRIEFLY)
    assert status == 0
    assert "table-sample dev" in scores

    assert command(*report[1:])[0] == 0
    assert "Only the wrong ones" in (tmp_path / "report.html").read_text("utf-8")

    answered, doubted = (command(*words[1:]) for words in questions)
    assert (answered[0], doubted[0]) == (0, 0)
    assert "FROM mountains" in answered[1]
    assert re.search("Doubtful|found no query", doubted[1])
