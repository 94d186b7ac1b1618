"""A cold `zoo ask`, beside a process that only imports torch and loads the model's encoder."""

import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import Any

from zoo.artifacts.export import Export
from zoo.data.sample.conversations import sample_file
from zoo.data.sample.pages import sample_page

ROUNDS = 5
_ENCODER = """
import sys, torch, transformers
transformers.AutoTokenizer.from_pretrained(sys.argv[1], local_files_only=True)
transformers.AutoModel.from_pretrained(sys.argv[1], local_files_only=True)
"""


def cold(run: Path) -> dict[str, Any] | None:
    """The median seconds of whole processes, which take turns. A first round fills the disk's cache."""
    export = Export.find(run)
    if export.task == "sql":
        asked = sample_file("shop"), "Which customers live in Oslo?"
    elif export.task == "numeric":
        asked = sample_page("report"), "By what percent did sales grow?"
    else:
        return None
    commands = {"zoo": ["-m", "zoo", "ask", run, *asked], "encoder": ["-c", _ENCODER, export.settings["encoder"]]}
    rounds = [{name: _seconds(words) for name, words in commands.items()} for _ in range(1 + ROUNDS)]
    return {name: median(times[name] for times in rounds[1:]) for name in commands}


def _seconds(words: list[Any]) -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, *words], check=True, capture_output=True)
    return time.perf_counter() - started
