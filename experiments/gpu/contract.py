"""The tests that every model must pass, on a device."""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import zoo

ROOT = Path(__file__).parents[2]


def check_contract(models: Sequence[str], folder: Path, device: str, workers: int) -> dict[str, Any]:
    """How many passed, and why each of the others did not."""
    report = folder / "contract.xml"
    words = ["tests/test_contract.py", f"--device={device}", f"--junitxml={report}", f"--basetemp={folder / 'tests'}"]
    words += ["--numprocesses", str(workers if workers > 1 else 0), "--dist=worksteal", "--tb=short", "--quiet"]
    if set(models) != set(zoo.list_models()):
        words += ["-k", " or ".join(f"[{model}] or [{model}-" for model in models)]
    ended = subprocess.run([sys.executable, "-m", "pytest", *words], cwd=ROOT, capture_output=True, text=True)
    cases = list(ElementTree.parse(report).iter("testcase")) if report.exists() else []
    failed = {case.get("name"): part.text for case in cases for part in case if part.tag in ("failure", "error")}
    found = {"passed": sum(len(case) == 0 for case in cases), "failed": failed}
    return found | ({"error": (ended.stdout + ended.stderr)[-500:]} if ended.returncode else {})
